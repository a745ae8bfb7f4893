#include "analysis/vocabulary.h"
#include "base/installation.h"
#include "ui/lessons/prose.h"
#include "ui/window/main_window.h"

#include <QApplication>
#include <QClipboard>
#include <QMenuBar>
#include <QMessageBox>
#include <QSettings>

namespace crossings::ui {
namespace {

/// Adds actions to a menu and to the window, so that their keys work while the menu bar is hidden.
class Menu {
public:
    Menu(QMainWindow* window, const char* title) : menu(window->menuBar()->addMenu(title)), window_(window) {}

    QAction* add(const QString& name, const char* keys, const std::function<void()>& action) const {
        QAction* added = menu->addAction(name);
        added->setShortcuts(QKeySequence::listFromString(keys));
        QObject::connect(added, &QAction::triggered, window_, action);
        window_->addAction(added);
        return added;
    }
    void toggle(const QString& name, const char* keys, const std::function<bool()>& get,
                const std::function<void(bool)>& set) const {
        QAction* added = add(name, keys, [=] { set(!get()); });
        added->setCheckable(true);
        QObject::connect(menu, &QMenu::aboutToShow, added, [=] { added->setChecked(get()); });
    }
    /// Greyed out, and without effect, unless `possible`.
    void addIf(const QString& name, const char* keys, const std::function<bool()>& possible,
               const std::function<void()>& action) const {
        QAction* added = add(name, keys, [=] {
            if (possible()) {
                action();
            }
        });
        QObject::connect(menu, &QMenu::aboutToShow, added, [=] { added->setEnabled(possible()); });
        QObject::connect(menu, &QMenu::aboutToHide, added, [=] { added->setEnabled(true); });
    }

