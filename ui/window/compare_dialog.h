#pragma once

#include "ui/export/slide.h"
#include "ui/metric_chooser.h"
#include "ui/picture_view.h"
#include "ui/runs.h"

#include <QComboBox>
#include <QDialog>
#include <QListWidget>
#include <QTabWidget>

namespace crossings::ui {

/// The history of runs, and any number of them side by side.
class CompareDialog : public QDialog {
    Q_OBJECT

public:
    /// `chosen` are ticked at first; if there are none, the latest two.
    CompareDialog(QWidget* parent, Player& player, Runs& runs, std::vector<SharedReplay> chosen);

Q_SIGNALS:
    void showWanted(crossings::ui::SharedReplay replay);
    void exportWanted(crossings::ui::Slide slide);

private:
    void fill();
    void choose();
    void adjust(Scene& scene) const;

    Runs& runs_;
    std::vector<std::vector<SharedReplay>> groups_;
    std::vector<SharedReplay> chosen_;
    QListWidget* list_ = new QListWidget;
    QComboBox* job_;
    QComboBox* metric_ = makeMetricChooser("time");
    QTabWidget* tabs_ = new QTabWidget;
    TableView* table_;
    TableView* answers_ = nullptr;
    QWidget* actions_;
};

} // namespace crossings::ui
