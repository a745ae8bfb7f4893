#include "ui/panel/timeline.h"

#include "analysis/vocabulary.h"
#include "base/text.h"

namespace crossings::ui {
namespace {

QColor phaseColor(std::size_t phase) {
    return colorOf({analysis::Tint::Palette::Phase, int(phase)});
}

class Timeline final : public Picture {
public:
    void paint(Canvas& canvas, const QRectF& area) override {
        const trace::Recording& recording = canvas.scene.recording();
        const trace::Stage* stage = canvas.scene.moment().stage();
        const double em = canvas.em;
        if (stage == nullptr || stage->started > canvas.scene.time()) {
            canvas.hint(area, canvas.scene.moment().ranNoJob() ? "No task ran."
                              : stage == nullptr ? "Each task will appear here as a bar, split into its phases."
                              : stage->skipped != trace::never
                                  ? text("Stage {} was skipped.", trace::stageName(stage->id))
                                  : text("Stage {} has not started yet.", trace::stageName(stage->id)));
            return;
        }
        std::vector<std::pair<std::string, QColor>> legend;
        legend.reserve(analysis::phaseNames.size());
        for (const char* name : analysis::phaseNames) {
            const QString brief = QString(name).remove(" Time").remove("Executor ").remove("Task ");
            legend.emplace_back(area.width() < 40 * em ? brief.toStdString() : name, phaseColor(legend.size()));
        }
        if (!recording.collections.empty()) {
            legend.emplace_back("GC pause", canvas.theme.text);
        }
        plot_ = area.adjusted(6 * em, canvas.legend(area, legend) + (0.4 * em), -1.8 * em, -1.4 * em);
        area_ = area;
        const auto whole = double((std::min(stage->ended, recording.horizon) - stage->started).count() + 1);
        first_ = double(stage->started.count()) + (left_ * whole);
        span_ = whole * share_;

        const auto executors = double(recording.executors.size());
        double slotCount = std::max(recording.cluster ? recording.cluster->slots : 1, 1);
        for (const trace::Executor& executor : recording.executors) {
            slotCount = std::max(slotCount, double(executor.slots.size()));
        }
        const double tallestRow = canvas.scene.fillsFrame ? plot_.height() : (3 + (2 * slotCount)) * em;
        const double rowHeight = std::min(plot_.height() / std::max(executors, 1.0), tallestRow);
        plot_.setHeight(rowHeight * executors);
        paintAxis(canvas);
        // With more lanes than pixels, only some have a name, and a lane that another would cover is left out.
        const double height = rowHeight * 0.9 / slotCount;
        double named = -em;
        double drawn = -1;
        for (const auto& [id, executor] : recording.executors | std::views::enumerate) {
            const QRectF row(plot_.left(), plot_.top() + (double(id) * rowHeight), plot_.width(), rowHeight);
            if (row.top() >= named + (0.8 * em)) {
                canvas.text({area.left(), named = row.top(), 5.8 * em, std::max(rowHeight, 0.8 * em)},
                            recording.cluster->local ? "Executor"
                                                     : "Executor " + analysis::executorId(recording, int(id)),
                            {.size = std::clamp(rowHeight / em, 0.7, 0.92), .muted = true});
            }
            for (const auto& [slot, tasks] : executor.slots | std::views::enumerate) {
                if (const double top = row.top() + (rowHeight * 0.05) + ((double(slot) + 0.08) * height);
                    top >= drawn + 1 &&
                    paintSlot(canvas, *stage, tasks, {row.left(), top, row.width(), std::max(height * 0.84, 1.0)})) {
                    drawn = top;
                }
            }
        }
        paintPauses(canvas, rowHeight);
        if (const double now = x(canvas.scene.time()); now >= plot_.left() && now <= plot_.right()) {
            canvas.line({now, plot_.top()}, {now, plot_.bottom()}, canvas.theme.text, 0.13 * em);
        }
    }

    bool zoom(double factor, double around) override {
        const double anchor = std::clamp(
            ((around * area_.width()) - (plot_.left() - area_.left())) / std::max(plot_.width(), 1.0), 0.0, 1.0);
        const double before = std::exchange(share_, factor > 0 ? std::clamp(share_ / factor, 1e-6, 1.0) : 1);
        left_ = std::clamp(left_ + (anchor * (before - share_)), 0.0, 1 - share_);
        return true;
    }

    bool pan(double distance) override {
        left_ = std::clamp(left_ + (distance * share_ * area_.width() / std::max(plot_.width(), 1.0)), 0.0, 1 - share_);
        return share_ < 1;
    }

private:
    double x(Time time) const { return plot_.left() + ((double(time.count()) - first_) / span_ * plot_.width()); }
    Time timeAt(double x) const { return Time(std::llround(first_ + ((x - plot_.left()) / plot_.width() * span_))); }

