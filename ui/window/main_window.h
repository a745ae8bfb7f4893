#pragma once

#include "ui/export/slide.h"
#include "ui/window/running_order.h"

#include <QMainWindow>

namespace crossings::ui {

class MainWindow : public QMainWindow {
public:
    explicit MainWindow(trace::Engine engine);
    ~MainWindow() override;

    Workspace& workspace() { return workspace_; }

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
    void showGallery();
    void follow(const QString& link);
    void showComparison(const std::vector<SharedReplay>& runs = {});
    void showSweep();
    void playOrder(const lesson::Order& order);
    /// A remote's two keys.
    void turn(int direction);
    Slide slideOf(const QWidget* widget);
    void copyPicture(const QWidget* widget);
    void showExport(Slide slide);
    void escape();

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
    std::unique_ptr<RunningOrder> order_;
    QPushButton* explore_ = nullptr;
    QWidget* exploreButtons_ = nullptr;
    QWidget* deskButtons_ = nullptr;
    QWidget* presentButtons_ = nullptr;
    QComboBox* presented_ = makeChooser("Panes to present");
    bool presenting_ = false;
    Qt::WindowStates stateAtDesk_;
    bool dark_ = false;
    std::pair<bool, int> look_;
};

/// Sets its name, fonts and style. Call once, after making the QApplication.
void prepareApplication();

} // namespace crossings::ui
