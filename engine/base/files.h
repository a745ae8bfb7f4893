#pragma once

#include "base/units.h"

#include <filesystem>
#include <fstream>

namespace crossings {

using Path = std::filesystem::path;

/// Throws an Error that names the file and the cause.
std::ifstream openFile(const Path& path);
std::string readFile(const Path& path, Bytes limit);
/// Throws an Error if the file ends sooner.
std::string readRange(std::ifstream& file, Bytes offset, Bytes size);

/// A file being written, whose every failure is an Error that names the file and the cause.
class OutputFile {
public:
    /// `shownAs` is the name that errors use, when the user knows the file by another.
    explicit OutputFile(Path path, Path shownAs = {});
    struct AtEnd {};
    /// Goes on after what it holds already.
    OutputFile(Path path, AtEnd tag);
    void write(std::string_view bytes);
    void flush();
    const Path& path() const { return path_; }
    Bytes size() const { return size_; }

private:
    void check();

    Path path_;
    Path shownAs_;
    std::ofstream stream_;
    Bytes size_ = 0;
};

/// A hidden sibling of `target` to build a file or folder in. It takes the target's place on commit, and is removed
/// otherwise, so a failure never harms what was there.
class Draft {
public:
    static constexpr std::string_view prefix = ".crossings-draft-";
    enum class Of : std::uint8_t { File, Folder };
    explicit Draft(const Path& target, Of kind = Of::File);
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    ~Draft();

    const Path& path() const { return path_; }
    OutputFile open() const { return OutputFile(path_, target_); }
    void commit();

private:
    Path target_;
    Path path_;
};

/// Throws an Error if there is a file at `path` that is neither empty nor of the kind that begins with `start`.
void requireSameKind(const Path& path, std::string_view start, std::string_view kind);
void replaceFile(const Path& path, std::string_view bytes);

} // namespace crossings
