#include "ui/window/main_window.h"

#include "base/text.h"
#include "ui/editor/output_pane.h"
#include "ui/export/export_dialog.h"
#include "ui/window/compare_dialog.h"
#include "ui/window/scene_bar.h"
#include "ui/window/sweep_dialog.h"

#include <QApplication>
#include <QClipboard>
#include <QFileDialog>
#include <QMenu>
#include <QMenuBar>
#include <QMimeData>
#include <QSettings>
#include <QStyleHints>
#include <QTabBar>

namespace crossings::ui {
namespace {

const std::vector<std::pair<const char*, std::vector<Pane>>> presentations{
    {"1  Picture", {Pane::Map}},
    {"2  Picture and script", {Pane::Map, Pane::Script}},
    {"3  Picture and lesson", {Pane::Map, Pane::Lesson}},
    {"4  Picture and totals", {Pane::Map, Pane::Totals}},
    {"5  Picture and inspector", {Pane::Map, Pane::Inspector}},
    {"6  Panel", {Pane::Panel}},
    {"7  Lesson", {Pane::Lesson}},
    {"8  Script and output", {Pane::Script, Pane::Output}},
    {"9  Picture and panel", {Pane::Map, Pane::Panel}},
};

constexpr int lessonPresentation = 2;

std::string placeIn(const Guide& guide) {
    const std::size_t steps = guide.order().steps.size();
    if (steps == 1) {
        return guide.open().lesson.chapter;
    }
    return guide.place().step == 0 || guide.place().step + 1 == steps // the title and the recap
               ? ""
               : text("{} of {}", guide.place().step, steps - 2);
}

const char* zoomKey(bool presenting) {
    return presenting ? "look/presentZoom" : "look/zoom";
}

/// Whether a widget with the keyboard's focus has its own use for a key that otherwise drives playback.
bool keepsKey(const QWidget* widget, int key) {
    const bool sideways = key == Qt::Key_Left || key == Qt::Key_Right || key == Qt::Key_Home || key == Qt::Key_End;
    if (const auto* editor = qobject_cast<const QPlainTextEdit*>(widget)) {
        return !editor->isReadOnly() && (key == Qt::Key_PageUp || key == Qt::Key_PageDown);
    }
    if (widget->inherits("QAbstractButton") || widget->inherits("QComboBox")) {
        return key == Qt::Key_Space;
    }
    return sideways &&
           (widget->inherits("QAbstractSlider") || widget->inherits("QTabBar") || widget->inherits("QTableView"));
}

} // namespace

void prepareApplication() {
    qputenv("QT_NO_GUI_THREADPOOL", "1"); // handing a scene's many small fills to threads costs more than it saves
    nameApplication();
    QApplication::setStyle("Fusion");
    loadFonts();
}

MainWindow::MainWindow(trace::Engine engine)
    : workspace_(this, std::move(engine)),
      panes_(new Panes(player_, workspace_.card(), &workspace_.script(),
                       makeOutputPane(player_, [this] { workspace_.countPlan(); }), makeSceneBar(workspace_))) {
    QWidget* centre = column({makeTopBar(), panes_});
    centre->layout()->setContentsMargins(5, 2, 5, 4);
    static_cast<QBoxLayout*>(centre->layout())->setStretch(1, 1);
    screens_->addWidget(centre);
    screens_->addWidget(course_);
    setCentralWidget(screens_);
    setAcceptDrops(true);
    workspace_.script().editor().setAcceptDrops(false);
    const QSettings settings;
    dark_ = settings.value("look/dark", QGuiApplication::styleHints()->colorScheme() == Qt::ColorScheme::Dark).toBool();
    makeMenus();
    if (!restoreGeometry(settings.value("layout/geometry").toByteArray())) {
        resize(screen()->availableSize().boundedTo({1920, 1080}));
        if (size() == screen()->availableSize()) {
            setWindowState(Qt::WindowMaximized); // which leaves room for the title bar
        }
    }
    applyLook();
    qApp->installEventFilter(this);
    connectLessons();
    connect(&workspace_, &Workspace::opened, this, &MainWindow::showVariants);
    connect(&workspace_, &Workspace::statusChanged, this, &MainWindow::showStatus);
    connect(&workspace_, &Workspace::sweepOpened, this, &MainWindow::showSweep);
    connect(&workspace_, &Workspace::checked, this, &MainWindow::showComparison);
    connect(&workspace_, &Workspace::runStarted, panes_->map(), qOverload<>(&QWidget::setFocus));
    showStatus();
    panes_->map()->setFocus();
}

// The panes refer to the workspace, which as a member would otherwise go before them.
MainWindow::~MainWindow() {
    qApp->removeEventFilter(this);
    qDeleteAll(findChildren<QDialog*>(Qt::FindDirectChildrenOnly));
    delete presenter_;
    delete takeCentralWidget();
}

QWidget* MainWindow::makeTopBar() {
    run_ = makeButton("Run", [this] { workspace_.run(); }, "primary");
    run_->setObjectName("run");
    run_->setToolTip("Run the script (Ctrl+R)");
    runCell_ = makeButton("Run cell", [this] { workspace_.runCell(); });
    runCell_->setToolTip("Run the cell or the selected lines, in a session that stays alive (Ctrl+Enter)");
    stop_ = makeButton("Stop", [this] { workspace_.stop(); });
    stop_->setObjectName("stop");
    for (const auto& [name, shown] : presentations) {
        presented_->addItem(name);
    }
    connect(presented_, &QComboBox::activated, this, &MainWindow::presentPanes);
    explore_ = makeButton("Explore", [this] { setExploring(!panes_->isExploring()); });
    explore_->setObjectName("explore");
    explore_->setToolTip("Show the inspector, the totals and the Spark UI beside the picture (Ctrl+Shift+E)");
    explore_->setCheckable(true);
    exploreButtons_ =
        row({makeButton("Compare", [this] { showComparison(); }), makeButton("Sweep", [this] { showSweep(); })});
    deskButtons_ = row({exploreButtons_, explore_, makeButton("Export", [this] { showExport(slideOf(focusWidget())); }),
                        makeButton("Present", [this] { setPresenting(true); })});
    notes_ = makeButton("Notes", [this] { showPresenterView(); });
    notes_->setToolTip("The presenter's view: notes, the next beat, a clock and a way to any beat (N)");
    presentButtons_ = row({presented_, notes_, makeButton("Leave", [this] { setPresenting(false); })});
    presentButtons_->hide();
    QWidget* bar = row({makeButton("Lessons", [this] { showCourse(); }), title_, variants_, run_, runCell_, stop_,
                        status_, deskButtons_, presentButtons_});
    auto* layout = static_cast<QBoxLayout*>(bar->layout());
    layout->setSpacing(8);
    layout->setStretchFactor(status_, 1);
    status_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    status_->setObjectName("status");
    return bar;
}

void MainWindow::showVariants() {
    const bool hadFocus = variants_->isAncestorOf(focusWidget());
    clear(variants_->layout());
    const lesson::Lesson* lesson = workspace_.lesson();
    for (std::size_t index = 0; lesson != nullptr && index < lesson->variants.size(); ++index) {
        QPushButton* button =
            makeButton(verbatim(lesson->variants[index].title), [this, index] { workspace_.chooseVariant(index); });
        button->setCheckable(true);
        button->setChecked(index == workspace_.variant());
        variants_->layout()->addWidget(button);
        if (hadFocus && button->isChecked()) {
            button->setFocus();
        }
    }
    showStatus();
}

void MainWindow::setExploring(bool exploring) {
    panes_->setExploring(exploring);
    showStatus();
}

void MainWindow::showStatus() {
    explore_->setChecked(panes_->isExploring());
    exploreButtons_->setVisible(panes_->isExploring());
    const bool log = workspace_.showsLog();
    panes_->setScriptless(log);
    title_->setWords(qt(workspace_.title()));
    setWindowTitle(qt(workspace_.title()) + " – Crossings");
    const bool guided = workspace_.document().isGuided();
    const bool led = panes_->isLed();
    const bool runnable = !led && workspace_.document().kind != Document::Kind::Order;
    runCell_->setVisible(!guided && !presenting_ && !log);
    run_->setText(log ? "Play" : "Run");
    variants_->setVisible(!led);
    run_->setVisible(runnable);
    stop_->setVisible(runnable || workspace_.canStop());
    notes_->setVisible(guided);
    if (led && !workspace_.canStop()) {
        status_->setWords(qt(placeIn(workspace_.guide())));
    } else { // in Present, the room goes to the title
        status_->setWords(presenting_ && !workspace_.runs.isBusy() ? QString() : qt(workspace_.status()));
    }
    run_->setEnabled(!workspace_.runs.isBusy());
    stop_->setEnabled(workspace_.canStop());
}

void MainWindow::chooseFile() {
    const QString start = QFileInfo(workspace_.recentFiles().value(0)).path();
    const QString file =
        QFileDialog::getOpenFileName(this, "Open", start,
                                     "Scripts, notebooks, recordings, lessons and running orders (*.py *.ipynb "
                                     "*.crossings *.toml);;Spark event logs and other files (*)");
    if (!file.isEmpty()) {
        workspace_.open(file.toStdString());
    }
}

void MainWindow::chooseRecordingName(bool withData) {
    QFileDialog dialog(this, "Save recording", {}, "Recordings (*.crossings)");
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix("crossings");
    dialog.selectFile(qt(Path(player_.replay()->recording().run.script).stem().string()) + ".crossings");
    if (dialog.exec() == QDialog::Accepted) {
        workspace_.saveRecording(dialog.selectedFiles().front().toStdString(), withData);
    }
}

void MainWindow::showSweep() {
    openAndForget(new SweepDialog(this, workspace_, [this](Slide slide) { showExport(std::move(slide)); }));
}

void MainWindow::showComparison(const std::vector<SharedReplay>& runs) {
    auto* dialog = new CompareDialog(this, player_, workspace_.runs, runs.empty() ? workspace_.lessonRuns() : runs);
    connect(dialog, &CompareDialog::showWanted, &workspace_, &Workspace::showRun);
    connect(dialog, &CompareDialog::exportWanted, this, &MainWindow::showExport);
    openAndForget(dialog);
}

Slide MainWindow::slideOf(const QWidget* widget) {
    while (widget != nullptr && !widget->property(viewProperty).isValid()) {
        widget = widget->parentWidget();
    }
    const Scene scene = player_.scene();
    const auto* stage = scene.moment().stage();
    // A run that is still growing is copied, so that it holds still while another thread draws it.
    Slide slide{.view = widget != nullptr ? widget->property(viewProperty).toString().toStdString()
                                          : analysis::termFor(scene.topic).name,
                .replay = !scene.recording().end ? std::make_shared<analysis::Replay>(*scene.replay) : player_.replay(),
                .compared = workspace_.lessonRuns(),
                .position = scene.position,
                .inspected = scene.selection,
                .stage = scene.selection.stage != trace::none && stage != nullptr ? stage->id : trace::none,
                .dark = dark_};
    if (scene.poster && findView(slide.view).topic) {
        slide.view = "lesson";
        slide.poster = scene.poster;
    }
    slide.lit = scene.lit;
    slide.housekeeping = scene.housekeeping;
    if (player_.beside()) {
        slide.beside.push_back(player_.beside());
    }
    if (findView(slide.view).topic != scene.topic) {
        slide.position = slide.scene().story().at(scene.time());
    }
    return slide;
}

void MainWindow::copyPicture(const QWidget* widget) {
    QApplication::clipboard()->setImage(slideOf(widget).disclosed(trace::Data::Withheld).image());
}

void MainWindow::showExport(Slide slide) {
    player_.setPlaying(false);
    QWidget* parent = QApplication::activeModalWidget();
    openAndForget(new ExportDialog(parent != nullptr ? parent : this, std::move(slide),
                                   workspace_.runs.groups() | std::views::join | std::ranges::to<std::vector>()));
}

void MainWindow::escape() {
    if (showsCourse_) {
        leaveCourse();
        return;
    }
    if (blanked_) {
        setBlank(false);
        return;
    }
    if (workspace_.script().closeFind()) {
        return;
    }
    if (panes_->setPanelRaised(false)) {
        return;
    }
    const bool inCloseUp =
        player_.topic() == analysis::Topic::Record && workspace_.guide().staged().topic != player_.topic();
    if (presenting_ && !inCloseUp) {
        setPresenting(false);
    } else if (workspace_.script().editor().hasFocus()) {
        panes_->map()->setFocus();
    } else if (!player_.goOut()) {
        player_.select({});
    }
}

void MainWindow::applyLook() {
    // Type follows the window's size, so that the same layout fills a laptop and a projector.
    const double fit = std::clamp(std::min(width() / 1280.0, height() / 720.0), 1.0, 2.0);
    const double base = presenting_ ? 19 * fit : 13 * (1 + ((fit - 1) / 2));
    const int pixels = qRound(base * QSettings().value(zoomKey(presenting_), 1).toDouble());
    if (const std::pair look(dark_, pixels); std::exchange(look_, look) != look) {
        const int smallest = presenting_ ? std::min(pixels, 18) : 0;
        applyTheme(Theme::get(dark_), pixels, smallest);
        player_.setLook(Theme::get(dark_), pixels, smallest);
    }
}

void MainWindow::zoomBy(double factor) {
    const double zoom = QSettings().value(zoomKey(presenting_), 1).toDouble();
    QSettings().setValue(zoomKey(presenting_), factor == 0 ? 1 : std::clamp(zoom * factor, 0.7, 1.8));
    applyLook();
}

void MainWindow::setPresenting(bool presenting) {
    presenting_ = presenting;
    leaveCourse();
    setBlank(false);
    showVariants();
    blankKey_->setEnabled(presenting);
    menuBar()->setVisible(!presenting);
    deskButtons_->setVisible(!presenting);
    presentButtons_->setVisible(presenting);
    workspace_.script().editor().setReadOnly(presenting);
    if (presenting) {
        const int usual = player_.beside() ? 0 : presented_->currentIndex();
        presentPanes(workspace_.document().isGuided() ? lessonPresentation : usual);
    }
    applyLook();
    if (!presenting) {
        panes_->present({});
        showGuidance();
        delete presenter_;
    }
    // Some window managers ignore a change that keeps the maximized flag.
    if (presenting && !isFullScreen()) {
        stateAtDesk_ = windowState();
    }
    setWindowState(presenting ? Qt::WindowFullScreen : stateAtDesk_);
}

void MainWindow::presentPanes(int choice) {
    if (presenting_) {
        presented_->setCurrentIndex(choice);
        const std::vector<Pane>& shown = presentations.at(choice).second;
        panes_->present(shown);
        if (shown.size() > 1 && shown.front() == Pane::Map &&
            !panes_->isLed()) { // two runs need the whole width for large type
            workspace_.playBeside({});
        }
        showGuidance();
        showStatus();
        (panes_->map()->isVisible() ? panes_->map() : centralWidget())->setFocus();
    }
}

bool MainWindow::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() == QEvent::ShortcutOverride && watched->isWidgetType()) {
        const auto* key = static_cast<QKeyEvent*>(event);
        if (key->modifiers() == Qt::ShiftModifier && key->key() == Qt::Key_Return &&
            watched == &workspace_.script().editor()) {
            return true; // the editor would take it for a line break
        }
        if (key->modifiers() == Qt::NoModifier && watched == focusWidget() && keepsKey(focusWidget(), key->key())) {
            event->accept();
            return true;
        }
    }
    return false;
}

