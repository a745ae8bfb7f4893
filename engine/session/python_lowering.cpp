#include "session/python_lowering.h"

#include <boost/describe/enum_to_string.hpp>
#include <boost/json.hpp>

namespace crossings::session {
namespace {

using exec::op::CallPython;

/// Adds to `sent` those that it lacks, or with `sendsRepeats` all of them.
boost::json::array positionsAmong(expr::Exprs& sent, const expr::Exprs& arguments, bool sendsRepeats) {
    boost::json::array positions;
    for (const expr::ExprPtr& argument : arguments) {
        auto known = std::ranges::find_if(sent, [&](const expr::ExprPtr& one) { return same(one, argument); });
        if (sendsRepeats || known == sent.end()) {
            known = sent.insert(sent.end(), argument);
        }
        positions.push_back(known - sent.begin());
    }
    return positions;
}

/// A function of a function runs in the same worker. The outermost comes first.
expr::Exprs chainOf(const expr::ExprPtr& outermost) {
    expr::Exprs chain{outermost};
    while (chain.back()->args.size() == 1 && chain.back()->args[0]->python) {
        chain.push_back(chain.back()->args[0]);
    }
    return chain;
}

} // namespace

CallPython lowerPython(const PythonStep& step, int line, const Config& config, const PythonFunctions& functions) {
    const bool givesOwnRows = step.gives == CallPython::Gives::OwnRows;
    const expr::PythonKind kind = step.calls[0]->python->kind;
    CallPython made{.gives = step.gives,
                    .kind = kind,
                    .groupKeys = step.groupKeys,
                    .returned = givesOwnRows ? step.calls[0]->type : expr::rowType(step.calls),
                    .batchRows = kind == expr::PythonKind::Row ? config.pickleBatchRows : config.arrowBatchRows,
                    .function = {.inputLine = line, .functionLine = line}};
    exec::RunPython& all = made.function;
    boost::json::array calls;
    for (const expr::ExprPtr& outermost : step.calls) {
        const expr::Exprs chain = chainOf(outermost);
        boost::json::array sizes;
        for (const expr::ExprPtr& call : chain) {
            const exec::RunPython& one = functions.at(call->python->number);
            sizes.push_back(one.command.size());
            all.names += (all.names.empty() ? "" : " or ") + call->name;
            all.command += one.command;
            all.broadcasts.append_range(one.broadcasts);
            all.pyFiles.append_range(one.pyFiles);
        }
        calls.push_back(
            boost::json::object{{"sizes", std::move(sizes)},
                                {"arguments", positionsAmong(made.arguments, chain.back()->args, givesOwnRows)}});
    }
    const std::size_t width = made.arguments.size();
    const expr::Exprs keys = givesOwnRows ? step.groupKeys.value_or(expr::Exprs()) : expr::Exprs();
    all.plan = boost::json::serialize(boost::json::object{{"kind", boost::describe::enum_to_string(kind, "")},
                                                          {"calls", std::move(calls)},
                                                          {"width", width},
                                                          {"zone", config.timeZone},
                                                          {"keys", positionsAmong(made.arguments, keys, false)}});
    return made;
}

} // namespace crossings::session
