#pragma once

#include "analysis/tables.h"
#include "analysis/tint.h"

namespace crossings::analysis {

/// The figures of a chart, apart from how it is drawn.
struct Chart {
    enum class Kind : std::uint8_t { Bars, Columns, Lines, Lanes, Curves, Finding };
    struct Category {
        std::string name;
        Focus focus;
        std::optional<Tint> tint; ///< Where a lone series takes a colour for each bar.
        bool operator==(const Category&) const = default;
    };
    struct Point {
        double x = 0; ///< The category's position, or for lines the time.
        double value = 0;
        std::string note; ///< Follows the value in its label.
        std::optional<std::pair<double, double>> range;
        int run = trace::none; ///< In a sweep, as is the next.
        bool failed = false;
        bool unknown = false; ///< Its run ended before it had a value.
        bool operator==(const Point&) const = default;
    };
    struct Series {
        std::string name;
        Tint tint;
        std::vector<Point> points;
        bool apart = false; ///< In lanes: not work, but waiting.
        bool operator==(const Series&) const = default;
    };

    Kind kind = Kind::Bars;
    std::string title;
    std::string headline; ///< Of a finding: what the figures say.
    std::string hint;     ///< What to show while there are no points.
    Unit unit = Unit::Bytes;
    std::string categoryName;
    std::vector<Category> categories;
    std::vector<Series> series;
    double maximum = 0; ///< The value axis reaches at least this far, so that it holds still during playback.
    double span = 0;    ///< Likewise for the time axis of lines.

    std::vector<double> positions; ///< Of the categories, along the axis of curves.
    bool logX = false;
    bool logY = false;

    bool isEmpty() const;
    double highest() const;
    bool operator==(const Chart&) const = default;
};

/// What a speaker chooses of a chart of several runs.
struct ChartLook {
    std::string metric = "time";
    std::optional<bool> logX; ///< Unless set, where the values span a wide range.
    std::optional<bool> logY;
    std::string callout; ///< Words that point at the bar or line that is lit.
};

Table toTable(const Chart& chart);

Chart boundaryChart(const Moment& moment);
Chart phaseChart(const Moment& moment);
Chart roundTripChart(const Moment& moment);
Chart sizeChart(const Moment& moment);
Chart memoryChart(const Moment& moment);
Chart pauseChart(const Moment& moment);
Chart partitionChart(const Moment& moment);

} // namespace crossings::analysis
