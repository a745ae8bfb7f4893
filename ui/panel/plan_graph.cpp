#include "ui/panel/plan_graph.h"

#include "analysis/queries.h"
#include "base/text.h"

#include <QPainterPath>

namespace crossings::ui {
namespace {

using trace::PlanNode;

constexpr double smallestEm = 11.5; // in pixels; a wider plan is dragged, not shrunk further

// In ems.
constexpr double nodeHeight = 4.7;
constexpr double rowPitch = 5.7;
constexpr double gap = 1.1;
constexpr double narrowest = 6.2;
constexpr Canvas::Type nameType{.size = 0.92, .bold = true, .align = Qt::AlignHCenter};

/// Boxes in ems, with the result's right edge at 0. A node shares the row of the input in its span, so a span is a
/// strip.
std::map<int, QRectF> arrange(const Canvas& canvas, const std::vector<PlanNode>& nodes) {
    std::map<int, QRectF> boxes;
    std::map<int, std::vector<const PlanNode*>> inputs;
    for (const PlanNode& node : nodes) {
        const double right = boxes.contains(node.parent) ? boxes[node.parent].left() - gap : 0;
        const double width = std::max((canvas.width(node.name, nameType) * 1.06 / canvas.em) + 0.8, narrowest);
        boxes[node.id] = {right - width, 0, width, nodeHeight};
        inputs[node.parent].push_back(&node);
    }
    int rows = 0;
    for (const PlanNode& node : nodes | std::views::filter([&](auto& one) { return inputs[one.id].empty(); })) {
        boxes[node.id].moveTop(rowPitch * rows++);
    }
    for (const PlanNode& node : nodes | std::views::reverse) {
        if (const auto& own = inputs[node.id]; !own.empty()) {
            const auto joined =
                std::ranges::find_if(own, [&](auto* input) { return node.span > 0 && input->span == node.span; });
            boxes[node.id].moveTop(boxes[(joined == own.end() ? own.front() : *joined)->id].top());
        }
    }
    return boxes;
}

class PlanGraph final : public Picture {
public:
    void paint(Canvas& canvas, const QRectF& area) override {
        const auto moment = canvas.scene.moment();
        const auto* query = analysis::queryAt(moment);
        if (query == nullptr) {
            canvas.hint(area, analysis::noQueryHint);
            return;
        }
        auto boxes = arrange(canvas, query->nodes);
        const QRectF whole = std::ranges::fold_left(boxes | std::views::values, QRectF(), &QRectF::united)
                                 .adjusted(-0.5, -0.5, 0.5, 0.5);
        const QRectF heading(area.topLeft(), QSizeF(area.width(), 1.4 * canvas.em));
        const QRectF body = area.adjusted(0, heading.height(), 0, 0);
        const double em = std::min({(canvas.scene.fillsFrame ? 2.6 : 1.3) * canvas.em, body.height() / whole.height(),
                                    std::max(body.width() / whole.width(), smallestEm)});
        hidden_ = std::max((whole.width() * em / body.width()) - 1, 0.0);
        offset_ = std::clamp(offset_, 0.0, hidden_);
        const std::string title = analysis::queryTitle(moment);
        canvas.text(heading, title, {.bold = true});
        canvas.text(heading.adjusted(canvas.width(title, {.bold = true}) + canvas.em, 0, 0, 0),
                    hidden_ > 0.01 ? "Drag sideways for the rest"
                                   : "Grey: one piece of code on Spark. Coloured: a crossing.",
                    {.size = 0.85, .muted = true, .align = Qt::AlignRight});
        const QPointF origin(body.left() + std::max((body.width() - (whole.width() * em)) / 2, 0.0) -
                                 (offset_ * body.width()),
                             body.center().y() - (whole.height() * em / 2));
        std::map<int, QRectF> spans;
        for (const PlanNode& node : query->nodes) {
            QRectF& box = boxes[node.id];
            box = {origin + ((box.topLeft() - whole.topLeft()) * em), box.size() * em};
            spans[node.span] |= box.adjusted(-0.35 * em, -0.35 * em, 0.35 * em, 0.35 * em);
        }
        spans.erase(0);
        canvas.em = em;
        for (const auto& [span, box] : spans) {
            canvas.box(box, faded(canvas.theme.muted, 0.25));
            canvas.spots.push_back(
                {box, {}, [span] {
                     return text("WholeStageCodegen ({})\nRows pass between these operators without being encoded.",
                                 span);
                 }});
        }
        for (const PlanNode& node : query->nodes | std::views::drop(1)) {
            paintEdge(canvas, boxes[node.id], boxes[node.parent]);
        }
        for (const PlanNode& node :
             query->nodes | std::views::filter([&](auto& one) { return boxes[one.id].intersects(area); })) {
            paintNode(canvas, node, analysis::metricsAt(moment, node), boxes[node.id]);
        }
        canvas.em = canvas.scene.em;
    }

