#include "ui/lessons/knob_panel.h"

#include "ui/widgets.h"

namespace crossings::ui {
namespace {

QWidget* makeKnobRow(Guide& guide, std::size_t index) {
    const lesson::Knob& knob = guide.open().lesson.knobs[index];
    QComboBox* chooser = makeChooser(qt(knob.label));
    for (std::size_t position = 0; position < knob.values.size(); ++position) {
        chooser->addItem(qt(knob.shown(position)));
    }
    const auto refresh = [&guide, chooser, index] {
        if (index < guide.open().positions.size()) {
            chooser->setCurrentIndex(int(guide.open().positions[index]));
        }
    };
    refresh();
    QObject::connect(&guide, &Guide::changed, chooser, refresh);
    QObject::connect(chooser, &QComboBox::activated, chooser, [&guide, index](int position) {
        lesson::KnobPositions positions = guide.open().positions;
        positions.at(index) = position;
        guide.setKnobs(positions);
    });
    return row({makeLabel(qt(knob.label)), nullptr, chooser});
}

} // namespace

QWidget* makeKnobPanel(Guide& guide) {
    QWidget* knobs = column({});
    QPushButton* reset = makeButton("Back to the lesson's values",
                                    [&guide] { guide.setKnobs(lesson::initialPositions(guide.open().lesson)); });
    const auto fill = [&guide, knobs] {
        clear(knobs->layout());
        for (std::size_t index = 0; guide.step().lesson && index < guide.open().lesson.knobs.size(); ++index) {
            knobs->layout()->addWidget(makeKnobRow(guide, index));
        }
    };
    const auto offerReset = [&guide, reset] {
        reset->setVisible(guide.step().lesson && guide.open().hasTurnedKnobs());
    };
    QWidget* panel = column({knobs, reset});
    QObject::connect(&guide, &Guide::stepEntered, panel, fill);
    QObject::connect(&guide, &Guide::changed, panel, offerReset);
    if (!guide.order().steps.empty()) {
        fill();
        offerReset();
    }
    return panel;
}

} // namespace crossings::ui
