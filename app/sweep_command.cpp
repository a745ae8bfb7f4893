#include "analysis/narration.h"
#include "analysis/sweep_chart.h"
#include "app/commands.h"
#include "app/lesson_names.h"
#include "base/platform.h"
#include "base/text.h"
#include "trace/recording_file.h"
#include "ui/lessons/users_course.h"

#include <ranges>

namespace crossings::app {
namespace {

std::vector<trace::RunRequest> requestsFor(const SweepOptions& options) {
    const auto lesson = lessonNamed(options.base.script);
    std::vector<trace::RunRequest> variants(lesson ? 0 : 1, options.base);
    for (const std::string& name : options.variants) {
        if (!lesson || !std::ranges::contains(lesson->variants, name, &lesson::Variant::name)) {
            fail("{} has no variant '{}'.", options.base.script.string(), name);
        }
    }
    for (const lesson::Variant& variant : lesson ? lesson->variants : std::vector<lesson::Variant>()) {
        if (options.variants.empty() || std::ranges::contains(options.variants, variant.name)) {
            const auto own = lesson::requestFor(*lesson, variant, lesson::initialPositions(*lesson));
            trace::RunRequest& request = variants.emplace_back(options.base);
            std::tie(request.title, request.script, request.arguments) = std::tie(own.title, own.script, own.arguments);
            request.settings.insert(own.settings.begin(), own.settings.end());
        }
    }
    for (trace::RunRequest& request : variants) {
        request.title = lesson ? request.title : request.script.filename().string();
        request.source = readScript(request.script); // so that an edit meanwhile cannot change the later points
    }
    return lesson::planSweep(variants, lesson ? lesson->knobs : std::vector<lesson::Knob>(), options.axes,
                             options.repeats);
}

} // namespace

int sweep(const SweepOptions& options) {
    const auto requests = requestsFor(options);
    requireDistinct({options.base.script, options.save});
    trace::requireRoomForRecording(options.save);
    platform::catchInterrupts();
    Draft draft(options.save);
    auto file = draft.open();
    std::deque<analysis::Replay> runs;
    std::vector<const analysis::Replay*> finished;
    for (const trace::RunRequest& request : requests) {
        print(stderr, text("{} of {}: {} … ", runs.size() + 1, requests.size(), request.title));
        analysis::Replay& replay = runs.emplace_back();
        record(request, replay, [] { return true; });
        print(stderr, (replay.recording().end->outcome == trace::Outcome::Succeeded
                           ? analysis::Cell(analysis::jobTime(replay.recording())).show()
                           : analysis::outcome(replay)) +
                          "\n");
        if (replay.recording().end->outcome != trace::Outcome::Stopped) {
            file.write(finished.emplace_back(&replay)->file(trace::Data::Withheld));
            file.flush();
        }
        if (platform::interrupted()) {
            break;
        }
    }
    if (!finished.empty()) {
        draft.commit();
        print(stdout, analysis::toText(analysis::toTable(analysis::sweepChart(finished, {}))));
    }
    return platform::interrupted()                                                            ? Interrupted
           : std::ranges::all_of(runs, [](auto& run) { return run.recording().hasFailed(); }) ? Failure
                                                                                              : Success;
}

} // namespace crossings::app
