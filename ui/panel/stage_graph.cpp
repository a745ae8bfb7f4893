#include "ui/panel/stage_graph.h"

#include "analysis/vocabulary.h"
#include "base/text.h"

#include <QPainterPath>

namespace crossings::ui {
namespace {

constexpr double boxWidth = 11;
constexpr double columnWidth = 17;

class StageGraph final : public Picture {
public:
    void paint(Canvas& canvas, const QRectF& area) override {
        const trace::Recording& recording = canvas.scene.recording();
        const trace::Stage* current = canvas.scene.moment().stage();
        if (current == nullptr) {
            canvas.hint(area, "A job is cut into stages wherever it shuffles. They will be drawn here.");
            return;
        }
        // A stage stands one column to the right of its furthest parent. A long job shows those nearest the current
        // one.
        std::map<int, int> depths;
        for (const int id : recording.jobs.at(current->job).stages) {
            int depth = 0;
            for (const int parent : recording.stages.at(id).parents) {
                depth = std::max(depth, depths[parent] + 1);
            }
            depths[id] = depth;
        }
        const int allColumns = std::ranges::max(depths | std::views::values) + 1;
        const int columns = std::clamp(int(area.width() / (columnWidth * 0.72 * canvas.em)), 1, allColumns);
        const int firstColumn = std::clamp(depths[current->id] - (columns / 2), 0, allColumns - columns);
        const std::size_t mostRows = std::max(std::size_t(area.height() / (3.4 * canvas.em)), 1UZ);
        std::vector<std::vector<int>> grid(columns);
        std::size_t shown = 0;
        for (const auto& [id, depth] : depths) {
            if (depth >= firstColumn && depth < firstColumn + columns && grid[depth - firstColumn].size() < mostRows) {
                grid[depth - firstColumn].push_back(id);
                ++shown;
            }
        }
        canvas.text({area.topLeft(), QSizeF(area.width(), 1.4 * canvas.em)},
                    text("Job {}{}", current->job,
                         shown < depths.size() ? text(": {} of {} stages", shown, depths.size()) : ""),
                    {.bold = true});
        const QRectF body = area.adjusted(1, 1.6 * canvas.em, -1, -1);
        canvas.em = std::min(canvas.em * (canvas.scene.fillsFrame && shown == std::size_t(columns) ? 2.4 : 1.1),
                             body.width() / ((columns * columnWidth) - (columnWidth - boxWidth)));
        const double em = canvas.em;
        const double left = body.center().x() - (((columns * columnWidth) - (columnWidth - boxWidth)) * em / 2);
        std::map<int, QRectF> boxes;
        for (const auto& [column, ids] : grid | std::views::enumerate) {
            const double pitch = body.height() / double(ids.size());
            for (const auto& [row, id] : ids | std::views::enumerate) {
                const double needed = (3.2 + (1.55 * double(recording.stages.at(id).operations.size()))) * em;
                const double height =
                    std::min(pitch - (0.3 * em), canvas.scene.fillsFrame ? std::max(needed, 0.8 * pitch) : needed);
                boxes[id] = {left + (double(column) * columnWidth * em),
                             body.top() + ((double(row) + 0.5) * pitch) - (height / 2), boxWidth * em, height};
            }
        }
        for (const auto& [id, box] : boxes) {
            for (const int parent : recording.stages.at(id).parents) {
                if (boxes.contains(parent)) {
                    paintShuffle(canvas, recording.stages.at(parent), boxes[parent], box);
                }
            }
        }
        for (const auto& [id, box] : boxes) {
            paintStage(canvas, recording.stages.at(id), box);
        }
        canvas.em = canvas.scene.em;
    }

private:
    static void paintShuffle(Canvas& canvas, const trace::Stage& writer, const QRectF& from, const QRectF& to) {
        const QPointF start(from.right(), from.center().y());
        const QPointF end(to.left(), to.center().y());
        QPainterPath path(start);
        path.cubicTo(end.x() - (2 * canvas.em), start.y(), end.x() - (2 * canvas.em), end.y(), end.x(), end.y());
        canvas.painter.strokePath(path, QPen(colorOf(trace::Boundary::Shuffle), 0.25 * canvas.em));
        const auto bytes = writer.group.sumsAt(canvas.scene.recording().tasks, canvas.scene.time())
                               .metrics[trace::Metric::ShuffleWriteBytes];
        canvas.text({start.x() + (0.3 * canvas.em), start.y() - (1.6 * canvas.em), 5.4 * canvas.em, 1.3 * canvas.em},
                    bytes ? showBytes(*bytes) : "shuffle", {.size = 0.85, .bold = true});
    }

    static void paintStage(Canvas& canvas, const trace::Stage& stage, const QRectF& box) {
        const double em = canvas.em;
        const auto status = stage.statusAt(canvas.scene.time());
        const bool idle = status == trace::Status::Skipped || status == trace::Status::Pending;
        const bool selected = canvas.scene.selection.stage == stage.id;
        canvas.box(box, selected ? canvas.theme.highlight : canvas.theme.box,
                   status == trace::Status::Failed    ? canvas.theme.danger
                   : status == trace::Status::Running ? canvas.theme.text
                                                      : canvas.theme.border,
                   0.5, 0.1 * em);
        canvas.spots.push_back({box, {.stage = stage.id}});
        QRectF line(box.left() + (0.6 * em), box.top() + (0.25 * em), box.width() - (1.2 * em), 1.3 * em);
        canvas.text(line, text("Stage {}", trace::stageName(stage.id)), {.bold = true, .muted = idle});
        line.translate(0, 1.2 * em);
        canvas.text(line, text("{} · {}", showCount(stage.tasks, "task"), lowered(analysis::statusName(status))),
                    {.size = 0.85, .muted = true});
        const auto room = Count((box.bottom() - line.bottom() - (0.2 * em)) / (1.55 * em));
        const Count count = std::ssize(stage.operations);
        for (Count index = 0; index < std::min(room, count); ++index) {
            line.translate(0, 1.55 * em);
            if (index == room - 1 && count > room) {
                canvas.text(line, text("{} more", showCount(count - index, "call")),
                            {.size = 0.85, .muted = true, .align = Qt::AlignHCenter});
                break;
            }
            const trace::Operation& call = stage.operations[index];
            canvas.box(line, call.cached ? faded(colorOf(trace::Boundary::Cache), 0.35) : canvas.theme.card,
                       canvas.scene.selection.line == call.line ? canvas.theme.text : canvas.theme.border, 0.3);
            canvas.text(line, call.line > 0 ? text("{} :{}", call.name, call.line) : call.name,
                        {.size = 0.85, .muted = idle, .align = Qt::AlignHCenter});
            canvas.spots.push_back({line, {.line = call.line}});
        }
    }
};

} // namespace

std::unique_ptr<Picture> makeStageGraph() {
    return std::make_unique<StageGraph>();
}

} // namespace crossings::ui
