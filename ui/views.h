#pragma once

#include "ui/charts/chart_picture.h"
#include "ui/panel/table_view.h"

namespace crossings::ui {

/// Something that can be shown in the window and exported. Adding one to `views` is all that it takes.
struct View {
    const char* name; ///< On the command line.
    const char* label;
    std::function<std::unique_ptr<Picture>(bool titled)> picture;
    TableSource table; ///< The figures behind it.
    std::function<std::string(const Scene&)> title;
    std::vector<ChartSource> charts;
    bool compares = false;                ///< Of several runs.
    std::optional<analysis::Topic> topic; ///< Set for the main picture's views, which play.
};

const std::vector<View>& views();
/// Throws an Error that lists the names.
const View& findView(const std::string& name);

/// A widget names the view that it shows in this property, so that Export can start from it.
inline constexpr auto viewProperty = "exportView";

/// Whether that view shows one chosen figure, and can have a callout.
inline bool makesOnePoint(std::string_view view) {
    return view == "bars" || view == "sweep";
}
inline bool canHighlight(std::string_view view) {
    return makesOnePoint(view) || view == "memory" || view == "gc";
}

} // namespace crossings::ui
