#include "exec/parquet_files.h"

#include "base/conditions.h"
#include "codec/arrow_columns.h"
#include "codec/arrow_memory.h"
#include "exec/old_calendar.h"

#include <arrow/array/util.h>
#include <arrow/io/file.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/arrow/writer.h>
#include <parquet/statistics.h>

namespace crossings::exec {
namespace {

using codec::check;
using data::Batch;
using parquet::arrow::FileReader;
using trace::Metric;
using trace::Site;

constexpr Count rowsPerGroup = 1 << 20;

/// Names the file in whatever goes wrong with it.
template <class Work>
auto reading(const std::string& path, const Work& work) {
    try {
        return work();
    } catch (const memory::OutOfMemory&) {
        throw;
    } catch (const std::exception& error) {
        if (const auto* known = dynamic_cast<const Error*>(&error);
            known != nullptr && known->fault.condition.kind != ErrorKind::Job) {
            throw;
        }
        failWith({ErrorKind::Job, "FAILED_READ_FILE", ""}, "Encountered error while reading file file:{path}. {cause}",
                 path, error.what());
    }
}

std::unique_ptr<FileReader> open(const std::string& path) {
    parquet::ArrowReaderProperties properties(false);

    properties.set_pre_buffer(false);
    properties.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
    parquet::arrow::FileReaderBuilder builder;
    parquet::ReaderProperties pages(codec::arrowPool());
    pages.enable_buffered_stream(); // or each column's chunk would be read whole
    check(builder.OpenFile(path, false, pages));
    // Without the schema that Arrow's own writer stores, so that the types are those that Spark would find.
    const auto metadata = builder.raw_reader()->metadata();
    if (const auto stored = metadata->key_value_metadata(); stored && stored->Contains("ARROW:schema")) {
        check(std::const_pointer_cast<arrow::KeyValueMetadata>(stored)->Delete("ARROW:schema"));
    }
    return check(builder.memory_pool(codec::arrowPool())->properties(properties)->Build());
}

/// Parquet holds an interval as a plain number, and only Spark's note of the schema says what it is.
constexpr const char* sparkSchemaKey = "org.apache.spark.sql.parquet.row.metadata";

void restoreIntervals(data::Type& stored, const data::Type& declared) {
    if (declared.isInterval() && stored.isIntegral() && stored.defaultSize() == declared.defaultSize()) {
        stored = declared;
    }
    for (auto&& [field, twin] : std::views::zip(stored.fields, declared.fields)) {
        restoreIntervals(field.type, twin.type);
    }
}

data::Type withIntervalsAsNumbers(data::Type type) {
    for (data::Field& field : type.fields) {
        field.type = withIntervalsAsNumbers(field.type);
    }
    if (!type.isInterval()) {
        return type;
    }
    return {type.kind == data::Kind::YearMonth ? data::Kind::Int : data::Kind::Long};
}

data::Type rowTypeOf(FileReader& reader) {
    std::shared_ptr<arrow::Schema> schema;
    check(reader.GetSchema(&schema));
    data::Type row = codec::fromArrow(*arrow::struct_(schema->fields())).allNullable();
    if (const auto& notes = reader.parquet_reader()->metadata()->key_value_metadata();
        notes && notes->Contains(sparkSchemaKey)) {
        if (const std::string declared = check(notes->Get(sparkSchemaKey)); declared.contains("\"interval ")) {
            restoreIntervals(row, data::parseType(declared));
        }
    }
    return row;
}

/// By the notes that Spark leaves in the files that it writes.
OldCalendar oldCalendarOf(const parquet::FileMetaData& file) {
    const auto& notes = file.key_value_metadata();
    if (!notes || !notes->Contains("org.apache.spark.version")) {
        return {};
    }
    const std::string version = check(notes->Get("org.apache.spark.version"));
    const bool dates = version < "3.0.0" || notes->Contains("org.apache.spark.legacyDateTime");
    return {.dates = dates,
            .timestamps = dates || version < "3.1.0" || notes->Contains("org.apache.spark.legacyINT96")};
}

void addLeaves(const parquet::arrow::SchemaField& field, std::vector<int>& leaves) {
    if (field.is_leaf()) {
        leaves.push_back(field.column_index);
    }
    std::ranges::for_each(field.children, [&](auto& child) { addLeaves(child, leaves); });
}

/// Whether a comparison of a whole-number, date or string column with a constant can hold anywhere in a row group.
bool mayHold(const expr::Expr& condition, const parquet::RowGroupMetaData& group, const std::vector<int>& leafOf) {

    if (!std::set<std::string>{"=", "<", "<=", ">", ">="}.contains(condition.name) || condition.args.size() != 2 ||
        condition.args[0]->form != expr::Form::Attribute || condition.args[1]->form != expr::Form::Literal ||
        condition.args[1]->nullable) {
        return true;
    }
    const data::Type& type = condition.args[0]->type;
    const int leaf = leafOf[condition.args[0]->id];
    const auto statistics = leaf < 0 ? nullptr : group.ColumnChunk(leaf)->statistics();
    std::array<std::shared_ptr<arrow::Scalar>, 2> ends;
    if (!(type.isIntegral() || type.kind == data::Kind::Date || type.kind == data::Kind::String) || !statistics ||
        !statistics->HasMinMax() || !parquet::arrow::StatisticsAsScalars(*statistics, ends.data(), &ends[1]).ok() ||
        !codec::fromArrow(*ends[0]->type).sameShape(type)) {
        return true;
    }
    const auto against = [&](int end) {
        return data::compare(codec::fromArrow(*check(arrow::MakeArrayFromScalar(*ends.at(end), 1)), type), 0,
                             condition.args[1]->value, 0);
    };
    return (condition.name.contains('<') && against(0) < 0) || (condition.name.contains('>') && against(1) > 0) ||
           (condition.name.contains('=') && against(0) <= 0 && against(1) >= 0);
}

/// One split of one file, matched by name against the columns that are wanted.
class SplitReader {
public:
    SplitReader(const op::ReadFiles& scan, const data::Type& row, const cluster::FileSplit& split)
        : row_(row), reader_(open(split.path)), calendar_(oldCalendarOf(*reader_->parquet_reader()->metadata())) {
        const data::Type found = rowTypeOf(*reader_);
        std::vector<int> firstLeaves;
        for (const data::Field& wanted : row.fields) {
            const auto field =
                std::ranges::find(found.fields, lowered(wanted.name), [](auto& one) { return lowered(one.name); });
            names_.push_back(field == found.fields.end() ? "" : field->name);
            firstLeaves.push_back(-1);
            if (field == found.fields.end()) {
                continue;
            }
            if (lowered(field->type.name()) != lowered(wanted.type.name())) {
                unsupported("reading the Parquet column {}, which is {}, as {}", field->name, field->type.name(),
                            wanted.type.name());
            }
            addLeaves(reader_->manifest().schema_fields[field - found.fields.begin()], leaves_);
            const bool statisticsMislead = calendar_.dates && wanted.type.kind == data::Kind::Date;
            firstLeaves.back() = statisticsMislead ? -1 : leaves_.back();
        }
        const auto metadata = reader_->parquet_reader()->metadata();
        for (int index = 0; index < metadata->num_row_groups();
             ++index) { // a group belongs to the split that its first page is in
            const auto group = metadata->RowGroup(index);
            const Bytes start = group->num_columns() > 0 ? group->ColumnChunk(0)->data_page_offset() : 0;
            if (start >= split.offset && start < split.offset + split.length &&
                std::ranges::all_of(
                    scan.filters, [&](const expr::ExprPtr& filter) { return mayHold(*filter, *group, firstLeaves); })) {
                groups.push_back(index);
            }
        }
    }

