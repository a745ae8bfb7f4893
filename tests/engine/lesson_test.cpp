#include "analysis/bytes.h"
#include "analysis/narration.h"
#include "base/installation.h"
#include "base/text.h"
#include "lesson/figures.h"
#include "session/session.h"
#include "tests/suite.h"

using namespace crossings;

namespace {

analysis::Replay record(const trace::RunRequest& request) {
    trace::Inbox inbox;
    session::run(request, inbox, {});
    analysis::Replay replay;
    replay.append(inbox.take());
    return replay;
}

} // namespace

class LessonTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void teachesWhatItMeasures_data() {
        QTest::addColumn<QString>("folder");
        const lesson::Course course = lesson::loadCourse();
        QCOMPARE(join(course.faults, "\n"), "");
        for (const auto& lesson : course.lessons) {
            QTest::newRow(lesson.name.c_str()) << QString::fromStdString(lesson.folder.string());
        }
    }

    void teachesWhatItMeasures() {
        QFETCH(QString, folder);
        const lesson::Lesson lesson = lesson::load(folder.toStdString());
        std::deque<analysis::Replay> runs;
        std::map<std::string, analysis::Variant> measured;
        for (const auto& variant : lesson.variants) {
            const auto& run =
                runs.emplace_back(record(lesson::requestFor(lesson, variant, lesson::initialPositions(lesson))));
            QVERIFY2((run.recording().end->outcome == trace::Outcome::Failed) == variant.fails,
                     analysis::outcome(run).c_str());
            measured[variant.name].runs = {&run};
            const auto told = run.tell({});
            for (const auto& beat :
                 told->story.beats() | std::views::take(variant.fails ? 0 : 99)) { // each can be opened
                const trace::Crossing& parcel = run.recording().crossings[beat.crossing];
                QVERIFY2(analysis::sampleFor(run.recording(), parcel) != nullptr ||
                             parcel.format == trace::Format::Parquet,
                         analysis::describe(run.recording(), parcel).c_str());
            }
        }
        const lesson::Figures figures(lesson, measured);
        QVERIFY(!lesson.claims.empty());
        for (const auto& claim : lesson.claims) {
            QVERIFY2(figures.holds(claim) == true, claim.c_str());
        }
        QCOMPARE(std::ranges::count_if(lesson.prediction.choices,
                                       [&](auto& choice) { return figures.holds(choice.when) == true; }),
                 lesson.prediction.choices.empty() ? 0 : 1);
        QVERIFY(!figures.fill(lesson.measurement).contains("–"));
    }

    void itsSmallRunStillMakesItsPoint_data() { teachesWhatItMeasures_data(); }
    void itsSmallRunStillMakesItsPoint() {
        QFETCH(QString, folder);
        const lesson::Lesson lesson = lesson::load(folder.toStdString());
        if (!lesson.small) {
            QSKIP("Its point shows only at size, or it has no records to speak of.");
        }
        std::deque<analysis::Replay> runs;
        std::map<std::string, analysis::Variant> measured;
        for (const auto& [index, variant] : lesson.variants | std::views::enumerate) {
            const auto& run = runs.emplace_back(record(lesson::smallRequestFor(lesson, index)));
            QVERIFY2(run.recording().hasFailed() == variant.fails, analysis::outcome(run).c_str());
            measured[variant.name].runs = {&run};
        }
        QVERIFY(!lesson.small->claims.empty());
        for (const auto& claim : lesson.small->claims) {
            QVERIFY2(lesson::Figures(lesson, measured).holds(claim) == true, claim.c_str());
        }
    }

    void runsWithItsKnobsAtTheirEnds_data() { teachesWhatItMeasures_data(); }
    void runsWithItsKnobsAtTheirEnds() {
        QFETCH(QString, folder);
        const lesson::Lesson lesson = lesson::load(folder.toStdString());
        std::set<lesson::KnobPositions> settings{lesson::KnobPositions(lesson.knobs.size())};
        for (std::size_t knob = 0; qEnvironmentVariableIsSet("CROSSINGS_THOROUGH") && knob < lesson.knobs.size();
             ++knob) {
            for (const std::size_t end : {0UZ, lesson.knobs[knob].values.size() - 1}) {
                auto positions = lesson::initialPositions(lesson);
                positions[knob] = end;
                settings.insert(positions);
            }
        }
        settings.erase(lesson::initialPositions(lesson));
        for (const auto& [positions, variant] : std::views::cartesian_product(settings, lesson.variants)) {
            const auto run = record(lesson::requestFor(lesson, variant, positions));
            QVERIFY2(run.recording().hasFailed() == variant.fails,
                     (variant.name + ": " + analysis::outcome(run)).c_str());
        }
    }

    void eachTrueOrFalseIsSettledByItsRun() {
        for (const lesson::Claim& claim : lesson::loadClaims()) {
            QVERIFY2(claim.lesson.empty() || std::filesystem::exists(installation::lessons() / claim.lesson),
                     claim.lesson.c_str());
            if (!claim.script.empty()) {
                const auto run = record({.script = "claim.py", .source = claim.script});
                const std::string output =
                    join({std::from_range, run.recording().output | std::views::transform(&trace::Printed::text)}, "");
                QVERIFY2(!claim.prints.empty() && output.contains(claim.prints), (claim.text + "\n" + output).c_str());
            }
        }
    }

    void claimsCompareProducts() {
        const lesson::Lesson lesson{.variants = {{.name = "a"}}};
        const lesson::Figures figures(lesson);
        QCOMPARE(figures.holds("2 * 3 >= 6 and 1 < 2"), true);
        QCOMPARE(figures.holds("2 * 3 > 6 and 1 < 2"), false);
        QCOMPARE(figures.holds("a.tasks == 0"), std::nullopt);
        for (const char* bad : {"1 = 1", "b.tasks > 1", "a.tasks >", "a.nope > 1", "> 1"}) {
            QVERIFY_THROWS_EXCEPTION(Error, figures.holds(bad));
        }
    }

    void taskBinaryCrossesOncePerExecutorButEveryTaskUnpacksIt() {
        const auto run =
            record({.script = "a.py", .source = "from pyspark import *; SparkContext().range(8, numSlices=8).sum()"});
        const auto count = [&](trace::Step step, bool moves) {
            return std::ranges::count_if(run.recording().crossings, [&](const trace::Crossing& crossing) {
                return crossing.cargo == trace::Cargo::TaskBinary && crossing.step == step && crossing.moves() == moves;
            });
        };
        QCOMPARE(count(trace::Step::Encode, false), 1);
        QCOMPARE(count(trace::Step::Copy, true), 2);
        QCOMPARE(count(trace::Step::Decode, false), 8);
    }

    void broadcastPiecesAreFetchedOncePerExecutorAndFromPeers() {
        const auto run = record({.script = "a.py", .source = R"(
import os
from pyspark import *
sc = SparkContext()
shared = sc.broadcast(os.urandom(9_000_000))
for tasks in (1, 8):
    sc.range(tasks, numSlices=tasks).foreach(lambda n: shared.value)
)"});
        std::map<trace::Site, int> sources;
        for (const auto& crossing : run.recording().crossings) {
            if (crossing.boundary == trace::Boundary::Broadcast && crossing.moves() &&
                crossing.to.site == trace::Site::Executor) {
                ++sources[crossing.from.site];
            }
        }
        QVERIFY((sources == std::map<trace::Site, int>{{trace::Site::Driver, 3}, {trace::Site::Executor, 3}}));
    }
};

const bool lessonEnrolled = tests::enrol<LessonTest>();
#include "lesson_test.moc"
