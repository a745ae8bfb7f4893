#include "ui/lessons/spot_page.h"

#include "base/text.h"
#include "ui/widgets.h"

namespace crossings::ui {
namespace {

std::string listed(const char* name, const std::vector<int>& lines) {
    const auto numbers = lines | std::views::transform([](int line) { return std::to_string(line); });
    return lines.empty() ? ""
                         : text(" {}: {} {}.", name, lines.size() == 1 ? "line" : "lines",
                                shortened(join({std::from_range, numbers}, ", "), 80));
}

std::string score(const Marks& marks) {
    std::set<int> crossing;
    for (const trace::Mark& mark : marks.all()) {
        if (lookOf(mark).boundary) {
            crossing.insert(mark.line);
        } else if (mark.kind == "syntax") {
            return text("This script cannot be read. Line {}: {}", mark.line, mark.message);
        }
    }
    std::vector<int> missed;
    std::vector<int> innocent;
    std::ranges::set_difference(crossing, marks.guesses(), std::back_inserter(missed));
    std::ranges::set_difference(marks.guesses(), crossing, std::back_inserter(innocent));
    return text("You found {} of {}.{}{}", crossing.size() - missed.size(), crossing.size(), listed("Missed", missed),
                listed("Only building the plan, or plain Python", innocent));
}

} // namespace

QWidget* makeSpotPage(Marks& marks) {
    using Mode = Marks::Mode;
    QLabel* words = makeWrappedLabel({}, "heading");
    QComboBox* scope = makeChooser("Crossings to spot");
    scope->addItems({"All crossings", "Only those into Python"});
    QObject::connect(scope, &QComboBox::currentIndexChanged, scope,
                     [&](int index) { marks.setPythonOnly(index == 1); });
    QPushButton* reveal = makeButton("Show the marks", [&] { marks.setMode(Mode::Revealed); });
    QPushButton* again = makeButton("Try again", [&] { marks.setMode(Mode::Guessing); });
    QWidget* page = column({words, row({scope, nullptr}), row({reveal, again, nullptr})});
    const auto update = [=, &marks] {
        const bool revealed = marks.mode() == Mode::Revealed;
        words->setText(
            qt(revealed ? score(marks)
               : marks.guesses().empty()
                   ? "Click each line of the script that you suspect, or press Ctrl+J on it."
                   : showCount(std::ssize(marks.guesses()), "suspect") + ". Click a line again to let it off."));
        reveal->setEnabled(marks.isReady());
        reveal->setVisible(!revealed);
        again->setVisible(revealed);
    };
    QObject::connect(&marks, &Marks::changed, page, update);
    marks.setPythonOnly(false);
    return page;
}

} // namespace crossings::ui
