#include "session/requests.h"

#include "base/text.h"

#include <boost/core/type_name.hpp>
#include <boost/describe/enum_from_string.hpp>
#include <boost/json/value.hpp>
#include <boost/pfr/core.hpp>
#include <boost/pfr/core_name.hpp>

namespace crossings::session::ask {
namespace {

namespace json = boost::json;

template <class Part, template <class...> class Kind>
constexpr bool isA = false;
template <class... Parameters, template <class...> class Kind>
constexpr bool isA<Kind<Parameters...>, Kind> = true;

template <class Struct>
const std::string& tagOf() {
    static const std::string tag = split(boost::core::type_name<Struct>(), ':').back();
    return tag;
}

/// A struct comes as an object, or as a list in the order of its fields. A variant's alternative is named by "is". The
/// nodes of a query come beside the message, each after those that it refers to by position, so that no depth of
/// nesting troubles JSON.
class Reader {
public:
    void readNodes(const json::array& nodes) {
        for (const json::value& given : nodes) {
            const json::value& fields = given.at(1);
            const int line = given.at(0).to_number<int>();
            size_ = {};
            syntax::Expression expression{.line = line};
            if (readAlternative(fields, expression.node)) {
                checkSize(size_.expressionDepth += 1, expr::maxDepth, "An expression is nested more than {} deep.");
                nodes_.push_back({.expression = std::make_shared<const syntax::Expression>(std::move(expression))});
            } else {
                syntax::Relation relation{.line = line};
                read(fields, relation.node);
                checkSize(size_.relationDepth += 1, maxQueryDepth, "A query is nested more than {} deep.");
                nodes_.push_back({.relation = std::make_shared<const syntax::Relation>(std::move(relation))});
            }
            checkSize(size_.weight += 1, expr::maxWeight, "A query has more than {} parts.");
            nodes_.back().size = size_;
        }
    }

    template <class Part>
    void read(const json::value& given, Part& part) {
        if constexpr (std::same_as<Part, syntax::ExpressionPtr>) {
            part = given.is_null() ? nullptr : nodeAt(given).expression;
        } else if constexpr (std::same_as<Part, syntax::RelationPtr>) {
            part = given.is_null() ? nullptr : nodeAt(given).relation;
        } else if constexpr (std::same_as<Part, data::Type>) {
            part = data::parseType(given.as_string());
        } else if constexpr (std::same_as<Part, json::object>) {
            part = given.as_object();
        } else if constexpr (std::same_as<Part, std::string>) {
            part = given.as_string();
        } else if constexpr (std::same_as<Part, bool>) {
            part = given.as_bool();
        } else if constexpr (std::is_integral_v<Part>) {
            part = given.to_number<Part>();
        } else if constexpr (std::is_enum_v<Part>) {
            if (!boost::describe::enum_from_string(given.as_string().c_str(), part)) {
                fail("The engine knows no {} called {}.", tagOf<Part>(), std::string_view(given.as_string()));
            }
        } else {
            readCompound(given, part);
        }
    }

private:
    /// Bound by recursion, so this is what keeps a query within the stack.
    static constexpr Count maxQueryDepth = 1000;

    struct Size {
        Count expressionDepth = 0;
        Count relationDepth = 0;
        Count weight = 0; ///< Counting a shared branch each time.
    };
    struct Node {
        syntax::ExpressionPtr expression;
        syntax::RelationPtr relation;
        Size size;
    };

    static void checkSize(Count size, Count limit, std::format_string<const std::string&> complaint) {
        if (size > limit) {
            fail<std::string>(complaint, showCount(limit));
        }
    }

    const Node& nodeAt(const json::value& position) {
        const Node& node = nodes_.at(position.to_number<std::size_t>());
        size_.expressionDepth = std::max(size_.expressionDepth, node.size.expressionDepth);
        size_.relationDepth = std::max(size_.relationDepth, node.size.relationDepth);
        size_.weight += node.size.weight;
        return node;
    }

    template <class Part>
    void readCompound(const json::value& given, Part& part) {
        if constexpr (isA<Part, std::optional>) {
            if (!given.is_null()) {
                read(given, part.emplace());
            }
        } else if constexpr (isA<Part, std::vector>) {
            for (const json::value& item : given.as_array()) {
                read(item, part.emplace_back());
            }
        } else if constexpr (isA<Part, std::map>) {
            for (const auto& [key, item] : given.as_object()) {
                read(item, part[std::string(key)]);
            }
        } else if constexpr (isA<Part, std::variant>) {
            if (!readAlternative(given, part)) {
                fail("The engine knows no request called {}.", std::string_view(given.at("is").as_string()));
            }
        } else {
            readFields(given, part);
        }
    }

    template <class... Alternatives>
    bool readAlternative(const json::value& given, std::variant<Alternatives...>& variant) {
        const auto attempt = [&]<class Alternative>(std::type_identity<Alternative>) {
            if constexpr (isA<Alternative, std::variant>) {
                return readAlternative(given, variant.template emplace<Alternative>());
            } else {
                const bool isNamed = given.at("is").as_string() == tagOf<Alternative>();
                if (isNamed) {
                    read(given, variant.template emplace<Alternative>());
                }
                return isNamed;
            }
        };
        return (attempt(std::type_identity<Alternatives>()) || ...);
    }

    template <class Struct>
    void readFields(const json::value& given, Struct& part) {
        if (const auto* list = given.if_array()) {
            boost::pfr::for_each_field(part, [&](auto& field, std::size_t index) { read(list->at(index), field); });
            return;
        }
        static constexpr auto names = boost::pfr::names_as_array<Struct>();
        const json::object& fields = given.as_object();
        for (const auto& [name, value] : fields) {
            if (name != "is" && !std::ranges::contains(names, std::string_view(name))) {
                fail("A request of the kind {} has no field called {}.", tagOf<Struct>(), std::string_view(name));
            }
        }
        boost::pfr::for_each_field(part, [&](auto& field, std::size_t index) {
            if (const json::value* value = fields.if_contains(names.at(index))) {
                read(*value, field);
            }
        });
    }

    std::vector<Node> nodes_;
    Size size_; ///< Of what the node that is being read refers to.
};

} // namespace

Message read(const json::object& message) {
    Reader reader;
    reader.readNodes(message.at("nodes").as_array());
    Message read;
    reader.read(message.at("message"), read);
    return read;
}

} // namespace crossings::session::ask
