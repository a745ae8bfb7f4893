#include "exec/table_files.h"

#include "base/conditions.h"
#include "codec/arrow_columns.h"
#include "exec/parquet_files.h"
#include "exec/text_files.h"
#include "expr/csv_dialect.h"

#include <arrow/io/compressed.h>
#include <arrow/io/file.h>
#include <arrow/util/compression.h>

namespace crossings::exec {
namespace {

namespace fs = std::filesystem;
using codec::check;
using data::Batch;
using data::Column;
using data::Kind;
using trace::Site;

constexpr Bytes openCost = 4 * MiB;
constexpr Bytes largestSplit = 128 * MiB;

std::string option(const Settings& options, const std::string& name, const char* absent = "") {
    return options.contains(name) ? options.at(name) : absent;
}

/// Spark SQL's rule, which is not Hadoop's: a partition's folder may start with an underscore.
bool isNoPartOfTable(const Path& path) {
    const std::string name = path.filename().string();
    return (name.starts_with('_') && !name.contains('=')) || name.starts_with('.') || name.ends_with("._COPYING_");
}

void addFiles(const std::vector<Path>& entries, std::vector<std::string>& files) {
    for (const Path& entry : entries) {
        if (!fs::is_directory(entry)) {
            files.push_back(entry.string());
        } else if (entry.filename().string().contains('=')) {
            addFiles(listFiles(entry.string(), {}, isNoPartOfTable).value_or(std::vector<Path>()), files);
        }
    }
}

data::ColumnPtr repeated(std::string_view words, std::size_t rows) {
    Column one{{Kind::String}};
    one.push(words);
    return data::share(data::take(one, std::vector<data::RowIndex>(rows, 0)));
}

std::size_t pathPosition(const data::Type& row) {
    return std::ranges::find(row.fields, pathColumn, &data::Field::name) - row.fields.begin();
}

bool mayMatch(const op::ReadFiles& scan, const data::Type& row, const std::string& file, const data::Zone& zone) {
    const std::set<int> path{int(pathPosition(row))};
    expr::Context context{zone};
    return std::ranges::none_of(scan.filters, [&](auto& condition) {
        return plan::idsOf({condition}) == path &&
               expr::rowsWhere(*expr::evaluate({condition},
                                               Batch::of(data::Columns(row.fields.size(), repeated(file, 1)), 1),
                                               context)[0])
                   .empty();
    });
}

/// Joins the lines of a record, and leaves out headers, comments and blank lines.
data::Batches readRecords(Step& step, const op::ReadFiles& scan, const cluster::FileSplit& split) {
    const Settings& options = scan.options;
    const std::string format = option(options, "format");
    const std::string comment = option(options, "comment");
    const std::string encoding = option(options, "encoding", "utf-8");
    const bool joins = option(options, "multiline") == "true";
    bool header = option(options, "header") == "true" && split.offset == 0;
    expr::Dialect dialect{expr::RecordOptions(options)};
    bool open = false;
    std::string record;
    Column records{{Kind::String}};
    const auto take = [&] {
        const std::size_t rows = records.size;
        return Batch::of(
            data::Columns(step.node.output.fields.size(), data::share(std::exchange(records, {{Kind::String}}))), rows);
    };
    for (const Batch& lines : readLines(step.task, split, step.line)) {
        step.metrics.bytes += std::ssize(lines.bytes);
        const std::string decoded = format != "csv" ? lines.bytes : expr::toUtf8(lines.bytes, encoding);
        for (std::string_view rest = decoded; !rest.empty();) {
            std::string_view line = rest.substr(0, rest.find('\n'));
            rest.remove_prefix(line.size() + 1);
            if (joins) {
                (record += open ? "\n" : "") += line;
                open = format != "csv" || dialect.endsInQuotes(line, open);
                if (open) {
                    continue;
                }
                line = record;
            }
            if (format == "text" || !(trimmed(line).empty() || (!comment.empty() && line.starts_with(comment)) ||
                                      std::exchange(header, false))) {
                records.push(line);
            }
            record.clear();
        }
        if (records.size > 0) {
            co_yield take();
        }
    }
    if (open) {
        records.push(std::string_view(record));
        co_yield take();
    }
}

class TextWriter final : public TableWriter {
public:
    TextWriter(const std::shared_ptr<arrow::io::OutputStream>& file, const Settings& options)
        : codec_(option(options, "compression") == "gzip" ? check(arrow::util::Codec::Create(arrow::Compression::GZIP))
                                                          : nullptr),
          stream_(codec_ ? check(arrow::io::CompressedOutputStream::Make(codec_.get(), file)) : file) {
        check(stream_->Write(option(options, "header")));
    }

