#include "ui/lessons/guide.h"

#include "base/text.h"
#include "ui/lessons/posters.h"
#include "ui/lessons/progress.h"

namespace crossings::ui {

Guide::Guide(Player& player, Runs& runs, OpenLesson& open) : player_(player), runs_(runs), open_(open), ahead_(runs) {
    connect(&ahead_, &RunAhead::arrived, this, [this] {
        if (waiting_ && stagerFor(open_).lacking(step().beats, place_.beat).empty()) {
            show(Motion::Plays);
        }
        Q_EMIT runArrived();
    });
}

Stager Guide::stagerFor(const OpenLesson& open) {
    return {open, [this](const trace::RunRequest& request) { return runs_.runsOf(request); }, shelf_};
}

void Guide::start(lesson::Order order, Place place) {
    order_ = std::move(order);
    choices_.clear();
    mayRun_ = std::ranges::all_of(order_.steps, [](const auto& one) { return !one.lesson || one.lesson->isBuiltIn(); });
    place_ = {.step = order_.steps.size()}; // no step, so that the first is entered
    moveTo(place, Motion::Plays);
}

void Guide::rest() {
    waiting_ = false;
    ahead_.want({}, 0);
}

void Guide::stopRunning() {
    mayRun_ = false;
    show(Motion::Still);
}

std::optional<Guide::Place> Guide::following() const {
    if (place_.beat + 1 < step().beats.size()) {
        return Place{place_.step, place_.beat + 1};
    }
    if (place_.step + 1 < order_.steps.size()) {
        return Place{place_.step + 1, 0};
    }
    return std::nullopt;
}

bool Guide::hasAnswerToReveal() const {
    return !revealed_ && (beat().quizzes() || std::holds_alternative<lesson::Hunt>(beat().show));
}

void Guide::next() {
    if (!std::exchange(mayRun_, true) && waiting_) {
        show(Motion::Plays);
        return;
    }
    if (player_.finishSpan()) {
        return;
    }
    if (hasAnswerToReveal()) {
        reveal();
        return;
    }
    if (step().lesson && place_.beat + 1 == step().beats.size()) {
        progress::noteDone(*step().lesson);
    }
    if (const auto place = following()) {
        moveTo(*place, Motion::Plays);
    } else if (order_.steps.size() == 1) {
        Q_EMIT ended();
    }
}

void Guide::back() {
    if (place_.beat > 0) {
        moveTo({place_.step, place_.beat - 1}, Motion::Still);
    } else if (place_.step > 0) {
        moveTo({place_.step - 1, order_.steps[place_.step - 1].beats.size() - 1}, Motion::Still);
    }
}

void Guide::goTo(Place place) {
    mayRun_ = true;
    moveTo(place, Motion::Plays);
}

void Guide::moveTo(Place place, Motion motion) {
    const bool entersStep = std::exchange(place_, place).step != place.step;
    if (entersStep) {
        if (step().lesson) {
            open_ = OpenLesson(*step().lesson);
        }
        Q_EMIT stepEntered();
    }
    revealed_ = beat().quizzes() && choices_.contains(place_);
    if (step().lesson) {
        progress::noteBeat(*step().lesson, beat().title);
    }
    show(motion);
}

void Guide::setKnobs(lesson::KnobPositions positions) {
    open_.positions = std::move(positions);
    mayRun_ = true;
    show(Motion::Plays);
}

Staged Guide::preview(Place place) {
    const lesson::Order::Step& owner = order_.steps.at(place.step);
    const OpenLesson other = owner.lesson && place.step != place_.step ? OpenLesson(*owner.lesson) : open_;
    const Stager stager = stagerFor(other);
    const lesson::Beat& shown = beatAt(place);
    Staged staged{.say = lesson::Figures(other.lesson).fill(shown.say)};
    try {
        staged = stager.wordsOf(shown);
        if (const auto lacking = stager.lacking(owner.beats, place.beat); lacking.empty()) {
            staged = stager.stage(shown);
        } else if (mayRun_) {
            staged.poster = makeNotice(text("Running {}…", lacking.front().title));
        } else {
            staged.poster = makeNotice("Press Next to run this lesson's scripts.");
        }
    } catch (const Error& error) {
        staged.poster = makeNotice(text("There is nothing to show: {}", error.what()));
    }
    return staged;
}

void Guide::show(Motion motion) {
    waiting_ = !stagerFor(open_).lacking(step().beats, place_.beat).empty();
    staged_ = preview(place_);
    settlePrediction();
    Q_EMIT beatShown();
    play(motion);
    runAhead();
    Q_EMIT changed();
}

void Guide::play(Motion motion) {
    if (!staged_.poster && player_.replay() == staged_.run && player_.beside() == staged_.beside) {
        player_.setTopic(staged_.topic); // one picture zooms into another only if they are of the same runs
    }
    player_.show(staged_.run, staged_.topic);
    player_.setBeside(staged_.beside);
    player_.setHousekeeping(staged_.housekeeping);
    player_.select(staged_.focus);
    player_.light(staged_.lit);
    if (staged_.poster) {
        player_.seekToEnd();
        player_.showPoster(staged_.poster);
        return;
    }
    player_.playSpan({motion == Motion::Plays ? staged_.span.start : staged_.span.end, staged_.span.end});
}

/// For the rest of this lesson, and then for the next.
void Guide::runAhead() {
    std::vector<trace::RunRequest> wanted;
    const auto add = [&](const OpenLesson& open, const std::vector<lesson::Beat>& beats, std::size_t first) {
        for (std::size_t index = first; index < beats.size(); ++index) {
            wanted.append_range(stagerFor(open).lacking(beats, index));
        }
    };
    if (mayRun_) {
        add(open_, step().beats, place_.beat);
        if (place_.step + 1 < order_.steps.size() && order_.steps[place_.step + 1].lesson) {
            add(OpenLesson(*order_.steps[place_.step + 1].lesson), order_.steps[place_.step + 1].beats, 0);
        } else if (order_.sequel && order_.sequel->isBuiltIn()) {
            add(OpenLesson(*order_.sequel), order_.sequel->beats, 0);
        }
    }
    ahead_.want(wanted, mayRun_ ? stagerFor(open_).lacking(step().beats, place_.beat).size() : 0);
}

std::optional<std::size_t> Guide::chosen() const {
    return choices_.contains(place_) ? std::optional(choices_.at(place_)) : std::nullopt;
}

void Guide::choose(std::size_t choice) {
    choices_[place_] = choice;
    const lesson::Choice& chosen = beat().choices.at(choice);
    progress::noteAnswer({open_.lesson.name, beat().title, chosen.text,
                          beat().predicts() ? std::nullopt : std::optional(chosen.correct)});
    if (beat().predicts()) {
        progress::notePrediction(open_.lesson, chosen.text);
    } else {
        revealed_ = true;
    }
    Q_EMIT changed();
}

void Guide::reveal() {
    if (!std::exchange(revealed_, true)) {
        Q_EMIT changed();
    }
}

void Guide::settlePrediction() {
    verdict_.clear();
    const auto asked = lesson::predictionSettledAt(step().beats, place_.beat);
    if (!asked || waiting_) {
        return;
    }
    const auto& choices = step().beats[*asked].choices;
    std::optional<std::size_t> right;
    try {
        right = stagerFor(open_).answerTo(step().beats[*asked]);
    } catch (const Error& error) { // a recorded run is missing
        verdict_ = error.what();
    }
    if (!right) {
        return;
    }
    const auto predicted = choices_.find({place_.step, *asked});
    if (predicted == choices_.end()) {
        verdict_ = text("The answer to “{}” is: {}.", step().beats[*asked].title, choices[*right].text);
        return;
    }
    const bool hit = predicted->second == right;
    if (!open_.hasTurnedKnobs()) { // or trying another value would change what they hand in
        progress::noteVerdict(open_.lesson, hit);
        progress::noteAnswer({open_.lesson.name, step().beats[*asked].title, choices[predicted->second].text, hit});
    }
    verdict_ = text("{}: {}.", hit ? "You predicted it" : "The run says otherwise", choices[*right].text);
}

} // namespace crossings::ui
