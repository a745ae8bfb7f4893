#include "ui/window/sweep_dialog.h"

#include "analysis/quantities.h"
#include "base/text.h"

#include <QFileDialog>

namespace crossings::ui {

SweepDialog::SweepDialog(QWidget* parent, Workspace& workspace, const std::function<void(Slide)>& exportSlide)
    : QDialog(parent), workspace_(workspace), metric_(makeChooser("Metric")), axes_(makeChooser("Axes")),
      start_(makeButton(
          "Start", [this] { start(); }, "primary")),
      cancel_(makeButton("Cancel", [this] { workspace_.runs.stop(); })), status_(makeWrappedLabel({}, "muted")),
      chart_(new PictureView(workspace.player, "sweep", findView("sweep").picture(true))) {
    setWindowTitle(qt("Sweep: " + workspace.title()));
    for (const analysis::Quantity& quantity : analysis::quantities()) {
        metric_->addItem(qt(quantity.label), qt(quantity.name));
    }
    axes_->addItems({"Axes to suit", "Linear axes", "Log across", "Log upwards", "Both log"});
    start_->setDefault(true);
    repeats_->setAccessibleName("Repeats");
    repeats_->setRange(1, 20);
    repeats_->setValue(Runs::timedRepeats);
    chart_->adjust = [this](Scene& scene) {
        scene.compared.append_range(workspace_.runs.sweep() | std::views::transform(&SharedReplay::get));
        scene.chart = look();
    };
    chart_->chosen = [this](const analysis::Focus& focus) {
        if (focus.run != trace::none) {
            workspace_.showRun(workspace_.runs.sweep().at(focus.run));
            accept();
        }
    };
    results_ = row({makeButton("Save…", [this] { save(); }), makeButton("Export…", [this, exportSlide] {
                        exportSlide({.view = "sweep",
                                     .replay = workspace_.runs.sweep().front(),
                                     .compared = workspace_.runs.sweep(),
                                     .chart = look(),
                                     .dark = workspace_.player.theme().dark});
                    })});
    QWidget* form = column({makeLabel("VARY", "eyebrow"), makeAxis(0), makeLabel("AND, IF YOU LIKE", "eyebrow"),
                            makeAxis(1), row({makeLabel("Repeats"), repeats_, nullptr}),
                            row({start_, cancel_, nullptr}), progress_, status_, nullptr});
    form->layout()->setSpacing(9);
    QWidget* plan = makeCard("Plan", form, 10);
    plan->setFixedWidth(parent->fontMetrics().height() * 19);
    arrange(QBoxLayout::LeftToRight,
            {plan, column({makeCard("Chart", chart_, 10),
                           row({metric_, axes_, nullptr, results_, makeButton("Close", [this] { reject(); })})})},
            this)
        ->setContentsMargins(10, 10, 10, 10);
    for (const QComboBox* chooser : {metric_, axes_}) {
        connect(chooser, &QComboBox::currentIndexChanged, chart_, qOverload<>(&QWidget::update));
    }
    connect(&workspace.runs, &Runs::changed, this, &SweepDialog::refresh);
    resize(parent->size() * 0.94);
    refresh();
}

QWidget* SweepDialog::makeAxis(std::size_t index) {
    QComboBox* name = names_.at(index) = makeChooser(index == 0 ? "What to vary" : "What else to vary");
    QLineEdit* values = values_.at(index) = new QLineEdit;
    name->setEditable(true);
    name->setFocusPolicy(Qt::StrongFocus);
    name->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    name->lineEdit()->setPlaceholderText("A knob, option or setting");
    values->setAccessibleName("Its values");
    values->setObjectName(QString("values%1").arg(index));
    values->setPlaceholderText("Values, with commas between");
    name->addItems(QStringList(qsizetype(index)));
    for (const lesson::Knob& knob : workspace_.knobs()) {
        name->addItem(qt(knob.name), qt(join(knob.values, ", ")));
    }
    auto others = lesson::optionsOf(workspace_.script().editor().source());
    others.emplace_back("spark.sql.shuffle.partitions");
    others.append_range(modelledSettings());
    for (const std::string& other :
         others | std::views::filter([&](auto& one) { return name->findText(qt(one)) < 0; })) {
        name->addItem(qt(other));
    }
    const auto suggest = [=] {
        values->setText(name->currentData().toString());
        values->setCursorPosition(0);
    };
    connect(name, &QComboBox::activated, values, suggest);
    suggest();
    return column({name, values});
}

analysis::ChartLook SweepDialog::look() const {
    const int choice = axes_->currentIndex();
    const auto fixed = [&](int own) {
        return choice == 0 ? std::nullopt : std::optional(choice == own || choice == 4);
    };
    return {metric_->currentData().toString().toStdString(), fixed(2), fixed(3)};
}

void SweepDialog::start() {
    try {
        std::vector<lesson::Axis> axes;
        for (const auto [name, values] : std::views::zip(names_, values_)) {
            if (axes.empty() || !name->currentText().trimmed().isEmpty()) {
                axes.push_back(
                    lesson::axisOf(name->currentText().trimmed().toStdString(), values->text().toStdString()));
            }
        }
        workspace_.player.setPlaying(false);
        workspace_.runs.startSweep(
            lesson::planSweep(workspace_.variants(), workspace_.knobs(), std::move(axes), repeats_->value()));
    } catch (const Error& error) {
        showProblem(this, error.what());
    }
}

void SweepDialog::save() {
    QFileDialog dialog(this, "Save sweep", {}, "Recordings (*.crossings)");
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix("crossings");
    dialog.selectFile("sweep.crossings");
    if (dialog.exec() == Accepted) {
        workspace_.saveSweep(dialog.selectedFiles().front().toStdString());
    }
}

void SweepDialog::refresh() {
    const Runs& runs = workspace_.runs;
    start_->setEnabled(!runs.isBusy());
    cancel_->setEnabled(runs.isBusy());
    results_->setEnabled(!runs.sweep().empty());
    progress_->setVisible(runs.isTiming());
    progress_->setValue(int(100 * runs.shareDone()));
    const auto failed = std::ranges::count_if(runs.sweep(), [](auto& run) { return run->recording().hasFailed(); });
    status_->setText(
        qt(runs.isBusy() ? runs.progress()
           : runs.sweep().empty()
               ? ""
               : showCount(std::ssize(runs.sweep()), "run") +
                     (failed > 0 ? text(", of which {} failed: point at a cross to see why", failed) : "") +
                     ". Each point is their median and range. Click one to open its run."));
    chart_->update();
}

} // namespace crossings::ui