    void paintAxis(Canvas& canvas) const {
        const int most = int(plot_.width() / (6 * canvas.em));
        const bool endsOnly = most < 5; // with less room, round values may be one or none
        const double step = endsOnly ? span_ / 10 : ticksFor(span_, analysis::Unit::Time, most).at(1);
        const double unit = step >= 1e8 ? 1e9 : 1e6;
        const int decimals = std::max(int(std::ceil(std::log10(unit / step) - 1e-9)), 0);
        const auto tick = [&](double time) {
            const double at = x(Time(std::llround(time)));
            canvas.line({at, plot_.top()}, {at, plot_.bottom()}, faded(canvas.theme.border, 0.6));
            const std::string label = text("{:.{}f} {}", time / unit, decimals, unit > 1e6 ? "s" : "ms");
            const double wide = canvas.width(label, {.size = 0.85});
            canvas.text({std::min(at - (wide / 2), area_.right() - wide), plot_.bottom(), wide, 1.4 * canvas.em}, label,
                        {.size = 0.85, .muted = true});
        };
        if (endsOnly) {
            std::ranges::for_each(std::array{first_, first_ + span_}, tick);
        }
        for (auto count = Count(std::ceil(first_ / step)); !endsOnly && double(count) * step <= first_ + span_;
             ++count) {
            tick(double(count) * step);
        }
        canvas.spots.push_back(
            {plot_, {}, [] { return "Scroll, or press + and -, to zoom. Drag, or press , and ., to move."; }});
    }

    /// Under the tasks that they stopped. A full collection's mark is taller.
    void paintPauses(Canvas& canvas, double rowHeight) const {
        for (const trace::Collected& one : trace::until(canvas.scene.recording().collections, canvas.scene.time())) {
            const double height = rowHeight * (one.full ? 0.36 : 0.2);
            const double left = x(one.at - one.pause);
            if (const QRectF mark = QRectF(left, plot_.top() + (rowHeight * (one.executor + 0.95)) - height,
                                           std::max(x(one.at) - left, 1.0), height) &
                                    plot_;
                mark.isValid()) {
                canvas.box(mark, canvas.theme.text, Qt::transparent, 0);
                canvas.spots.push_back({mark, {}, [one] {
                                            return text("{} collection: {} to trace {}", one.full ? "Full" : "Minor",
                                                        showDuration(one.pause), showCount(one.traced, "object"));
                                        }});
            }
        }
    }

    /// Tasks narrower than two pixels are passed over, so the cost follows the width and not their number.
    bool paintSlot(Canvas& canvas, const trace::Stage& stage, const trace::Series<int>& tasks,
                   const QRectF& lane) const {
        const Time now = canvas.scene.time();
        bool painted = false;
        const std::size_t last = tasks.countAt(std::min(now, timeAt(plot_.right())));
        for (std::size_t index = std::max(tasks.countAt(timeAt(plot_.left())), 1UZ) - 1; index < last;) {
            const trace::Task& task = canvas.scene.recording().tasks[tasks.values[index]];
            const double left = x(task.started);
            const double right = std::max(x(std::min(task.ended, now)), left + 2);
            const QRectF bar = QRectF(left, lane.top(), right - left, lane.height()) & lane;
            if (task.stage == stage.id && bar.isValid()) {
                paintTask(canvas, task, bar);
                painted = true;
            }
            index = std::max(index + 1, tasks.countAt(timeAt(left + 2)) - (right > left + 2 ? 1 : 0));
        }
        return painted;
    }

    void paintTask(Canvas& canvas, const trace::Task& task, const QRectF& bar) const {
        const auto status = task.statusAt(canvas.scene.time());
        const auto phases = analysis::phasesOf(task.metrics);
        const bool thin = bar.width() < 5 || bar.height() < 3;
        if (status != trace::Status::Succeeded) {
            canvas.box(bar, faded(status == trace::Status::Failed ? canvas.theme.danger : canvas.theme.muted, 0.3),
                       Qt::transparent, 0);
        } else if (thin) {
            canvas.painter.fillRect(bar.toAlignedRect(), phaseColor(std::ranges::max_element(phases) - phases.begin()));
        } else {
            Time start = task.started;
            for (const auto& [phase, length] : phases | std::views::enumerate) {
                const QRectF part =
                    QRectF(QPointF(x(start), bar.top()), QPointF(x(start + length), bar.bottom())) & bar;
                if (part.isValid()) {
                    canvas.box(part, phaseColor(phase), Qt::transparent, 0);
                }
                start += length;
            }
        }
        const bool selected = canvas.scene.selection.task == task.id;
        if (selected || !thin) {
            canvas.box(bar, Qt::transparent, selected ? canvas.theme.text : canvas.theme.card, 0,
                       selected ? 0.2 * canvas.em : 1);
        }
        if (bar.width() > 4 * canvas.em && bar.height() > canvas.em) {
            const bool succeeded = status == trace::Status::Succeeded;
            canvas.text(bar,
                        text("task {}{}", task.id,
                             status == trace::Status::Failed    ? " failed"
                             : status == trace::Status::Stopped ? " killed"
                             : task.speculative                 ? " (copy)"
                                                                : ""),
                        {.size = 0.85,
                         .align = Qt::AlignHCenter,
                         .color = succeeded ? inkOn(phaseColor(4)) : canvas.theme.text});
        }
        canvas.spots.push_back({bar, {.task = task.id}});
    }

    double left_ = 0; ///< The part of the stage that is in view, as shares of its length.
    double share_ = 1;
    QRectF area_;
    QRectF plot_;
    double first_ = 0; ///< The same in nanoseconds, as last painted.
    double span_ = 1;
};

} // namespace

std::unique_ptr<Picture> makeTimeline() {
    return std::make_unique<Timeline>();
}

} // namespace crossings::ui
