#pragma once

#include "data/batch.h"

namespace crossings::codec {

/// Spark's UnsafeRow: a bit for each null, eight bytes for each field, and then what is longer, padded to eight.
void appendUnsafeRow(const data::Columns& columns, std::size_t row, std::string& out);
/// A string, array, map, struct or long decimal as it lies inside a row, without the padding that follows it.
void appendUnsafeValue(const data::Column& column, std::size_t row, std::string& out);
void readUnsafeValue(std::string_view bytes, data::Column& column);
void annotateUnsafeValue(std::string_view bytes, const data::Column& column, std::size_t row, const std::string& name,
                         Annotator& notes);
bool isFixedWidth(const data::Type& type);

/// Rows each after its big-endian length, as in a DataFrame's shuffles, spills and results.
class UnsafeRows final : public data::Serializer {
public:
    explicit UnsafeRows(data::Type row) : row_(std::move(row)) {}
    void write(const data::Batch& batch, std::string& out) const override;
    std::optional<data::Batch> read(std::streambuf& in, Count records) const override;
    void annotate(std::string_view bytes, Annotator& notes) const override;
    Format format() const override { return Format::UnsafeRow; }

private:
    data::Type row_;
};

} // namespace crossings::codec
