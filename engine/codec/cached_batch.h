#pragma once

#include "data/batch.h"

namespace crossings::codec {

/// Spark's in-memory columnar format: each column of a batch apart, in whichever of its encodings is smallest.
class CachedBatches final : public data::Serializer {
public:
    /// Reading decodes only the `wanted` columns, and gives them in that order.
    CachedBatches(data::Type row, std::vector<int> wanted) : row_(std::move(row)), wanted_(std::move(wanted)) {}
    void write(const data::Batch& batch, std::string& out) const override;
    std::optional<data::Batch> read(std::streambuf& in, Count records) const override;
    void annotate(std::string_view bytes, Annotator& notes) const override;
    Format format() const override { return Format::CachedColumns; }

private:
    data::Type row_;
    std::vector<int> wanted_;
};

} // namespace crossings::codec
