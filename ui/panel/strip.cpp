#include "ui/panel/strip.h"

#include "analysis/vocabulary.h"

namespace crossings::ui {
namespace {

class Strip final : public Picture {
public:
    void paint(Canvas& canvas, const QRectF& area) override {
        using trace::Metric;
        const trace::Recording& recording = canvas.scene.recording();
        const Time now = canvas.scene.time();
        trace::Metrics sums;
        for (const trace::Executor& executor : recording.executors) {
            sums += executor.group.sumsAt(recording.tasks, now).metrics;
        }
        const bool roomy = area.width() > 42 * canvas.em;
        const auto phase = [](int index) { return colorOf({analysis::Tint::Palette::Phase, index}); };
        std::vector items{
            std::tuple(Metric::DeserializeTime, roomy ? "Task deserialization" : "Unpack", phase(1)),
            std::tuple(recording.gcMetric(), "GC", canvas.theme.muted),
            std::tuple(Metric::ResultSerializationTime, roomy ? "Result serialization" : "Result", phase(6))};
        if (area.width() > 56 * canvas.em &&
            sums[Metric::UnpickleFunctionTime]) { // which Spark's own figure leaves out
            items.emplace_back(Metric::UnpickleFunctionTime, "Unpickling functions",
                               colorOf(trace::Boundary::ToPython));
        }
        QRectF rest = area;
        const double em = canvas.em;
        for (const auto& [metric, name, color] : items) {
            const double start = rest.left();
            canvas.box({start, rest.center().y() - (0.35 * em), 0.7 * em, 0.7 * em}, color, Qt::transparent, 0.1);
            rest.setLeft(start + em);
            canvas.text(rest, name, {.muted = true});
            rest.setLeft(rest.left() + canvas.width(name, {}) + (0.4 * em));
            const analysis::MetricTerm& term = analysis::termFor(metric);
            canvas.text(rest, term.cell(sums).show(), {.bold = true});
            rest.setLeft(rest.left() + (4.6 * em));
            canvas.spots.push_back({{QPointF(start, area.top()), rest.bottomLeft()}, canvas.scene.selection, [&term] {
                                        return std::string(term.name) + ", summed over the tasks that have ended. " +
                                               term.measures;
                                    }});
        }
    }
};

} // namespace

std::unique_ptr<Picture> makeStrip() {
    return std::make_unique<Strip>();
}

} // namespace crossings::ui
