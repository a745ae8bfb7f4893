#include "analysis/narration.h"
#include "base/installation.h"
#include "base/text.h"
#include "lesson/excerpt.h"
#include "lesson/glossary.h"
#include "lesson/order.h"
#include "lesson/shelf.h"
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
    void runsWithItsKnobsAtTheirEnds_data() {
        QTest::addColumn<QString>("folder");
        const lesson::Course course = lesson::loadCourse();
        QCOMPARE(join(course.faults, "\n"), "");
        for (const auto& lesson : course.lessons) {
            QTest::newRow(lesson.name.c_str()) << QString::fromStdString(lesson.folder.string());
        }
    }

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

    void builtInBeatsAreShortAndPointAtSomething() {
        std::map<std::ptrdiff_t, int> answersAt;
        for (const lesson::Lesson& lesson : lesson::loadCourse().lessons) {
            std::set<std::string> titles;
            for (const lesson::Beat& beat : lesson.beats) {
                const std::string place = text("{}: {}", lesson.name, beat.title);
                const QString words = QString::fromStdString(lesson::Figures(lesson).fill(beat.say)).simplified();
                QVERIFY2(words.count(' ') < 59 && titles.insert(beat.title).second, place.c_str());
                const auto code = lesson::excerptFor(lesson, beat);
                const bool marksCode = std::ranges::any_of(
                    code, [](auto& line) { return line.lit || line.change != lesson::CodeLine::Change::Same; });
                QVERIFY2(marksCode || !beat.light.empty() || std::holds_alternative<lesson::Hunt>(beat.show),
                         place.c_str());
                QVERIFY2(
                    std::ranges::none_of(
                        code, [](auto& line) { return line.text.contains("argparse") || line.text.contains("cli."); }),
                    place.c_str());
                if (beat.quizzes()) {
                    ++answersAt[std::ranges::find_if(beat.choices, &lesson::Choice::correct) - beat.choices.begin()];
                }
            }
        }
        QCOMPARE(answersAt.size(), 3UZ);
        QCOMPARE_GE(std::ranges::min(answersAt | std::views::values), 5);
    }

    void everyTermOfTheGlossaryIsIntroducedInBold() {
        std::set<std::string> introduced;
        for (const lesson::Lesson& lesson : lesson::loadCourse().lessons) {
            for (const lesson::Beat& beat : lesson.beats) {
                for (const QString& words :
                     QString::fromStdString(beat.say).split("**") | std::views::drop(1) | std::views::stride(2)) {
                    if (const lesson::Term* term = lesson::findTerm(words.toStdString())) {
                        introduced.insert(term->name);
                    }
                }
            }
        }
        for (const lesson::Term& term : lesson::glossary()) {
            QVERIFY2(introduced.contains(term.name), term.name.c_str());
        }
    }

    void everyVariantHasFiveRoundsOnSpark() {
        lesson::Shelf shelf;
        for (const lesson::Lesson& lesson : lesson::loadCourse().lessons) {
            for (const lesson::Variant& variant : lesson.variants) {
                const auto runs = shelf.runsOf(lesson, {.variant = variant.name, .size = "spark", .onSpark = true});
                QCOMPARE(runs.size(), 5UZ);
                for (const auto& run : runs) {
                    QCOMPARE(run->recording().run.sparkVersion, "4.1.2");
                    QVERIFY2(std::ranges::none_of(run->recording().warnings, &trace::Warned::count),
                             lesson.name.c_str());
                }
            }
        }
    }

    void aFixIsShownAsTheLinesAndSettingsThatDiffer() {
        const auto changesIn = [](const char* name, std::vector<std::string> variants) {
            std::vector<std::string> changes;
            const lesson::Beat beat{.show = lesson::Code{}, .variants = std::move(variants)};
            for (const auto& line : lesson::excerptFor(lesson::load(installation::lessons() / name), beat)) {
                if (line.change != lesson::CodeLine::Change::Same) {
                    changes.push_back((line.change == lesson::CodeLine::Change::Added ? "+" : "-") + line.text);
                }
            }
            return join(changes, "\n");
        };
        QCOMPARE(changesIn("group-vs-reduce", {"group", "reduce"}),
                 "-groups = sales.groupByKey()\n-totals = groups.mapValues(sum)\n+totals = sales.reduceByKey(add)");
        QCOMPARE(changesIn("to-pandas", {"rows", "arrow"}), "+--conf spark.sql.execution.arrow.pyspark.enabled=true");
    }

    void anOrderOfVersionOneKeepsItsStepsAndItsChoiceOfVariants() {
        const lesson::Order order = lesson::loadOrder(TEST_DATA "/order-version-1.toml", lesson::loadCourse());

        QCOMPARE(order.steps.size(), 8UZ); // with the title and the recap
        QCOMPARE(order.minutes(), 45);
        const auto watches = [&](const std::string& variant) {
            return std::ranges::any_of(order.steps[1].beats, [&](const lesson::Beat& beat) {
                return std::holds_alternative<lesson::Watch>(beat.show) && beat.variants == std::vector{variant};
            });
        };
        QVERIFY(watches("java") && !watches("kryo"));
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
