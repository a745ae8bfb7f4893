#include "ui/export/export_dialog.h"

#include "base/text.h"
#include "ui/export/animation.h"
#include "ui/metric_chooser.h"
#include "ui/widgets.h"

#include <QApplication>
#include <QClipboard>
#include <QSettings>

namespace crossings::ui {
namespace {

class Preview : public QWidget {
public:
    explicit Preview(std::function<QImage()> image) : image_(std::move(image)) {
        setAccessibleName("Preview");
        setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        const QImage image = image_();
        const QSize fitted = image.size().scaled(size() - QSize(2, 2), Qt::KeepAspectRatio);
        QRect area({}, fitted);
        area.moveCenter(rect().center());
        QPainter painter(this);
        painter.fillRect(
            area, QBrush(palette().placeholderText().color(), Qt::Dense7Pattern)); // shows through where transparent
        painter.drawImage(area,
                          image.scaled(fitted * devicePixelRatio(), Qt::IgnoreAspectRatio, Qt::SmoothTransformation));
        painter.setPen(palette().placeholderText().color());
        painter.drawRect(area.adjusted(-1, -1, 0, 0));
    }

private:
    std::function<QImage()> image_;
};

void setUp(QDoubleSpinBox* box, double least, double most, double value, const QString& suffix, int decimals) {
    box->setDecimals(decimals);
    box->setRange(least, most);
    box->setValue(value);
    box->setSuffix(suffix);
}

} // namespace

ExportDialog::ExportDialog(QWidget* parent, Slide slide, std::vector<std::shared_ptr<const analysis::Replay>> history)
    : QDialog(parent), whole_(std::move(slide)), base_(whole_.disclosed(trace::Data::Withheld)),
      history_(std::move(history)), view_(makeChooser("View")), format_(makeChooser("Format")),
      size_(makeChooser("Size")), moment_(makeChooser("Moment")), metric_(makeMetricChooser(whole_.chart.metric)),
      highlight_(makeChooser("Highlight")), preview_(new Preview([this] { return previewImage(); })) {
    setWindowTitle("Export");
    auto* layout = arrange(QBoxLayout::LeftToRight, {makeForm(), column({preview_, saving_})}, this);
    layout->setContentsMargins(12, 12, 12, 12);
    layout->setSpacing(12);
    layout->setStretch(1, 1);
    connect(&previewFrames_, &QTimer::timeout, preview_, qOverload<>(&QWidget::update));
    resize(parent->size() * 0.9);
    viewChanged();
}

QWidget* ExportDialog::makeForm() {
    for (const View& view : views()) {
        const bool needsItsOwnSource =
            view.name == std::string_view("sweep") || view.name == std::string_view("lesson");
        if (needsItsOwnSource ? base_.view == view.name : !view.compares || !base_.compared.empty()) {
            view_->addItem(view.label, view.name);
        }
    }
    view_->setCurrentIndex(std::max(view_->findData(qt(base_.view)), 0));
    for (const QSize size : {QSize(1920, 1080), QSize(1280, 720), QSize(960, 540), QSize(3840, 2160), QSize(1600, 1200),
                             QSize(1200, 1200)}) {
        size_->addItem(QString("%1 × %2").arg(size.width()).arg(size.height()), size);
    }
    moment_->addItems({"At the playhead", "At the end of the run"});

    setUp(typeSize_, 50, 200, 100, "%", 0);
    typeSize_->setSingleStep(10);

    setUp(seconds_, 0, longestAnimationSeconds, 0, " s", 1);
    seconds_->setSpecialValueText("As in the story");
    dark_->setChecked(base_.dark);
    const QSettings settings; // a deck's slides should match, so these are kept from one export to the next
    typeSize_->setValue(settings.value("export/typeSize", 100).toDouble());
    transparent_->setChecked(settings.value("export/transparent").toBool());
    locked_->setChecked(settings.value("export/locked").toBool());
    series_->setAccessibleName("Series");
    withData_->setObjectName("withData");

    auto* holder = new QWidget;
    form_ = new QFormLayout(holder);
    form_->setContentsMargins(0, 0, 0, 0);
    for (const auto& [label, field] :
         std::initializer_list<std::pair<const char*, QWidget*>>{{"&View", view_},
                                                                 {"&Format", format_},
                                                                 {"Si&ze", size_},
                                                                 {"&Moment", moment_},
                                                                 {"Fi&gure", metric_},
                                                                 {"&Highlight", highlight_},
                                                                 {"&Callout", callout_},
                                                                 {"&Title", title_},
                                                                 {"T&ype size", typeSize_},
                                                                 {"&In point", from_},
                                                                 {"&Out point", to_},
                                                                 {"&Length", seconds_},
                                                                 {"", dark_},
                                                                 {"", transparent_},
                                                                 {"", locked_},
                                                                 {"", withData_},
                                                                 {"S&eries", series_}}) {
        form_->addRow(label, field);
    }
    connect(view_, &QComboBox::currentIndexChanged, this, &ExportDialog::viewChanged);
    connect(format_, &QComboBox::activated, this, [this] {
        size_->setCurrentIndex(format_->currentText() == "GIF" ? 2 : size_->currentIndex());
        optionsChanged();
    });
    for (const QComboBox* chooser : {size_, moment_, highlight_}) {
        connect(chooser, &QComboBox::currentIndexChanged, this, &ExportDialog::optionsChanged);
    }
    for (const QDoubleSpinBox* box : {typeSize_, from_, to_, seconds_}) {
        connect(box, &QDoubleSpinBox::valueChanged, this, &ExportDialog::optionsChanged);
    }
    for (const QCheckBox* box : {dark_, transparent_, locked_}) {
        connect(box, &QCheckBox::toggled, this, &ExportDialog::optionsChanged);
    }
    connect(withData_, &QCheckBox::toggled, this, &ExportDialog::dataChanged);
    connect(metric_, &QComboBox::activated, this, [this] {
        base_.chart.metric = whole_.chart.metric = metric_->currentData().toString().toStdString();
        listSeries();
        optionsChanged();
    });
    connect(callout_, &QLineEdit::textChanged, this, &ExportDialog::optionsChanged);
    connect(title_, &QLineEdit::textChanged, this, &ExportDialog::optionsChanged);
    connect(series_, &QListWidget::itemChanged, this, &ExportDialog::optionsChanged);
    return holder;
}

trace::Data ExportDialog::chosenData() const {
    return withData_->isChecked() ? trace::Data::Included : trace::Data::Withheld;
}

void ExportDialog::dataChanged() {
    whole_.view = base_.view;
    whole_.position = base_.position;
    base_ = whole_.disclosed(chosenData());
    optionsChanged();
}

void ExportDialog::viewChanged() {
    const Time moment = base_.scene().time();
    const bool retold = findView(base_.view).topic != findView(view_->currentData().toString().toStdString()).topic;
    base_.view = view_->currentData().toString().toStdString();
    if (retold && base_.position) {
        base_.position = base_.scene().story().at(moment);
    }
    const double length = std::ceil(analysis::toSeconds(base_.scene().length()) * 10) / 10;
    setUp(from_, 0, length, 0, " s", 1);
    setUp(to_, 0, length, length, " s", 1);
    const View& view = findView(base_.view);
    const QString format = format_->currentText();
    format_->clear();
    for (const auto& name : formatsFor(view)) {
        format_->addItem(qt(name).toUpper());
    }
    format_->setCurrentText(format);
    listSeries();
    moment_->setCurrentIndex(view.topic ? 0 : 1);
    optionsChanged();
}

void ExportDialog::listSeries() {
    const QSignalBlocker quietList(series_);
    const QSignalBlocker quietChooser(highlight_);
    series_->clear();
    highlight_->clear();
    highlight_->addItem("Nothing");
    Slide whole = base_;
    whole.position.reset();
    const View& view = findView(base_.view);
    for (const auto& name :
         view.charts.empty() ? std::vector<std::string>() : seriesNames(view.charts.front()(whole.scene()))) {
        (new QListWidgetItem(qt(name), series_))->setCheckState(Qt::Checked);
        highlight_->addItem(qt(name));
    }
}

bool ExportDialog::isAnimated() const {
    return format_->currentText() == "MP4" || format_->currentText() == "GIF";
}

/// An animation plays over and over, as the file will.
QImage ExportDialog::previewImage() const {
    Export shown = request();
    shown.slide.size = shown.slide.size.boundedTo(shown.slide.size.scaled(1280, 1280, Qt::KeepAspectRatio));
    if (!isAnimated()) {
        return shown.slide.image();
    }
    const Film film = filmOf(shown);
    return film.pictureAt(
        film.positionAt(std::fmod(double(sinceChange_.elapsed()) / 1000, std::max(film.length(), 0.1))));
}

void ExportDialog::optionsChanged() {
    const View& view = findView(base_.view);
    const bool animated = isAnimated();
    const bool makesAPoint = makesOnePoint(base_.view);
    const bool drawn = format_->currentText() != "CSV";
    const bool isOneSlide = drawn && base_.view != "steps";
    for (const auto& [field, shown] : std::initializer_list<std::pair<QWidget*, bool>>{
             {from_, animated},
             {to_, animated},
             {seconds_, animated},
             {moment_, !animated && !view.compares && base_.view != "steps"},
             {metric_, makesAPoint},
             {highlight_, drawn && canHighlight(base_.view)},
             {callout_, drawn && makesAPoint},
             {size_, isOneSlide},
             {title_, isOneSlide},
             {typeSize_, isOneSlide},
             {dark_, drawn},
             {transparent_, isOneSlide && !animated},
             {locked_, drawn && !view.charts.empty() && !view.compares},
             {series_, series_->count() > 1}}) {
        form_->setRowVisible(field, shown);
    }
    title_->setPlaceholderText(qt(view.title(request().slide.scene())));
    QSettings settings;
    settings.setValue("export/typeSize", typeSize_->value());
    settings.setValue("export/transparent", transparent_->isChecked());
    settings.setValue("export/locked", locked_->isChecked());
    sinceChange_.restart();
    if (animated) {
        previewFrames_.start(std::chrono::milliseconds(33));
    } else {
        previewFrames_.stop();
    }
    preview_->update();
}

Export ExportDialog::request() const {
    Export request{base_,
                   "slide." + format_->currentText().toLower().toStdString(),
                   analysis::fromSeconds(from_->value()),
                   analysis::fromSeconds(to_->value()),
                   seconds_->value() > 0 ? std::optional(seconds_->value()) : std::nullopt,
                   chosenData()};
    Slide& slide = request.slide;
    if (const auto beats = slide.scene().story().beats(); request.isLong()) {
        slide.position = slide.view == "steps" && !beats.empty() ? beats.front().middle() : request.to;
    } else if (moment_->currentIndex() == 1) {
        slide.position.reset();
    }
    slide.size = size_->currentData().toSize();
    slide.dark = dark_->isChecked();
    slide.transparent = transparent_->isChecked();
    slide.typeScale = typeSize_->value() / 100;
    slide.title = title_->text().toStdString();
    slide.chart.callout = callout_->text().toStdString();
    if (highlight_->currentIndex() > 0) {
        slide.lit = {highlight_->currentText().toStdString()};
    }
    for (int index = 0; index < series_->count(); ++index) {
        if (series_->item(index)->checkState() == Qt::Unchecked) {
            slide.hiddenSeries.insert(series_->item(index)->text().toStdString());
        }
    }
    if (locked_->isChecked()) {
        slide.lockAxis(history_);
    }
    return request;
}

void ExportDialog::chooseFile() {
    if (const auto file = saving_->chooseFile(qt(base_.view), format_->currentText().toLower())) {
        save(*file);
    }
}

void ExportDialog::save(const Path& output) {
    Export job = request();
    job.output = output;
    saving_->save(
        output, [job](const Progress& progress) { return write(job, progress); },
        job.isLong() ? SavingBar::Pace::InBackground : SavingBar::Pace::AtOnce);
}

void ExportDialog::copy() {
    const Slide slide = request().slide;
    if (format_->currentText() == "CSV") {
        QApplication::clipboard()->setText(qt(analysis::toCsv(findView(slide.view).table(slide.scene()))));
    } else {
        QApplication::clipboard()->setImage(slide.image());
    }
    saving_->say("Copied to the clipboard.");
}

void ExportDialog::reject() {
    if (!saving_->cancel()) {
        QDialog::reject();
    }
}

} // namespace crossings::ui
