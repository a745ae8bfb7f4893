#pragma once

#include "ui/export/saving_bar.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QDoubleSpinBox>
#include <QElapsedTimer>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>
#include <QTimer>

namespace crossings::ui {

/// Previews a slide, and saves or copies it.
class ExportDialog : public QDialog {
public:
    /// `history` is what a locked axis must have room for.
    ExportDialog(QWidget* parent, Slide slide, std::vector<std::shared_ptr<const analysis::Replay>> history);

    void save(const Path& output);
    void reject() override;

private:
    QWidget* makeForm();
    trace::Data chosenData() const;
    void dataChanged();
    void viewChanged();
    void listSeries();
    void optionsChanged();
    bool isAnimated() const;
    QImage previewImage() const;
    Export request() const;
    void chooseFile();
    void copy();

    Slide whole_; ///< As the window has it.
    Slide base_;  ///< With only what the export may show.
    std::vector<std::shared_ptr<const analysis::Replay>> history_;
    QFormLayout* form_ = nullptr;
    QComboBox* view_;
    QComboBox* format_;
    QComboBox* size_;
    QComboBox* moment_;
    QComboBox* metric_;
    QComboBox* highlight_;
    QLineEdit* callout_ = new QLineEdit;
    QLineEdit* title_ = new QLineEdit;
    QListWidget* series_ = new QListWidget;
    QDoubleSpinBox* typeSize_ = new QDoubleSpinBox;
    QDoubleSpinBox* from_ = new QDoubleSpinBox;
    QDoubleSpinBox* to_ = new QDoubleSpinBox;
    QDoubleSpinBox* seconds_ = new QDoubleSpinBox;
    QCheckBox* dark_ = new QCheckBox("Dark theme");
    QCheckBox* transparent_ = new QCheckBox("Transparent background");
    QCheckBox* withData_ = new QCheckBox("Show my data: records, keys and values");
    QCheckBox* locked_ = new QCheckBox("Lock the axis across all runs");
    QWidget* preview_;
    SavingBar* saving_ = new SavingBar(this, [this] { chooseFile(); }, makeButton("Copy", [this] { copy(); }));
    QTimer previewFrames_;
    QElapsedTimer sinceChange_;
};

} // namespace crossings::ui
