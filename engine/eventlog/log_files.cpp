#include "eventlog/log_files.h"

#include "base/text.h"

#include <archive.h>
#include <archive_entry.h>

namespace crossings::eventlog {
namespace {

namespace fs = std::filesystem;
constexpr std::size_t pieceSize = 128 * KiB;
constexpr std::string_view zipMark = "PK\3\4";
constexpr std::string_view gzipMark = "\x1f\x8b";

std::string startOf(const Path& file) {
    std::string start(64, 0);
    start.resize(std::ifstream(file).read(start.data(), std::ssize(start)).gcount());
    return start;
}

std::vector<std::string> namesIn(const Path& folder) {
    std::error_code ignored;
    return {std::from_range, fs::directory_iterator(folder, ignored) |
                                 std::views::transform([](auto& entry) { return entry.path().string(); })};
}

/// By number, from the last compacted one on.
std::map<int, std::string> rollingParts(const std::vector<std::string>& names) {
    std::map<int, std::string> parts;
    int first = 0;
    for (const std::string& name : names) {
        const auto words = split(Path(name).filename().string(), '_');
        if (const auto number = words.size() > 2 && words[0] == "events" ? parseNumber<int>(words[1]) : std::nullopt;
            number && !parts[*number].ends_with(".compact")) {
            parts[*number] = name;
            first = name.ends_with(".compact") ? std::max(first, *number) : first;
        }
    }
    parts.erase(parts.begin(), parts.lower_bound(first));
    return parts;
}

class Archive {
public:
    explicit Archive(const Path& file) {
        archive_read_support_filter_gzip(handle_.get());
        archive_read_support_format_zip_seekable(handle_.get());
        archive_read_support_format_raw(handle_.get());
        checked(archive_read_open_filename(handle_.get(), file.c_str(), pieceSize));
    }
    std::optional<std::string> nextFile() {
        for (archive_entry* entry = nullptr; checked(archive_read_next_header(handle_.get(), &entry)) != ARCHIVE_EOF;) {
            if (const char* name = archive_entry_pathname(entry); archive_entry_filetype(entry) == AE_IFREG) {
                return name != nullptr ? name : "log";
            }
        }
        return std::nullopt;
    }
    std::string_view read() {
        return {piece_.data(), std::size_t(checked(archive_read_data(handle_.get(), piece_.data(), piece_.size())))};
    }
    Bytes position() const { return archive_filter_bytes(handle_.get(), -1); }

private:
    Count checked(Count result) const {
        if (const char* cause = archive_error_string(handle_.get()); result < ARCHIVE_WARN) {
            fail("the archive is damaged: {}", cause != nullptr ? cause : "it ends too soon");
        }
        return result == ARCHIVE_WARN ? 0 : result;
    }

    std::unique_ptr<archive, decltype(&archive_read_free)> handle_{archive_read_new(), archive_read_free};
    std::string piece_ = std::string(pieceSize, 0);
};

/// Of several attempts in one zip, the last.
std::vector<std::string> entriesOf(const Path& zip) {
    std::map<Path, std::vector<std::string>> folders;
    Archive archive(zip);
    while (const auto name = archive.nextFile()) {
        if (!Path(*name).filename().string().starts_with('.')) {
            folders[Path(*name).parent_path()].push_back(*name);
        }
    }
    if (folders.empty()) {
        return {};
    }
    const auto& names = folders.rbegin()->second;
    const auto parts = rollingParts(names);
    return parts.empty() ? std::vector{std::ranges::max(names)}
                         : std::vector(std::from_range, parts | std::views::values);
}

} // namespace

bool looksLikeLog(const Path& path) {
    if (fs::is_directory(path)) {
        return !rollingParts(namesIn(path)).empty();
    }
    const std::string start = startOf(path);
    return isCompressed(start) || start.starts_with(zipMark) || start.starts_with(gzipMark) ||
           (start.contains("\"Event\"") && start.contains("Spark") && path.extension() != ".py") ||
           path.extension() == ".inprogress";
}

bool isBeingWritten(const Path& path) {
    const auto names = fs::is_directory(path) ? namesIn(path) : std::vector{path.string()};
    std::error_code gone;
    return std::ranges::any_of(names, [](auto& name) { return name.ends_with(".inprogress"); }) &&
           std::ranges::any_of(names, [&](auto& name) {
               return fs::last_write_time(name, gone) > fs::file_time_type::clock::now() - std::chrono::hours(1);
           });
}

LogFiles::LogFiles(Path path, std::function<bool()> waitForMore)
    : path_(std::move(path)), waitForMore_(std::move(waitForMore)) {
    for (const std::string& name : fs::is_directory(path_) ? namesIn(path_) : std::vector{path_.string()}) {
        size_ += fs::is_regular_file(name) ? Bytes(fs::file_size(name)) : 0;
    }
}

Pieces LogFiles::fileBytes(Path file, std::function<bool()> isComplete) {
    if (fs::is_regular_file(file) && startOf(file).starts_with(gzipMark)) {
        co_yield std::ranges::elements_of(archived(file, {}));
        co_return;
    }
    auto stream = openFile(file);
    std::string piece(pieceSize, 0);
    for (bool lastLook = false;;) {
        if (const auto count = stream.rdbuf()->sgetn(piece.data(), std::ssize(piece)); count > 0) {
            read_ += count;
            co_yield std::string_view(piece.data(), count);
        } else if (std::exchange(lastLook, lastLook || isComplete() || !waitForMore_())) {
            co_return;
        }
    }
}

Pieces LogFiles::archived(Path file, std::string entry) {
    Archive archive(file);
    for (auto name = archive.nextFile(); name && !entry.empty() && name != entry;) {
        name = archive.nextFile();
    }
    const Bytes before = read_ - (entry.empty() ? 0 : archive.position());
    for (auto piece = archive.read(); !piece.empty(); piece = archive.read()) {
        read_ = before + archive.position();
        co_yield std::string_view(piece);
    }
}

std::generator<Pieces> LogFiles::parts() {
    if (fs::is_directory(path_)) {
        const auto after = [&](int number) {
            const auto parts = rollingParts(namesIn(path_));
            const auto next = parts.upper_bound(number);
            return next == parts.end() ? std::nullopt : std::optional(*next);
        };
        for (int number = -1; const auto part = after(number);) {
            number = part->first;
            auto bytes = fileBytes(part->second, [&] { return after(number).has_value(); });
            co_yield decompressed(std::move(bytes));
        }
    } else if (fs::is_regular_file(path_) && startOf(path_).starts_with(zipMark)) {
        for (const std::string& entry : entriesOf(path_)) {
            co_yield decompressed(archived(path_, entry));
        }
    } else {
        openFile(path_); // so that a missing file is not taken for a damaged one
        auto bytes = fileBytes(path_, [] { return false; });
        co_yield decompressed(std::move(bytes));
    }
}

} // namespace crossings::eventlog