    QMenu* menu;

private:
    QMainWindow* window_;
};

void selectNextBoundary(Player& player) {
    std::size_t next = 0;
    for (std::size_t index = 0; index < trace::boundaryCount; ++index) {
        next = player.selection().boundaries[index] ? (index + 1) % trace::boundaryCount : next;
    }
    player.select(analysis::Focus::on(static_cast<trace::Boundary>(next)));
}

void showNextTopic(Player& player) {
    auto index = std::size_t(player.topic());
    do {
        index = (index + 1) % analysis::topicTerms.size();
    } while (!analysis::isUsed(player.replay()->recording(), analysis::Topic(index)));
    player.setTopic(analysis::Topic(index));
}

void addPlayback(const Menu& menu, Player& player, const std::function<void(int)>& turn) {
    menu.add("Play or pause", "Space", [&] { player.setPlaying(!player.isPlaying()); });
    menu.add("Next crossing", "Right", [&] { player.step(1); });
    menu.add("Previous crossing", "Left", [&] { player.step(-1); });
    menu.add("Remote: forward", "PgDown", [=] { turn(1); });
    menu.add("Remote: back", "PgUp", [=] { turn(-1); });
    menu.add("Forward a second", "Shift+Right", [&] { player.seek(player.position() + std::chrono::seconds(1)); });
    menu.add("Back a second", "Shift+Left", [&] { player.seek(player.position() - std::chrono::seconds(1)); });
    menu.add("Start", "Home", [&] { player.seek({}); });
    menu.add("End", "End", [&] { player.seekToEnd(); });
    menu.menu->addSeparator();
    menu.add("Faster", "]", [&] { player.setSpeed(player.speed() * std::numbers::sqrt2); });
    menu.add("Slower", "[", [&] { player.setSpeed(player.speed() / std::numbers::sqrt2); });
    menu.toggle("Real time", "Ctrl+T", [&] { return player.isRealTime(); }, [&](bool on) { player.setRealTime(on); });
    menu.toggle("Follow live", "Ctrl+L", [&] { return player.isLive(); }, [&](bool on) { player.setLive(on); });
    menu.menu->addSeparator();
    menu.add("Explain the next boundary", "Ctrl+B", [&] { selectNextBoundary(player); });
    menu.toggle(
        "Housekeeping on the map", "", [&] { return player.showsHousekeeping(); },
        [&](bool on) { player.setHousekeeping(on); });
    menu.add("Next scene", "Ctrl+M", [&] { showNextTopic(player); });
    const auto beat = [&] { return player.story().beatAt(player.position()); };
    menu.addIf(
        "Explain this crossing", "Ctrl+I", [=] { return beat() != nullptr && beat()->crossing != trace::none; },
        [=, &player] { player.select({.crossing = beat()->crossing}); });
}

} // namespace

void MainWindow::makeMenus() {
    ScriptPane& script = workspace_.script();
    const Menu file(this, "&File");
    file.add("&Lessons…", "Ctrl+G", [this] { showCourse(); });
    file.add("&Glossary…", "F1", [this] { follow(glossaryLink); });
    file.add("Format &workbench…", "Ctrl+K", [this] { follow("workbench"); });
    file.add("&True or false?…", "", [this] { follow("claims"); });
    file.add("&New script", "Ctrl+N", [this] { workspace_.newScript(); });
    file.add("New scratch&pad", "Ctrl+Shift+N", [this] { workspace_.newScratchpad(); });
    file.add("&Open…", "Ctrl+O", [this] { chooseFile(); });
    QMenu* recent = file.menu->addMenu("Open &recent");
    connect(file.menu, &QMenu::aboutToShow, recent, [this, recent] {
        recent->clear();
        for (const QString& path : workspace_.recentFiles()) {
            recent->addAction(verbatim(path.toStdString()), [this, path] { workspace_.open(path.toStdString()); });
        }
        recent->setEnabled(!recent->isEmpty());
    });
    file.menu->addSeparator();
    file.add("&Save script", "Ctrl+S", [&] { script.save(); });
    file.add("Save script &as…", "Ctrl+Shift+S", [&] { script.saveAs(); });
    file.addIf(
        "Save re&cording…", "Ctrl+Shift+R", [this] { return !player_.replay()->isEmpty(); },
        [this] { chooseRecordingName(false); });
    file.addIf(
        "Save recording with its &data…", "", [this] { return !player_.replay()->isEmpty(); },
        [this] { chooseRecordingName(true); });
    file.add("&Export…", "Ctrl+E", [this] { showExport(slideOf(focusWidget())); });
    file.add("P&ublish as slides or a web page…", "Ctrl+Shift+P", [this] { follow("publish"); });
    file.menu->addSeparator();
    file.add("&Quit", "Ctrl+Q", [this] { close(); });

    const Menu edit(this, "&Edit");
    const auto editable = [this] { return !presenting_; };
    edit.addIf("&Undo", "Ctrl+Z", editable, [&] { script.editor().undo(); });
    edit.addIf("&Redo", "Ctrl+Shift+Z", editable, [&] { script.editor().redo(); });
    edit.add("&Find…", "Ctrl+F", [&] { script.find(); });
    edit.add("Go to the &script", "F6", [&] { script.editor().setFocus(); });
    edit.add("Select the script's &line", "Ctrl+J",
             [&] { script.editor().chooseLine(script.editor().textCursor().blockNumber() + 1); });
    edit.add("&Copy as a picture", "Ctrl+Shift+C", [this] { copyPicture(focusWidget()); });
    edit.add("Clear the selection, or go out", "Esc", [this] { escape(); });

    const Menu run(this, "&Run");
    const auto inLesson = [this] { return workspace_.lesson() != nullptr; };
    run.addIf(
        "&Run", "Ctrl+R; F5",
        [this] { return !workspace_.runs.isBusy() && workspace_.document().kind != Document::Kind::Order; },
        [this] { workspace_.run(); });
    run.addIf("Run ce&ll or selection", "Ctrl+Return", editable, [this] { workspace_.runCell(); });
    run.addIf("Run cell and &move on", "Shift+Return", editable, [&] {
        workspace_.runCell();
        script.editor().goToNextCell();
    });
    run.addIf(
        "&End the session", "", [this] { return workspace_.runs.hasSession(); },
        [this] { workspace_.runs.endSession(); });
    run.addIf("&Stop", "Ctrl+.", [this] { return workspace_.canStop(); }, [this] { workspace_.stop(); });
    run.addIf("Run &all variants", "Ctrl+Shift+A", inLesson, [this] { workspace_.runAllVariants(); });
    run.addIf("&Next variant", "Ctrl+Tab", inLesson,
              [this] { workspace_.chooseVariant((workspace_.variant() + 1) % workspace_.lesson()->variants.size()); });
    run.add("S&weep…", "Ctrl+Shift+W", [this] { showSweep(); });
    run.add("History and &compare…", "Ctrl+H", [this] { showComparison(); });
    run.menu->addSeparator();
    run.toggle(
        "Use real S&park", "", [this] { return workspace_.usesSpark; },
        [this](bool on) {
            workspace_.usesSpark = on;
            showStatus();
        });
    run.addIf(
        "Chec&k against real Spark", "Ctrl+Shift+K", [this] { return !workspace_.runs.isBusy(); },
        [this] { workspace_.checkAgainstSpark(); });
    run.add("Spark mas&ter…", "", [this] { workspace_.chooseSparkMaster(); });

    addPlayback(Menu(this, "&Playback"), player_, [this](int direction) { turn(direction); });

    const Menu view(this, "&View");
    for (std::size_t index = 0; index < paneNames.size(); ++index) {
        const auto pane = static_cast<Pane>(index);
        view.toggle(
            paneNames.at(index), qPrintable(QString("Ctrl+%1").arg(index + 1)),
            [=, this] { return panes_->isWanted(pane); },
            [=, this](bool shown) {
                panes_->setWanted(pane, shown);
                showStatus();
            });
    }
    view.toggle(
        "&Explore", "Ctrl+Shift+E", [this] { return panes_->isExploring(); }, [this](bool on) { setExploring(on); });
    view.addIf("Reset the &layout", "", editable, [this] { panes_->reset(); });
    view.menu->addSeparator();
    view.toggle(
        "&Dark theme", "Ctrl+D", [this] { return dark_; },
        [this](bool dark) {
            QSettings().setValue("look/dark", dark_ = dark);
            applyLook();
        });
    view.add("Zoom &in", "Ctrl++; Ctrl+=", [this] { zoomBy(1.1); });
    view.add("Zoom &out", "Ctrl+-", [this] { zoomBy(1 / 1.1); });
    view.add("&Usual size", "Ctrl+0", [this] { zoomBy(0); });
    view.toggle("&Present", "F11", [this] { return presenting_; }, [this](bool on) { setPresenting(on); });
    view.addIf(
        "Presenter's &view", "N", [this] { return workspace_.document().isGuided(); }, [this] { showPresenterView(); });
    view.addIf("&Blank the screen", "B", [this] { return presenting_; }, [this] { setBlank(!blanked_); });
    // Remotes send either key. The timeline has its own use for this one, which it keeps at the desk.
    blankKey_ = addAction({}, QKeySequence(Qt::Key_Period), [this] { setBlank(!blanked_); });
    blankKey_->setEnabled(false);
    for (int choice = 0; choice < presented_->count(); ++choice) {
        addAction({}, QKeySequence(Qt::Key_1 + choice), [this, choice] { presentPanes(choice); });
    }

    Menu(this, "&Help").add("&About", "", [this] {
        QMessageBox::about(this, "Crossings",
                           qt("Crossings " + installation::version() +
                              " shows where a Spark job turns objects into bytes.\n\n"
                              "It runs PySpark scripts on an engine of its own: bytes are close to Spark's, and times "
                              "are this engine's.\n\n"
                              "Free software under the GNU General Public License, version 3."));
    });
}

} // namespace crossings::ui
