#pragma once

#include "lesson/order.h"
#include "ui/lessons/run_ahead.h"
#include "ui/lessons/staging.h"
#include "ui/player.h"

namespace crossings::ui {

/// Takes the player through the beats of a lesson or a running order, and keeps the learner's answers. It has no
/// widget.
class Guide : public QObject {
    Q_OBJECT

public:
    struct Place {
        std::size_t step = 0;
        std::size_t beat = 0;
        auto operator<=>(const Place&) const = default;
    };

    /// It puts each lesson that it comes to in `open`.
    Guide(Player& player, Runs& runs, OpenLesson& open);

    /// A lesson from elsewhere runs nothing until the user has moved on in it, since opening a file never runs it.
    void start(lesson::Order order, Place place);
    /// Until it is next told to go somewhere.
    void rest();

    /// Nothing more is run until the user moves on.
    void stopRunning();

    /// It first finishes what is moving, and reveals what was asked.
    void next();
    /// To that beat as it ended.
    void back();
    void goTo(Place place);
    /// Shows the beat again, from its start.
    void repeat() { goTo(place_); }
    void choose(std::size_t choice);
    void reveal();
    void setKnobs(lesson::KnobPositions positions);

    const lesson::Order& order() const { return order_; }
    Place place() const { return place_; }
    const lesson::Order::Step& step() const { return order_.steps.at(place_.step); }
    const lesson::Beat& beatAt(Place place) const { return order_.steps.at(place.step).beats.at(place.beat); }
    const lesson::Beat& beat() const { return beatAt(place_); }
    std::optional<Place> following() const;
    const OpenLesson& open() const { return open_; }
    const Staged& staged() const { return staged_; }
    /// With a notice for its picture, if it cannot be shown yet.
    Staged preview(Place place);
    bool isWaiting() const { return waiting_; }
    /// It waits for a run that is under way.
    bool isHeldUp() const { return waiting_ && mayRun_; }
    bool isRunningAhead() const { return ahead_.isBusy(); }

    bool hasAnswerToReveal() const;
    bool isRevealed() const { return revealed_; }
    std::optional<std::size_t> chosen() const;
    /// How the prediction that this beat settles came out. Empty if it settles none.
    const std::string& verdict() const { return verdict_; }

Q_SIGNALS:
    /// Before its first beat is shown.
    void stepEntered();
    void beatShown();
    void runArrived();
    /// Of anything that a card shows.
    void changed();
    /// Next was pressed on the last beat of a lesson alone.
    void ended();

private:
    enum class Motion : std::uint8_t { Plays, Still };

    Stager stagerFor(const OpenLesson& open);
    void moveTo(Place place, Motion motion);
    void show(Motion motion);
    void play(Motion motion);
    void runAhead();
    void settlePrediction();

    Player& player_;
    Runs& runs_;
    OpenLesson& open_;
    RunAhead ahead_;
    lesson::Shelf shelf_;
    lesson::Order order_;
    Place place_;
    Staged staged_;
    std::map<Place, std::size_t> choices_;
    std::string verdict_;
    bool revealed_ = false;
    bool waiting_ = false;
    bool mayRun_ = false;
};

} // namespace crossings::ui
