#include "plan/node_fields.h"

#include "base/checkpoint.h"

#include <boost/pfr/core.hpp>

namespace crossings::plan {
namespace {

template <class Part, template <class...> class Kind>
constexpr bool isA = false;
template <class... Parameters, template <class...> class Kind>
constexpr bool isA<Kind<Parameters...>, Kind> = true;

/// `Field` is const where the visit only reads.
template <class Field, class OnValue, class OnColumn>
void visitExprs(Field& part, const OnValue& onValue, const OnColumn& onColumn) {
    using Part = std::remove_const_t<Field>;
    const auto visit = [&](auto& inner) { visitExprs(inner, onValue, onColumn); };
    if constexpr (std::same_as<Part, ExprPtr>) {
        if (part) {
            onValue(part);
        }
    } else if constexpr (std::same_as<Part, Computed>) {
        onValue(part.value);
        onColumn(part.column);
    } else if constexpr (std::same_as<Part, Columns>) {
        std::ranges::for_each(part.list, onColumn);
    } else if constexpr (isA<Part, std::vector>) {
        std::ranges::for_each(part, visit);
    } else if constexpr (isA<Part, std::optional>) {
        if (part) {
            visit(*part);
        }
    } else if constexpr (isA<Part, std::variant>) {
        std::visit(visit, part);
    } else if constexpr (std::is_aggregate_v<Part>) {
        boost::pfr::for_each_field(part, visit);
    }
}

void changeAll(auto& node, const ExprChanges& changes) {
    visitExprs(node, [&](ExprPtr& one) { one = changes.value(one); }, [&](ExprPtr& one) { one = changes.column(one); });
}

Exprs gatherValues(const auto& node) {
    Exprs values;
    visitExprs(node, [&](const ExprPtr& one) { values.push_back(one); }, [](const ExprPtr&) {});
    return values;
}

PlanPtr essenceOf(const PlanPtr& plan) {
    return plan->is<Alias, Hint>() ? essenceOf(plan->child()) : plan;
}

physical::PlanPtr essenceOf(const physical::PlanPtr& plan) {
    return plan->is<physical::ReusedExchange>() ? plan->child() : plan;
}

/// Compares two plans, and learns on the way which column of the one is which of the other.
class Likeness {
public:
    template <class Tree>
    bool ofPlans(const std::shared_ptr<const Tree>& first, const std::shared_ptr<const Tree>& second) {
        checkpoint();
        const Tree& one = *essenceOf(first);
        const Tree& other = *essenceOf(second);
        if (&one == &other) {
            return true;
        }
        if (one.node.index() != other.node.index() || one.output.size() != other.output.size() ||
            !std::ranges::equal(one.children, other.children,
                                [this](auto& a, auto& b) { return this->ofPlans(a, b); })) {
            return false;
        }
        for (const auto& [child, twin] : std::views::zip(one.children, other.children)) {
            pairUp(child->output, twin->output);
        }
        // Sources find their columns by name.
        if (one.children.empty() && expr::rowType(one.output).json() != expr::rowType(other.output).json()) {
            return false;
        }
        return std::visit([&]<class Step>(const Step& step) { return ofFields(step, std::get<Step>(other.node)); },
                          one.node);
    }

private:
    void pairUp(const Exprs& columns, const Exprs& twins) {
        for (const auto& [column, twin] : std::views::zip(columns, twins)) {
            twins_[column->id] = twin->id;
        }
    }

    bool ofExprs(const ExprPtr& one, const ExprPtr& other) {
        if (!one || !other || one->form != other->form) {
            return !one && !other;
        }
        if (one->form == Form::Attribute) {
            return twins_.try_emplace(one->id, one->id).first->second == other->id;
        }
        if (!ofFields(one->args, other->args) || !expr::sameButForArguments(*one, *other)) {
            return false;
        }
        if (one->form != Form::Subquery) {
            return true;
        }
        Likeness inner;
        inner.pairUp(one->subquery.target->parameters, other->subquery.target->parameters);
        return inner.ofPlans(one->subquery.target->plan, other->subquery.target->plan);
    }

    template <class Part>
    bool ofFields(const Part& one, const Part& other) {
        if constexpr (std::same_as<Part, ExprPtr>) {
            return ofExprs(one, other);
        } else if constexpr (std::same_as<Part, Computed>) {
            const bool alike = ofExprs(one.value, other.value);
            twins_[one.column->id] = other.column->id;
            return alike;
        } else if constexpr (std::same_as<Part, Columns>) {
            pairUp(one.list, other.list);
            return one.list.size() == other.list.size();
        } else if constexpr (std::same_as<Part, FileScan>) { // its files and their size may have changed since
            return ofFields(one.output, other.output) && one.locations == other.locations &&
                   one.options == other.options && ofFields(one.pushedFilters, other.pushedFilters);
        } else if constexpr (isA<Part, std::vector>) {
            return std::ranges::equal(one, other, [this](auto& a, auto& b) { return this->ofFields(a, b); });
        } else if constexpr (isA<Part, std::optional>) {
            return one && other ? ofFields(*one, *other) : !one && !other;
        } else if constexpr (std::is_aggregate_v<Part>) {
            return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
                return (ofFields(boost::pfr::get<Index>(one), boost::pfr::get<Index>(other)) && ...);
            }(std::make_index_sequence<boost::pfr::tuple_size_v<Part>>());
        } else {
            return one == other;
        }
    }

    std::unordered_map<int, int> twins_;
};

} // namespace

void changeExprs(Node& node, const ExprChanges& changes) {
    changeAll(node, changes);
}

void changeExprs(physical::Node& node, const ExprChanges& changes) {
    changeAll(node, changes);
}

Exprs valuesIn(const Node& node) {
    return gatherValues(node);
}

Exprs valuesIn(const physical::Node& node) {
    return gatherValues(node);
}

bool sameResult(const PlanPtr& one, const PlanPtr& other) {
    return Likeness().ofPlans(one, other);
}

bool sameResult(const physical::PlanPtr& one, const physical::PlanPtr& other) {
    return Likeness().ofPlans(one, other);
}

} // namespace crossings::plan
