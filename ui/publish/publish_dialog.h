#pragma once

#include "ui/export/saving_bar.h"
#include "ui/publish/publish.h"

#include <QCheckBox>

namespace crossings::ui {

/// Writes a deck or a web page, while the window goes on.
class PublishDialog : public QDialog {
public:
    struct Subject {
        std::string title;
        std::function<lesson::Order(trace::Data)> order;
    };

    PublishDialog(QWidget* parent, std::vector<Subject> subjects, trace::Runner engine, bool dark);

    void save(const Path& output);
    void reject() override;

private:
    void chooseFile();

    std::vector<Subject> subjects_;
    trace::Runner engine_;
    QComboBox* subject_ = makeChooser("What to publish");
    QComboBox* format_ = makeChooser("Format");
    QCheckBox* dark_ = new QCheckBox("Dark theme");
    QCheckBox* withData_ = new QCheckBox("Show my data: records, keys and values");
    SavingBar* saving_ = new SavingBar(this, [this] { chooseFile(); }, nullptr);
};

} // namespace crossings::ui
