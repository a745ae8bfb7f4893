#pragma once

#include "cluster/messages.h"
#include "exec/step.h"

namespace arrow::io {
class OutputStream;
}

namespace crossings::exec {

/// One file being written.
class TableWriter {
public:
    virtual ~TableWriter() = default;
    virtual void write(const data::Batch& batch) = 0;
    virtual void close() = 0;
};

data::Type parquetSchema(const std::string& file);
/// Reads only the step's columns, and only the row groups whose statistics its filters allow.
data::Batches readParquet(Step& step, const op::ReadFiles& scan, const cluster::FileSplit& split);
std::unique_ptr<TableWriter> parquetWriter(const std::shared_ptr<arrow::io::OutputStream>& file, const data::Type& row);

} // namespace crossings::exec
