#pragma once

#include "expr/function.h"
#include "expr/time_pattern.h"

/// What reading and writing CSV and JSON share.
namespace crossings::expr {

/// Bytes that mean nothing in the encoding become U+FFFD.
std::string toUtf8(Text bytes, const std::string& encoding = "utf-8");

/// A reader's or writer's options. They come as names and values, each ended by a zero byte, with names in lower case.
class RecordOptions {
public:
    explicit RecordOptions(Text packed);
    explicit RecordOptions(std::map<std::string, std::string> values);

    std::string get(const std::string& name, Text absent = {}) const;
    bool isOn(const std::string& name, bool absent = false) const {
        return lowered(get(name, absent ? "true" : "")) == "true";
    }

    /// Whether the query reads this field of the row.
    bool isUsed(std::size_t field) const { return field >= unused_.size() || unused_[field] == '0'; }

    /// A number, boolean, date or time. False, with nothing added, if it is malformed.
    bool pushScalar(Text words, data::Column& out, const data::Zone& zone) const;
    void printScalar(const data::Column& column, std::size_t row, const data::Zone& zone, std::string& out) const;
    /// Ends a row whose fields have been added, but for the one that keeps a malformed record. Throws in FAILFAST mode.
    void finishRow(data::Column& out, Text record, bool malformed) const;

    std::string corruptColumn;
    /// Where a reader's records come from. A function in a query has none.
    enum class Source : std::uint8_t { None, Rdd, Files } source;

private:
    std::map<std::string, std::string> values_;
    std::optional<TimePattern> dates_;
    std::optional<TimePattern> times_;
    bool failsFast_;
    std::string unused_;
};

/// The narrowest type for the values of both, as Spark infers it. Void is that of no value, and string holds any.
data::Type inferredForBoth(const data::Type& one, const data::Type& other);
/// An aggregate of records and options, whose result is their type as JSON.
Function typeInference(const char* name, std::function<data::Type(Text, const RecordOptions&)> typeOf);
/// For from_csv and from_json, which take a record, a null of the wanted type, and options.
void bindParsing(Expr& expr);
bool parsesRecords(const Expr& expr);
/// Such a call of a file's reader in FAILFAST mode, as it would be in PERMISSIVE mode. Null for any other.
ExprPtr withoutFailingFast(const Expr& parsing);
/// Such a call of a file's reader, made to convert only the fields at these positions. Null for any other.
ExprPtr readingOnly(const Expr& parsing, const std::set<int>& used);

} // namespace crossings::expr
