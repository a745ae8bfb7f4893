#include "exec/text_files.h"

#include "base/conditions.h"
#include "base/platform.h"
#include "codec/annotations.h"
#include "codec/arrow_columns.h"

#include <arrow/io/compressed.h>
#include <arrow/io/file.h>
#include <arrow/util/compression.h>

namespace crossings::exec {
namespace {

namespace fs = std::filesystem;
using trace::Metric;
using trace::Site;

constexpr Bytes localBlockSize = 32 * MiB;
constexpr std::size_t chunkSize = 64 * KiB;

bool isHidden(const Path& path) {
    return path.filename().string().starts_with('_') || path.filename().string().starts_with('.');
}

/// Commas inside braces belong to a pattern.
std::vector<std::string> splitLocations(const std::string& locations) {
    std::vector<std::string> parts(1);
    int depth = 0;
    for (const char letter : locations) {
        depth += int(letter == '{') - int(letter == '}');
        if (letter == ',' && depth == 0) {
            parts.emplace_back();
        } else {
            parts.back() += letter;
        }
    }
    return parts;
}

std::vector<Path> listTextFiles(const std::string& location, const Path& workingFolder) {
    const auto found = listFiles(location, workingFolder, isHidden);
    if (!found) {
        location.find_first_of("*?[{") != std::string::npos
            ? fail("Input Pattern file:{} matches 0 files", localPath(location, workingFolder).string())
            : fail("Input path does not exist: file:{}", localPath(location, workingFolder).string());
    }
    const std::vector<Path>& files = *found;
    for (const Path& file : files) {
        if (!fs::is_regular_file(file)) {
            fail("Not a file: file:{}", file.string());
        }
    }
    return files;
}

/// Cuts a file into lines, ended by LF, CR or CRLF.
class LineScanner {
public:
    LineScanner(const Path& path, Bytes start) : path_(path), position_(start) {
        if (std::set<std::string>{".bz2", ".lz4", ".snappy", ".zst", ".zstd", ".deflate"}.contains(
                lowered(path.extension().string()))) {
            fail("Crossings reads text that is plain or in gzip, which {} is not.", path.string());
        }
        stream_ = file_ = codec::check(arrow::io::ReadableFile::Open(path.string()));
        codec::check(file_->Seek(start));
        if (isGzip(path)) {
            codec_ = codec::check(arrow::util::Codec::Create(arrow::Compression::GZIP));
            stream_ = codec::check(arrow::io::CompressedInputStream::Make(codec_.get(), file_));
        }
    }

    /// In the file as it is stored.
    Bytes position() const { return codec_ ? codec::check(file_->Tell()) : position_; }

    /// Appends the next line and a line feed; false at the end of the file.
    bool next(std::string& out) {
        const Bytes start = position_;
        while (refill()) {
            const auto end = std::ranges::find_if(rest_, [](char c) { return c == '\n' || c == '\r'; });
            const bool ended = end != rest_.end();
            const bool carriage = ended && *end == '\r';
            out.append(rest_.begin(), end);
            skip(end - rest_.begin() + (ended ? 1 : 0));
            if (carriage && refill() && rest_.front() == '\n') {
                skip(1);
            }
            if (ended) {
                break;
            }
        }
        if (position_ > start) {
            out += '\n';
        }
        return position_ > start;
    }

private:
    bool refill() {
        if (rest_.empty()) {
            const auto count = stream_->Read(chunkSize, chunk_.data());
            if (!count.ok()) {
                failWith({ErrorKind::Job, "FAILED_READ_FILE", ""},
                         "Encountered error while reading file file:{path}. {cause}", path_.string(),
                         count.status().message());
            }
            rest_ = std::string_view(chunk_).substr(0, *count);
        }
        return !rest_.empty();
    }
    void skip(Bytes count) {
        rest_.remove_prefix(count);
        position_ += count;
    }

