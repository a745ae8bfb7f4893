#include "tests/window/text_audit.h"
#include "tests/window/window_fixture.h"

#include <QScrollBar>

using namespace crossings;
using namespace crossings::ui;

/// Lessons and running orders, as a learner and a lecturer take them.
class CourseTest : public WindowFixture {
    Q_OBJECT

    Guide& guide() const { return workspace().guide(); }
    void remote(Qt::Key key) const { QTest::keyClick(window_.get(), key); }
    void settle() const {
        QTRY_VERIFY_WITH_TIMEOUT(!guide().isWaiting(), patience);
        QTest::qWait(10); // for the layout
    }
    void goTo(const std::string& title) const {
        const auto& beats = guide().step().beats;
        guide().goTo(
            {guide().place().step, std::size_t(std::ranges::find(beats, title, &lesson::Beat::title) - beats.begin())});
        settle();
    }

    /// With CROSSINGS_PICTURES set to a folder, it also saves each screen there.
    void checkScreen(int leastPixels) {
        const std::string place =
            text("{}-{:02}", guide().step().lesson ? guide().step().lesson->name : guide().step().title,
                 guide().place().beat + 1);
        if (const QString folder = qEnvironmentVariable("CROSSINGS_PICTURES"); !folder.isEmpty()) {
            QTest::qWait(std::exchange(lastTopic_, player().topic()) == player().topic() ? 0 : 400); // for the zoom
            window_->grab().save(
                qt(text("{}/{}-{}{}.png", folder.toStdString(), leastPixels, place, guide().isRevealed() ? "r" : "")));
        }
        if (find<QScrollArea>("beat")->verticalScrollBar()->maximum() > 0) {
            faults_.push_back(place + ": its words do not fit");
        }
        auto* picture = find<QWidget>("map");
        if (!picture->isVisible() || guide().isRevealed()) {
            return;
        }
        const QRectF area = QRectF(picture->rect()).adjusted(3, 3, -3, -3);
        if (const std::string fault = tests::faultInText(player().scene(), area, leastPixels); !fault.empty()) {
            faults_.push_back(text("{}: {}", place, fault));
        }
        const auto lettering = tests::letteringOf(player().scene(), area);
        if (std::ranges::any_of(lettering, [](auto& one) {
                return one.words.contains("nothing to show") || one.words.contains("the CSV has") ||
                       one.words.ends_with(" do not fit");
            })) {
            faults_.push_back(place + ": its picture is not whole");
        }
        if (const QImage image = picture->grab().toImage(); std::exchange(lastPicture_, image) == image) {
            faults_.push_back(place + ": its picture is that of the beat before");
        }
    }

    /// Presses the remote's one key until `isOver`, and returns how many beats it saw.
    int walk(int leastPixels, const std::function<bool()>& isOver) {
        std::set<std::pair<std::string, Guide::Place>> seen;
        for (int presses = 0; presses < 2000; ++presses) {
            settle();
            if (player().isPlaying()) {
                remote(Qt::Key_PageDown);
            }
            checkScreen(leastPixels);
            seen.emplace(guide().order().title, guide().place());
            remote(Qt::Key_PageDown);
            if (isOver()) {
                break;
            }
        }
        return int(seen.size());
    }

    void present(const Path& order) {
        workspace().open(order);
        window_->showNormal();
        window_->resize(1280, 720);
        QTest::qWait(50); // for the layout
    }

    std::vector<std::string> faults_;
    QImage lastPicture_;
    analysis::Topic lastTopic_ = analysis::Topic::Map;

private Q_SLOTS:
    void init() {
        faults_.clear();
        startAfresh(false);
        window_->showNormal();
        window_->resize(1280, 720);
    }
    void cleanup() { closeWindow(); }

    void theWholeCourseIsTakenWithNextAlone() {
        const auto lessons = lesson::loadCourse().lessons;
        window_->showCourse();
        press("start");
        const int seen = walk(10, [&] { return find<QWidget>("course")->isVisible(); });

        QCOMPARE(join(faults_, "\n"), "");
        QCOMPARE(seen,
                 std::ranges::distance(lessons | std::views::transform(&lesson::Lesson::beats) | std::views::join));
        QVERIFY(shows(qt(text("{0} of {0} lessons done", lessons.size()))));
    }

    void everyLessonFitsAProjector() {
        std::string order = "title = 'All'\n";
        if (!qEnvironmentVariableIsSet("CROSSINGS_THOROUGH")) {
            QSKIP("The two orders cover half of the lessons. CROSSINGS_THOROUGH=1 presents them all.");
        }
        for (const lesson::Lesson& lesson : lesson::loadCourse().lessons) {
            order += text("[[steps]]\nlesson = '{}'\n", lesson.name);
        }
        replaceFile(file("all.toml"), order);
        present(file("all.toml"));
        guide().goTo({.step = 1}); // so many do not fit one title
        walk(18, [&] { return !guide().following(); });
        QCOMPARE(join(faults_, "\n"), "");
    }

