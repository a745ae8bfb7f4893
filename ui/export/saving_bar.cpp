#include "ui/export/saving_bar.h"

#include <QFileDialog>
#include <QSettings>

namespace crossings::ui {

SavingBar::SavingBar(QDialog* dialog, const std::function<void()>& savePressed, QWidget* extra)
    : save_(makeButton("Save…", savePressed, "primary")), close_(makeButton("Close", [dialog] { dialog->reject(); })) {
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    arrange(QBoxLayout::LeftToRight, {status_, progress_, extra, save_, close_}, this)->setStretch(0, 4);
    progress_->hide();
    save_->setDefault(true);
}

std::optional<Path> SavingBar::chooseFile(const QString& stem, const QString& extension) {
    QFileDialog dialog(this, "Save", QSettings().value("export/folder").toString(),
                       QString("%1 (*.%2)").arg(extension.toUpper(), extension));
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix(extension);
    dialog.selectFile(stem + "." + extension);
    if (dialog.exec() != QDialog::Accepted) {
        return std::nullopt;
    }
    QSettings().setValue("export/folder", dialog.directory().path());
    return dialog.selectedFiles().front().toStdString();
}

void SavingBar::save(const Path& output, const Work& work, Pace pace) {
    const auto write = [this, output, work](const std::stop_token& stop) {
        std::string message;
        bool failed = false;
        int reported = -1;
        try {
            const bool whole = work([&](double done) {
                if (const int percent = int(done * 100); std::exchange(reported, percent) != percent) {
                    QMetaObject::invokeMethod(progress_, [this, percent] { progress_->setValue(percent); });
                }
                return !stop.stop_requested();
            });
            message = whole ? "Saved " + output.filename().string() : "Cancelled. Nothing was written.";
        } catch (const std::exception& error) {
            message = error.what();
            failed = true;
        }
        QMetaObject::invokeMethod(this, [=, this] { finish(message, failed); });
    };
    if (pace == Pace::AtOnce) {
        write({});
        return;
    }
    writing_ = true;
    status_->setText("Writing…");
    progress_->show();
    save_->setEnabled(false);
    close_->setText("Cancel");
    writer_ = std::jthread(write);
}

void SavingBar::finish(const std::string& message, bool failed) {
    writing_ = false;
    progress_->hide();
    save_->setEnabled(true);
    close_->setText("Close");
    status_->setText(failed ? "Not saved." : qt(message));
    if (failed) {
        showProblem(this, message);
    }
}

bool SavingBar::cancel() {
    writer_.request_stop();
    return writing_;
}

} // namespace crossings::ui
