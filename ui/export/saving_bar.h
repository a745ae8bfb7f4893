#pragma once

#include "ui/export/exporter.h"
#include "ui/widgets.h"

#include <QProgressBar>

#include <thread>

namespace crossings::ui {

/// The foot of a dialog that writes a file: how that goes, Save and Close.
class SavingBar : public QWidget {
public:
    /// False if it was cancelled.
    using Work = std::function<bool(const Progress&)>;
    enum class Pace : std::uint8_t { AtOnce, InBackground };

    /// `extra` is a button of the dialog's own, or null.
    SavingBar(QDialog* dialog, const std::function<void()>& savePressed, QWidget* extra);

    /// Nothing if the user chooses none. The folder is remembered.
    std::optional<Path> chooseFile(const QString& stem, const QString& extension);
    void save(const Path& output, const Work& work, Pace pace);
    /// False if there was nothing to cancel.
    bool cancel();
    void say(const QString& words) { status_->setText(words); }

private:
    void finish(const std::string& message, bool failed);

    QLabel* status_ = makeWrappedLabel();
    QProgressBar* progress_ = new QProgressBar;
    QPushButton* save_;
    QPushButton* close_;
    bool writing_ = false;
    std::jthread writer_;
};

} // namespace crossings::ui
