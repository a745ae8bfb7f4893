#include "analysis/report.h"
#include "app/commands.h"
#include "base/platform.h"
#include "base/text.h"
#include "session/session.h"
#include "trace/recording_file.h"

#include <indicators/progress_bar.hpp>

#include <set>
#include <thread>

namespace crossings::app {
namespace {

using namespace std::chrono_literals;

/// Keeps a progress bar on the last line of a terminal, out of the way of what the script prints.
class Terminal {
public:
    Terminal() {
        using namespace indicators::option;
        bar_.set_option(BarWidth(30));
        bar_.set_option(Lead(">"));
    }

    void pass(trace::Stream stream, std::string_view words) {
        const std::scoped_lock lock(mutex_);
        erase();
        std::FILE* target = stream == trace::Stream::DriverOut ? stdout : stderr;
        print(target, words);
        midLine_ = !words.ends_with('\n');
        readerLeft_ = readerLeft_ || (std::ferror(target) != 0 && target == stdout);
    }

    void show(const analysis::Replay& replay) {
        const std::scoped_lock lock(mutex_);
        erase();
        const trace::Stage* stage = analysis::Moment{replay}.stage();
        if (interactive_ && !midLine_ && stage != nullptr && stage->ended == trace::never) {
            const auto sums = stage->group.sumsAt(replay.recording().tasks, trace::atTheEnd);
            bar_.set_option(indicators::option::PrefixText(text("Stage {} ", trace::stageName(stage->id))));
            bar_.set_option(
                indicators::option::PostfixText(text("({} + {}) / {}", sums.succeeded, sums.running(), stage->tasks)));
            bar_.set_progress(std::min<Count>(100 * sums.succeeded / std::max(stage->tasks, 1), 99));
            drawn_ = true;
        }
    }

    /// As when stdout is piped into head, after which nobody wants the rest.
    bool readerLeft() const { return readerLeft_; }

private:
    void erase() {
        if (std::exchange(drawn_, false)) {
            print(stderr, "\r\033[K");
        }
    }

    std::mutex mutex_;
    indicators::ProgressBar bar_{indicators::option::Stream(std::cerr)};
    bool interactive_ = platform::isTerminal(2);
    bool drawn_ = false;
    bool midLine_ = false;
    std::atomic<bool> readerLeft_ = false;
};

/// Opened before the run, so that a place that cannot be written is known before any time is spent.
class Output {
public:
    explicit Output(const Path& path) {
        if (!path.empty()) {
            file_.emplace(draft_.emplace(path).open());
        }
    }
    void fill(const std::function<std::string()>& contents) {
        if (file_) {
            file_->write(contents());
            file_->flush();
            draft_->commit();
        }
    }

private:
    std::optional<Draft> draft_;
    std::optional<OutputFile> file_;
};

} // namespace

void record(const trace::RunRequest& request, analysis::Replay& replay, const std::function<bool()>& grew) {
    trace::Inbox inbox;
    std::jthread engine([&](const std::stop_token& stop) { session::run(request, inbox, stop); });
    while (!replay.recording().end) {
        replay.append(inbox.take(50ms));
        if (!grew() || platform::interrupted()) {
            engine.request_stop();
        }
    }
}

void requireDistinct(std::initializer_list<Path> files) {
    std::set<Path> seen;
    for (const Path& file : files) {
        if (!file.empty() && !is_other(file) && !seen.insert(weakly_canonical(absolute(file))).second) {
            fail("{} is named twice, and one use would overwrite the other.", file.string());
        }
    }
}

int run(RunOptions options, analysis::Replay& replay) {
    platform::catchInterrupts();
    trace::RunRequest& request = options.request;
    requireDistinct({request.script, options.save, options.report});
    trace::requireRoomForRecording(options.save);
    requireSameKind(options.report, analysis::reportStart, "a report of Crossings'");
    // A mistyped name must not cost the recording of an earlier run.
    Output recording(!exists(request.script) && exists(options.save) ? Path() : options.save);
    Output report(options.report);
    if (request.title.empty()) {
        request.title =
            trimmed(request.script.filename().string() + " " + join(Secrets::hideOptions(request.arguments), " "));
    }
    Terminal terminal;
    request.terminal = [&](trace::Stream stream, std::string_view words) { terminal.pass(stream, words); };
    record(request, replay, [&] {
        terminal.show(replay);
        return !terminal.readerLeft();
    });
    recording.fill([&] { return replay.file(options.data); });
    replay.disclose(options.data);
    report.fill([&] { return analysis::reportJson(replay); });
    print(stderr, "\n" + analysis::summaryText(replay));
    const trace::Outcome outcome = replay.recording().end->outcome;
    return outcome == trace::Outcome::Succeeded ? Success : outcome == trace::Outcome::Failed ? Failure : Interrupted;
}

} // namespace crossings::app
