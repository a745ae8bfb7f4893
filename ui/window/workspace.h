#pragma once

#include "ui/editor/script_pane.h"
#include "ui/lessons/lesson_card.h"
#include "ui/runs.h"

#include <QStackedWidget>

namespace crossings::ui {

/// What is open: a lesson, a script or a recording. It knows what Run means, and what may be lost by moving on.
class Workspace : public QObject {
    Q_OBJECT

public:
    Workspace(QWidget* window, trace::Engine engine);

    Player player;
    Runs runs;
    Marks marks;

    ScriptPane& script() const { return *script_; }
    /// The lesson's card, or the options of the user's own script.
    QWidget* card() const { return cards_; }
    const lesson::Lesson* lesson() const {
        return cards_->currentWidget() == lessonCard_ ? &lessonCard_->lesson() : nullptr;
    }
    std::size_t variant() const { return variant_; }
    std::string title() const;
    std::string status() const;

    /// Each asks first if edits would be lost, and tells the user of any fault.
    void openFirst();
    void newScript();
    void open(const Path& path);
    void openLesson(const lesson::Lesson& lesson);
    void settle(const lesson::Claim& claim);
    void chooseVariant(std::size_t index);
    void showRun(const SharedReplay& replay);
    void saveRecording(const Path& path, bool withData);
    QStringList recentFiles() const;

    void run();
    void runAllVariants();
    /// The runs of the lesson's variants with the knobs as they stand.
    std::vector<SharedReplay> lessonRuns() const;

Q_SIGNALS:
    void opened();
    void statusChanged();
    void runStarted();
    void compareWanted();
    void linkFollowed(const QString& link);

private:
    QWidget* makeScriptOptions();
    void leaveLesson();
    void showLatestRun();
    void showFinished(const SharedReplay& replay);
    void loadRecording(const Path& path);
    void addRecent(const Path& path);
    void reportingFaults(const std::function<void()>& work);

    QWidget* window_;
    ScriptPane* script_;
    LessonCard* lessonCard_;
    QStackedWidget* cards_ = new QStackedWidget;
    QLineEdit* arguments_ = new QLineEdit;
    QLineEdit* settings_ = new QLineEdit;
    std::size_t variant_ = 0;
    bool awaitingStart_ = false;
    Path loading_;
    std::jthread loader_;
};

} // namespace crossings::ui
