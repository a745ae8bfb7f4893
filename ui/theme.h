#pragma once

#include "analysis/charts.h"

#include <QColor>
#include <QFont>

namespace crossings::ui {

struct Theme {
    bool dark;
    QColor window;
    QColor card;
    QColor box;
    QColor border;
    QColor text;
    QColor muted;
    QColor accent;
    QColor danger;
    QColor highlight;

    static const Theme& get(bool dark);
};

/// The same in both themes, and chosen to stay apart for colour-blind eyes.
QColor colorOf(analysis::Tint tint);
QColor colorOf(trace::Boundary boundary);
/// Black or white, whichever reads better on it.
QColor inkOn(const QColor& fill);
QColor faded(QColor color, double opacity);

void loadFonts();
QFont textFont(double pixels, bool bold = false, bool mono = false);
/// Styles every widget of the application.
void applyTheme(const Theme& theme, int fontPixels, int smallestPixels = 0);

} // namespace crossings::ui
