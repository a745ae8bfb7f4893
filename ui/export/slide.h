#pragma once

#include "ui/views.h"

namespace crossings::ui {

/// A view with its title and footer, so that it stands alone. It owns what it shows, and so may go to another thread.
struct Slide {
    std::string view = "map";
    std::shared_ptr<const analysis::Replay> replay;
    std::vector<std::shared_ptr<const analysis::Replay>> compared;
    std::optional<analysis::StoryTime> position;                 ///< The end, unless set.
    analysis::Focus inspected;                                   ///< For a close-up.
    std::vector<std::shared_ptr<const analysis::Replay>> beside; ///< In a view that plays.
    std::shared_ptr<Poster> poster;                              ///< For the view "lesson".
    std::vector<std::string> lit;
    bool housekeeping = false;
    int stage = trace::none;
    int job = trace::none;
    analysis::ChartLook chart;
    QSize size{1920, 1080};
    bool dark = false;
    bool transparent = false;
    double typeScale = 1;
    std::string title; ///< The view's own, unless set.
    std::set<std::string> hiddenSeries;
    double axisMaximum = 0;

    Scene scene() const;
    /// The same of runs that hold only what may leave the program.
    Slide disclosed(trace::Data data) const;
    /// Gives a chart an axis that has room for the same chart of each of these runs.
    void lockAxis(const std::vector<std::shared_ptr<const analysis::Replay>>& runs);
    /// `picture` is the view's, and is passed in so that it can keep its caches from frame to frame.
    void paint(QPainter& painter, Picture& picture) const;
    /// What it would say in place of a picture, if it has nothing to show.
    std::optional<std::string> whyBlank() const;
    QImage image(Picture& picture) const;
    QImage image() const { return image(*findView(view).picture(false)); }
    std::string svg() const;

private:
    /// Returns the room that the picture had.
    QRectF paint(Canvas& canvas, Picture& picture) const;
    std::string footnote(const Scene& shown) const;
};

} // namespace crossings::ui
