#pragma once

#include "ui/export/slide.h"
#include "ui/player.h"
#include "ui/runs.h"

#include <QDialog>
#include <QLabel>
#include <QPlainTextEdit>

namespace crossings::ui {

/// Type a record or pick a shape, and see it in every format. Each try is a run of a small script.
class WorkbenchDialog : public QDialog {
public:
    WorkbenchDialog(QWidget* parent, const Scene& look, trace::Runner engine,
                    const std::function<void(Slide)>& exportSlide);

private:
    void measure();

    Player player_;
    Runs runs_;
    QPlainTextEdit* record_;
    QLabel* status_;
    bool waiting_ = false; ///< For a run that was stopped to end, so that the next can start.
};

} // namespace crossings::ui
