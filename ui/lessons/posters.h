#pragma once

#include "lesson/beat.h"
#include "ui/picture.h"

namespace crossings::ui {

/// One part of a poster, under its heading.
struct Panel {
    std::string heading;
    std::string source; ///< Whose figures they are.
    std::shared_ptr<Picture> picture;
    double height = 0;                           ///< What it would like, in ems.
    std::shared_ptr<const analysis::Replay> run; ///< What its picture shows, if that is one run.
    int stage = trace::none;
    double axisMaximum = 0;
};

/// One above another, under the headline and the subtitle unless those are empty.
std::shared_ptr<Poster> makePanels(std::string headline, std::string subtitle, std::vector<Panel> panels,
                                   analysis::Table table = {});
/// Throws an Error if it is no picture that can be read.
std::shared_ptr<Poster> makeImagePoster(const Path& file);
std::shared_ptr<Poster> makeOutlinePoster(lesson::Outline outline);
std::shared_ptr<Poster> makeNotice(std::string words);

} // namespace crossings::ui
