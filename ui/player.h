#pragma once

#include "ui/picture.h"

#include <QElapsedTimer>
#include <QPointer>
#include <QTimer>
#include <QWidget>

namespace crossings::ui {

/// The run on show, its playhead and its selection. Panes follow this, and never call each other.
class Player : public QObject {
    Q_OBJECT

public:
    Player();

    void show(std::shared_ptr<const analysis::Replay> replay, std::optional<analysis::Topic> topic = {});
    const std::shared_ptr<const analysis::Replay>& replay() const { return replay_; }
    /// The run on show has more events.
    void grew();
    Scene scene() const;
    void setLook(const Theme& theme, double em, double smallestType = 0);
    const Theme& theme() const { return *theme_; }

    void setPlaying(bool playing);
    bool isPlaying() const { return playing_; }
    void seek(analysis::StoryTime position);
    void seekToEnd() { seek(length()); }
    analysis::StoryTime length() const { return scene().length(); }
    const analysis::Story& story() const { return told_->story; }
    analysis::StoryTime position() const { return position_; }
    /// To the next (1) or previous (-1) notable crossing, caught half-way.
    void step(int direction);
    void setSpeed(double speed);
    double speed() const { return speed_; }
    void setRealTime(bool realTime);
    bool isRealTime() const { return realTime_; }
    void setLive(bool live);
    bool isLive() const { return live_; }
    bool isRunning() const;

    /// The playhead stays at the same moment of the run. From the end, or into a close-up, it plays from the start.
    void setTopic(analysis::Topic topic);
    analysis::Topic topic() const { return topic_; }
    /// From a close-up to its scene, or from a scene to the map. False if there is nothing further out.
    bool goOut();
    void setHousekeeping(bool shown);
    bool showsHousekeeping() const { return housekeeping_; }
    /// A run to play next to this one, or null.
    void setBeside(std::shared_ptr<const analysis::Replay> other);
    const std::shared_ptr<const analysis::Replay>& beside() const { return beside_; }

    /// In place of the run, until another is shown or the scene is changed.
    void showPoster(std::shared_ptr<Poster> poster);
    const std::shared_ptr<Poster>& poster() const { return poster_; }
    /// Points at those parts of the picture, for as long again.
    void light(std::vector<std::string> parts);
    /// Plays that stretch, and pauses at its end.
    void playSpan(analysis::Span span);
    /// Goes to the end of such a stretch. False unless it was on its way there.
    bool finishSpan();

    void select(const analysis::Focus& focus);
    const analysis::Focus& selection() const { return selection_; }

    /// Calls `refresh` after any change, while `pane` is visible. During playback panes take turns, one to a frame,
    /// and a slow one comes round less often, so that the map stays smooth.
    void follow(QWidget* pane, std::function<void()> refresh);
    /// Moves the playhead on by that much wall time, as the frame timer does.
    void advance(Duration elapsed);

Q_SIGNALS:
    /// For what must follow every frame.
    void changed();
    void shown();
    /// Just before the picture changes.
    void leavingTopic(crossings::analysis::Topic next);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct Follower {
        QPointer<QWidget> pane;
        std::function<void()> refresh;
        bool stale = true;
        Duration wait{};
    };

    /// Keeps the playhead at its moment of the run when the story changes under it.
    void retell();
    void leaveLessonsPicture();
    void touch(bool atOnce);
    void refresh(Follower& follower);

    std::shared_ptr<const analysis::Replay> replay_;
    std::shared_ptr<const analysis::Replay> beside_;
    std::shared_ptr<const analysis::Telling> told_; ///< The one that the position is in.
    analysis::Topic topic_ = analysis::Topic::Map;
    /// Where the playhead was before a close-up, which lasts no time at all in the run.
    std::pair<analysis::Topic, analysis::StoryTime> outside_;
    std::shared_ptr<Poster> poster_;
    std::vector<std::string> lit_;
    std::optional<analysis::StoryTime> spanEnd_;
    bool housekeeping_ = false;
    const Theme* theme_ = &Theme::get(false);
    double em_ = 13;
    double smallestType_ = 0;
    analysis::StoryTime position_{};
    analysis::Focus selection_;
    bool playing_ = false;
    bool realTime_ = false;
    bool live_ = false;
    double speed_ = 1;
    QTimer frames_;
    QElapsedTimer sinceFrame_;
    std::deque<Follower> followers_;
};

} // namespace crossings::ui