    void write(const Batch& batch) override {
        std::string lines;
        for (std::size_t row = 0; row < batch.rows(); ++row) {
            (lines += batch.columns[0]->string(row)) += '\n';
        }
        check(stream_->Write(lines));
    }
    void close() override { check(stream_->Close()); }

private:
    std::unique_ptr<arrow::util::Codec> codec_;
    std::shared_ptr<arrow::io::OutputStream> stream_;
};

} // namespace

std::vector<std::string> listTableFiles(const std::vector<std::string>& locations, const Path& workingFolder) {
    std::vector<std::string> files;
    for (const std::string& location : locations) {
        const auto entries = listFiles(location, workingFolder, isNoPartOfTable);
        if (!entries) {
            reject("PATH_NOT_FOUND", "42K03", "Path does not exist: file:{path}.",
                   localPath(location, workingFolder).string());
        }
        addFiles(*entries, files);
    }
    return files;
}

std::vector<cluster::TaskInput> splitTable(const op::ReadFiles& scan, const data::Type& row,
                                           const std::vector<std::string>& paths, int parallelism,
                                           const data::Zone& zone) {
    std::vector<cluster::FileSplit> files;
    Bytes total = 0;
    for (const std::string& path :
         paths | std::views::filter([&](auto& one) { return mayMatch(scan, row, one, zone); })) {
        std::error_code error;
        total += files.emplace_back(path, 0, Bytes(fs::file_size(path, error))).length + openCost;
        if (error == std::errc::no_such_file_or_directory) {
            failWith({ErrorKind::Job, "FAILED_READ_FILE.FILE_NOT_EXIST", "KD001"},
                     "Encountered error while reading file file:{path}. File does not exist. It is possible the "
                     "underlying files have been updated. Read the folder again.",
                     path);
        }
        if (error) {
            failWith({ErrorKind::Job, "FAILED_READ_FILE", ""},
                     "Encountered error while reading file file:{path}. {cause}", path, error.message());
        }
    }
    const Bytes most = std::clamp(total / parallelism, openCost, largestSplit);
    std::vector<cluster::FileSplit> splits;
    for (const auto& [path, start, size] : files) {
        const Bytes each = isGzip(path) || option(scan.options, "multiline") == "true" ? size : most;
        for (Bytes offset = start; offset < size; offset += each) {
            splits.push_back({path, offset, std::min(each, size - offset)});
        }
    }
    std::ranges::stable_sort(splits, std::greater(), &cluster::FileSplit::length);
    std::vector<cluster::TaskInput> partitions;
    Bytes filled = 0;
    for (const cluster::FileSplit& split : splits) {
        if (partitions.empty() || filled + split.length > most) {
            partitions.emplace_back();
            filled = 0;
        }
        partitions.back().splits.push_back(split);
        filled += split.length + openCost;
    }
    return partitions;
}

data::Batches readTable(Step step, const op::ReadFiles& scan, const cluster::TaskInput& input) {
    for (const cluster::FileSplit& split : input.splits) {
        for (Batch batch :
             (option(scan.options, "format") == "parquet" ? readParquet : readRecords)(step, scan, split)) {
            if (const std::size_t position = pathPosition(step.node.output); position < batch.columns.size()) {
                batch.columns[position] = repeated(split.path, batch.rows());
            }
            co_yield std::move(batch);
        }
    }
}

void writeTable(cluster::TaskContext& task, const WriteTable& target, data::Batches input) {
    const std::string format = option(target.options, "format");
    const bool partitioned = option(target.options, "partitioned") == "true";
    auto meter =
        task.meter(trace::Step::Encode, trace::Boundary::Output, task.at(Site::Executor), {Site::Storage}, target.line,
                   trace::Cargo::Rows, format == "parquet" ? trace::Format::Parquet : trace::Format::Text);
    data::Type row = target.row;
    row.fields.resize(row.fields.size() - (partitioned ? 1 : 0));
    std::unique_ptr<TableWriter> writer;
    std::string folder;
    Path path;
    const auto writing = [&](const auto& work) {
        try {
            work();
        } catch (const std::exception& error) {
            fail("Cannot write {}: {}", path.string(), error.what());
        }
    };
    const auto close = [&] {
        if (const trace::Stopwatch watch; writer) {
            writing([&] { std::exchange(writer, {})->close(); });
            meter.add(watch, trace::Meter::plain(0, fs::file_size(path)));
        }
    };
    const auto open = [&](std::string_view below) {
        close();
        path = Path(target.folder) / (folder = below) /
               text("part-{:05}-{}-c000.{}{}", task.partition, target.tag,
                    format == "parquet" ? "snappy.parquet"
                    : format == "text"  ? "txt"
                                        : format,
                    option(target.options, "compression") == "gzip" ? ".gz" : "");
        writing([&] {
            fs::create_directories(path.parent_path());
            const auto file = check(arrow::io::FileOutputStream::Open(path.string()));
            writer =
                format == "parquet" ? parquetWriter(file, row) : std::make_unique<TextWriter>(file, target.options);
        });
    };
    if (task.partition == 0 && !partitioned) { // the first always writes, so that even no rows leave their schema
        open({});
    }
    for (const Batch& batch : input) { // sorted by its last column, which names the folder
        const auto folderOf = [&](std::size_t at) { return partitioned ? batch.columns.back()->string(at) : ""; };
        for (std::size_t start = 0, end = 0; start < batch.rows(); start = end) {
            for (; end < batch.rows() && folderOf(end) == folderOf(start); ++end) {
            }
            if (!writer || folderOf(start) != folder) {
                open(folderOf(start));
            }
            const trace::Stopwatch watch;
            Batch part = end - start == batch.rows() ? batch : batch.slice(start, end - start);
            part.columns.resize(row.fields.size());
            writing([&] { writer->write(part); });
            meter.add(watch, trace::Meter::plain(part.records, 0));
        }
    }
    close();
    task.metrics.add(trace::Metric::OutputBytes, meter.total().bytes);
    task.metrics.add(trace::Metric::OutputRecords, meter.total().records);
}

} // namespace crossings::exec
