#include "session/closure_shipping.h"

#include "base/text.h"
#include "codec/object_streams.h"

#include <boost/json.hpp>

namespace crossings::session {
namespace {

namespace json = boost::json;
using codec::Link;
using trace::Capture;

constexpr std::size_t deepestShown = 8;
constexpr Count mostChildren = 40;

class Inspector {
public:
    Inspector(const heap::Mutator& objects, const json::object& traced)
        : objects_(objects), names_(json::value_to<std::vector<std::string>>(traced.at("captures"))) {}

    Capture rowFor(std::span<const Link> path, heap::Ref object, Bytes bytes) const {
        std::string name = names_.at(path[0].index);
        for (const auto& [owner, field, index] : path.subspan(1)) {
            name += field != nullptr ? "." + field->name : text("[{}]", index);
        }
        const heap::Class& type = objects_.classOf(object);
        return {shortened(name, 200),
                heap::sourceNameOf(type.descriptor()) +
                    (type.isArray() ? " of " + showCount(objects_.length(object)) : ""),
                int(path.size()) - 1, bytes};
    }

    /// An object is heard of after all that it holds, so its subtree is whole by then.
    void add(std::span<const Link> path, heap::Ref object, Bytes bytes) {
        const auto inLongArray = [&](const Link& link) {
            return link.field == nullptr && objects_.length(link.owner) > mostChildren;
        };
        if (path.size() > deepestShown || (!path.empty() && std::ranges::any_of(path.subspan(1), inLongArray))) {
            return;
        }
        auto& children = waiting_[path.size() + 1];
        std::ranges::stable_sort(children, std::greater(), [](auto& subtree) { return subtree[0].bytes; });
        auto& rows = path.empty() ? tree : waiting_[path.size()].emplace_back(1, rowFor(path, object, bytes));
        rows.append_range(std::exchange(children, {}) | std::views::join | std::views::take(400));
    }

    std::vector<Capture> tree;

private:
    const heap::Mutator& objects_;
    std::vector<std::string> names_;
    std::array<std::vector<std::vector<Capture>>, deepestShown + 2> waiting_;
};

const char* usualFix(const std::vector<Link>& path, std::string_view root) {
    if (std::ranges::any_of(path,
                            [](const Link& link) { return link.field != nullptr && link.field->name == "$outer"; })) {
        return "An inner class holds its outer instance. Declare it at the top level.";
    }
    return path.size() == 1 && root != "this"
               ? "Make it inside the task instead, or capture only the values that you need from it."
           : path.size() == 1 ? "Using a field or a method captures all of this. Copy the field to a local first."
                              : "Copy the fields that you need to locals, or mark this one transient.";
}

std::vector<heap::Instruction> codeOf(const json::object& traced) {
    std::vector<heap::Instruction> code;
    for (const json::value& step : traced.at("code").as_array()) {
        code.push_back({heap::opNamed(step.at(0).as_string()), step.at(1).as_string()[0],
                        json::value_to<std::vector<int>>(step.at(2)), step.at(3).to_number<heap::Value>(),
                        step.at(4).to_number<int>(), std::string(step.at(5).as_string())});
    }
    return code;
}

} // namespace

heap::Function shipClosure(const heap::Mutator& objects, heap::Ref captured, const json::object& traced,
                           trace::Inbox& inbox) {
    heap::Function function{codeOf(traced), {}, traced.at("line").to_number<int>()};
    trace::ClosureShipped report{
        .name = std::string(traced.at("name").as_string()), .line = function.line, .format = Format::Java};
    Inspector inspector(objects, traced);
    try {
        trace::Meter meter(inbox, {.boundary = trace::Boundary::Task,
                                   .cargo = trace::Cargo::Function,
                                   .line = function.line,
                                   .format = Format::Java});
        meter.countTimeOnly(); // the bytes are counted in the task binary
        const trace::Stopwatch watch;
        function.closure = codec::serialize(objects, captured, {heap::Encoding::Kind::Java});
        meter.add(watch, trace::Meter::plain(0, function.closure.size()));
        meter.sample([&](Annotator& notes) {
            codec::objectStream(objects.heap, {heap::Encoding::Kind::Java})->annotate(function.closure, notes);
        });
    } catch (const codec::NotSerializable& problem) {
        const std::span path(problem.path);
        for (std::size_t length = 1; length <= path.size();
             length += length == 20 ? std::max(path.size() - 20, 1UZ) : 1) {
            report.captures.push_back(
                inspector.rowFor(path.first(length), length < path.size() ? path[length].owner : problem.culprit, 0));
        }
        report.failure =
            text("{} is a {}, which is not Serializable", report.captures.back().path, report.captures.back().type);
        report.fix = usualFix(problem.path, report.captures[0].path);
        inbox.post(report);
        throw Error(text("Task not serializable\nCaused by: {}{}", problem.what(),
                         std::string_view(traced.at("frames").as_string())),
                    function.line);
    }
    codec::serializeClosure(objects, captured, std::bind_front(&Inspector::add, &inspector));
    report.bytes = std::ssize(function.closure);
    report.captures = std::move(inspector.tree);
    for (const json::value& field : traced.at("removed").as_array()) {
        report.captures.push_back(
            {std::string(field.at(0).as_string()), std::string(field.at(1).as_string()), 0, 0, true});
    }
    inbox.post(std::move(report));
    return function;
}

} // namespace crossings::session
