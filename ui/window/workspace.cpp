#include "ui/window/workspace.h"

#include "analysis/narration.h"
#include "base/installation.h"
#include "base/text.h"
#include "trace/recording_file.h"
#include "ui/lessons/gallery.h"

#include <QProcess>
#include <QSettings>

namespace crossings::ui {
namespace {

constexpr int mostRecent = 10;
constexpr auto blankScript = R"(from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
sc = spark.sparkContext

numbers = sc.parallelize(range(100_000), 4)
print(numbers.map(lambda n: n * n).sum())
)";

} // namespace

Workspace::Workspace(QWidget* window, trace::Engine engine)
    : runs(std::move(engine.run)), marks(std::move(engine.scan)), window_(window),
      script_(new ScriptPane(player, marks)), lessonCard_(new LessonCard(runs, marks)) {
    cards_->addWidget(makeScriptOptions());
    cards_->addWidget(lessonCard_);
    connect(&runs, &Runs::started, this, [this](const SharedReplay& replay) {
        if (std::exchange(awaitingStart_, false)) {
            player.show(replay);
            player.setPlaying(true);
        }
    });
    connect(&runs, &Runs::grew, &player, &Player::grew);
    connect(&runs, &Runs::timingEnded, this, &Workspace::showLatestRun);
    connect(&runs, &Runs::changed, this, [this] {
        // Nobody wants to watch the rest of a run that they stopped, or wait half a minute to learn of an error.
        const auto& end = player.replay()->recording().end;
        if (!runs.isBusy() && end && end->outcome != trace::Outcome::Succeeded && player.isPlaying()) {
            player.seekToEnd();
        }
        Q_EMIT statusChanged();
    });
    connect(&player, &Player::shown, this, &Workspace::statusChanged);
    connect(script_, &ScriptPane::saved, this, [this](const Path& path) {
        addRecent(path);
        if (lesson() != nullptr) { // saved under a new name, it goes on running as it did in the lesson
            const auto request = lessonCard_->requestFor(variant_);
            arguments_->setText(qt(join(request.arguments, " ")));
            const auto pairs =
                request.settings | std::views::transform([](auto& s) { return s.first + "=" + s.second; });
            settings_->setText(qt(join(pairs | std::ranges::to<std::vector>(), " ")));
        }
        leaveLesson();
    });
    connect(lessonCard_, &LessonCard::linkFollowed, this, &Workspace::linkFollowed);
    connect(lessonCard_, &LessonCard::runWanted, this, &Workspace::run);
    connect(lessonCard_, &LessonCard::runAllWanted, this, &Workspace::runAllVariants);
    connect(lessonCard_, &LessonCard::compareWanted, this, &Workspace::compareWanted);
    connect(lessonCard_, &LessonCard::knobsChanged, this, &Workspace::showLatestRun);
    connect(lessonCard_, &LessonCard::nextLessonWanted, this, [this] {
        const auto lessons = loadUsersCourse().lessons;
        const auto index =
            std::ranges::find(lessons, lessonCard_->lesson().folder, &lesson::Lesson::folder) - lessons.begin();
        if (!lessons.empty()) {
            openLesson(lessons[(index + 1) % lessons.size()]);
        }
    });
}

QWidget* Workspace::makeScriptOptions() {
    arguments_->setAccessibleName("Script arguments");
    arguments_->setPlaceholderText("--rows 1000");
    settings_->setAccessibleName("Spark settings");
    settings_->setPlaceholderText("spark.executor.instances=4");
    return column({makeLabel("YOUR SCRIPT", "eyebrow"),
                   makeWrappedLabel("Run it as often as you like: each run joins the history under Compare.", "muted"),
                   makeLabel("Arguments"), arguments_, makeLabel("Spark settings, as name=value"), settings_, nullptr});
}

std::string Workspace::title() const {
    return lesson() != nullptr ? lesson()->title : script_->path().filename().string();
}

std::string Workspace::status() const {
    if (!loading_.empty()) {
        return text("Opening {}…", loading_.filename().string());
    }
    if (runs.isBusy()) {
        return runs.progress();
    }
    const auto& replay = *player.replay();
    if (replay.isCutShort()) {
        return analysis::outcome(replay);
    }
    return replay.recording().cluster ? analysis::describeCluster(replay.recording()) : "Built-in engine";
}

void Workspace::reportingFaults(const std::function<void()>& work) {
    try {
        work();
    } catch (const std::exception& error) {
        showProblem(window_, error.what());
    }
}

void Workspace::leaveLesson() {
    cards_->setCurrentIndex(0);
    marks.setMode(Marks::Mode::Shown);
    Q_EMIT opened();
}

void Workspace::openFirst() {
    if (script_->recover()) {
        leaveLesson();
    } else if (const auto course = loadUsersCourse(); const auto* first = lesson::firstLesson(course)) {
        openLesson(*first);
    } else {
        newScript();
    }
}

void Workspace::newScript() {
    if (script_->mayDiscard()) {
        script_->show("untitled.py", blankScript);
        showFinished({});
        leaveLesson();
    }
}

