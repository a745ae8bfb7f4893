#pragma once

#include "trace/run_request.h"

#include <QObject>
#include <QTimer>

#include <set>
#include <thread>

namespace crossings::ui {

/// What the scanner found in the editor's text, and the lines that a class suspects before it is shown them.
class Marks : public QObject {
    Q_OBJECT

public:
    enum class Mode : std::uint8_t { Shown, Guessing, Revealed };

    explicit Marks(trace::Scanner scanner);

    /// Scans off the GUI thread, once typing pauses. Lines may have moved, so marks and guesses go at once.
    void rescan(std::string source);
    /// Gives the script's place, interpreter and stand-ins. Call `rescanAsIs` when they change.
    std::function<trace::RunRequest()> surroundings;
    void rescanAsIs() { pause_.start(); }
    bool isReady() const { return found_.has_value(); }
    /// In line order, without those that `pythonOnly` leaves out.
    std::vector<trace::Mark> all() const;
    std::vector<trace::Mark> on(int line) const;

    Mode mode() const { return mode_; }
    void setMode(Mode mode);
    void setPythonOnly(bool only);
    void toggleGuess(int line);
    const std::set<int>& guesses() const { return guesses_; }

Q_SIGNALS:
    void changed();

private:
    void scan();
    bool counts(const trace::Mark& mark) const;

    trace::Scanner scanner_;
    std::string source_;
    std::optional<std::vector<trace::Mark>> found_;
    std::set<int> guesses_;
    Mode mode_ = Mode::Shown;
    bool pythonOnly_ = false;
    int edition_ = 0;
    QTimer pause_;
    std::jthread thread_;
};

struct MarkLook {
    const char* kind;
    const char* label;
    std::optional<trace::Boundary> boundary; ///< None for a fault, which is not a crossing.
    bool intoPython = false;
};
const MarkLook& lookOf(const trace::Mark& mark);

} // namespace crossings::ui
