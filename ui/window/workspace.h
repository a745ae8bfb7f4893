#pragma once

#include "ui/editor/script_pane.h"
#include "ui/lessons/guide_card.h"
#include "ui/runs.h"
#include "ui/window/loader.h"
#include "ui/window/script_card.h"

#include <QStackedWidget>

namespace crossings::ui {

/// A run that can play beside the one on show: one of the lesson's variants, or any that has been made.
struct Companion {
    std::string title;
    std::optional<std::size_t> variant;
    SharedReplay run;
};

/// What is open: a lesson, a script or a recording. It knows what Run means, and what may be lost by moving on.
class Workspace : public QObject {
    Q_OBJECT

public:
    Workspace(QWidget* window, trace::Engine engine);

    Player player;
    Runs runs;
    Marks marks;
    bool usesSpark = false; ///< For Run and for sweeps.

    ScriptPane& script() const { return *script_; }
    /// The lesson's card, or the options of the user's own script.
    QWidget* card() const { return cards_; }
    const Document& document() const { return document_; }
    const lesson::Lesson* lesson() const {
        return document_.kind == Document::Kind::Lesson ? &document_.lesson.lesson : nullptr;
    }
    Guide& guide() { return guide_; }
    GuideCard& guideCard() const { return *guideCard_; }
    ScriptCard& scriptCard() const { return *scriptCard_; }
    std::size_t variant() const { return document_.lesson.variant; }
    /// What a sweep runs: each of the lesson's variants, or the user's script.
    std::vector<trace::RunRequest> variants() const;
    std::vector<lesson::Knob> knobs() const {
        return lesson() != nullptr ? lesson()->knobs : std::vector<lesson::Knob>();
    }
    std::string title() const;
    std::string status() const;
    bool showsLog() const { return document_.kind == Document::Kind::Log; }

    /// Restores the edits of a session that crashed, or else begins a new script. True if there were such edits.
    bool recover();
    /// Each asks first if edits would be lost, and tells the user of any fault.
    void newScript();
    void newScratchpad();
    void open(const Path& path);
    void openLesson(const lesson::Lesson& lesson, std::size_t beat = 0);
    void settle(const lesson::Claim& claim);
    void chooseVariant(std::size_t index);
    void chooseSize(bool small);
    std::vector<Companion> companions() const;
    /// It runs whichever variants it lacks. With an empty companion, the run on show plays alone.
    void playBeside(const Companion& companion);
    void showRun(const SharedReplay& replay);
    void saveRecording(const Path& path, bool withData);
    void saveSweep(const Path& path);
    QStringList recentFiles() const;

    void run();
    void runCell();
    /// The plan that the last cell made.
    void countPlan();
    void runAllVariants();
    void checkAgainstSpark();
    void chooseSparkMaster();
    /// The opening of a file, or else the run.
    void stop();
    bool canStop() const { return loader_.isBusy() || runs.isBusy() || guide_.isHeldUp(); }
    /// The runs of the lesson's variants with the knobs as they stand.
    std::vector<SharedReplay> lessonRuns() const;

Q_SIGNALS:
    void opened();
    void statusChanged();
    void runStarted();
    void checked(std::vector<crossings::ui::SharedReplay> both);
    void sweepOpened();
    void orderOpened();
    /// The last lesson has been finished.
    void courseEnded();

private:
    static constexpr auto noScript = "# An event log holds no script.\n";

    trace::RunRequest request() const;
    static trace::RunRequest onSpark(trace::RunRequest request);
    static QString sparkMaster();
    void finishTiming();
    /// Of all that belongs to what was open: a load, a session, a log being followed.
    void letGo();

    void startOver(const Path& name, std::string_view source, Document::Kind kind = Document::Kind::Script);
    void become(Document::Kind kind);
    /// Nothing changes if the user keeps edits that would be lost.
    void switchTo(std::size_t index, bool small);
    void connectGuide();
    /// False if the user would rather keep their edits.
    bool follow(lesson::Order order, Guide::Place place);
    void enterStep();
    void matchBeat();
    void showCompanion();
    void showLatestRun();
    void showFinished(const SharedReplay& replay);
    void showLoaded(const Path& path, const std::vector<std::shared_ptr<analysis::Replay>>& loaded);
    void addRecent(const Path& path);
    void reportingFaults(const std::function<void()>& work);

    Document document_;
    QWidget* window_;
    ScriptPane* script_;
    Guide guide_{player, runs, document_.lesson};
    GuideCard* guideCard_ = new GuideCard(guide_, marks, player);
    QStackedWidget* cards_ = new QStackedWidget;
    ScriptCard* scriptCard_ = new ScriptCard(player, marks);
    std::optional<std::size_t> besideVariant_;
    bool awaitingCompanion_ = false;
    bool awaitingStart_ = false;
    bool wasRunning_ = false;
    std::optional<Time> cellAskedAt_; ///< Where in the session to play from, once the cell has begun.
    std::vector<trace::RunRequest> checked_;
    Loader loader_;
};

} // namespace crossings::ui
