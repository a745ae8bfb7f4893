#include "ui/lessons/glossary_dialog.h"

#include "lesson/glossary.h"
#include "ui/widgets.h"

#include <QListWidget>

namespace crossings::ui {

QDialog* makeGlossaryDialog(QWidget* parent, const QString& term) {
    auto* dialog = new QDialog(parent);
    dialog->setWindowTitle("Glossary");
    auto* list = new QListWidget;
    list->setAccessibleName("Terms");
    list->setObjectName("terms");
    QLabel* name = makeLabel({}, "beat");
    QLabel* meaning = makeWrappedLabel({}, "prose");
    for (const lesson::Term& one : lesson::glossary()) {
        list->addItem(qt(one.name));
    }
    QObject::connect(list, &QListWidget::currentRowChanged, dialog, [name, meaning](int row) {
        const lesson::Term& chosen = lesson::glossary().at(std::max(row, 0));
        name->setText(qt(chosen.name));
        meaning->setText(qt(chosen.meaning).simplified());
    });
    list->setCurrentItem(list->findItems(term, Qt::MatchExactly).value(0, list->item(0)));
    QWidget* close = row({nullptr, makeButton("Close", [dialog] { dialog->reject(); })});
    QBoxLayout* layout =
        arrange(QBoxLayout::LeftToRight, {makeCard("Terms", list), column({name, meaning, nullptr, close})}, dialog);
    layout->setContentsMargins(12, 12, 12, 12);
    layout->setSpacing(16);
    layout->setStretch(0, 1);
    layout->setStretch(1, 2);
    dialog->resize(QSize(38, 19) * parent->fontMetrics().height());
    return dialog;
}

} // namespace crossings::ui
