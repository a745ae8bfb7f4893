#include "ui/window/workspace.h"

#include "analysis/narration.h"
#include "base/installation.h"
#include "base/text.h"

namespace crossings::ui {
namespace {

constexpr auto blankScript = R"(from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
sc = spark.sparkContext

numbers = sc.parallelize(range(100_000), 4)
print(numbers.map(lambda n: n * n).sum())
)";

constexpr auto scratchpad = R"(# Crossings notebook
# Ctrl+Enter runs a cell.
# See Prelude for the tables.

# %%
dear = orders.where(
    col("price") > 50
).cache()

# %%
by_item = dear.groupBy("item")
by_item.count().show(3)
)";

} // namespace

Workspace::Workspace(QWidget* window, trace::Engine engine)
    : runs(std::move(engine.run)), marks(std::move(engine.scan)), window_(window),
      script_(new ScriptPane(player, marks)) {
    connect(&loader_, &Loader::changed, this, &Workspace::statusChanged);
    connect(&loader_, &Loader::loaded, this, &Workspace::showLoaded);
    connect(&loader_, &Loader::failed, this, [this](const std::string& fault) { showProblem(window_, fault); });
    cards_->addWidget(scriptCard_);
    marks.surroundings = [this] {
        return trace::RunRequest{.script = script_->path(),
                                 .python = lesson() != nullptr ? Path() : scriptCard_->python(),
                                 .sources = scriptCard_->sources()};
    };
    connect(scriptCard_, &ScriptCard::surroundingsChanged, this, [this] {
        runs.endSession();
        marks.rescanAsIs();
    });
    connect(&runs, &Runs::cellStarted, this, [this](const SharedReplay& replay) {
        if (player.replay() != replay) {
            player.show(replay);
        }
        if (const auto from = std::exchange(cellAskedAt_, std::nullopt)) {
            player.setPlaying(true);
            player.grew();
            player.seek(player.story().at(*from));
        }
    });
    cards_->addWidget(guideCard_);
    connect(&runs, &Runs::started, this, [this](const SharedReplay& replay) {
        if (std::exchange(awaitingStart_, false)) {
            player.show(replay);
            player.setPlaying(true);
        }
    });
    connect(&runs, &Runs::grew, &player, &Player::grew);
    connect(&runs, &Runs::timingEnded, this, &Workspace::finishTiming);
    connect(&runs, &Runs::changed, this, [this] {
        // Nobody wants to watch the rest of a run that they stopped, or wait half a minute to learn of an error.
        const auto* end = player.replay()->recording().ending();
        const bool justEnded = std::exchange(wasRunning_, runs.isBusy()) && !runs.isBusy();
        if (justEnded && end && end->outcome != trace::Outcome::Succeeded && player.isPlaying()) {
            player.seekToEnd();
        }
        Q_EMIT statusChanged();
    });
    connect(&player, &Player::shown, this, &Workspace::statusChanged);
    connect(script_, &ScriptPane::saved, this, [this](const Path& path) {
        addRecent(path);
        if (lesson() != nullptr) { // saved under a new name, it goes on running as it did in the lesson
            const auto request = document_.lesson.watchedRequest(variant());
            scriptCard_->setOptions(request.arguments, request.settings);
        }
        become(Document::Kind::Script);
    });
    connectGuide();
}

std::string Workspace::title() const {
    if (document_.kind == Document::Kind::Lesson) {
        return lesson()->title;
    }
    if (document_.kind == Document::Kind::Order) {
        return guide_.order().title;
    }
    return showsLog() ? shortened(player.replay()->title(), 40) : script_->path().filename().string();
}

std::string Workspace::status() const {
    if (loader_.isBusy()) {
        return loader_.progress();
    }
    if (runs.isBusy()) {
        return runs.progress();
    }
    const auto& replay = *player.replay();
    if (replay.isCutShort()) {
        return analysis::outcome(replay);
    }
    return (runs.hasSession() ? "Session alive · " : "") + (replay.recording().cluster
                                                                ? analysis::describeCluster(replay.recording())
                                                            : usesSpark ? "Real Spark"
                                                                        : "Built-in engine");
}

void Workspace::reportingFaults(const std::function<void()>& work) {
    try {
        work();
    } catch (const std::exception& error) {
        showProblem(window_, error.what());
    }
}

void Workspace::become(Document::Kind kind) {
    document_.kind = kind;
    besideVariant_.reset();
    player.setBeside(nullptr);
    if (document_.isGuided()) {
        cards_->setCurrentWidget(guideCard_);
    } else {
        guide_.rest();
        cards_->setCurrentWidget(scriptCard_);
        marks.setMode(Marks::Mode::Shown);
    }
    Q_EMIT opened();
}

