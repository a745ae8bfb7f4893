#include "plan/analyzer.h"

#include "base/text.h"
#include "plan/shapes.h"

#include <boost/json.hpp>

namespace crossings::plan {
namespace {

namespace json = boost::json;
using expr::Form;

bool isPartOf(const PlanPtr& part, const PlanPtr& whole) {
    return part == whole || (whole->depth > part->depth &&
                             std::ranges::any_of(whole->children, [&](auto& child) { return isPartOf(part, child); }));
}

/// Whether the columns of a plan's child can still be asked for above it. A filter or a sort may name any column that
/// was projected away; a select only those that a join by names hid.
bool isSeeThrough(const Plan& plan, bool anyProjection) {
    return plan.op == Op::Filter || plan.op == Op::Sort || (plan.op == Op::Project && plan.hidesColumns) ||
           (anyProjection &&
            std::ranges::contains(std::array{Op::Project, Op::Exchange, Op::Coalesce, Op::Limit}, plan.op));
}

Exprs hiddenColumns(const PlanPtr& plan, bool anyProjection) {
    Exprs hidden;
    std::set<std::string> names;
    std::set<int> ids;
    for (const Plan* level = plan.get(); isSeeThrough(*level, anyProjection); level = level->child().get()) {
        // The nearest of a name wins, so only those of one level can be ambiguous.
        const auto nearer = names;
        for (const ExprPtr& column : level->child()->output) {
            if (ids.insert(column->id).second) {
                hidden.push_back(nearer.contains(column->qualifier + '.' + lowered(column->name))
                                     ? expr::attribute(column->id, "", column->type, column->nullable)
                                     : column);
                names.insert(column->qualifier + '.' + lowered(column->name));
            }
        }
    }
    return hidden;
}

/// The same plan, with these hidden columns in its output as well.
PlanPtr exposing(const PlanPtr& plan, std::set<int> ids) {
    std::ranges::for_each(plan->output, [&](auto& column) { ids.erase(column->id); });
    if (ids.empty()) {
        return plan;
    }
    Plan wider = *plan;
    wider.children = {exposing(plan->child(), ids)};
    for (const ExprPtr& column : wider.child()->output) {
        if (wider.op == Op::Project && ids.erase(column->id) > 0) {
            wider.output.push_back(column);
            wider.exprs.push_back(column);
        }
    }
    return make(std::move(wider));
}

Exprs exprsOf(const std::vector<Named>& named) {
    return named | std::views::transform(&Named::expr) | std::ranges::to<Exprs>();
}

} // namespace

/// One call on a DataFrame.
class Derivation {
public:
    Derivation(Analyzer& analyzer, const json::object& request)
        : analyzer_(analyzer), request_(request), result_(analyzer.frame(number("frame"))), input_(result_.plan),
          site_{number("line"), analyzer.lastId} {}

    Frame derive() {
        static const std::map<std::string_view, PlanPtr (Derivation::*)()> calls{
            {"select", &Derivation::selecting},
            {"withColumns", &Derivation::addingColumns},
            {"drop", &Derivation::dropping},
            {"rename", &Derivation::renaming},
            {"alias", &Derivation::qualifying},
            {"filter", &Derivation::filtering},
            {"sort", &Derivation::sorting},
            {"aggregate", &Derivation::aggregating},
            {"distinct", &Derivation::deduplicating},
            {"limit", &Derivation::limiting},
            {"repartition", &Derivation::repartitioning},
            {"coalesce", &Derivation::coalescing},
            {"hint", &Derivation::hinting},
            {"union", &Derivation::uniting},
            {"join", &Derivation::joining},
            {"map", &Derivation::mapping}};
        result_.plan = (this->*calls.at(request_.at("call").as_string()))();
        return std::move(result_);
    }

private:
    int number(std::string_view name) const { return request_.at(name).to_number<int>(); }
    std::vector<std::string> words(std::string_view name) const {
        return json::value_to<std::vector<std::string>>(request_.at(name));
    }

    Resolver resolverFor(Exprs visible, Exprs hidden) const {
        const auto present = idsOf(visible);
        const auto check = [this, present](int frame, int attribute, const std::string& name) {
            for (const Frame::Shadow& shadow : result_.shadows) {
                const auto twin = shadow.newIds.find(attribute);
                if (twin != shadow.newIds.end() && present.contains(twin->second) &&
                    isPartOf(analyzer_.frame(frame).plan, shadow.right)) {
                    fail("Column {} is ambiguous. It's probably because you joined several Datasets together, and some "
                         "of these Datasets are the same. "
                         "Alias them with different names before joining, and name the column as col(\"a.{}\").",
                         name, name);
                }
            }
        };
        return {request_.at("nodes").as_array(),
                {std::move(visible), std::move(hidden), check,
                 [this](int frame) { return analyzer_.frame(frame).plan->output; }, int(number("serial"))}};
    }