void MainWindow::closeEvent(QCloseEvent* event) {
    event->setAccepted(workspace_.script().mayDiscard());
    if (event->isAccepted()) {
        workspace_.script().forgetEdits();
        workspace_.runs.endSession();
        workspace_.runs.stop();
        workspace_.guide().rest();
        delete presenter_;
        panes_->remember();
        if (!presenting_) {
            QSettings().setValue("layout/geometry", saveGeometry());
        }
    }
}

void MainWindow::resizeEvent(QResizeEvent* /*event*/) {
    blank_->setGeometry(rect());
    QTimer::singleShot(0, this, &MainWindow::applyLook);
}

void MainWindow::contextMenuEvent(QContextMenuEvent* event) {
    const QWidget* under = childAt(event->pos());
    QMenu menu;
    menu.addAction("Export…", [&] { showExport(slideOf(under)); });
    menu.addAction("Copy as a picture", [&] { copyPicture(under); });
    menu.exec(event->globalPos());
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    event->setAccepted(event->mimeData()->urls().value(0).isLocalFile());
}

void MainWindow::dropEvent(QDropEvent* event) {
    // Later, so that a question about unsaved edits does not hold up the program that the file came from.
    QTimer::singleShot(0, this, [this, file = event->mimeData()->urls().value(0).toLocalFile()] {
        workspace_.open(file.toStdString());
    });
}

} // namespace crossings::ui
