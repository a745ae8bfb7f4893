#include "session/output_folder.h"

#include "base/checkpoint.h"
#include "base/conditions.h"
#include "base/regex.h"
#include "base/text.h"

namespace crossings::session {
namespace {

namespace fs = std::filesystem;

/// The names that Hadoop's committers and Spark's writers give to what they make.
class WrittenNames {
public:
    /// The first entry that no write made, at any depth.
    std::optional<Path> firstForeignIn(const Path& folder) {
        for (fs::recursive_directory_iterator walk(folder); const auto& entry : walk) {
            checkpoint();
            if (entry.path().filename().string().starts_with(Draft::prefix)) { // of an append that was killed
                walk.disable_recursion_pending();
                continue;
            }
            Regex& names = entry.is_directory() ? folders_ : files_;
            if (entry.is_symlink() || !names.find(entry.path().filename().string())) {
                return entry.path();
            }
        }
        return std::nullopt;
    }

private:
    Regex files_{R"(^(\.)?(?:_SUCCESS|Thumbs\.db|_metadata|_common_metadata|_(?:started|committed)_\w+|)"
                 R"(part-(?:[mr]-)?\d{5,}(?:-(?:tid-)?[-\da-f]{16,}(?:_\d{5})?(?:[-.]c\d{3})?(?:\.[a-z\d]+){1,2}|)"
                 R"(\.(?:gz|bz2|snappy|lz4|zst|deflate|avro))?)(?(1)\.crc)$|^\.DS_Store$)"};
    Regex folders_{R"(^(?:[^=]+=.*|_temporary|\.spark-staging-.*|\d+|(?:task|attempt)_\d+_\w+)$)"};
};

void requireReplaceable(const Path& folder) {
    if (!fs::exists(folder)) {
        return;
    }
    constexpr auto rule = "Crossings overwrites only what an earlier write made, and has changed nothing. Write to a "
                          "folder of its own.";
    if (!fs::is_directory(folder)) {
        fail("Cannot overwrite {}: it is a file, and a write makes a folder. {}", folder.string(), rule);
    }
    if (const auto foreign = WrittenNames().firstForeignIn(folder)) {
        fail("Cannot overwrite {}: it holds {}, which Spark would delete. {}", folder.string(),
             foreign->lexically_relative(folder).string(), rule);
    }
}

/// Each part's name is new, so nothing is replaced. If one cannot be moved, those before it are taken back.
void moveInto(const Path& draft, const Path& folder) {
    const std::vector<Path> entries(fs::recursive_directory_iterator(draft), {});
    std::vector<Path> added;
    for (const Path& entry : entries) {
        const Path target = folder / entry.lexically_relative(draft);
        std::error_code error;
        if (fs::exists(target, error)) { // the mark, or a partition's folder
            continue;
        }
        if (fs::is_directory(entry)) {
            fs::create_directory(target, error);
        } else {
            fs::rename(entry, target, error);
        }
        if (error) {
            for (std::error_code ignored; const Path& moved : added | std::views::reverse) {
                fs::remove(moved, ignored);
            }
            fail("Cannot write {}: {}", target.string(), error.message());
        }
        added.push_back(target);
    }
}

/// Takes away again the folders above `folder` that were made for a write which then failed.
class NewParents {
public:
    explicit NewParents(const Path& folder) {
        for (Path above = fs::absolute(folder).parent_path(); !fs::exists(above); above = above.parent_path()) {
            missing_.push_back(above);
        }
    }
    NewParents(const NewParents&) = delete;
    NewParents& operator=(const NewParents&) = delete;
    ~NewParents() {
        for (std::error_code notEmpty; const Path& parent : missing_) {
            fs::remove(parent, notEmpty);
        }
    }

private:
    std::vector<Path> missing_;
};

} // namespace

void writeFolder(const Path& folder, IfItExists mode, const std::function<void(const Path& draft)>& write) {
    const bool adds = mode == IfItExists::Add && fs::exists(folder);
    if (adds && !fs::is_directory(folder)) {
        fail("Cannot append to {}: it is a file, and a write makes a folder.", folder.string());
    }
    if (!adds) {
        requireReplaceable(folder);
    }
    const NewParents parents(folder);
    Draft draft(adds ? folder / "added" : folder, Draft::Of::Folder);
    std::error_code error;
    if (fs::create_directories(draft.path(), error); error) {
        fail("Cannot write {}: {}", folder.string(), error.message());
    }
    write(draft.path());
    OutputFile(draft.path() / "_SUCCESS").flush();
    if (adds) {
        moveInto(draft.path(), folder);
    } else {
        requireReplaceable(folder); // the job may have run for long
        draft.commit();
    }
}

void refuseOverwritingInput(const Path& folder, const std::set<std::string>& inputs) {
    const auto read = std::ranges::find_if(inputs, [&](auto& file) { return isInside(file, folder); });
    if (read == inputs.end()) {
        return;
    }
    requireReplaceable(folder);
    Count files = 0;
    Bytes size = 0;
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
        if (entry.path().filename().string().starts_with("part-")) {
            ++files;
            size += Bytes(entry.file_size());
        }
    }
    failWith({ErrorKind::Job, "FAILED_READ_FILE.FILE_NOT_EXIST", "KD001"},
             "Encountered error while reading file file:{path}. This query overwrites the folder that it reads. Spark "
             "empties the folder first, so it would fail here having lost {cause} ({more}) for good. Crossings has "
             "kept them. Write to another folder.",
             *read, showCount(files, "file"), showBytes(size));
}

void refuseOverwritingWorkingFolder(const Path& folder) {
    requireReplaceable(folder); // which names a file, if one stands in the way
    fail("Cannot overwrite {}: the script is running in it. Write to a folder of its own.", folder.string());
}

bool isInside(const Path& file, const Path& folder) {
    return weakly_canonical(file).string().starts_with((weakly_canonical(folder) / "").string());
}

} // namespace crossings::session
