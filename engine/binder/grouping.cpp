#include "binder/shapes.h"
#include "expr/function.h"

namespace crossings::binder {
namespace {

constexpr std::size_t mostKeysOfSets = 63;

Count maskOf(const Exprs& set, const Exprs& keys) {
    Count mask = 0;
    for (const ExprPtr& key : keys) {
        mask = (2 * mask) + (isAmong(key, set) ? 0 : 1);
    }
    return mask;
}

ExprPtr callOf(const Aggregation& function) {
    return function.filter ? expr::call("filtered", {function.result.value, function.filter}) : function.result.value;
}

PlanPtr replacing(const PlanPtr& plan, const PlanPtr& old, const PlanPtr& fresh) {
    return plan == old ? fresh : withChildren(plan, {replacing(plan->child(), old, fresh)});
}

} // namespace

Grouping::Grouping(PlanPtr input, const Exprs& keys, const std::optional<std::vector<Exprs>>& sets, Site site)
    : input_(std::move(input)), inputIds_(idsOf(input_->output)), site_(site) {
    const Exprs distinct = withoutRepeats(keys);
    for (const ExprPtr& key : distinct) {
        requirePlain(key, "GROUP_BY_AGGREGATE", "42903", "grouping expression");
        if (key->type.contains(data::Kind::Map)) {
            unsupported("grouping by a map, such as \"{}\"", display(key));
        }
        const bool passes = !sets && key->form == Form::Attribute && inputIds_.contains(key->id);
        ExprPtr column = passes ? key : site_.ids.column(display(key), key->type, key->nullable || sets);
        column->qualifier = key->form == Form::Attribute ? key->qualifier : "";
        known_.emplace(expr::hashOf(key), step_.keys.emplace_back(column, key));
    }
    if (!sets) {
        return;
    }
    if (distinct.size() > mostKeysOfSets) {
        unsupported("grouping sets of more than {} keys", mostKeysOfSets);
    }
    step_.sets.emplace().mask.list = {site_.ids.column("spark_grouping_id", {data::Kind::Long}, false)};
    for (const Exprs& set : *sets) {
        step_.sets->masks.push_back(maskOf(set, distinct));
    }
}

Grouping::Grouping(const Plan& aggregate, Ids& ids)
    : input_(aggregate.child()), inputIds_(idsOf(input_->output)), site_{aggregate.line, ids},
      step_(*aggregate.as<Aggregate>()) {
    for (const Computed& key : step_.keys) {
        known_.emplace(expr::hashOf(key.value), key);
    }
    for (const Aggregation& function : step_.functions) {
        const ExprPtr call = callOf(function);
        known_.emplace(expr::hashOf(call), Computed{function.result.column, call});
    }
}

ExprPtr Grouping::groupingFunction(const ExprPtr& call) const {
    if (!step_.sets) {
        reject("UNSUPPORTED_GROUPING_EXPRESSION", "42K0E",
               "grouping()/grouping_id() can only be used with GroupingSets/Cube/Rollup.");
    }
    const Exprs keys = valuesOf(step_.keys);
    const ExprPtr& mask = step_.sets->mask.list[0];
    if (call->name == "grouping_id") {
        if (!call->args.empty() && !areSame(call->args, keys)) {
            reject("GROUPING_ID_COLUMN_MISMATCH", "42803",
                   "Columns of grouping_id ({groupingIdColumn}) does not match grouping columns ({groupByColumns}).",
                   display(call->args), display(keys));
        }
        return mask;
    }
    const auto key = std::ranges::find_if(keys, [&](const ExprPtr& one) { return same(one, call->args[0]); });
    if (key == keys.end()) {
        reject("GROUPING_COLUMN_MISMATCH", "42803",
               "Column of grouping ({grouping}) can't be found in grouping columns {groupingColumns}.",
               display(call->args), display(keys));
    }
    const ExprPtr bit = expr::call("&", {mask, integer(Count{1} << (keys.end() - key - 1))});
    return expr::cast(expr::call(">", {bit, integer(0)}), {data::Kind::Byte});
}

ExprPtr Grouping::columnForFunction(const ExprPtr& call) {
    const bool isFiltered = call->name == "filtered" && !call->python;
    const ExprPtr function = isFiltered ? call->args[0] : call;
    for (const ExprPtr& argument : function->args) {
        requirePlain(argument, "NESTED_AGGREGATE_FUNCTION", "42607", "argument");
    }
    const Computed result = site_.ids.computed(function, display(call));
    step_.functions.push_back({.result = result, .filter = isFiltered ? call->args[1] : nullptr});
    known_.emplace(expr::hashOf(call), Computed{result.column, call});
    return result.column;
}

ExprPtr Grouping::tryOver(const ExprPtr& expr) {
    ungrouped_ = nullptr;
    const ExprPtr result = expr::rewrite(expr, [this](const ExprPtr& part) -> ExprPtr {
        if (part->form == Form::Literal && !step_.sets) {
            return part;
        }
        for (auto [known, end] = known_.equal_range(expr::hashOf(part)); known != end; ++known) {
            if (same(known->second.value, part)) {
                return known->second.column;
            }
        }
        if (part->form == Form::Aggregate) {
            const bool asksOfSets = !part->python && (part->name == "grouping" || part->name == "grouping_id");
            return asksOfSets ? groupingFunction(part) : columnForFunction(part);
        }
        if (part->form == Form::Attribute && inputIds_.contains(part->id)) {
            ungrouped_ = part;
        }
        return nullptr;
    });
    return ungrouped_ ? nullptr : result;
}

ExprPtr Grouping::over(const ExprPtr& expr) {
    if (ExprPtr result = tryOver(expr)) {
        return result;
    }
    if (step_.keys.empty()) {
        reject("MISSING_GROUP_BY", "42803",
               "The query does not include a GROUP BY clause, yet \"{expression}\" is outside any aggregate.",
               ungrouped_->name);
    }
    reject("MISSING_AGGREGATION", "42803",
           "The non-aggregating expression \"{expression}\" is based on columns which are not participating in the "
           "GROUP BY clause.",
           ungrouped_->name);
}

NamedList Grouping::over(const NamedList& columns) {
    NamedList results;
    for (const Named& column : columns) {
        const bool keepsItsNames = column.expr->form == Form::Generator || column.expr->form == Form::Attribute;
        results.push_back(
            {.expr = over(column.expr), .aliases = keepsItsNames ? column.aliases : std::vector{column.name()}});
    }
    return results;
}

PlanPtr Grouping::plan() const {
    return make(step_, {input_}, site_.line);
}

Reached reachDown(const PlanPtr& input, Exprs exprs, Ids& ids) {
    const std::set<int> shown = idsOf(input->output);
    const auto isAtHand = [&](const ExprPtr& one) { return isWithin(one, shown) && !contains(one, Form::Aggregate); };
    if (std::ranges::all_of(exprs, isAtHand)) {
        return {input, std::move(exprs)};
    }
    PlanPtr plan = input;
    if (const PlanPtr aggregate = aggregateBeneath(input)) {
        Grouping grouping(*aggregate, ids);
        for (ExprPtr& one : exprs) {
            const ExprPtr grouped = grouping.tryOver(one);
            if (!grouped) {
                const Exprs dropped =
                    those(aggregate->child()->output, [&](auto& column) { return namesAnyOf(one, {column->id}); });
                rejectUnresolved({dropped.at(0)->name}, input->output);
            }
            one = grouped;
        }
        plan = replacing(input, aggregate, grouping.plan());
    }
    return {exposing(plan, exprs), exprs};
}

} // namespace crossings::binder
