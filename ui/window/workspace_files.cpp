#include "base/text.h"
#include "eventlog/log_files.h"
#include "trace/recording_file.h"
#include "ui/lessons/users_course.h"
#include "ui/window/workspace.h"

#include <QSettings>

namespace crossings::ui {
namespace {

constexpr int mostRecent = 10;

} // namespace

void Workspace::open(const Path& path) {
    reportingFaults([&] {
        if (const std::string name = path.filename().string();
            (name.starts_with("events_") || name.starts_with("appstatus_")) &&
            eventlog::looksLikeLog(path.parent_path())) {
            open(path.parent_path()); // a file dialog cannot choose a rolling log's folder
        } else if (eventlog::looksLikeLog(path) && eventlog::isBeingWritten(path)) {
            if (script_->mayDiscard()) {
                startOver("log.py", noScript, Document::Kind::Log);
                awaitingStart_ = true;
                runs.follow(path);
            }
        } else if (eventlog::looksLikeLog(path)) {
            loader_.start(path);
        } else if (std::filesystem::is_directory(path) || path.filename() == "lesson.toml") {
            openLesson(lesson::load(path.filename() == "lesson.toml" ? path.parent_path() : path));
        } else if (path.extension() == ".toml") {
            if (follow(lesson::loadOrder(path, loadUsersCourse()), {})) {
                Q_EMIT orderOpened();
            }
        } else if (path.extension() == ".crossings" || trace::isRecordingFile(path)) {
            loader_.start(path);
        } else if (script_->mayDiscard()) {
            script_->open(path, true);
            addRecent(path);
            startOver(path, {});
        }
    });
}

void Workspace::showLoaded(const Path& path, const std::vector<std::shared_ptr<analysis::Replay>>& loaded) {
    addRecent(path);
    showRun(loaded.front());
    if (loaded.size() == 1 && loaded.front()->recording().run.varied.empty()) {
        runs.add(loaded.front());
    } else if (!runs.isBusy()) {
        runs.setSweep({std::from_range, loaded});
        Q_EMIT sweepOpened();
    }
}

void Workspace::saveRecording(const Path& path, bool withData) {
    reportingFaults([&] {
        trace::requireRoomForRecording(path);
        replaceFile(path, player.replay()->file(withData ? trace::Data::Included : trace::Data::Withheld));
        addRecent(path);
    });
}

void Workspace::saveSweep(const Path& path) {
    reportingFaults([&] {
        trace::requireRoomForRecording(path);
        std::string file;
        for (const SharedReplay& run : runs.sweep()) {
            file += run->file(trace::Data::Withheld);
        }
        replaceFile(path, file);
        addRecent(path);
    });
}

QStringList Workspace::recentFiles() const {
    return QSettings().value("recent").toStringList();
}

void Workspace::addRecent(const Path& path) {
    QStringList files = recentFiles();
    files.prepend(qt(std::filesystem::absolute(path).string()));
    files.removeDuplicates();
    QSettings().setValue("recent", files.mid(0, mostRecent));
}

} // namespace crossings::ui
