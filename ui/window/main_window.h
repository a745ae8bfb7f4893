#pragma once

#include "ui/export/slide.h"
#include "ui/lessons/course_screen.h"
#include "ui/lessons/presenter_view.h"
#include "ui/publish/publish_dialog.h"
#include "ui/window/panes.h"
#include "ui/window/workspace.h"

#include <QMainWindow>

namespace crossings::ui {

class MainWindow : public QMainWindow {
public:
    explicit MainWindow(trace::Engine engine);
    ~MainWindow() override;

    Workspace& workspace() { return workspace_; }
    void showCourse();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void closeEvent(QCloseEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    QWidget* makeTopBar();
    void showVariants();
    void showStatus();
    void setExploring(bool exploring);
    void makeMenus();

    void chooseFile();
    void chooseRecordingName(bool withData);
    void showComparison(const std::vector<SharedReplay>& runs = {});
    void showSweep();
    Slide slideOf(const QWidget* widget);
    void copyPicture(const QWidget* widget);
    void showExport(Slide slide);
    void escape();

    // main_window_lessons.cpp
    void connectLessons();
    void leaveCourse();
    void follow(const QString& link);
    std::vector<PublishDialog::Subject> publishable();
    void showGuidance();
    void presentOrder();
    /// A remote's two keys.
    void turn(int direction);
    void setBlank(bool blank);
    void showPresenterView();

    void applyLook();
    void zoomBy(double factor);
    void setPresenting(bool presenting);
    void presentPanes(int choice);

    Workspace workspace_;
    Player& player_ = workspace_.player;
    Panes* panes_;
    ShortLabel* title_ = new ShortLabel("title");
    ShortLabel* status_ = new ShortLabel("muted");
    QWidget* variants_ = row({});
    QPushButton* run_ = nullptr;
    QPushButton* runCell_ = nullptr;
    QPushButton* stop_ = nullptr;
    QStackedWidget* screens_ = new QStackedWidget;
    CourseScreen* course_ = new CourseScreen;
    QWidget* blank_ = new QWidget(this);
    QPointer<PresenterView> presenter_;
    QAction* blankKey_ = nullptr;
    QPushButton* notes_ = nullptr;
    QPushButton* explore_ = nullptr;
    QWidget* exploreButtons_ = nullptr;
    QWidget* deskButtons_ = nullptr;
    QWidget* presentButtons_ = nullptr;
    QComboBox* presented_ = makeChooser("Panes to present");
    bool presenting_ = false;
    bool showsCourse_ = false;
    bool blanked_ = false;
    Qt::WindowStates stateAtDesk_;
    bool dark_ = false;
    std::pair<bool, int> look_;
};

/// Sets its name, fonts and style. Call once, after making the QApplication.
void prepareApplication();

} // namespace crossings::ui
