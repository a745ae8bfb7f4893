#pragma once

#include "plan/logical.h"

/// A query as the script wrote it, in SQL or as DataFrame calls, with no name resolved. crossings/messages.py sends it,
/// by the names of these structs and their fields.
namespace crossings::syntax {

struct Expression;
struct Relation;
using ExpressionPtr = std::shared_ptr<const Expression>;
using Expressions = std::vector<ExpressionPtr>;
using RelationPtr = std::shared_ptr<const Relation>;
using Names = std::vector<std::string>;

/// A column, perhaps after its table, and perhaps followed by fields.
struct Name {
    Names parts;
};
/// `*`, or `owner.*` for a table or a struct.
struct Star {
    Names owner;
    Expressions except;
};
/// df["name"]
struct FrameColumn {
    int frame = 0;
    int id = 0;
    std::string name;
};
/// df["*"]
struct FrameStar {
    int frame = 0;
};
/// A position in the select list, from 1.
struct Ordinal {
    Count position = 0;
};
/// Its text is cast to its type.
struct Literal {
    data::Type type;
    std::optional<std::string> text;
};
/// A timestamp or an interval, as Python has worked it out.
struct Microseconds {
    data::Type type;
    Count count = 0;
};
struct Binary {
    std::vector<std::uint8_t> bytes;
};
/// '1 day 2 hours'; or with a type, text such as '1 02'.
struct Interval {
    std::string text;
    std::optional<data::Type> type;
};
struct Call {
    std::string name;
    Expressions arguments;
    bool distinct = false;
    bool ignoresNulls = false;
    ExpressionPtr filter;
};
struct PythonCall {
    std::string name;
    Expressions arguments;
    int number = 0;
    expr::PythonKind kind = expr::PythonKind::Row;
    data::Type returns;
    bool deterministic = true;
};
struct Cast {
    ExpressionPtr value;
    data::Type type;
    bool tolerant = false;
    bool isShown = true; ///< In the name of a column. string(x) is named as x is.
};
/// A generator may have several names.
struct Alias {
    ExpressionPtr value;
    Names names;
};
struct Lambda {
    Names variables;
    ExpressionPtr body;
};
struct Order {
    ExpressionPtr value;
    bool descending = false;
    bool nullsLast = false;
};
/// A null end is unbounded.
struct WindowFrame {
    bool ofRows = true;
    ExpressionPtr start;
    ExpressionPtr end;
};
struct Over {
    ExpressionPtr function;
    Expressions partitionBy;
    Expressions orderBy;
    std::optional<WindowFrame> frame;
};
/// `sought` is what IN looks for.
struct Subquery {
    plan::SubqueryKind kind = plan::SubqueryKind::Scalar;
    RelationPtr query;
    Expressions sought;
};
/// column.outer(), which belongs to the query around a subquery.
struct Outer {
    ExpressionPtr value;
};

struct Expression {
    std::variant<Name, Star, FrameColumn, FrameStar, Ordinal, Literal, Microseconds, Binary, Interval, Call, PythonCall,
                 Cast, Alias, Lambda, Order, Over, Subquery, Outer>
        node;
    int line = 0;
};

/// A DataFrame that has been bound already.
struct Frame {
    int number = 0;
};
/// A WITH clause's table, or else `known`, which is what the catalog has under that name.
struct Table {
    Names parts;
    RelationPtr known;
};
struct OneRow {};
struct Values {
    std::vector<Expressions> rows;
};
/// range, or a generator.
struct TableFunction {
    ExpressionPtr call;
};
struct TableAlias {
    RelationPtr input;
    std::string name;
};
struct CommonTable {
    std::string name;
    RelationPtr query;
};
struct With {
    std::vector<CommonTable> tables;
    RelationPtr query;
};
struct Select {
    RelationPtr input;
    Expressions columns;
};
struct WithColumns {
    RelationPtr input;
    Expressions columns;
};
/// `names` are taken as they are, dots and all.
struct Drop {
    RelationPtr input;
    Names names;
    Expressions columns;
};
/// Nothing keeps a name.
struct Rename {
    RelationPtr input;
    std::vector<std::optional<std::string>> names;
};
struct LateralView {
    RelationPtr input;
    ExpressionPtr generator;
    std::string name;
};
struct Filter {
    RelationPtr input;
    ExpressionPtr condition;
};
struct Aggregate {
    RelationPtr input;
    Expressions keys;
    bool byAll = false;
    std::optional<std::vector<Expressions>> sets;
    bool showsKeys = false; ///< Ahead of the results, as a DataFrame's are.
    Expressions results;
    ExpressionPtr having;
};
/// With no `keys`, it groups by every column that it does not otherwise use.
struct Pivot {
    RelationPtr input;
    std::optional<Expressions> keys;
    ExpressionPtr column;
    Expressions values;
    Expressions results;
};
/// Either list, if it is missing, is all the columns that the other leaves.
struct Unpivot {
    RelationPtr input;
    std::optional<Expressions> kept;
    std::optional<Expressions> values;
    std::string nameColumn;
    std::string valueColumn;
    bool keepsNulls = true;
};
struct Distinct {
    RelationPtr input;
};
struct DropDuplicates {
    RelationPtr input;
    std::optional<Names> names;
};
struct Sort {
    RelationPtr input;
    Expressions keys;
    bool everywhere = true;
};
struct Limit {
    RelationPtr input;
    ExpressionPtr count;
};
struct Offset {
    RelationPtr input;
    ExpressionPtr count;
};
struct Repartition {
    RelationPtr input;
    Expressions keys;
    bool byRange = false;
    std::optional<Count> partitions;
};
struct Coalesce {
    RelationPtr input;
    Count partitions = 1;
};
struct Hint {
    RelationPtr input;
    plan::JoinHint hint = plan::JoinHint::None;
};
BOOST_DEFINE_FIXED_ENUM_CLASS(SetOperator, std::uint8_t, Union, Intersect, Except)
struct SetOperation {
    SetOperator operation = SetOperator::Union;
    RelationPtr left;
    RelationPtr right;
    bool keepsRepeats = false;
};
struct Join {
    plan::JoinType type = plan::JoinType::Inner;
    RelationPtr left;
    RelationPtr right;
    ExpressionPtr condition;
    std::optional<Names> names;
    bool natural = false;
    bool lateral = false;
    bool ofFrames = false; ///< There, df.a == df.a means one column from each side.
};
struct MapInPython {
    RelationPtr input;
    Expressions keys;
    ExpressionPtr function;
};

struct Relation {
    std::variant<Frame, Table, OneRow, Values, TableFunction, TableAlias, With, Select, WithColumns, Drop, Rename,
                 LateralView, Filter, Aggregate, Pivot, Unpivot, Distinct, DropDuplicates, Sort, Limit, Offset,
                 Repartition, Coalesce, Hint, SetOperation, Join, MapInPython>
        node;
    int line = 0;
};

} // namespace crossings::syntax
