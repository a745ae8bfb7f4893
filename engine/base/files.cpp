#include "base/files.h"

#include "base/platform.h"
#include "base/text.h"

#include <cstring>
#include <random>

namespace crossings {
namespace fs = std::filesystem;
namespace {

/// Such as /dev/stdout, which must be written to and never replaced.
bool isDevice(const Path& path) {
    std::error_code ignored;
    return fs::is_other(path, ignored);
}

} // namespace

std::ifstream openFile(const Path& path) {
    std::ifstream stream(path, std::ios::binary);
    if (!stream) {
        fail("Cannot read {}: {}", path.string(), std::strerror(errno));
    }
    if (fs::is_directory(path)) {
        fail("Cannot read {}: it is a folder", path.string());
    }
    return stream;
}

std::string readFile(const Path& path, Bytes limit) {
    auto stream = openFile(path);
    std::string bytes;
    for (std::string chunk(256 * KiB, 0); stream.read(chunk.data(), std::ssize(chunk)).gcount() > 0;) {
        bytes.append(chunk, 0, stream.gcount());
        if (std::ssize(bytes) > limit) {
            fail("Cannot read {}: it is larger than the limit of {}", path.string(), showBytes(limit));
        }
    }
    return bytes;
}

std::string readRange(std::ifstream& file, Bytes offset, Bytes size) {
    std::string bytes;
    bytes.resize_and_overwrite(size,
                               [&](char* into, std::size_t) { return file.seekg(offset).read(into, size).gcount(); });
    if (std::ssize(bytes) != size) {
        fail("A file is shorter than it was written.");
    }
    return bytes;
}

OutputFile::OutputFile(Path path, Path shownAs)
    : path_(std::move(path)), shownAs_(shownAs.empty() ? path_ : std::move(shownAs)), stream_(path_, std::ios::binary) {
    check();
}

OutputFile::OutputFile(Path path, AtEnd /*tag*/)
    : path_(std::move(path)), shownAs_(path_), stream_(path_, std::ios::binary | std::ios::app) {
    check();
    size_ = Bytes(fs::file_size(path_));
}

void OutputFile::write(std::string_view bytes) {
    stream_ << bytes;
    size_ += std::ssize(bytes);
    check();
}

void OutputFile::flush() {
    stream_.flush();
    check();
}

void OutputFile::check() {
    if (!stream_) {
        fail("Cannot write {}: {}", shownAs_.string(), std::strerror(errno));
    }
}

Draft::Draft(const Path& target, Of kind) : target_(target), path_(target) {
    if (isDevice(target)) {
        return;
    }
    std::error_code ignored;
    if (kind == Of::File && fs::is_directory(target, ignored)) {
        fail("Cannot write {}: it is a folder", target.string());
    }
    if (const auto old = fs::status(target, ignored);
        fs::exists(old) && (old.permissions() & fs::perms::owner_write) == fs::perms::none) {
        fail("Cannot write {}: it is read-only", target.string());
    }
    if (fs::is_symlink(target, ignored)) {
        target_ = fs::weakly_canonical(target);
    }

    platform::removeAbandoned(fs::absolute(target_).parent_path(), prefix);
    path_ = target_.parent_path() / text("{}{:08x}", platform::ownedName(prefix), std::random_device()());
}

Draft::~Draft() {
    if (path_ != target_) {
        platform::removeTree(path_);
    }
}

void Draft::commit() {
    if (path_ == target_) {
        return;
    }
    std::error_code error;
    const auto old = fs::status(target_, error);
    if (fs::exists(old) && fs::is_directory(path_)) {
        fs::permissions(path_, old.permissions(), error);
        platform::swapPaths(path_, target_); // the old one is then removed as the draft
        return;
    }
    if (fs::exists(old)) {
        fs::permissions(path_, old.permissions(), error);
        platform::syncToDisk(path_); // or a power cut could leave neither the old nor the new
    }
    fs::rename(path_, target_, error);
    if (error) {
        fail("Cannot write {}: {}", target_.string(), error.message());
    }
}

void requireSameKind(const Path& path, std::string_view start, std::string_view kind) {
    if (std::error_code ignored; !fs::is_regular_file(path, ignored)) {
        return;
    }
    std::string found(start.size(), 0);
    found.resize(openFile(path).read(found.data(), std::ssize(found)).gcount());
    if (!found.empty() && found != start) {
        fail("Cannot write {}: it is not {}, and would be lost. Choose another name, or remove it first.",
             path.string(), kind);
    }
}

void replaceFile(const Path& path, std::string_view bytes) {
    Draft draft(path);
    auto file = draft.open();
    file.write(bytes);
    file.flush();
    draft.commit();
}

} // namespace crossings
