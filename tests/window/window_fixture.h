#pragma once

#include "base/installation.h"
#include "session/session.h"
#include "tests/suite.h"
#include "ui/picture_view.h"
#include "ui/window/main_window.h"

#include <QApplication>
#include <QMessageBox>
#include <QSettings>
#include <QTemporaryDir>

namespace crossings::ui {

inline constexpr int patience = 60'000;
inline constexpr auto prelude = "from pyspark import *; sc = SparkContext()\n";
inline constexpr auto recordingFile = TEST_DATA "/version-1.crossings";

/// Drives the real window, over the real engine.
class WindowFixture : public QObject {
protected:
    template <class Widget>
    Widget* find(const char* name) const {
        return dynamic_cast<Widget*>(window_->findChild<QWidget*>(name));
    }
    Workspace& workspace() const { return window_->workspace(); }
    Player& player() const { return workspace().player; }
    CodeEditor& editor() const { return workspace().script().editor(); }
    const trace::Recording& recording() const { return player().replay()->recording(); }
    Path file(const char* name) const { return folder_->filePath(name).toStdString(); }
    void press(const char* name) const { QTest::mouseClick(find<QPushButton>(name), Qt::LeftButton); }
    void key(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) const {
        QTest::keyClick(window_->focusWidget(), key, modifiers);
    }

    void pressLabelled(const QString& label) const {
        const auto buttons = window_->findChildren<QPushButton*>();
        const auto button = std::ranges::find_if(
            buttons, [&](auto* one) { return one->text() == label || one->accessibleName() == label; });
        QVERIFY2(button != buttons.end(), qPrintable(label));
        (*button)->click();
    }
    bool shows(const QString& words) const {
        return std::ranges::any_of(window_->findChildren<QLabel*>(),
                                   [&](auto* label) { return label->text().replace(u'\u00a0', ' ').contains(words); });
    }
    void showTab(const QString& name) const {
        auto* tabs = find<QTabWidget>("tabs");
        for (int index = 0; index < tabs->count(); ++index) {
            if (tabs->tabText(index).startsWith(name)) {
                tabs->setCurrentIndex(index);
            }
        }
    }
    void click(const char* view, const std::function<bool(const analysis::Focus&)>& wanted) const {
        auto* picture = find<PictureView>(view);
        picture->repaint();
        const auto isOnTop = [&](const Spot& one) {
            return std::none_of(&one + 1, &picture->spots().back() + 1,
                                [&](auto& above) { return above.area.contains(one.area.center()); });
        };
        const auto spot =
            std::ranges::find_last_if(picture->spots(), [&](auto& one) { return wanted(one.focus) && isOnTop(one); });
        QVERIFY(!spot.empty());
        QTest::mouseClick(picture, Qt::LeftButton, {}, spot.front().area.center().toPoint());
    }
    void runScript(const std::string& body) const {
        workspace().script().show(file("job.py"), prelude + body);
        const auto before = player().replay();
        press("run");
        QTRY_VERIFY_WITH_TIMEOUT(player().replay() != before, patience);
    }
    void waitForEnd() const { QTRY_VERIFY_WITH_TIMEOUT(!workspace().runs.isBusy(), patience); }
    void openRecording() const {
        workspace().open(recordingFile);
        QTRY_VERIFY_WITH_TIMEOUT(recording().end, patience);
    }
    void openWindow() {
        window_ = std::make_unique<MainWindow>(session::engine());
        window_->resize(1280, 720);
        workspace().recover();
        window_->show();
        QVERIFY(QTest::qWaitForWindowActive(window_.get()));
    }
    static void answerNextQuestion(QMessageBox::StandardButton answer) {
        QTimer::singleShot(
            0, [answer] { qobject_cast<QMessageBox*>(QApplication::activeModalWidget())->button(answer)->click(); });
    }

    void openLesson(const char* name) const {
        workspace().open(installation::lessons() / name);
        QTRY_VERIFY_WITH_TIMEOUT(!workspace().guide().isRunningAhead(), patience);
    }
    void startAfresh(bool exploring) {
        folder_ = std::make_unique<QTemporaryDir>();
        QSettings().clear();
        QSettings().setValue("layout/exploring", exploring);
        openWindow();
    }
    void closeWindow() {
        workspace().script().forgetEdits();
        window_.reset();
    }

    std::unique_ptr<QTemporaryDir> folder_;
    std::unique_ptr<MainWindow> window_;
};

} // namespace crossings::ui