    void anOrderPlaysByTheRemoteAlone_data() {
        QTest::addColumn<QString>("name");
        QTest::newRow("45") << "45-minutes.toml";
        QTest::newRow("90") << "90-minutes.toml";
    }
    void anOrderPlaysByTheRemoteAlone() {
        QFETCH(QString, name);
        present(installation::resources() / "orders" / name.toStdString());
        walk(18, [&] { return !guide().following(); });
        settle();
        checkScreen(18);

        QCOMPARE(join(faults_, "\n"), "");
        QCOMPARE(guide().beat().title, "Recap");
        QCOMPARE(guide().order().minutes(), name.left(2).toInt());
    }

    void nextFinishesWhatMovesAndBackShowsTheStill() {
        openLesson("group-vs-reduce");
        goTo("Every sale becomes bytes");
        QVERIFY(player().isPlaying());
        remote(Qt::Key_PageDown);
        const auto stop = player().position();
        QVERIFY(!player().isPlaying() && stop > analysis::StoryTime() && stop < player().length());
        remote(Qt::Key_PageDown);
        QCOMPARE(player().position(), stop);
        QVERIFY(player().isPlaying());
        remote(Qt::Key_PageUp);
        QVERIFY(!player().isPlaying());
        QCOMPARE(player().position(), stop);
    }

    void aPredictionIsJudgedByTheRunsAtTheKnobsAsTheyStand() {
        openLesson("group-vs-reduce");
        goTo("Add up first");
        guide().choose(std::ranges::find(guide().beat().choices, "Under twice as many", &lesson::Choice::text) -
                       guide().beat().choices.begin());
        goTo("At full size");
        QVERIFY(shows("The run says otherwise: Over 20 times as many"));

        auto positions = guide().open().positions;
        positions.at(1) = guide().open().lesson.knobs.at(1).values.size() - 1; // nearly every key is different
        guide().setKnobs(positions);
        settle();
        QVERIFY(shows("You predicted it"));
        goTo("On one machine, bytes are cheap");
        const auto lettering = tests::letteringOf(player().scene(), {0, 0, 900, 600});
        QVERIFY(std::ranges::contains(lettering, "Unknown at these knob values.", &Lettering::words));
        pressLabelled("Back to the lesson's values");
        QVERIFY(!guide().open().hasTurnedKnobs());
    }

    void aLessonOfVersionOneRunsNothingUntilNextAndPlaysToItsEnd() {
        workspace().open(TEST_DATA "/lesson-version-1");
        QVERIFY(!guide().isRunningAhead() && workspace().runs.history().empty());
        std::vector<std::string> titles;
        for (; guide().following(); guide().goTo(*guide().following())) {
            settle();
            titles.push_back(guide().beat().title);
            QVERIFY(guide().beat().title != "The result" || shows("as much, for the same answer"));
        }
        QCOMPARE(join(titles, "; "),
                 "groupByKey or reduceByKey; Predict; groupByKey; reduceByKey; The result; Check yourself");
    }

    void progressOfVersionOneIsKeptAndTheCourseGoesOnWhereItWasLeft() {
        QSettings().setValue("progress/meet-the-cluster/done", true);
        window_->showCourse();
        press("start");
        QCOMPARE(workspace().lesson()->name, "why-bytes");
        goTo("A copy is built");
        closeWindow();
        openWindow();
        window_->showCourse();
        press("start");
        QCOMPARE(guide().beat().title, "A copy is built");
    }

    void aPresenterReadsNotesJumpsAndBlanksTheScreen() {
        replaceFile(file("talk.toml"),
                    text("title = 'Talk'\n[[steps]]\nlesson = 'skew'\nnotes = '<b>Breathe</b>'\n[[steps]]\nrun = '{}'\n"
                         "question = 'Which is busiest?'\n",
                         recordingFile));
        present(file("talk.toml"));
        remote(Qt::Key_PageDown);
        remote(Qt::Key_B);
        QVERIFY(find<QWidget>("blank")->isVisible());
        remote(Qt::Key_PageDown); // which only brings the picture back
        QVERIFY(!find<QWidget>("blank")->isVisible());
        pressLabelled("Notes");
        QVERIFY(shows("<b>Breathe</b>") && shows("Next: One pile towers"));

        auto* beats = find<QListWidget>("beats");
        Q_EMIT beats->itemClicked(beats->item(beats->count() - 3));
        QTRY_COMPARE(guide().beat().title, "Predict");
        QVERIFY(shows("Which is busiest?"));
        QCOMPARE(recording().totals[trace::Boundary::Task].at(player().scene().time()).bytes, 0);
        guide().next();
        QVERIFY(player().isPlaying());
    }

    void aTermLinksToTheGlossary() {
        openLesson("meet-the-cluster");
        goTo("The driver");
        QVERIFY(shows("href=\"glossary:Driver\""));
        Q_EMIT workspace().guideCard().linkFollowed("glossary:Python%20worker");
        QCOMPARE(find<QListWidget>("terms")->currentItem()->text(), "Python worker");
    }
};

const bool courseEnrolled = tests::enrol<CourseTest>();
#include "course_test.moc"
