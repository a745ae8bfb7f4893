#include "ui/publish/press.h"

#include "base/text.h"
#include "ui/lessons/posters.h"
#include "ui/scenes/scene_picture.h"

#include <thread>

namespace crossings::ui {

Press::Press(const Publishing& request, const Progress& progress)
    : request_(request), progress_(progress), runs_([this](const trace::RunRequest& wanted) { return run(wanted); }) {
    for (const lesson::Order::Step& step : request.order.steps) {
        beats_ += step.beats.size();
    }
}

void Press::tick() const {
    if (!progress_(double(done_) / double(beats_))) {
        throw Cancelled();
    }
}

void Press::advance() {
    ++done_;
    tick();
}

std::shared_ptr<const analysis::Replay> Press::run(const trace::RunRequest& request) const {
    const auto replay = std::make_shared<analysis::Replay>();
    trace::Inbox inbox;
    const std::jthread engine([&](const std::stop_token& stop) { request_.engine(request, inbox, stop); });
    while (!replay->recording().end) {
        replay->append(inbox.take(std::chrono::milliseconds(20)));
        tick();
    }
    replay->disclose(request_.data);
    return replay;
}

Press::Proof Press::proofOf(const Stager& stager, const OpenLesson& open, lesson::Beat beat) const {
    if (std::holds_alternative<lesson::Hunt>(beat.show)) { // there is no editor to click in
        beat.show = lesson::Code{};
        beat.say = "Which of these lines turn objects into bytes? Make up your mind before you go on.";
    }
    Proof proof{.answer = stager.answerTo(beat)};
    try {
        proof.staged = stager.stage(beat);
    } catch (const Error& error) {
        if (!open.hasTurnedKnobs()) {
            throw;
        }
        proof.staged = stager.wordsOf(beat);
        proof.staged.poster = makeNotice(text("There is nothing to show: {}", error.what()));
    }
    for (auto* run : {&proof.staged.run, &proof.staged.beside}) {
        if (*run) {
            *run = analysis::Replay::disclosed(*run, request_.data);
        }
    }
    if (!std::holds_alternative<lesson::Code>(beat.show)) {
        proof.lines = lesson::excerptFor(open.lesson, beat);
    }
    return proof;
}

std::vector<Press::Proof> Press::proofsOf(const lesson::Order::Step& step,
                                          const std::optional<lesson::KnobPositions>& positions) {
    OpenLesson open = step.lesson ? OpenLesson(*step.lesson) : OpenLesson();
    open.positions = positions.value_or(open.positions);
    lesson::Shelf shelf;
    runs_.forget();
    const Stager stager(open, [this](const trace::RunRequest& request) { return runs_.runsOf(request); }, shelf);
    std::vector<Proof> proofs;
    for (const lesson::Beat& beat : step.beats) {
        try {
            proofs.push_back(proofOf(stager, open, beat));
        } catch (const Error& error) {
            fail("{}, in “{}”: {}", step.title, beat.title, error.what());
        }
    }
    return proofs;
}

void paintPublished(Canvas& canvas, QSize size) {
    makeScenePicture()->paint(canvas, QRectF({}, size).adjusted(6, 6, -6, -6));
}

} // namespace crossings::ui
