#include "base/installation.h"
#include "base/platform.h"
#include "base/text.h"
#include "lesson/lesson.h"
#include "lesson/manifest.h"

namespace crossings::lesson {
namespace {

namespace fs = std::filesystem;

void addLessons(Course& course, const Path& folder) {
    std::vector<Lesson> found;
    try {
        const bool single = fs::exists(folder / "lesson.toml");
        for (const Path& entry : single ? std::set{folder} : std::set<Path>(fs::directory_iterator(folder), {})) {
            try {
                if (fs::is_directory(entry) && !entry.filename().string().starts_with('.')) {
                    found.push_back(load(entry));
                }
            } catch (const Error& error) {
                course.faults.emplace_back(error.what());
            }
        }
    } catch (const fs::filesystem_error& error) {
        course.faults.push_back(text("Cannot read {}: {}", folder.string(), error.code().message()));
    }
    std::ranges::stable_sort(found, {}, &Lesson::order);
    course.lessons.append_range(std::move(found));
}

} // namespace

Course loadFolder(const Path& folder) {
    Course course;
    addLessons(course, folder);
    return course;
}

Course loadCourse(const std::vector<Path>& more) {
    std::vector<Path> folders{installation::lessons()};
    folders.append_range(split(platform::environment()["CROSSINGS_LESSONS"], ':'));
    folders.append_range(more);
    Course course;
    for (const Path& folder : folders) {
        if (!folder.empty()) {
            addLessons(course, folder);
        }
    }
    return course;
}

std::vector<Claim> loadClaims() {
    const Path file = installation::resources() / "claims.toml";
    const toml::table document = parseManifest(file);
    const Section top(file, document, {"prelude", "claims"});
    std::vector<Claim> claims;
    for (const auto& node : top.list("claims", 1)) {
        const Section claim = top.child(node, {"text", "verdict", "finding", "lesson", "script", "prints"});
        const std::string script = claim.words("script", "");
        claims.push_back({claim.words("text"), claim.words("verdict"), claim.words("finding"),
                          claim.words("lesson", ""), script.empty() ? "" : top.words("prelude") + script,
                          claim.words("prints", "")});
    }
    return claims;
}

} // namespace crossings::lesson
