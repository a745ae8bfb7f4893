#pragma once

#include "lesson/sweep.h"
#include "ui/export/slide.h"
#include "ui/picture_view.h"
#include "ui/window/workspace.h"

#include <QCheckBox>
#include <QDialog>
#include <QProgressBar>
#include <QSpinBox>

namespace crossings::ui {

/// Varies one or two things over what is open, and charts the latest sweep. It goes on if the dialog is closed.
class SweepDialog : public QDialog {
public:
    SweepDialog(QWidget* parent, Workspace& workspace, const std::function<void(Slide)>& exportSlide);

private:
    QWidget* makeAxis(std::size_t index);
    analysis::ChartLook look() const;
    void start();
    void save();
    void refresh();

    Workspace& workspace_;
    std::array<QComboBox*, 2> names_{};
    std::array<QLineEdit*, 2> values_{};
    QSpinBox* repeats_ = new QSpinBox;
    QComboBox* metric_;
    QComboBox* axes_;
    QPushButton* start_;
    QPushButton* cancel_;
    QWidget* results_ = nullptr;
    QProgressBar* progress_ = new QProgressBar;
    QLabel* status_;
    PictureView* chart_;
};

} // namespace crossings::ui