    /// Returns the stored size of what will be read.
    Bytes begin(int group) {
        const auto metadata = reader_->parquet_reader()->metadata()->RowGroup(group);
        Bytes stored = 0;
        Bytes unpacked = 1;
        for (const int leaf : leaves_) {
            stored += metadata->ColumnChunk(leaf)->total_compressed_size();
            unpacked += metadata->ColumnChunk(leaf)->total_uncompressed_size();
        }
        const double rowsThatFit = double(metadata->num_rows()) * double(memory::batchBytes()) / double(4 * unpacked);
        reader_->set_batch_size(Count(std::clamp<double>(rowsThatFit, 1, data::batchRows)));
        batches_ = check(reader_->GetRecordBatchReader({group}, leaves_));
        return stored;
    }

    std::optional<Batch> next() {
        const auto batch = check(batches_->Next());
        if (!batch) {
            return std::nullopt;
        }
        std::vector<data::Column> columns;
        for (const auto& [wanted, name] : std::views::zip(row_.fields, names_)) {
            columns.push_back(
                name.empty() ? data::take(data::Column::of(wanted.type), std::vector(batch->num_rows(), data::noRow))
                             : codec::fromArrow(*batch->GetColumnByName(name), wanted.type));
            bringToNewCalendar(columns.back(), calendar_);
        }
        return Batch::of(std::move(columns), batch->num_rows());
    }

