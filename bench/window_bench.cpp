// Plays a recording in the real window at 1920x1080, and prints its frame and seek times in milliseconds, as JSON.
#include "base/text.h"
#include "session/session.h"
#include "ui/window/main_window.h"

#include <QApplication>
#include <QTabWidget>

#include <cstdio>
#include <random>

using namespace crossings;
using namespace std::chrono_literals;

namespace {

/// With the painting that it causes.
double timed(const std::function<void()>& change) {
    const auto start = Clock::now();
    change();
    QApplication::sendPostedEvents();
    QApplication::sendPostedEvents(nullptr, QEvent::UpdateRequest);
    return toMilliseconds(Clock::now() - start);
}

double quantile(std::vector<double> values, double point) {
    std::ranges::sort(values);
    return values[std::min(std::size_t(point * double(values.size())), values.size() - 1)];
}

void measurePlayback(ui::Player& player, const std::string& name) {
    std::mt19937 random(1);
    const auto length = player.length();
    std::vector<double> frames;
    std::vector<double> seeks;
    for (int stretch = 0; stretch < 20; ++stretch) { // half a second from each twentieth of the story
        seeks.push_back(timed([&] { player.seek(length * (random() % 1000) / 1000); }));
        timed([&] {
            player.seek(length * stretch / 20);
            player.setPlaying(true);
        });
        for (int frame = 0; frame < 30; ++frame) {
            frames.push_back(timed([&] { player.advance(16667us); }));
        }
    }
    std::puts(text(R"({{"tab": "{}", "median": {}, "p99": {}, "seek": {}}})", name, quantile(frames, 0.5),
                   quantile(frames, 0.99), quantile(seeks, 1))
                  .c_str());
}

/// The longest that any beat waits for a run, for a learner who opens each lesson cold and reads for 2 s a beat.
void measureWaits(ui::Workspace& workspace) {
    const auto pass = [](const std::function<bool()>& goesOn) {
        while (goesOn()) {
            QApplication::processEvents();
            std::this_thread::sleep_for(2ms);
        }
    };
    ui::Guide& guide = workspace.guide();
    for (const lesson::Lesson& lesson : lesson::loadCourse().lessons) {
        guide.rest();
        pass([&] { return guide.isRunningAhead(); });
        workspace.runs.takeHistory();
        double longest = 0;
        for (std::size_t beat = 0; beat < lesson.beats.size(); ++beat) {
            longest = std::max(longest, timed([&] {
                                   if (beat == 0) {
                                       guide.start(lesson::orderOf(lesson, {}), {});
                                   } else {
                                       guide.goTo({.beat = beat});
                                   }
                                   pass([&] { return guide.isWaiting(); });
                               }));
            pass([&, end = Clock::now() + 2s] { return guide.isRunningAhead() && Clock::now() < end; });
        }
        std::puts(text(R"({{"lesson": "{}", "wait": {}}})", lesson.name, longest).c_str());
    }
}

} // namespace

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    ui::prepareApplication();
    ui::MainWindow window(session::engine());
    ui::Player& player = window.workspace().player;
    window.showNormal(); // or it would be maximized to whatever screen there is
    window.resize(1920, 1080);
    if (argv[1] == std::string_view("--course")) {
        measureWaits(window.workspace());
        return 0;
    }
    const auto replay = analysis::Replay::load(argv[1]).at(0);
    window.workspace().showRun(replay);
    QApplication::processEvents();
    QApplication::processEvents();

    for (const analysis::TopicTerm& term : analysis::topicTerms) {
        if (analysis::isUsed(replay->recording(), term.topic)) {
            player.setTopic(term.topic);
            std::this_thread::sleep_for(500ms); // until the picture has zoomed
            measurePlayback(player, term.name);
        }
    }
    player.setBeside(replay);
    for (const analysis::TopicTerm& term : analysis::topicTerms) {
        if (analysis::isUsed(replay->recording(), term.topic)) {
            player.setTopic(term.topic);
            std::this_thread::sleep_for(500ms);
            measurePlayback(player, text("{}, side by side", term.name));
        }
    }
    player.setBeside(nullptr);
    player.setTopic(analysis::Topic::Map);
    std::this_thread::sleep_for(500ms);
    window.findChild<QPushButton*>("explore")->click();
    auto* tabs = window.findChild<QTabWidget*>("tabs");
    for (int tab = 0; tab < tabs->count(); ++tab) {
        timed([&] { tabs->setCurrentIndex(tab); });
        measurePlayback(player, tabs->tabText(tab).section(' ', 0, 0).toStdString());
    }
}