bool Workspace::recover() {
    if (script_->recover()) {
        become(Document::Kind::Script);
        return true;
    }
    newScript();
    return false;
}

void Workspace::letGo() {
    loader_.stop();
    runs.endSession();
    runs.stopFollowing();
}

void Workspace::startOver(const Path& name, std::string_view source, Document::Kind kind) {
    letGo();
    scriptCard_->forgetSources();
    if (!source.empty()) {
        script_->show(name, source);
    }
    showFinished({});
    player.setTopic(analysis::Topic::Map);
    become(kind);
}

void Workspace::newScript() {
    if (script_->mayDiscard()) {
        startOver("untitled.py", blankScript);
    }
}

void Workspace::newScratchpad() {
    if (script_->mayDiscard()) {
        startOver("scratchpad.py", scratchpad);
        script_->editor().goToLine(6);
        script_->editor().setFocus();
    }
}

void Workspace::showRun(const SharedReplay& replay) {
    for (std::size_t index = 0; lesson() != nullptr && index < lesson()->variants.size(); ++index) {
        const auto isOf = [&](const trace::RunRequest& request) {
            return std::ranges::contains(runs.runsOf(request), replay);
        };
        const bool full = isOf(document_.lesson.fullRequest(index));
        if (full || (lesson()->small && isOf(document_.lesson.smallRequest(index)))) {
            switchTo(index, !full);
            return;
        }
    }
    const trace::RunStarted& run = replay->recording().run;
    for (std::size_t index = 0; lesson() != nullptr && !run.varied.empty() && index < lesson()->variants.size();
         ++index) {
        if (lesson()->variants[index].title == run.variant &&
            document_.lesson.fullRequest(index).source == run.source) {
            switchTo(index, false);
        }
    }
    if (plainLines(run.source) != script_->editor().source()) {
        if (!script_->mayDiscard()) {
            return;
        }
        if (run.ranOnSpark && run.source.empty()) {
            startOver("log.py", noScript, Document::Kind::Log);
        } else {
            startOver(Path(run.script).filename().replace_extension(".py"), run.source.empty() ? "\n" : run.source);
        }
        player.setTopic(analysis::topicNamed(run.showing.scene));
    }
    showFinished(replay);
    Q_EMIT opened();
}

void Workspace::showFinished(const SharedReplay& replay) {
    awaitingStart_ = false;
    player.show(replay ? replay : std::make_shared<analysis::Replay>());
    player.seekToEnd();
}

void Workspace::settle(const lesson::Claim& claim) {
    if (!claim.lesson.empty()) {
        reportingFaults([&] {
            const lesson::Lesson lesson = lesson::load(installation::lessons() / claim.lesson);
            const auto chart = std::ranges::find_if(
                lesson.beats, [](const lesson::Beat& beat) { return std::holds_alternative<lesson::Bars>(beat.show); });
            openLesson(lesson, chart == lesson.beats.end() ? 0 : chart - lesson.beats.begin());
        });
    } else if (script_->mayDiscard()) {
        startOver("claim.py", text("# {}?\n{}", claim.text, claim.script));
        scriptCard_->setOptions({}, {});
        run();
    }
}

void Workspace::chooseVariant(std::size_t index) {
    switchTo(index, document_.lesson.small);
}

void Workspace::chooseSize(bool small) {
    switchTo(variant(), small && lesson()->small);
}

void Workspace::switchTo(std::size_t index, bool small) {
    reportingFaults([&] {
        OpenLesson& open = document_.lesson;
        const Path next = (small ? open.smallRequest(index) : open.fullRequest(index)).script;
        if (next != script_->path()) {
            if (!script_->mayDiscard()) {
                return;
            }
            script_->open(next, false);
        }
        if (besideVariant_ == index) { // the two change places
            besideVariant_ = open.variant;
        }
        open.variant = index;
        open.small = small;
        if (lesson() == nullptr) { // saving the edits made them a script of the user's own
            become(Document::Kind::Lesson);
        }
        showLatestRun();
    });
    Q_EMIT opened();
}

void Workspace::showLatestRun() {
    if (lesson() != nullptr) {
        const auto known = runs.runsOf(document_.lesson.watchedRequest(variant()));
        if (player.poster()) {
            player.setTopic(analysis::topicNamed(lesson()->showing.scene));
        }
        showCompanion();
        showFinished(known.empty() ? nullptr : known.back());
    }
}

} // namespace crossings::ui