    bool pan(double distance) override {
        return std::exchange(offset_, std::clamp(offset_ + distance, 0.0, hidden_)) != offset_;
    }

private:
    static void paintEdge(const Canvas& canvas, const QRectF& from, const QRectF& to) {
        QPainterPath path({from.right(), from.center().y()});
        if (const double rise = to.top() - from.top(); rise == 0) {
            path.lineTo(to.left(), to.center().y());
        } else {
            path.quadTo(to.center().x(), from.center().y(), to.center().x(), rise < 0 ? to.bottom() : to.top());
        }
        canvas.painter.strokePath(path, QPen(canvas.theme.muted, 0.16 * canvas.em));
    }

    static void paintNode(Canvas& canvas, const PlanNode& node, const std::optional<trace::OperatorMetrics>& ran,
                          const QRectF& box) {
        const double em = canvas.em;
        const bool selected = node.line > 0 && canvas.scene.selection.line == node.line;
        canvas.box(box, selected ? canvas.theme.highlight : canvas.theme.card,
                   node.crosses ? colorOf(node.boundary) : canvas.theme.border, 0.4, (node.crosses ? 0.25 : 0.08) * em);
        QRectF line(box.left(), box.top() + (0.2 * em), box.width(), 1.25 * em);
        canvas.text(line, node.name, nameType);
        std::string tip = text("{}{}\n{}", node.name, node.line > 0 ? text(" (line {})", node.line) : "", node.detail);
        const auto known = [&](Count value, const std::string& shown) {
            return value == 0 && canvas.scene.recording().run.ranOnSpark ? "–" : shown;
        };
        if (ran) {
            line.translate(0, 0.1 * em);
            for (const std::string& figure :
                 {known(ran->rows, showCount(ran->rows, "row")), known(ran->bytes, showBytes(ran->bytes)),
                  known(ran->time.count(), showDuration(ran->time))}) {
                line.translate(0, em);
                canvas.text(line, figure, {.size = 0.82, .muted = !node.crosses, .align = Qt::AlignHCenter});
            }
            tip += text("\nnumber of output rows: {}\n{}: {}", known(ran->rows, showCount(ran->rows)),
                        ran->returnedBytes > 0 ? "data sent to Python workers"
                        : node.crosses         ? "bytes that crossed"
                                               : "size of its output in memory",
                        known(ran->bytes, showBytes(ran->bytes)));
            tip +=
                ran->returnedBytes > 0 ? "\ndata returned from Python workers: " + showBytes(ran->returnedBytes) : "";
            tip += "\ntime in all tasks, without its inputs: " + showDuration(ran->time);
        } else {
            canvas.text(line.translated(0, 2 * em),
                        canvas.scene.recording().run.ranOnSpark ? "no figures" : "no task done",
                        {.size = 0.82, .muted = true, .align = Qt::AlignHCenter});
        }
        canvas.spots.push_back({box, analysis::focusOn(node), [tip] { return tip; }});
    }

    double offset_ = 0; ///< Both in widths of the picture.
    double hidden_ = 0;
};

} // namespace

std::unique_ptr<Picture> makePlanGraph() {
    return std::make_unique<PlanGraph>();
}

} // namespace crossings::ui
