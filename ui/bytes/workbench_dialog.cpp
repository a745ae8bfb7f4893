#include "ui/bytes/workbench_dialog.h"

#include "analysis/narration.h"
#include "ui/picture_view.h"
#include "ui/widgets.h"

#include <QShortcut>

namespace crossings::ui {
namespace {

constexpr auto script = R"(import sys
from crossings import jvm
jvm.package("shop")
jvm.compare_formats(jvm.parse_record(sys.argv[1]))
)";

constexpr auto shapes = std::to_array<std::pair<const char*, const char*>>({
    {"Flat", R"(Order(id=Long(7), item="tea", quantity=2, price=4.5, paid=True))"},
    {"Nested", R"(Customer(id=Long(1), name="Ada", address=Address(city="Oslo", zip=150)))"},
    {"With an array", "Reading(sensor=12, values=[1.5, 2.25, 0.0, 8.0])"},
    {"One object twice", R"(Delivery(start=(oslo := Address(city="Oslo", zip=150)), end=oslo))"},
    {"A pair", R"(("apple", 3))"},
    {"A number", "42"},
    {"Text", R"("Привет, café")"},
});

} // namespace

WorkbenchDialog::WorkbenchDialog(QWidget* parent, const Scene& look, trace::Runner engine,
                                 const std::function<void(Slide)>& exportSlide)
    : QDialog(parent), runs_(std::move(engine)), record_(new QPlainTextEdit(shapes[0].second)),
      status_(makeWrappedLabel({}, "error")) {
    setWindowTitle("Format workbench");
    player_.setLook(*look.theme, look.em * 1.15);
    QComboBox* shape = makeChooser("Shape");
    std::ranges::for_each(shapes, [&](auto& one) { shape->addItem(one.first); });
    shape->setPlaceholderText("Your own");
    connect(record_, &QPlainTextEdit::textChanged, shape, [this, shape] {
        const auto known = std::ranges::find(shapes, record_->toPlainText(), [](auto& one) { return qt(one.second); });
        shape->setCurrentIndex(known == shapes.end() ? -1 : int(known - shapes.begin()));
    });
    connect(shape, &QComboBox::activated, this, [this](int index) {
        record_->setPlainText(shapes.at(index).second);
        measure();
    });
    record_->setAccessibleName("Record");
    record_->setObjectName("record");
    record_->setTabChangesFocus(true);
    record_->setFixedHeight(int(look.em * 3.2));
    new QShortcut(QKeySequence("Ctrl+Return"), this, this, &WorkbenchDialog::measure);
    const auto exported = [this, exportSlide] {
        if (!runs_.isBusy()) {
            exportSlide({.view = "formats",
                         .replay = player_.replay(),
                         .inspected = player_.selection(),
                         .dark = player_.theme().dark});
        }
    };
    QWidget* top = row({shape, makeCard("Record box", record_, 2),
                        makeButton(
                            "Measure", [this] { measure(); }, "primary"),
                        makeButton("Export…", exported), makeButton("Close", [this] { reject(); })});
    static_cast<QBoxLayout*>(top->layout())->setStretch(1, 1);
    arrange(QBoxLayout::TopToBottom,
            {top, status_, makeCard("Formats", new PictureView(player_, "formats", findView("formats").picture(true)))},
            this)
        ->setContentsMargins(10, 10, 10, 10);
    connect(&runs_, &Runs::started, &player_, [this](auto run) { player_.show(std::move(run)); });
    connect(&runs_, &Runs::grew, &player_, &Player::grew);
    connect(&runs_, &Runs::changed, this, [this] {
        const auto& end = player_.replay()->recording().end;
        status_->setVisible(!runs_.isBusy() && end && end->outcome == trace::Outcome::Failed);
        status_->setText(end ? qt(end->error).left(300) : QString());
        if (!runs_.isBusy() && std::exchange(waiting_, false)) {
            QTimer::singleShot(0, this, &WorkbenchDialog::measure);
        }
    });
    resize(parent->size() * 0.97);
    measure();
}

void WorkbenchDialog::measure() {
    waiting_ = runs_.isBusy();
    waiting_ ? runs_.stop()
             : runs_.start({"Workbench", "workbench.py", script, {record_->toPlainText().toStdString()}});
}

} // namespace crossings::ui
