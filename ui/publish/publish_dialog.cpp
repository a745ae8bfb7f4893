#include "ui/publish/publish_dialog.h"

#include "base/text.h"

#include <QFormLayout>

namespace crossings::ui {

PublishDialog::PublishDialog(QWidget* parent, std::vector<Subject> subjects, trace::Runner engine, bool dark)
    : QDialog(parent), subjects_(std::move(subjects)), engine_(std::move(engine)) {
    setWindowTitle("Publish");
    for (const Subject& subject : subjects_) {
        subject_->addItem(qt(shortened(subject.title, 60)));
    }
    format_->addItem("Slides for PowerPoint or Impress, with films", "pptx");
    format_->addItem("Slides as a PDF", "pdf");
    format_->addItem("A web page that works offline", "html");
    dark_->setChecked(dark);
    auto* form = new QFormLayout(this);
    form->addRow("&What", subject_);
    form->addRow("&As", format_);
    form->addRow("", dark_);
    form->addRow("", withData_);
    form->addRow(saving_);
    saving_->say("A lesson's scripts will be run.");
}

void PublishDialog::chooseFile() {
    if (const auto file = saving_->chooseFile("crossings", format_->currentData().toString())) {
        save(*file);
    }
}

void PublishDialog::save(const Path& output) {
    const Publishing request{.output = output,
                             .data = withData_->isChecked() ? trace::Data::Included : trace::Data::Withheld,
                             .dark = dark_->isChecked(),
                             .engine = engine_};
    const auto work = [request, order = subjects_.at(subject_->currentIndex()).order](const Progress& progress) {
        Publishing whole = request;
        whole.order = order(request.data);
        return publish(whole, progress);
    };
    saving_->save(output, work, SavingBar::Pace::InBackground);
}

void PublishDialog::reject() {
    if (!saving_->cancel()) {
        QDialog::reject();
    }
}

} // namespace crossings::ui