    Path path_;
    std::shared_ptr<arrow::io::ReadableFile> file_;
    std::unique_ptr<arrow::util::Codec> codec_;
    std::shared_ptr<arrow::io::InputStream> stream_;
    std::string chunk_ = std::string(chunkSize, 0);
    std::string_view rest_;
    Bytes position_;
};

} // namespace

Path localPath(const std::string& location, const Path& workingFolder) {
    std::string_view path = location;
    if (path.starts_with("file:")) {
        path.remove_prefix(path.starts_with("file://") ? 7 : 5);
    } else if (path.contains("://") || path.starts_with("dbfs:")) {
        fail("Crossings reads and writes local files only, not {}.", location);
    }
    if (path.empty()) {
        fail("Can not create a Path from an empty string");
    }
    const Path normal = (workingFolder / path).lexically_normal();
    return normal.has_filename() ? normal : normal.parent_path();
}

std::optional<std::vector<Path>> listFiles(const std::string& location, const Path& workingFolder,
                                           bool (*hides)(const Path&)) {
    const Path path = localPath(location, workingFolder);
    auto matches = fs::exists(path) ? std::vector{path}
                                    : platform::glob(localPath(location, platform::escapedForGlob(workingFolder)));
    std::erase_if(matches, hides);
    std::vector<Path> files;
    for (const Path& match : matches) {
        files.append_range(fs::is_directory(match) ? std::set<Path>(fs::directory_iterator(match), {})
                                                   : std::set{match});
    }
    std::erase_if(files, hides);
    return matches.empty() ? std::nullopt : std::optional(files);
}

bool isGzip(const Path& file) {
    const std::string extension = lowered(file.extension().string());
    return extension == ".gz" || extension == ".gzip";
}

std::vector<cluster::TaskInput> splitFiles(const std::string& locations, const Path& workingFolder, int minPartitions) {
    std::vector<std::pair<Path, Bytes>> files;
    Bytes total = 0;
    for (const auto& location : splitLocations(locations)) {
        for (const Path& file : listTextFiles(location, workingFolder)) {
            total += files.emplace_back(file, fs::file_size(file)).second;
        }
    }
    const Bytes splitSize = std::clamp<Bytes>(total / std::max(minPartitions, 1), 1, localBlockSize);
    std::vector<cluster::TaskInput> splits;
    for (const auto& [file, size] : files) {
        Bytes offset = 0;
        for (; !isGzip(file) && static_cast<double>(size - offset) / splitSize > 1.1;
             offset += splitSize) { // Hadoop's SPLIT_SLOP
            splits.push_back({.splits = {{file.string(), offset, splitSize}}});
        }
        splits.push_back({.splits = {{file.string(), offset, size - offset}}});
    }
    return splits;
}

/// A split owns the lines that start after its first byte and up to its end; the first split also owns the first line.
data::Batches readLines(cluster::TaskContext& task, const cluster::FileSplit& split, int line) {
    auto meter = task.meter(trace::Step::Encode, trace::Boundary::Input, {Site::Storage}, task.at(Site::Executor), line,
                            trace::Cargo::Rows, trace::Format::Text);
    LineScanner scanner(split.path, split.offset);
    if (std::string partial; split.offset > 0) {
        scanner.next(partial);
    }
    for (bool more = true; more;) {
        checkpoint();
        const trace::Stopwatch watch;
        const Bytes start = scanner.position();
        data::Batch batch;
        while (batch.bytes.size() < chunkSize &&
               (more = scanner.position() <= split.offset + split.length && scanner.next(batch.bytes))) {
            ++batch.records;
        }
        if (start == 0 && batch.bytes.starts_with("\xEF\xBB\xBF")) {
            batch.bytes.erase(0, 3);
        }
        meter.add(watch, trace::Meter::plain(batch.records, scanner.position() - start));
        meter.sample([&](Annotator& notes) { codec::annotatePayload(batch.bytes, notes); });
        task.metrics.add(Metric::InputBytes, scanner.position() - start);
        task.metrics.add(Metric::InputRecords, batch.records);
        if (!more) {
            meter.flush();
        }
        if (batch.records > 0) {
            co_yield std::move(batch);
        }
    }
}

void writeLines(cluster::TaskContext& task, const Path& folder, data::Batches input, int line) {
    auto meter = task.meter(trace::Step::Encode, trace::Boundary::Output, task.at(Site::Executor), {Site::Storage},
                            line, trace::Cargo::Rows, trace::Format::Text);
    OutputFile file(folder / text("part-{:05}", task.partition));
    for (const data::Batch& batch : input) {
        const trace::Stopwatch watch;
        file.write(batch.bytes);
        meter.add(watch, trace::Meter::plain(batch.records, batch.bytes.size()));
        meter.sample([&](Annotator& notes) { codec::annotatePayload(batch.bytes, notes); });
    }
    file.flush();
    task.metrics.add(Metric::OutputBytes, file.size());
    task.metrics.add(Metric::OutputRecords, meter.total().records);
}

} // namespace crossings::exec
