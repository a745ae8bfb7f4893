#pragma once

#include "analysis/comparison.h"
#include "analysis/sweep_chart.h"
#include "ui/theme.h"

#include <QPainter>

#include <set>

namespace crossings::ui {

class Poster;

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
    analysis::ChartLook chart;
    analysis::Topic topic = analysis::Topic::Map; ///< Whose story the position is in.
    double smallestType = 0;                      ///< In pixels. Present mode sets one, for the back row.
    bool housekeeping = false;
    std::vector<const analysis::Replay*> beside; ///< Runs that play next to it, on one scale.
    std::vector<std::string> lit;                ///< The parts of the picture that a lesson points at.
    std::shared_ptr<Poster> poster;              ///< If set, the main picture shows this in place of the run.
    bool wordless = false;                       ///< For a thumbnail, in which no text could be read.
    bool fillsFrame = false;                     ///< As on a slide, where a few rows or bars grow to take all the room.
    bool outlinesText = false;                   ///< For a file that must look the same without our fonts.
    std::optional<QPointF> pointer;
    int skippedRuns = 0; ///< In a close-up, which then goes on past its record.

    analysis::Subject subject() const { return {topic, selection, housekeeping}; }
    const analysis::Story& story() const { return replay->story(subject()); }
    /// Of the longest story on show.
    analysis::StoryTime length() const;
    Time time() const { return story().realAt(position); }
    analysis::Moment moment() const { return {*replay, time(), selection.stage}; }
    const trace::Recording& recording() const { return replay->recording(); }
};

/// The same subject in another run, whose stages, tasks and samples are its own.
analysis::Subject subjectBeside(analysis::Subject subject);

/// Some text as it was drawn.
struct Lettering {
    std::string words;
    QRectF ink;
    int pixels;
    bool cut; ///< It did not fit.
};

/// A part of a picture that can be clicked or asked about.
struct Spot {
    QRectF area;
    analysis::Focus focus;
    std::function<std::string()> tip; ///< Unless set, the focus explains itself.
    std::optional<analysis::Topic> opens;
};

/// QPainter with the few shapes that all pictures share. Its text is always plain text.
class Canvas {
public:
    Canvas(QPainter& target, const Scene& shown, std::vector<Spot>& found);

    /// The same canvas, for a part of the picture that has a scene of its own.
    Canvas(const Canvas& whole, const Scene& shown, std::vector<Spot>& found);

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
    /// In place of what there is nothing to show of.
    void hint(const QRectF& area, const std::string& words, double size = 1) const;
    /// One line, in smaller type if it would not fit.
    void headline(const QRectF& area, const std::string& words, Type type) const;
    /// Notes a part of the picture, and says whether it is lit.
    bool lights(const std::string& part) const;
    /// The outline of a lit part.
    void halo(const QRectF& area) const;
    /// Flows from the top of `area`, and returns the height that it took.
    double legend(const QRectF& area, const std::vector<std::pair<std::string, QColor>>& entries) const;

    QPainter& painter;
    const Scene& scene;
    const Theme& theme;
    std::vector<Spot>& spots; ///< Later ones lie on top.
    double em;
    double smallestType;
    std::vector<Lettering>* lettering = nullptr; ///< If set, it gets all the text.
    std::set<std::string>* parts = nullptr;      ///< If set, it gets the name of every part that can be lit.
    std::vector<std::pair<QRectF, std::string>>* hints = nullptr; ///< If set, it gets each hint.
    std::vector<QRectF>* pointable = nullptr; ///< If set, it gets each place where the pointer changes the picture.

private:
    void write(QPointF origin, const QString& letters, const QFont& font, const Type& type) const;
};

class Picture {
public:
    virtual ~Picture() = default;
    virtual void paint(Canvas& canvas, const QRectF& area) = 0;
    /// For pictures that can be zoomed and dragged sideways; both are in widths of the picture. True if it changed.
    virtual bool zoom(double /*factor*/, double /*around*/) { return false; }
    virtual bool pan(double /*distance*/) { return false; }
    virtual bool followsPointer() const { return false; }
};

/// A lesson's picture that stands still, such as a chart or some code. It owns what it shows.
class Poster : public Picture {
public:
    /// The figures behind it.
    virtual analysis::Table table() const { return {}; }
    std::string title;
};

/// Round values from 0 that reach `highest` in at most `most` steps.
std::vector<double> ticksFor(double highest, analysis::Unit unit, int most);

inline QString qt(std::string_view utf8) {
    return QString::fromUtf8(utf8);
}

} // namespace crossings::ui
