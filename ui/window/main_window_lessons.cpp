#include "ui/bytes/workbench_dialog.h"
#include "ui/lessons/claims_dialog.h"
#include "ui/lessons/glossary_dialog.h"
#include "ui/lessons/prose.h"
#include "ui/window/main_window.h"

#include <QDesktopServices>
#include <QScreen>
#include <QScrollBar>

namespace crossings::ui {

void MainWindow::connectLessons() {
    blank_->setObjectName("blank");
    blank_->setStyleSheet("background: black");
    blank_->setAttribute(Qt::WA_StyledBackground);
    blank_->hide();
    connect(&workspace_, &Workspace::opened, this, &MainWindow::leaveCourse);
    connect(&workspace_, &Workspace::runStarted, this, &MainWindow::leaveCourse);
    connect(&workspace_, &Workspace::opened, this, &MainWindow::showGuidance);
    connect(&player_, &Player::changed, this, &MainWindow::showGuidance, Qt::QueuedConnection);
    connect(&workspace_.guide(), &Guide::changed, this, &MainWindow::showGuidance);
    connect(&workspace_, &Workspace::orderOpened, this, &MainWindow::presentOrder);
    connect(&workspace_, &Workspace::courseEnded, this, &MainWindow::showCourse);
    connect(&workspace_.guideCard(), &GuideCard::linkFollowed, this, &MainWindow::follow);
    connect(course_, &CourseScreen::linkFollowed, this, &MainWindow::follow);
    connect(course_, &CourseScreen::lessonChosen, &workspace_, &Workspace::openLesson);
}

void MainWindow::showCourse() {
    if (presenting_) {
        setPresenting(false);
    }
    player_.setPlaying(false);
    course_->refresh();
    showsCourse_ = true;
    screens_->setCurrentWidget(course_);
    course_->findChild<QWidget*>("start")->setFocus();
    setWindowTitle("Crossings");
}

void MainWindow::leaveCourse() {
    if (std::exchange(showsCourse_, false)) {
        screens_->setCurrentIndex(0);
        panes_->map()->setFocus();
        showStatus();
    }
}

void MainWindow::follow(const QString& link) {
    if (link == "workbench") {
        openAndForget(new WorkbenchDialog(this, player_.scene(), workspace_.runs.engine(),
                                          [this](Slide slide) { showExport(std::move(slide)); }));
    } else if (link == "claims") {
        openAndForget(makeClaimsDialog(this, [this](const lesson::Claim& claim) { workspace_.settle(claim); }));
    } else if (link == "publish") {
        openAndForget(new PublishDialog(this, publishable(), workspace_.runs.engine(), dark_));
    } else if (const auto order = lesson::builtInOrder(link.toStdString())) {
        workspace_.open(*order);
    } else if (link == "workspace" && workspace_.document().isGuided()) {
        workspace_.newScript();
    } else if (link == "workspace") {
        leaveCourse();
    } else if (link.startsWith(glossaryLink)) {
        openAndForget(makeGlossaryDialog(this, QUrl::fromPercentEncoding(link.section(':', 1).toUtf8())));
    } else if (const QUrl url(link); url.scheme() == "https" || url.scheme() == "http") {
        QDesktopServices::openUrl(url);
    }
}

std::vector<PublishDialog::Subject> MainWindow::publishable() {
    std::vector<PublishDialog::Subject> subjects;
    if (!showsCourse_ && workspace_.document().isGuided()) {
        subjects.push_back(
            {workspace_.guide().order().title, [order = workspace_.guide().order()](trace::Data) { return order; }});
    }
    if (!showsCourse_ && player_.replay()->recording().end) {
        lesson::Replays runs{player_.replay()};
        if (player_.beside()) {
            runs.push_back(player_.beside());
        }
        subjects.push_back({runs.size() > 1 ? "The two runs on show" : "The run on show", [runs](trace::Data data) {
                                lesson::Replays disclosed;
                                for (const auto& run : runs) {
                                    disclosed.push_back(analysis::Replay::disclosed(run, data));
                                }
                                return lesson::orderOfRuns(disclosed);
                            }});
    }
    subjects.push_back(
        {"The whole course", [course = loadUsersCourse()](trace::Data) { return lesson::orderOf(course); }});
    return subjects;
}

void MainWindow::showGuidance() {
    Guidance guidance = Guidance::BesideScene;
    if (!workspace_.document().isGuided()) {
        guidance = Guidance::None;
        delete presenter_;
    } else if (std::holds_alternative<lesson::Hunt>(workspace_.guide().beat().show)) {
        guidance = Guidance::BesideScript;
    } else if (player_.poster()) {
        guidance = Guidance::BesidePoster;
    } else if (player_.beside()) {
        guidance = Guidance::BesidePair;
    }
    panes_->setGuidance(guidance);
    workspace_.guideCard().setBand(panes_->hasWordsAbove());
}

void MainWindow::presentOrder() {
    setPresenting(true);
    if (QGuiApplication::screens().size() > 1) {
        showPresenterView();
    }
}

void MainWindow::turn(int direction) {
    if (blanked_) {
        setBlank(false);
    } else if (showsCourse_) {
        course_->verticalScrollBar()->triggerAction(direction > 0 ? QScrollBar::SliderPageStepAdd
                                                                  : QScrollBar::SliderPageStepSub);
    } else if (!workspace_.document().isGuided()) {
        player_.step(direction);
    } else if (direction > 0) {
        workspace_.guide().next();
    } else {
        workspace_.guide().back();
    }
}

void MainWindow::setBlank(bool blank) {
    if (blank) {
        player_.setPlaying(false);
    }
    blanked_ = blank;
    blank_->setGeometry(rect());
    blank_->setVisible(blank);
    blank_->raise();
    if (presenter_) {
        presenter_->setBlank(blank);
    }
}

void MainWindow::showPresenterView() {
    if (!presenter_) {
        presenter_ = new PresenterView(this, workspace_.guide(), player_);
        connect(presenter_, &PresenterView::turned, this, &MainWindow::turn, Qt::QueuedConnection);
        connect(presenter_, &PresenterView::blankToggled, this, [this] { setBlank(!blanked_); });
        const auto screens = QGuiApplication::screens();
        if (const auto other = std::ranges::find_if(screens, [this](QScreen* one) { return one != screen(); });
            other != screens.end()) {
            presenter_->setScreen(*other);
            presenter_->setGeometry((*other)->availableGeometry().adjusted(20, 40, -20, -20));
        }
    }
    presenter_->setBlank(blanked_);
    presenter_->show();
    presenter_->raise();
}

} // namespace crossings::ui
