#pragma once

#include "lesson/lesson.h"

#include <QDialog>

namespace crossings::ui {

/// "True or false?": each claim hides its verdict until it has been answered, and is one click from its run.
QDialog* makeClaimsDialog(QWidget* parent, const std::function<void(const lesson::Claim&)>& settle);

} // namespace crossings::ui