    /// Also makes `input_` give any hidden columns that they name.
    std::vector<Named> columns(bool anyProjection = false) {
        std::vector<Named> named;
        try {
            named = resolverFor(input_->output, {}).at(request_.at("columns"));
        } catch (const Error&) { // gathering what is hidden is slow in a deep plan, and seldom needed
            refuseIfAggregatedAway(anyProjection);
            named = resolverFor(input_->output, hiddenColumns(input_, anyProjection)).at(request_.at("columns"));
            input_ = exposing(input_, idsOf(exprsOf(named)));
        }
        return named;
    }

    /// Spark would reach below the aggregate, so the name is not the user's mistake.
    void refuseIfAggregatedAway(bool anyProjection) const {
        const Plan* below = input_.get();
        for (; isSeeThrough(*below, anyProjection); below = below->child().get()) {
        }
        const auto resolves = [&](Exprs hidden) {
            try {
                return !resolverFor(input_->output, std::move(hidden)).at(request_.at("columns")).empty();
            } catch (const Error&) {
                return false;
            }
        };
        if (anyProjection && below->op == Op::Aggregate && !resolves(hiddenColumns(input_, true)) &&
            resolves(below->child()->output)) {
            fail("Crossings does not support filtering or sorting by a column that agg or distinct has dropped. Give "
                 "the aggregate an alias in agg, and use that.");
        }
    }

    PlanPtr hidingAgain(const PlanPtr& plan) const {
        return input_ == result_.plan ? plan : keepColumns(plan, result_.plan->output, site_.line);
    }

    std::vector<Named> current() const {
        return result_.plan->output | std::views::transform([](auto& column) { return Named{column}; }) |
               std::ranges::to<std::vector>();
    }

    PlanPtr selecting() {
        auto named = columns();
        return select(input_, std::move(named), site_);
    }

    PlanPtr addingColumns() {
        auto all = current();
        for (const Named& added : columns()) {
            bool replaced = false;
            for (std::size_t index = 0; index < result_.plan->output.size(); ++index) {
                if (const std::string& name = result_.plan->output[index]->name;
                    name.size() == added.name().size() && lowered(name) == lowered(added.name())) {
                    all[index] = added;
                    replaced = true;
                }
            }
            if (!replaced) {
                all.push_back(added);
            }
        }
        return select(input_, std::move(all), site_);
    }

    PlanPtr dropping() {
        auto ids = json::value_to<std::set<int>>(request_.at("ids"));
        for (const std::string& name : words("names")) {
            ids.merge(idsOf(attributesNamed(input_->output, name)));
        }
        for (const std::string& name : words("qualified")) {
            try {
                const ExprPtr found = resolveName(name, {input_->output}).expr;
                ids.insert(found->form == Form::Attribute ? found->id : 0);
            } catch (const Error& error) { // dropping what is not there is no fault
                if (std::string_view(error.what()).starts_with("[AMBIGUOUS")) {
                    throw;
                }
            }
        }
        Exprs kept = input_->output;
        std::erase_if(kept, [&](auto& column) { return ids.contains(column->id); });
        return keepColumns(input_, kept, site_.line);
    }

    /// Null keeps a name.
    PlanPtr renaming() {
        auto all = current();
        for (auto&& [column, name] : std::views::zip(all, request_.at("names").as_array())) {
            column.aliases = name.is_null() ? column.aliases : std::vector{std::string(name.as_string())};
        }
        return select(input_, std::move(all), site_);
    }

    PlanPtr qualifying() {
        Exprs qualified;
        for (const ExprPtr& column : input_->output) {
            qualified.emplace_back(std::make_shared<expr::Expr>(*column))->qualifier = request_.at("name").as_string();
        }
        return keepColumns(input_, qualified, site_.line);
    }

    PlanPtr filtering() {
        const ExprPtr condition = columns(true).at(0).expr;
        return hidingAgain(filter(input_, condition, site_.line));
    }

    PlanPtr sorting() {
        const Exprs keys = exprsOf(columns(true));
        return hidingAgain(sort(input_, keys, request_.at("global").as_bool(), site_));
    }

    PlanPtr aggregating() {
        const auto all = columns();
        const auto results = all.end() - number("results");
        return aggregate(input_, {all.begin(), results}, {results, all.end()}, site_);
    }

    PlanPtr deduplicating() {
        Exprs keys = request_.contains("names") ? Exprs() : input_->output;
        for (const std::string& name : request_.contains("names") ? words("names") : std::vector<std::string>()) {
            const Exprs found = attributesNamed(input_->output, name);
            keys.append_range(found.empty() ? Exprs{resolveName("`" + name + "`", {input_->output}).expr} : found);
        }
        return deduplicate(input_, keys, site_);
    }

    PlanPtr limiting() {
        if (number("count") < 0) {
            fail("[INVALID_LIMIT_LIKE_EXPRESSION.IS_NEGATIVE] The limit expression must be equal to or greater than 0, "
                 "but got {}. SQLSTATE: 42K0E",
                 number("count"));
        }
        return make(Operator{.op = Op::Limit, .line = site_.line, .count = number("count")}, {input_});
    }