void Workspace::open(const Path& path) {
    reportingFaults([&] {
        if (std::filesystem::is_directory(path) || path.filename() == "lesson.toml") {
            openLesson(lesson::load(path.filename() == "lesson.toml" ? path.parent_path() : path));
        } else if (path.extension() == ".crossings" || trace::isRecordingFile(path)) {
            loadRecording(path);
        } else if (script_->mayDiscard()) {
            script_->open(path, true);
            addRecent(path);
            showFinished({});
            leaveLesson();
        }
    });
}

void Workspace::loadRecording(const Path& path) {
    loading_ = path;
    Q_EMIT statusChanged();
    loader_ = std::jthread([this, path](const std::stop_token& stop) {
        std::shared_ptr<analysis::Replay> replay;
        std::string fault;
        try {
            replay = std::make_shared<analysis::Replay>(analysis::Replay::load(path, stop));
        } catch (const std::exception& error) {
            fault = error.what();
        }
        if (stop.stop_requested()) {
            return;
        }
        QMetaObject::invokeMethod(this, [=, this] {
            loading_.clear();
            if (replay) {
                addRecent(path);
                runs.add(replay);
                showRun(replay);
            } else {
                showProblem(window_, fault);
            }
            Q_EMIT statusChanged();
        });
    });
}

void Workspace::showRun(const SharedReplay& replay) {
    for (std::size_t index = 0; lesson() != nullptr && index < lesson()->variants.size(); ++index) {
        if (std::ranges::contains(runs.runsOf(lessonCard_->requestFor(index)), replay)) {
            chooseVariant(index);
            return;
        }
    }
    const trace::RunStarted& run = replay->recording().run;
    if (editorText(run.source).toStdString() != script_->editor().source()) {
        if (!script_->mayDiscard()) {
            return;
        }
        script_->show(Path(run.script).filename(), run.source);
        leaveLesson();
    }
    showFinished(replay);
}

void Workspace::showFinished(const SharedReplay& replay) {
    awaitingStart_ = false;
    player.show(replay ? replay : std::make_shared<analysis::Replay>());
    player.seekToEnd();
}

void Workspace::openLesson(const lesson::Lesson& lesson) {
    reportingFaults([&] {
        if (script_->mayDiscard()) {
            script_->open(lesson.variants.front().script, false);
            lessonCard_->setLesson(lesson);
            cards_->setCurrentWidget(lessonCard_);
            variant_ = 0;
            showLatestRun();
            Q_EMIT opened();
        }
    });
}

void Workspace::settle(const lesson::Claim& claim) {
    if (!claim.lesson.empty()) {
        open(installation::lessons() / claim.lesson);
        if (lesson() != nullptr && lesson()->name == claim.lesson) {
            lessonCard_->revealResult();
            runAllVariants();
        }
    } else if (script_->mayDiscard()) {
        script_->show("claim.py", text("# {}?\n{}", claim.text, claim.script));
        arguments_->clear();
        settings_->clear();
        leaveLesson();
        run();
    }
}

void Workspace::chooseVariant(std::size_t index) {
    reportingFaults([&] {
        const Path& next = lesson()->variants.at(index).script;
        if (next != script_->path()) {
            if (!script_->mayDiscard()) {
                return;
            }
            script_->open(next, false);
        }
        variant_ = index;
        showLatestRun();
    });
    Q_EMIT opened();
}

void Workspace::showLatestRun() {
    if (lesson() != nullptr) {
        const auto known = runs.runsOf(lessonCard_->requestFor(variant_));
        showFinished(known.empty() ? nullptr : known.back());
    }
}

void Workspace::saveRecording(const Path& path, bool withData) {
    reportingFaults([&] {
        replaceFile(path, player.replay()->file() + (withData ? player.replay()->sampledData() : ""));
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

void Workspace::run() {
    reportingFaults([&] {
        trace::RunRequest request{script_->path().filename().string(), script_->path()};
        if (lesson() != nullptr) {
            request = lessonCard_->requestFor(variant_);
            request.title += script_->isModified() ? ", edited" : "";
        } else {
            for (const QString& argument : QProcess::splitCommand(arguments_->text())) {
                request.arguments.push_back(argument.toStdString());
            }
            for (const QString& setting : QProcess::splitCommand(settings_->text())) {
                if (setting != "--conf") {
                    addSetting(request.settings, setting.toStdString());
                }
            }
        }
        request.source = script_->editor().source();
        awaitingStart_ = awaitingStart_ || !runs.isBusy();
        runs.start(std::move(request));
        Q_EMIT runStarted();
    });
}

void Workspace::runAllVariants() {
    if (lesson() != nullptr && !runs.isBusy()) {
        player.setPlaying(false);
        runs.startTimed(lessonCard_->allRequests());
    }
}

std::vector<SharedReplay> Workspace::lessonRuns() const {
    std::vector<SharedReplay> all;
    for (const auto& request : lesson() != nullptr ? lessonCard_->allRequests() : std::vector<trace::RunRequest>()) {
        all.append_range(runs.runsOf(request));
    }
    return all;
}

} // namespace crossings::ui
