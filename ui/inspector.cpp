#include "ui/inspector.h"

#include "analysis/findings.h"
#include "analysis/narration.h"
#include "analysis/vocabulary.h"
#include "base/text.h"
#include "ui/widgets.h"

#include <QTextBrowser>

namespace crossings::ui {
namespace {

using analysis::termFor;

Explanation ofCrossing(const trace::Recording& recording, const trace::Crossing& crossing) {
    Explanation about{"Crossing", termFor(crossing.boundary).route, analysis::describe(recording, crossing)};
    about.facts = {{"Format", analysis::formatName(crossing)}, {"Bytes", showCount(crossing.bytes)}};
    if (crossing.encodedBytes != crossing.bytes) {
        about.facts.emplace_back("Uncompressed", showCount(crossing.encodedBytes));
    }
    if (!recording.run.ranOnSpark) {
        about.facts.emplace_back("Wall, CPU", showDuration(crossing.wall) + ", " + showDuration(crossing.cpu));
    }
    if (crossing.line > 0) {
        about.facts.emplace_back("Script line", std::to_string(crossing.line));
    }
    return about;
}

Explanation ofTask(const trace::Recording& recording, const trace::Task& task, Time time) {
    Explanation about{"Task", text("Task {} of stage {}", task.id, trace::stageName(task.stage)),
                      text("{} on {}. {}", analysis::statusName(task.statusAt(time)),
                           analysis::placeName(recording, {trace::Site::Executor, task.executor}),
                           task.ended <= time ? task.failure : "")};
    for (const auto& term : analysis::metricTerms()) {
        if (task.ended <= time && task.metrics[term.metric] > 0) {
            about.facts.emplace_back(term.name, term.cell(task.metrics).show());
        }
    }
    return about;
}

Explanation ofStage(const trace::Recording& recording, const trace::Stage& stage, Time time) {
    std::vector<std::string> calls;
    calls.reserve(stage.operations.size());
    for (const auto& operation : stage.operations) {
        calls.push_back(operation.name);
    }
    return {"Stage",
            text("Stage {}: {}", trace::stageName(stage.id), stage.name),
            join(calls, " → "),
            {{"Status", analysis::statusName(stage.statusAt(time))},
             {"Tasks done",
              text("{} of {}", showCount(stage.group.sumsAt(recording.tasks, time).succeeded), showCount(stage.tasks))},
             {"Duration", analysis::Cell(stage.elapsedAt(time)).show()}}};
}

Explanation ofLine(const trace::Recording& recording, int line, Time time) {
    Explanation about{"Script line", text("Line {}", line)};
    for (const auto& finding : analysis::findings(recording, time)) {
        about.body += finding.line == line ? finding.message() + " " : "";
    }
    if (const auto sent = recording.lines.find(line); sent != recording.lines.end()) {
        for (const auto& term : analysis::boundaryTerms()) {
            if (const Bytes bytes = sent->second[term.boundary].at(time); bytes > 0) {
                about.facts.emplace_back(term.name, showBytes(bytes));
            }
        }
    }
    if (const auto cell = std::ranges::find_last(recording.cells, line, &trace::CellRun::line);
        !cell.empty() && about.body.empty()) {
        about.body = analysis::describe(recording, cell.front());
    }
    if (about.facts.empty() && about.body.empty()) {
        about.body = "Nothing has crossed a boundary from this line.";
    }
    return about;
}

Explanation ofBoundary(const trace::Recording& recording, const analysis::BoundaryTerm& term, Time time) {
    Explanation about{text("Boundary: {}", term.name), term.route, term.explanation};
    if (const auto totals = recording.totals[term.boundary].at(time); totals.bytes > 0) {
        about.facts = {{"Bytes so far", showBytes(totals.bytes)},
                       {"Encoding", figure(recording, analysis::Unit::Time, totals.encodeTime.count()).show()},
                       {"Decoding", figure(recording, analysis::Unit::Time, totals.decodeTime.count()).show()}};
    } else if (!recording.knows(term.boundary)) {
        about.facts = {{"Bytes", "not in the log"}};
    }
    return about;
}

QString toHtml(const Explanation& about, const Theme& theme) {
    const auto safe = [](const std::string& words) { return qt(words).toHtmlEscaped(); };
    QString html =
        QString("<div style='color:%1; font-size:small; font-weight:600'>%2</div><div "
                "style='font-weight:600'>%3</div><div>%4</div>"
                "<table width='100%' style='margin-top:4px'>")
            .arg(theme.muted.name(), qt(about.kind).toUpper().toHtmlEscaped(), safe(about.title), safe(about.body));
    for (const auto& [name, value] : about.facts) {
        html += QString("<tr><td style='color:%1'>%2</td><td align='right'>%3</td></tr>")
                    .arg(theme.muted.name(), safe(name), safe(value));
    }
    return html + "</table>";
}

} // namespace

std::string Explanation::asText() const {
    std::string all = title + "\n" + body;
    for (const auto& [name, value] : facts) {
        all += text("\n{}: {}", name, value);
    }
    return all;
}

Explanation explain(const Scene& scene, const analysis::Focus& focus) {
    const trace::Recording& recording = scene.recording();
    if (focus.crossing != trace::none) {
        return ofCrossing(recording, recording.crossings.at(focus.crossing));
    }
    if (const auto* task = recording.findTask(focus.task)) {
        return ofTask(recording, *task, scene.time());
    }
    if (const auto* stage = recording.findStage(focus.stage); stage != nullptr && !focus.fromLine) {
        return ofStage(recording, *stage, scene.time());
    }
    if (focus.line > 0) {
        return ofLine(recording, focus.line, scene.time());
    }
    for (const auto& term : analysis::boundaryTerms()) {
        if (focus.has(term.boundary)) {
            return ofBoundary(recording, term, scene.time());
        }
    }
    return {
        "Inspector", "Click anything",
        "A path, a record, a bar, a task or a line of the script is explained here, and lights up in the other panes."};
}

QWidget* makeInspector(Player& player) {
    auto* view = new QTextBrowser;
    view->setAccessibleName("Explanation of the selection");
    view->setObjectName("explanation");
    view->setFrameShape(QFrame::NoFrame);
    view->setFocusPolicy(Qt::TabFocus);
    player.follow(view, [view, &player, shown = QString()]() mutable {
        if (const QString html = toHtml(explain(player.scene(), player.selection()), player.theme()); html != shown) {
            view->setHtml(shown = html);
        }
    });
    return view;
}

} // namespace crossings::ui
