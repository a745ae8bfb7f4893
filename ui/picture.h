#pragma once

#include "analysis/comparison.h"
#include "analysis/sweep_chart.h"
#include "ui/theme.h"

#include <QPainter>

#include <set>

namespace crossings::ui {

/// All that a picture depends on. The same scene always gives the same picture, on screen or in a file.
struct Scene {
    const analysis::Replay* replay;
    analysis::StoryTime position;
    const Theme* theme;
    double em = 13; ///< The height of ordinary type, in pixels.
    analysis::Focus selection;
    std::vector<const analysis::Replay*> compared;
    int job = trace::none;
    std::set<std::string> hiddenSeries;
    double axisMaximum = 0;
    analysis::SweepLook sweep;

    Time time() const { return replay->story().realAt(position); }
    analysis::Moment moment() const { return {*replay, time(), selection.stage}; }
    const trace::Recording& recording() const { return replay->recording(); }
};

/// A part of a picture that can be clicked or asked about.
struct Spot {
    QRectF area;
    analysis::Focus focus;
    std::function<std::string()> tip; ///< Unless set, the focus explains itself.
};

/// QPainter with the few shapes that all pictures share. Its text is always plain text.
class Canvas {
public:
    Canvas(QPainter& target, const Scene& shown, std::vector<Spot>& found);

    struct Type {
        double size = 1; ///< In ems.
        bool bold = false;
        bool muted = false;
        Qt::Alignment align = Qt::AlignLeft;
        std::optional<QColor> color;
        bool mono = false;
    };

    /// One line, centred in the height of `area`, and cut with an ellipsis if it is too wide.
    void text(const QRectF& area, const std::string& words, const Type& type) const;
    /// Wrapped and centred, in smaller type if need be.
    void paragraph(const QRectF& area, const std::string& words, const Type& type) const;
    double width(const std::string& words, const Type& type) const;
    void box(const QRectF& area, const QColor& fill, const QColor& outline = Qt::transparent, double radius = 0.5,
             double line = 1) const;
    void line(QPointF from, QPointF to, const QColor& color, double width = 1,
              Qt::PenStyle style = Qt::SolidLine) const;
    void hint(const QRectF& area, const std::string& words) const { paragraph(area, words, {.muted = true}); }
    /// Flows from the top of `area`, and returns the height that it took.
    double legend(const QRectF& area, const std::vector<std::pair<std::string, QColor>>& entries) const;

    QPainter& painter;
    const Scene& scene;
    const Theme& theme;
    std::vector<Spot>& spots; ///< Later ones lie on top.
    double em;
};

class Picture {
public:
    virtual ~Picture() = default;
    virtual void paint(Canvas& canvas, const QRectF& area) = 0;
    /// For pictures that can be zoomed and dragged sideways; both are in widths of the picture. True if it changed.
    virtual bool zoom(double /*factor*/, double /*around*/) { return false; }
    virtual bool pan(double /*distance*/) { return false; }
};

/// Round values from 0 that reach `highest` in at most `most` steps.
std::vector<double> ticksFor(double highest, analysis::Unit unit, int most);

inline QString qt(std::string_view utf8) {
    return QString::fromUtf8(utf8);
}

} // namespace crossings::ui
