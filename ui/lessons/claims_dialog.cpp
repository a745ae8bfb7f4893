#include "ui/lessons/claims_dialog.h"

#include "ui/widgets.h"

#include <QListWidget>

namespace crossings::ui {

QDialog* makeClaimsDialog(QWidget* parent, const std::function<void(const lesson::Claim&)>& settle) {
    const auto claims = std::make_shared<std::vector<lesson::Claim>>(lesson::loadClaims());
    auto* dialog = new QDialog(parent);
    dialog->setWindowTitle("True or false?");
    auto* list = new QListWidget;
    list->setAccessibleName("Claims");
    list->setObjectName("claims");
    list->setWordWrap(true);
    list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list->setStyleSheet("QListWidget::item { padding: 4px; }");
    std::ranges::for_each(*claims, [&](const lesson::Claim& claim) { list->addItem(qt(claim.text)); });

    QLabel* text = makeWrappedLabel({}, "title");
    QLabel* verdict = makeWrappedLabel({}, "heading");
    QLabel* finding = makeWrappedLabel();
    QLabel* elsewhere = makeWrappedLabel("Checked only on real Spark 4.1.2. No run here can settle it.", "muted");
    const auto current = [=]() -> const lesson::Claim& { return claims->at(list->currentRow()); };
    const auto answer = [=](const char* said) {
        const std::string& truth = current().verdict;
        verdict->setText(qt((truth == said       ? "Right: "
                             : truth == "partly" ? "Not that simple: "
                                                 : "No, it is ") +
                            (truth == "partly" ? "partly true" : truth) + "."));
        finding->setText(qt(current().finding));
    };
    QPushButton* run = makeButton(
        "Run what settles it",
        [=] {
            dialog->accept();
            settle(current());
        },
        "primary");
    QObject::connect(list, &QListWidget::currentRowChanged, dialog, [=](int row) {
        QSettings().setValue("lessons/claim", row);
        text->setText(qt("“" + current().text + "”"));
        verdict->clear();
        finding->clear();
        run->setVisible(current().isRunnable());
        elsewhere->setVisible(!current().isRunnable());
    });
    QWidget* detail =
        column({text,
                row({makeButton("True", [=] { answer("true"); }), makeButton("False", [=] { answer("false"); }),
                     makeButton("Partly", [=] { answer("partly"); }), nullptr}),
                verdict, finding, row({run, nullptr}), elsewhere, nullptr,
                row({nullptr, makeButton("Close", [=] { dialog->reject(); })})});
    detail->layout()->setSpacing(12);
    QBoxLayout* layout =
        arrange(QBoxLayout::LeftToRight, {makeCard("List of claims", list), makeCard("Claim", detail, 16)}, dialog);
    layout->setContentsMargins(12, 12, 12, 12);
    layout->setStretch(0, 1);
    layout->setStretch(1, 1);
    dialog->resize(parent->size() * 0.85);
    list->setCurrentRow(std::clamp(QSettings().value("lessons/claim").toInt(), 0, list->count() - 1));
    return dialog;
}

} // namespace crossings::ui
