#include "ui/player.h"

#include <QEvent>

namespace crossings::ui {

using namespace std::chrono_literals;
using analysis::Story;
using analysis::StoryTime;

Player::Player() : replay_(std::make_shared<analysis::Replay>()) {
    frames_.setTimerType(Qt::PreciseTimer);
    frames_.setInterval(16ms);
    connect(&frames_, &QTimer::timeout, this, [this] {
        const Duration elapsed = sinceFrame_.durationElapsed();
        sinceFrame_.restart();
        advance(elapsed);
    });
}

void Player::show(std::shared_ptr<const analysis::Replay> replay) {
    const auto previous = std::exchange(replay_, std::move(replay)); // tables refer to it until they are refreshed
    position_ = {};
    selection_ = {};
    playing_ = false;
    Q_EMIT shown();
    touch(true);
}

void Player::grew() {
    touch(false);
}

Scene Player::scene() const {
    return {replay_.get(), position_, theme_, em_, selection_};
}

void Player::setLook(const Theme& theme, double em) {
    theme_ = &theme;
    em_ = em;
    touch(true);
}

bool Player::isRunning() const {
    return !replay_->isEmpty() && replay_->recording().ending() == nullptr && !replay_->isCutShort();
}

void Player::setPlaying(bool playing) {
    playing_ = playing && (!replay_->isEmpty() || replay_->isCutShort());
    live_ = live_ && playing;
    if (playing_ && !isRunning() && position_ >= replay_->story().length()) {
        position_ = {};
    }
    touch(true);
}

void Player::seek(StoryTime position) {
    position_ = std::clamp(position, StoryTime(), replay_->story().length());
    live_ = live_ && !isRunning();
    touch(true);
}

void Player::step(int direction) {
    const auto& beats = replay_->story().beats();
    playing_ = false;
    if (direction > 0) {
        const auto next = std::ranges::upper_bound(beats, position_, {}, &Story::Beat::middle);
        seek(next == beats.end() ? replay_->story().length() : next->middle());
    } else {
        const auto next = std::ranges::lower_bound(beats, position_, {}, &Story::Beat::middle);
        seek(next == beats.begin() ? StoryTime() : std::prev(next)->middle());
    }
}

void Player::setSpeed(double speed) {
    speed_ = std::clamp(speed, 1.0 / 8, 8.0);
    touch(false);
}

void Player::setRealTime(bool realTime) {
    realTime_ = realTime;
    touch(false);
}

void Player::setLive(bool live) {
    live_ = live;
    playing_ = playing_ || (live && isRunning());
    touch(false);
}

void Player::select(const analysis::Focus& focus) {
    selection_ = analysis::completed(replay_->recording(), focus);
    touch(true);
}

void Player::advance(Duration elapsed) {
    const Story& story = replay_->story();
    if (playing_) {
        const auto stride = std::chrono::duration_cast<Duration>(elapsed * speed_);
        position_ = realTime_ ? story.at(story.realAt(position_) + stride) : position_ + stride;
        // Just behind the newest event, so that parcels are still seen to travel.
        position_ = std::clamp(position_, live_ ? std::max<StoryTime>(story.length() - 600ms, {}) : StoryTime(),
                               story.length());
        playing_ = isRunning() || position_ < story.length();
        touch(!playing_);
    }
    Follower* due = nullptr;
    bool waiting = false;
    for (Follower& follower : followers_) {
        follower.wait -= elapsed;
        if (follower.stale && follower.pane && follower.pane->isVisible()) {
            waiting = true;
            due = follower.wait <= (due != nullptr ? due->wait : Duration()) ? &follower : due;
        }
    }
    if (due != nullptr) {
        refresh(*due);
    }
    if (!playing_ && !waiting) {
        frames_.stop();
    }
}

void Player::touch(bool atOnce) {
    Q_EMIT changed();
    for (Follower& follower : followers_) {
        follower.stale = true;
        if (atOnce && follower.pane && follower.pane->isVisible()) {
            refresh(follower);
        }
    }
    if (!frames_.isActive()) {
        sinceFrame_.restart();
        frames_.start();
    }
}

void Player::refresh(Follower& follower) {
    const auto start = Clock::now();
    follower.stale = false;
    follower.refresh();
    follower.wait = std::clamp<Duration>((Clock::now() - start) * 100, 100ms, 3s);
}

void Player::follow(QWidget* pane, std::function<void()> refresh) {
    followers_.push_back({pane, std::move(refresh)});
    pane->installEventFilter(this);
}

bool Player::eventFilter(QObject* watched, QEvent* event) {
    for (std::size_t i = 0; event->type() == QEvent::Show && i < followers_.size(); ++i) {
        if (followers_[i].pane == watched && followers_[i].stale) {
            refresh(followers_[i]);
        }
    }
    return false;
}

} // namespace crossings::ui
