#pragma once

#include "ui/player.h"

namespace crossings::ui {

/// What is known of a parcel, a task, a stage, a line or a boundary.
struct Explanation {
    std::string kind;
    std::string title;
    std::string body;
    std::vector<std::pair<std::string, std::string>> facts;

    std::string asText() const;
};

Explanation explain(const Scene& scene, const analysis::Focus& focus);

/// The pane that explains the selection.
QWidget* makeInspector(Player& player);

} // namespace crossings::ui
