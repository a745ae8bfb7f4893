#pragma once

#include "lesson/excerpt.h"
#include "ui/lessons/run_cache.h"
#include "ui/lessons/staging.h"
#include "ui/publish/publish.h"

namespace crossings::ui {

/// Stages the beats of what is being published, for a deck or a web page. Any call may throw Cancelled.
class Press {
public:
    struct Cancelled {};

    /// A beat at one setting of its lesson's knobs.
    struct Proof {
        Staged staged;
        std::optional<std::size_t> answer;   ///< To its question.
        std::vector<lesson::CodeLine> lines; ///< Those that it lights beside a picture.
    };

    Press(const Publishing& request, const Progress& progress);

    const lesson::Order& order() const { return request_.order; }
    const Theme& theme() const { return Theme::get(request_.dark); }
    /// Of each of the step's beats; at the lesson's own values, unless `positions` are given.
    std::vector<Proof> proofsOf(const lesson::Order::Step& step,
                                const std::optional<lesson::KnobPositions>& positions = {});
    /// One more beat is done.
    void advance();
    /// Only to hear of a cancellation.
    void tick() const;

private:
    std::shared_ptr<const analysis::Replay> run(const trace::RunRequest& request) const;
    Proof proofOf(const Stager& stager, const OpenLesson& open, lesson::Beat beat) const;

    const Publishing& request_;
    const Progress& progress_;
    RunCache runs_;
    std::size_t beats_ = 0;
    std::size_t done_ = 0;
};

/// The main picture, with a margin, as all that are published draw it.
void paintPublished(Canvas& canvas, QSize size);

} // namespace crossings::ui
