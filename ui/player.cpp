#include "ui/player.h"

#include <QEvent>

namespace crossings::ui {

using namespace std::chrono_literals;
using analysis::Story;
using analysis::StoryTime;

Player::Player() : replay_(std::make_shared<analysis::Replay>()), told_(replay_->tell({})) {
    frames_.setTimerType(Qt::PreciseTimer);
    frames_.setInterval(16ms);
    connect(&frames_, &QTimer::timeout, this, [this] {
        const Duration elapsed = sinceFrame_.durationElapsed();
        sinceFrame_.restart();
        advance(elapsed);
    });
}

void Player::show(std::shared_ptr<const analysis::Replay> replay, std::optional<analysis::Topic> topic) {
    const auto previous = std::exchange(replay_, std::move(replay)); // tables refer to it until they are refreshed
    leaveLessonsPicture();
    position_ = {};
    selection_ = {};
    playing_ = false;
    topic_ = topic.value_or(topic_);
    outside_.second = {};
    told_ = replay_->tell(scene().subject());
    Q_EMIT shown();
    touch(true);
}

void Player::retell() {
    const auto before = std::exchange(told_, replay_->tell(scene().subject()));
    if (before == told_ || before->story.beats() == story().beats()) {
        position_ = std::min(position_, length());
    } else if (!isRunning() && !playing_ && position_ >= before->story.length()) {
        position_ = length();
    } else {
        position_ = position_ > StoryTime() ? story().at(before->story.realAt(position_)) : StoryTime();
    }
}

void Player::setTopic(analysis::Topic topic) {
    using analysis::Topic;
    const bool replays = topic == Topic::Record || (topic != Topic::Map && position_ >= length());
    if (topic == topic_ && topic != Topic::Record) {
        return;
    }
    if (topic != topic_) {
        Q_EMIT leavingTopic(topic);
    }
    leaveLessonsPicture();
    if (topic == Topic::Record && topic_ != Topic::Record) {
        outside_ = {topic_, position_};
    }
    const bool returns = std::exchange(topic_, topic) == Topic::Record && topic == outside_.first;
    retell();
    if (returns) {
        playing_ = false;
        position_ = std::min(outside_.second, length());
    } else if (replays) {
        position_ = {};
        playing_ = !replay_->isEmpty();
    }
    touch(true);
}

bool Player::goOut() {
    if (topic_ == analysis::Topic::Map || poster_) {
        return false;
    }
    setTopic(topic_ == analysis::Topic::Record ? outside_.first : analysis::Topic::Map);
    return true;
}

void Player::setHousekeeping(bool shown) {
    housekeeping_ = shown;
    retell();
    touch(true);
}

void Player::setBeside(std::shared_ptr<const analysis::Replay> other) {
    const bool atEnd = position_ >= length();
    beside_ = std::move(other);
    seek(atEnd ? length() : position_);
}

void Player::grew() {
    retell();
    touch(false);
}

Scene Player::scene() const {
    Scene scene{replay_.get(), position_, theme_, em_, selection_};
    scene.topic = topic_;
    scene.smallestType = smallestType_;
    scene.housekeeping = housekeeping_;
    scene.poster = poster_;
    scene.lit = lit_;
    if (beside_ && !replay_->isEmpty()) {
        scene.beside.push_back(beside_.get());
    }
    return scene;
}

void Player::setLook(const Theme& theme, double em, double smallestType) {
    smallestType_ = smallestType;
    theme_ = &theme;
    em_ = em;
    touch(true);
}

bool Player::isRunning() const {
    return !replay_->isEmpty() && replay_->recording().ending() == nullptr && !replay_->isCutShort();
}

void Player::setPlaying(bool playing) {
    playing_ = playing && !poster_ && (!replay_->isEmpty() || replay_->isCutShort());
    live_ = live_ && playing;
    if (playing_ && !isRunning() && position_ >= length()) {
        position_ = {};
    }
    touch(true);
}

void Player::seek(StoryTime position) {
    position_ = std::clamp(position, StoryTime(), length());
    if (spanEnd_ && position_ >= *spanEnd_) {
        spanEnd_.reset();
    }
    live_ = live_ && !isRunning();
    touch(true);
}

void Player::step(int direction) {
    const auto& beats = story().beats();
    playing_ = false;
    if (direction > 0) {
        const auto next = std::ranges::upper_bound(beats, position_, {}, &Story::Beat::middle);
        seek(next == beats.end() ? length() : next->middle());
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

void Player::leaveLessonsPicture() {
    poster_.reset();
    lit_.clear();
    spanEnd_.reset();
}

void Player::showPoster(std::shared_ptr<Poster> poster) {
    poster_ = std::move(poster);
    setPlaying(false);
}

void Player::light(std::vector<std::string> parts) {
    lit_ = std::move(parts);
    touch(true);
}

void Player::playSpan(analysis::Span span) {
    spanEnd_ = span.end;
    playing_ = span.start < span.end;
    seek(span.start);
}

bool Player::finishSpan() {
    if (!spanEnd_) {
        return false;
    }
    playing_ = false;
    seek(*std::exchange(spanEnd_, std::nullopt));
    return true;
}

void Player::select(const analysis::Focus& focus) {
    selection_ = analysis::completed(replay_->recording(), focus);
    retell();
    touch(true);
}

void Player::advance(Duration elapsed) {
    retell();
    const Story& story = told_->story;
    if (playing_) {
        const auto stride = std::chrono::duration_cast<Duration>(elapsed * speed_);
        position_ =
            realTime_ && position_ < story.closing() ? story.at(story.realAt(position_) + stride) : position_ + stride;
        // Just behind the newest event, so that bytes are still seen to travel.
        position_ =
            std::clamp(position_, live_ ? std::max<StoryTime>(story.length() - 1400ms, {}) : StoryTime(), length());
        playing_ = isRunning() || position_ < length();
        if (spanEnd_ && position_ >= std::min(*spanEnd_, length())) {
            position_ = std::min(*std::exchange(spanEnd_, std::nullopt), length());
            playing_ = false;
        }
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