    PlanPtr repartitioning() {
        Exprs keys = exprsOf(columns(true));
        const Spread spread = keys.empty()                       ? Spread::RoundRobin
                              : request_.at("byRange").as_bool() ? Spread::Range
                                                                 : Spread::Hash;
        if (spread == Spread::Range) {
            std::ranges::transform(keys, keys.begin(), ascending);
        } else if (!keys.empty()) {
            expr::call("hash", keys); // refuses what cannot be hashed
        }
        return hidingAgain(make(
            Operator{.op = Op::Exchange, .line = site_.line, .keys = keys, .count = number("count"), .spread = spread},
            {input_}));
    }

    PlanPtr coalescing() {
        return make(Operator{.op = Op::Coalesce, .line = site_.line, .count = number("count")}, {input_});
    }

    PlanPtr hinting() {
        Plan hinted = *keepColumns(input_, input_->output, site_.line);
        hinted.hint = static_cast<Strategy>(number("strategy"));
        return make(std::move(hinted));
    }

    /// A Python function over whole batches, or with keys, over whole groups. It is the last of the columns.
    PlanPtr mapping() {
        Exprs keys = exprsOf(columns());
        Operator step{.op = Op::Python,
                      .line = site_.line,
                      .exprs = {keys.back()},
                      .keys = {keys.begin(), keys.end() - 1},
                      .final = true};
        for (const data::Field& field : keys.back()->type.fields) {
            step.output.push_back(expr::attribute(++site_.lastId, field.name, field.type, field.nullable));
        }
        return make(std::move(step), {input_});
    }

    const Frame& other() {
        const Frame& frame = analyzer_.frame(number("other"));
        result_.analysis = std::max(result_.analysis, frame.analysis);
        return frame;
    }

    PlanPtr uniting() { return unite(input_, other().plan, site_); }

    PlanPtr joining() {
        const auto type = static_cast<JoinType>(number("how"));
        Frame::Shadow shadow{other().plan};
        result_.shadows.append_range(other().shadows);
        Operator renewed{.line = site_.line, .output = shadow.right->output, .exprs = shadow.right->output};
        const auto taken = idsOf(input_->output);
        for (ExprPtr& column :
             renewed.output | std::views::filter([&](auto& one) { return taken.contains(one->id); })) {
            column = std::make_shared<expr::Expr>(*column);
            column->id = shadow.newIds.try_emplace(column->id, ++site_.lastId).first->second;
        }
        const PlanPtr right = shadow.newIds.empty() ? shadow.right : make(std::move(renewed), {shadow.right});
        PlanPtr joined;
        if (request_.contains("names")) {
            joined = joinByNames(input_, right, type, words("names"), site_);
        } else {
            joined = join(input_, right, type, joinCondition(right, shadow), site_.line);
        }
        if (!shadow.newIds.empty()) {
            result_.shadows.push_back(std::move(shadow));
        }
        return joined;
    }

    /// As on Spark, df.a == df.a in a self-join means one from each side; any other shared column is ambiguous.
    ExprPtr joinCondition(const PlanPtr& right, const Frame::Shadow& shadow) {
        const Exprs both = input_->output + right->output;
        const Exprs given = exprsOf(resolverFor(both, {}).at(request_.at("columns")));
        if (given.empty()) {
            return nullptr;
        }
        bool repaired = false;
        ExprPtr condition = expr::rewrite(given[0], [&](const ExprPtr& part) -> ExprPtr {
            if (part->form != Form::Call || (part->name != "=" && part->name != "<=>") ||
                part->args[0]->form != Form::Attribute || !same(part->args[0], part->args[1]) ||
                !shadow.newIds.contains(part->args[0]->id)) {
                return nullptr;
            }
            repaired = true;
            return expr::call(
                part->name,
                {part->args[0], *std::ranges::find(both, shadow.newIds.at(part->args[0]->id), &expr::Expr::id)},
                part->line);
        });
        const auto isRepair = [&](const ExprPtr& part) {
            return part->args.size() == 2 && shadow.newIds.contains(part->args[0]->id) &&
                   part->args[1]->id == shadow.newIds.at(part->args[0]->id);
        };
        if (!repaired || !std::ranges::all_of(conjuncts(condition), [&](auto& part) {
                return isRepair(part) ||
                       std::ranges::none_of(idsOf({part}), [&](int id) { return shadow.newIds.contains(id); });
            })) {
            result_.shadows.push_back(shadow);
            resolverFor(both, {});
            result_.shadows.pop_back();
        }
        return condition;
    }

    Analyzer& analyzer_;
    const json::object& request_;
    Frame result_;
    PlanPtr input_;
    Site site_;
};

int Analyzer::derive(const json::object& request) {
    const auto start = Clock::now();
    Frame frame = Derivation(*this, request).derive();
    frame.analysis += Clock::now() - start;
    frames_[nextFrame_] = std::move(frame);
    return nextFrame_++;
}

int Analyzer::add(Plan source, const data::Type& row) {
    for (const data::Field& field : row.fields) {
        source.output.push_back(expr::attribute(++lastId, field.name, field.type, field.nullable));
    }
    frames_[nextFrame_] = {make(std::move(source))};
    return nextFrame_++;
}

} // namespace crossings::plan
