#include "plan/explain.h"

#include "base/text.h"

namespace crossings::plan {
namespace {

bool generatesCode(const physical::Plan& step) {
    if (const auto* scan = step.as<FileScan>()) {
        return scan->options.at("format") == "parquet";
    }
    if (const auto* aggregate = step.as<physical::Aggregate>()) {
        return aggregate->method == physical::AggregateMethod::Hash;
    }
    if (const auto* join = step.as<physical::Join>()) {
        return join->method != physical::JoinMethod::Cartesian;
    }
    return step.is<Range, RddScan, OneRow, Project, Filter, physical::Sort, LocalLimit, physical::GlobalLimit, Generate,
                   Expand>();
}

/// A join of two shuffled sides starts a span of its own.
bool continuesSpan(const physical::Plan& step) {
    const auto* join = step.as<physical::Join>();
    return generatesCode(step) && (join == nullptr || join->broadcasts());
}

class Spans {
public:
    std::map<int, int> numbers;

    void close(const std::vector<int>& nodes) {
        last_ += nodes.empty() ? 0 : 1;
        for (const int id : nodes) {
            numbers[id] = last_;
        }
    }

    /// Returns the nodes of the span that is still open at this step, for its parent to continue or close.
    std::vector<int> number(const physical::Plan& step) {
        std::vector<int> open;
        for (const physical::PlanPtr& child : shownBelow(step)) {
            if (continuesSpan(step)) {
                open.append_range(number(*child));
            } else {
                close(number(*child));
            }
        }
        if (generatesCode(step)) {
            open.push_back(step.id);
        }
        return open;
    }

private:
    int last_ = 0;
};

std::string lineOf(const Caption& caption) {
    const bool touches =
        caption.detail.empty() || caption.detail.starts_with("(keys=") || caption.detail.starts_with("(limit=");
    return text("{}{}{}\n", caption.name, touches ? "" : " ", caption.detail);
}

template <class Tree>
void addLines(const Tree& step, const auto& lineFor, const auto& below, const std::string& indent, std::string& out) {
    out += lineFor(step);
    const auto& children = below(step);
    for (const auto& child : children) {
        const bool last = &child == &children.back();
        out += indent + (last ? "+- " : ":- ");
        addLines(*child, lineFor, below, indent + (last ? "   " : ":  "), out);
    }
}

} // namespace

std::vector<physical::PlanPtr> shownBelow(const physical::Plan& step) {
    std::vector<physical::PlanPtr> below = step.subqueries;
    if (!step.is<physical::ReusedExchange>()) {
        below.append_range(step.children);
    }
    return below;
}

std::map<int, int> codegenSpans(const physical::PlanPtr& plan) {
    Spans spans;
    spans.close(spans.number(*plan));
    return spans.numbers;
}

std::string explain(const physical::PlanPtr& plan) {
    const auto spans = codegenSpans(plan);
    const auto lineFor = [&](const physical::Plan& step) {
        return (spans.contains(step.id) ? text("*({}) ", spans.at(step.id)) : "") + lineOf(captionOf(step.node));
    };
    std::string out;
    addLines(*plan, lineFor, shownBelow, "", out);
    return out;
}

std::string explain(const PlanPtr& plan) {
    std::string out;
    addLines(
        *plan, [](const Plan& step) { return lineOf(captionOf(step.node)); }, std::mem_fn(&Plan::children), "", out);
    return out;
}

} // namespace crossings::plan
