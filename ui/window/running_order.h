#pragma once

#include "ui/window/panes.h"
#include "ui/window/workspace.h"

namespace crossings::ui {

/// Plays a teacher's list with two keys. Nothing measured is on screen until the class has been asked to predict.
class RunningOrder : public QObject {
public:
    RunningOrder(Workspace& workspace, const lesson::Order& order,
                 std::function<void(const std::vector<Pane>&)> showPanes);

    /// While a run plays, this first skips to its end.
    void forward();
    void back();
    /// Where it is, and what the next press does.
    std::string status() const;

private:
    enum class Scene : std::uint8_t { Read, Predict, Watch, Result, Quiz, Answer };
    struct Slide {
        std::size_t step;
        Scene scene;
        std::size_t variant = 0;
    };
    void show();
    void runIfNeeded();

    Workspace& workspace_;
    lesson::Order order_;
    std::function<void(const std::vector<Pane>&)> showPanes_;
    std::vector<Slide> slides_;
    std::size_t current_ = 0;
    std::optional<std::size_t> opened_;
    bool needsRun_ = false; ///< Until the engine is free.
};

} // namespace crossings::ui
