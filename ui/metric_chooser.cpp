#include "ui/metric_chooser.h"

#include "analysis/quantities.h"
#include "ui/widgets.h"

namespace crossings::ui {

QComboBox* makeMetricChooser(const std::string& chosen) {
    QComboBox* chooser = makeChooser("Metric");
    chooser->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    chooser->setMinimumContentsLength(22);
    for (const analysis::Quantity& quantity : analysis::quantities()) {
        chooser->addItem(qt(quantity.label), qt(quantity.name));
    }
    if (chooser->findData(qt(chosen)) < 0) { // one that the script printed
        chooser->addItem(qt(chosen), qt(chosen));
    }
    chooser->setCurrentIndex(chooser->findData(qt(chosen)));
    return chooser;
}

} // namespace crossings::ui
