#pragma once

#include <QDialog>

namespace crossings::ui {

/// Opens at that term, if it is one.
QDialog* makeGlossaryDialog(QWidget* parent, const QString& term);

} // namespace crossings::ui
