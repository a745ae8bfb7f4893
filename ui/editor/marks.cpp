#include "ui/editor/marks.h"

namespace crossings::ui {

const MarkLook& lookOf(const trace::Mark& mark) {
    using enum trace::Boundary;
    static const auto looks = std::to_array<MarkLook>({
        {"row-udf", "row UDF", ToPython, true},
        {"arrow-udf", "Arrow", ToPython, true},
        {"possible-udf", "UDF?", ToPython, true},
        {"rdd-function", "Python", ToPython, true},
        {"captured-self", "self", Task, true},
        {"collect", "collect", Result, true},
        {"to-pandas", "pandas", Result, true},
        {"take", "take", Result, true},
        {"show", "show", Result},
        {"shuffle", "shuffle", Shuffle},
        {"broadcast", "bcast", Broadcast},
        {"cache", "cache", Cache},
        {"with-column-loop", "loop", Task},
        {"magic", "skipped"},
        {"source", "source?"},
        {"", "fault"},
    });
    return *std::ranges::find(looks.begin(), looks.end() - 1, mark.kind, &MarkLook::kind);
}

Marks::Marks(trace::Scanner scanner) : scanner_(std::move(scanner)) {
    pause_.setSingleShot(true);
    pause_.setInterval(300);
    connect(&pause_, &QTimer::timeout, this, &Marks::scan);
}

void Marks::rescan(std::string source) {
    if (source == source_) {
        return;
    }
    source_ = std::move(source);
    ++edition_;
    found_.reset();
    pause_.start();
    guesses_.clear();
    setMode(mode_ == Mode::Shown ? Mode::Shown : Mode::Guessing);
}

void Marks::scan() {
    trace::RunRequest request = surroundings();
    request.source = source_;
    thread_ = std::jthread([this, request, edition = ++edition_](const std::stop_token& stop) {
        QMetaObject::invokeMethod(this, [this, edition, found = scanner_(request, stop)] {
            if (edition == edition_) {
                found_ = found;
                Q_EMIT changed();
            }
        });
    });
}

bool Marks::counts(const trace::Mark& mark) const {
    return mode_ == Mode::Shown || !pythonOnly_ || !lookOf(mark).boundary || lookOf(mark).intoPython;
}

std::vector<trace::Mark> Marks::all() const {
    auto marks = found_.value_or(std::vector<trace::Mark>());
    std::erase_if(marks, [&](const trace::Mark& mark) { return !counts(mark); });
    return marks;
}

std::vector<trace::Mark> Marks::on(int line) const {
    std::vector<trace::Mark> marks;
    if (found_ && mode_ != Mode::Guessing) {
        marks.append_range(std::ranges::equal_range(*found_, line, {}, &trace::Mark::line) |
                           std::views::filter([&](auto& mark) { return counts(mark); }));
    }
    return marks;
}

void Marks::setMode(Mode mode) {
    if (std::exchange(mode_, mode) != mode && mode != Mode::Revealed) {
        guesses_.clear();
    }
    Q_EMIT changed();
}

void Marks::setPythonOnly(bool only) {
    pythonOnly_ = only;
    Q_EMIT changed();
}

void Marks::toggleGuess(int line) {
    if (guesses_.erase(line) == 0) {
        guesses_.insert(line);
    }
    Q_EMIT changed();
}

} // namespace crossings::ui