    std::vector<int> groups;

private:
    const data::Type& row_;
    std::unique_ptr<FileReader> reader_;
    OldCalendar calendar_;
    std::unique_ptr<arrow::RecordBatchReader> batches_;
    std::vector<std::string> names_;
    std::vector<int> leaves_;
};

class ParquetWriter final : public TableWriter {
public:
    ParquetWriter(const std::shared_ptr<arrow::io::OutputStream>& file, const data::Type& row)
        : file_(file), schema_(codec::toArrow(withIntervalsAsNumbers(row.allNullable()))),
          writer_(check(parquet::arrow::FileWriter::Open(*schema_, codec::arrowPool(), file,
                                                         parquet::WriterProperties::Builder()
                                                             .memory_pool(codec::arrowPool())
                                                             ->compression(parquet::Compression::SNAPPY)
                                                             ->enable_store_decimal_as_integer() // as Spark does
                                                             ->max_row_group_length(rowsPerGroup)
                                                             ->build()))) {
        check(writer_->AddKeyValueMetadata(arrow::key_value_metadata({sparkSchemaKey}, {row.allNullable().json()})));
    }

    /// A row group is held until it is whole, so it ends at parquet.block.size, or sooner in a small executor.
    void write(const Batch& batch) override {
        if (groupWeight_ > std::min(128 * MiB, 4 * memory::batchBytes())) {
            check(writer_->NewBufferedRowGroup());
            groupWeight_ = 0;
        }
        groupWeight_ += batch.weight();
        check(writer_->WriteRecordBatch(*codec::toArrow(batch, schema_)));
    }
    void close() override {
        check(writer_->Close());
        check(file_->Close());
    }

private:
    std::shared_ptr<arrow::io::OutputStream> file_;
    std::shared_ptr<arrow::Schema> schema_;
    std::unique_ptr<parquet::arrow::FileWriter> writer_;
    Bytes groupWeight_ = 0;
};

} // namespace

data::Type parquetSchema(const std::string& file) {
    return reading(file, [&] { return rowTypeOf(*open(file)); });
}

data::Batches readParquet(Step& step, const op::ReadFiles& scan, const cluster::FileSplit& split) {
    auto meter = step.task.meter(trace::Step::Encode, trace::Boundary::Input, {Site::Storage},
                                 step.task.at(Site::Executor), step.line, trace::Cargo::Rows, trace::Format::Parquet);
    trace::Stopwatch watch;
    const auto reader =
        reading(split.path, [&] { return std::make_unique<SplitReader>(scan, step.node.output, split); });
    for (const int group : reader->groups) {
        Bytes stored = reading(split.path, [&] { return reader->begin(group); });
        step.task.metrics.add(Metric::InputBytes, stored);
        step.metrics.bytes += stored;
        for (; auto batch = reading(split.path, [&] { return reader->next(); }); watch = {}) {
            checkpoint();
            meter.add(watch, trace::Meter::plain(batch->records, std::exchange(stored, 0)));
            step.task.metrics.add(Metric::InputRecords, batch->records);
            co_yield std::move(*batch);
        }
    }
}

std::unique_ptr<TableWriter> parquetWriter(const std::shared_ptr<arrow::io::OutputStream>& file,
                                           const data::Type& row) {
    return std::make_unique<ParquetWriter>(file, row);
}

} // namespace crossings::exec
