#include "analysis/narration.h"
#include "base/installation.h"
#include "base/text.h"
#include "tests/window/window_fixture.h"

#include "ui/export/export_dialog.h"

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QClipboard>
#include <QInputDialog>
#include <QMessageBox>
#include <QMimeData>
#include <QSettings>
#include <QTemporaryDir>
#include <QTextBlock>
#include <QTextBrowser>

#include <malloc.h>
#include <sys/wait.h>

using namespace crossings;
using namespace crossings::ui;

class WindowTest : public WindowFixture {
    Q_OBJECT

private Q_SLOTS:
    void init() { startAfresh(true); }
    void cleanup() { closeWindow(); }

    void crossingsAndTaskRowsArriveBeforeTheRunEnds() {
        showTab("Tasks");
        pressLabelled("Live");
        runScript(
            text("import os, time\ndef work(n):\n    while n == 3 and not os.path.exists('{}'): time.sleep(0.01)\n"
                 "sc.range(4, numSlices=4).foreach(work)\nprint('done')",
                 file("gate").string()));
        QTRY_COMPARE_WITH_TIMEOUT(find<QTableView>("tasks")->model()->rowCount(), 4, patience);
        QVERIFY(!recording().end);
        QVERIFY(recording().totals[trace::Boundary::ToPython].at(player().scene().time()).bytes > 0);
        click("totals", [](auto& focus) { return focus.has(trace::Boundary::ToPython); });

        replaceFile(file("gate"), "");
        waitForEnd();
        QTRY_COMPARE(find<QPlainTextEdit>("output")->toPlainText(), "done\n");
    }

    void livesThroughStopAndFailureAndRunsAgain() {
        runScript("def spin(n):\n    print('in')\n    while True: pass\nsc.range(2).foreach(spin)");
        QTRY_VERIFY_WITH_TIMEOUT(!recording().output.empty(), patience);
        press("run"); // a second press does nothing
        press("stop");
        waitForEnd();
        QCOMPARE(recording().end->outcome, trace::Outcome::Stopped);
        QCOMPARE(workspace().runs.history().size(), 1UZ);

        runScript("sc.range(2).map(lambda n: 1 // n).sum()");
        waitForEnd();
        QTRY_VERIFY(find<QLabel>("error")->text().startsWith("Failed at line 2: ZeroDivisionError"));
        QVERIFY(editor().toPlainText().endsWith("1 // n).sum()"));

        runScript("print(sc.range(4).sum())");
        waitForEnd();
        QTRY_COMPARE(find<QPlainTextEdit>("output")->toPlainText(), "6\n");
    }

    void aSessionKeepsItsCacheBetweenCellsAndThroughStop() {
        workspace().newScratchpad();
        key(Qt::Key_Return, Qt::ShiftModifier);
        waitForEnd();
        QVERIFY(analysis::outcome(*player().replay()).starts_with("Plan only: nothing crossed"));
        key(Qt::Key_Return, Qt::ControlModifier);
        waitForEnd();
        const Bytes cached = recording().totals[trace::Boundary::Cache].last().bytes;
        QVERIFY(cached > 0);

        const auto printed = recording().output.size();
        workspace().runs.runCells({}, {{1, "print('in')\nwhile True: pass"}});
        QTRY_VERIFY_WITH_TIMEOUT(recording().output.size() > printed, patience);
        press("stop");
        waitForEnd();
        editor().setFocus();
        key(Qt::Key_Return, Qt::ControlModifier);
        waitForEnd();
        QCOMPARE(recording().cells.size(), 4UZ);
        QVERIFY(recording().cells.back().jobs > 0);
        QCOMPARE(recording().totals[trace::Boundary::Cache].last().bytes, cached);
    }

    void runsAndStopsLeaveMemoryThreadsAndDescriptorsFlat() {
        const auto held = [] {
            return QDir("/proc/self/task").count() +
                   QDir("/proc/self/fd").entryList(QDir::System | QDir::AllEntries).size();
        };
        qsizetype before = 0;
        std::size_t allocated = 0;
        for (int round = 0; round < (qEnvironmentVariableIsSet("CROSSINGS_THOROUGH") ? 200 : 12); ++round) {
            runScript("while True: sc.range(1000).map(str).count()");
            QTRY_VERIFY_WITH_TIMEOUT(std::ssize(recording().tasks) >= round % 3, patience);
            press("stop");
            waitForEnd();
            before = round < 3 ? std::max(before, held()) : before;
            workspace().runs.takeHistory(); // which is meant to grow
            allocated = round < 3 ? std::max(allocated, mallinfo2().uordblks) : allocated;
        }
        QCOMPARE_LT(mallinfo2().uordblks, allocated + (2 * MiB));
        QTRY_VERIFY(held() <= before);
    }

    void endlessPrintingIsCutOffAndCanBeStopped() {
        runScript("while True: print('tea ' * 20)");
        QTRY_VERIFY_WITH_TIMEOUT(!recording().output.empty() && recording().output.back().text.contains("is not kept"),
                                 patience);
        press("stop");
        waitForEnd();
        QVERIFY(recording().output.back().text.contains("is not kept"));
    }

    void closingMidRunOrMidExportLeavesNothing() {
        runScript("import os\ndef spin(n):\n    print(os.getpid(), SparkFiles.getRootDirectory())\n"
                  "    while True: pass\nsc.range(1, numSlices=1).foreach(spin)");
        auto* output = find<QPlainTextEdit>("output");
        QTRY_VERIFY_WITH_TIMEOUT(output->toPlainText().endsWith('\n'), patience);
        const QStringList printed = output->toPlainText().simplified().split(' ');
        QVERIFY(QFile::exists("/proc/" + printed[0]));
        key(Qt::Key_E, Qt::ControlModifier);
        dynamic_cast<ExportDialog*>(QApplication::activeModalWidget())->save(file("a.mp4"));
        QTRY_VERIFY_WITH_TIMEOUT(!std::filesystem::is_empty(file("")), patience);
        window_->close();
        window_.reset();
        QVERIFY(!QFile::exists("/proc/" + printed[0]) && !QFile::exists(printed[1]));
        QVERIFY(std::filesystem::is_empty(file("")));
        QCOMPARE(waitpid(-1, nullptr, WNOHANG), -1); // no child at all
        openWindow();
    }

    void aNotebookRunsWithAStandInSource() {
        replaceFile(file("work.ipynb"), R"json({"nbformat": 4, "metadata": {}, "cells": [{"cell_type": "code",
            "source": "print(spark.read.parquet('s3://b/k').columns)"}]})json");
        workspace().open(file("work.ipynb"));
        QTRY_VERIFY_WITH_TIMEOUT(shows("s3://b/k cannot be reached"), patience);
        QVERIFY(player().replay()->isEmpty());
        QTimer::singleShot(0, [] {
            auto* dialog = qobject_cast<QInputDialog*>(QApplication::activeModalWidget());
            dialog->setTextValue("id long, name string");
            dialog->accept();
        });
        pressLabelled("Paste a schema…");
        press("run");
        waitForEnd();
        QTRY_VERIFY(find<QPlainTextEdit>("output")->toPlainText().contains("['id', 'name']"));
        QTRY_VERIFY(shows("Stand-in data"));
    }

    void aLogIsFollowedWhileSparkWritesIt() {
        const std::string whole = readFile(TEST_DATA "/../eventlogs/codecs/plain/app-20270102072738-0000", MiB);
        OutputFile log(file("app.inprogress"));
        log.write(whole.substr(0, whole.size() / 2));
        log.flush();
        workspace().open(log.path());
        QTRY_VERIFY_WITH_TIMEOUT(!recording().tasks.empty(), patience);
        QVERIFY(!recording().end);
        log.write(whole.substr(whole.size() / 2));
        log.flush();
        waitForEnd();
        QCOMPARE(recording().end->outcome, trace::Outcome::Succeeded);
        QCOMPARE(recording().tasks.size(), analysis::Replay::load(log.path())[0]->recording().tasks.size());
        QVERIFY(recording().warnings.empty());
    }

    void aLoadDoesNotReplaceWhatWasOpenedAfterIt() {
        workspace().open(recordingFile);
        workspace().open(installation::lessons() / "spot");
        key(Qt::Key_R, Qt::ControlModifier);
        waitForEnd();
        QCOMPARE(workspace().lesson()->name, "spot");
        QVERIFY(workspace().recentFiles().isEmpty());
    }

    void keysDrivePlaybackAndPanesFollow() {
        openRecording();
        showTab("Jobs");
        const auto& beats = player().replay()->story().beats();
        QCOMPARE(find<QTableView>("jobs")->model()->rowCount(), 2);
        key(Qt::Key_Home);
        QCOMPARE(find<QTableView>("jobs")->model()->rowCount(), 0);
        key(Qt::Key_PageDown);
        key(Qt::Key_Right);
        QCOMPARE(player().position(), beats[1].middle());
        key(Qt::Key_PageUp);
        QCOMPARE(player().position(), beats[0].middle());
        key(Qt::Key_Space);
        QVERIFY(player().isPlaying());
        key(Qt::Key_Left);
        QVERIFY(!player().isPlaying());
    }

    void oneSelectionIsShared() {
        openRecording();
        click("timeline", [](auto& focus) { return focus.task == 11; });
        QCOMPARE(player().selection().stage, 2);
        QVERIFY(find<QTextBrowser>("explanation")->toPlainText().contains("Task 11 of stage 2"));
        QCOMPARE(editor().extraSelections().size(), 1);

        click("map", [](auto& focus) { return focus.has(trace::Boundary::Cache); });
        QVERIFY(find<QTextBrowser>("explanation")->toPlainText().contains("kept for later jobs"));

        QCOMPARE(player().topic(), analysis::Topic::Memory);
    }

    void everyTableIsASoundModelAtEveryStep() {
        openRecording();
        for (const View& view : views()) {
            TableModel model;
            const QAbstractItemModelTester tester(&model);
            for (const int third : {0, 1, 3, 2}) {
                player().seek(player().replay()->story().length() * third / 3);
                model.setTable(view.table(player().scene()));
            }
        }
        TableModel tasks;
        player().seekToEnd();
        tasks.setTable(findView("tasks").table(player().scene()));
        tasks.sort(1, Qt::DescendingOrder);
        QCOMPARE(tasks.index(0, 1).data().toString(), "11"); // by value, where text would put 9 first
    }

    void allVariantsAreRunAndCompared() {
        openLesson("group-vs-reduce");
        workspace().runAllVariants();
        waitForEnd();
        QCOMPARE(workspace().lessonRuns().size(), 6UZ);

        key(Qt::Key_H, Qt::ControlModifier);
        QVERIFY(find<QTableView>("comparison")->model()->rowCount() > 10);
    }

    void clicksLeadFromTheMapToARecordAndEscapeLeadsBack() {
        workspace().newScript();
        runScript("sc.parallelize([('tea', 1), ('milk', 2)], 1).partitionBy(2).collect()");
        waitForEnd();
        player().setPlaying(false);
        player().seekToEnd();
        click("map", [](auto& focus) { return focus.has(trace::Boundary::Shuffle); });
        QCOMPARE(player().topic(), analysis::Topic::Shuffle);
        QVERIFY(player().isPlaying());
        player().seekToEnd();
        click("map", [](auto& focus) { return focus.sample != trace::none; });
        QCOMPARE(player().topic(), analysis::Topic::Record);
        const auto& seen = recording().samples.at(player().selection().sample).notes.seen;
        QVERIFY(std::ranges::contains(std::array{"tea", "milk"}, seen.at(player().selection().record).key));
        key(Qt::Key_Escape);
        QCOMPARE(player().topic(), analysis::Topic::Shuffle);
        QCOMPARE(player().position(), player().length());

        key(Qt::Key_Escape);
        QCOMPARE(player().topic(), analysis::Topic::Map);
        QCOMPARE(analysis::inspect(recording(), {.task = 0}).shares.at(2).name, "Closure");
    }

    void thePictureHasMostOfTheWindowAndThePanelOpensOverIt() {
        window_->showNormal();
        window_->resize(1280, 720);
        pressLabelled("Explore");
        QTest::qWait(50); // for the layout
        const QSize size = find<QWidget>("map")->size();
        QVERIFY2(size.width() * size.height() >= 0.55 * 1280 * 720, qPrintable(QDebug::toString(size)));
        QVERIFY(!find<QWidget>("tabs")->isVisible());
        press("raisePanel");
        QCoreApplication::processEvents();
        QVERIFY(find<QWidget>("tabs")->isVisible());
        QCOMPARE(find<QWidget>("map")->size(), size);
        key(Qt::Key_Escape);
        QVERIFY(!find<QWidget>("tabs")->isVisible());
    }

    void aVariantIsRunToPlayBesideAnother() {
        openLesson("group-vs-reduce");
        workspace().playBeside(workspace().companions().at(0));
        waitForEnd();
        QCOMPARE(player().replay()->title(), "groupByKey, 20 sales");
        QCOMPARE(player().beside()->title(), "reduceByKey, 20 sales");
        workspace().chooseVariant(1);
        QCOMPARE(player().beside()->title(), "groupByKey, 20 sales");
        workspace().newScript();
        QVERIFY(!player().beside());
    }

    void aScriptThatReadsLikeALogsNoteIsStillAScript() {
        workspace().open(TEST_DATA "/../eventlogs/codecs/plain/app-20270102072738-0000");
        QTRY_VERIFY_WITH_TIMEOUT(workspace().showsLog(), patience);
        replaceFile(file("note.py"), editor().source());
        workspace().open(file("note.py"));
        QCOMPARE(workspace().document().kind, Document::Kind::Script);
    }

    void aClassSpotsTheCrossingsOfAPastedScript() {
        workspace().open(installation::lessons() / "spot");
        press("next");
        editor().setPlainText("a = spark.table('t')\nb = a.groupBy('k').count()\nb.toPandas()");
        QTRY_VERIFY_WITH_TIMEOUT(workspace().marks.isReady(), patience);
        QVERIFY(workspace().marks.on(2).empty());
        editor().chooseLine(1);
        editor().chooseLine(3);
        pressLabelled("Show the marks");
        QVERIFY(shows("You found 1 of 2. Missed: line 2. Only building the plan, or plain Python: line 1."));
        QCOMPARE(workspace().marks.on(2).at(0).kind, "shuffle");
        workspace().marks.setPythonOnly(true);
        QVERIFY(shows("You found 1 of 1."));
    }

    void theWorkbenchMeasuresWhatIsTyped() {
        key(Qt::Key_K, Qt::ControlModifier);
        find<QPlainTextEdit>("record")->setPlainText("Point(x=print(1))");
        pressLabelled("Measure");
        QTRY_VERIFY_WITH_TIMEOUT(shows("print(1) cannot be read"), patience);
        find<QPlainTextEdit>("record")->setPlainText("Point(x=1, tags=['a'])");
        pressLabelled("Measure");
        auto* view = find<PictureView>("formats");
        QTRY_VERIFY_WITH_TIMEOUT(
            std::ranges::contains(view->spots(), "pickle", [](auto& spot) { return spot.focus.format; }), patience);
    }

    void aClaimIsOneClickFromItsRun() {
        window_->showCourse();
        pressLabelled("True or false?");
        find<QListWidget>("claims")->setCurrentRow(11);
        pressLabelled("True");
        QVERIFY(shows("No, it is false."));
        pressLabelled("Run what settles it");
        QTRY_COMPARE_WITH_TIMEOUT(find<QPlainTextEdit>("output")->toPlainText(), "id: 44\n", patience);
    }

    void editsAreNeverLost() {
        replaceFile(file("mine.py"), "a = 1\r\n");
        workspace().open(file("mine.py"));
        replaceFile(file("mine.py"), "a = 2\r\n");
        QTRY_COMPARE(editor().source(), "a = 2\n");

        editor().appendPlainText("b = 3");
        answerNextQuestion(QMessageBox::Cancel);
        QVERIFY(!window_->close());
        QVERIFY(workspace().script().save());
        QCOMPARE(readFile(file("mine.py"), KiB), "a = 2\r\n\r\nb = 3");

        editor().appendPlainText("unsaved");
        replaceFile(file("mine.py"), "theirs");
        answerNextQuestion(QMessageBox::Cancel);
        QVERIFY(!workspace().script().save()); // before the watcher has heard of it
        QCOMPARE(readFile(file("mine.py"), KiB), "theirs");
        QTRY_VERIFY(shows("Changed in another editor"));
        workspace().script().keepEditsForNextTime();
        window_.reset(); // with no closing, as in a crash
        openWindow();
        window_.reset(); // before it could back them up again
        openWindow();
        QVERIFY(editor().source().ends_with("unsaved"));
        QVERIFY(workspace().script().isModified());
    }

    void relativePathsStartAtTheScriptsFolder() {
        const Path folder = file("a [b]");
        create_directory(folder);
        replaceFile(folder / "in.txt", "x\ny\n");
        replaceFile(folder / "job.py", std::string(prelude) + "sc.textFile('*.txt').map(lambda line: line + "
                                                              "open('in.txt').read(1)).saveAsTextFile('out')\n"
                                                              "print(open('out/part-00000').read(2))");
        workspace().open(folder / "job.py");
        press("run");
        QTRY_VERIFY_WITH_TIMEOUT(recording().end, patience);
        QCOMPARE(recording().end->error, "");
        QCOMPARE(recording().output.front().text.substr(0, 2), "xx");
    }

    void anExportShowsDataOnlyWhenItsBoxIsTicked() {
        runScript("table = {chr(90) * 3: bytes(5000)}\nsc.range(2).map(lambda n: len(table)).count()");
        waitForEnd();
        ExportDialog dialog(window_.get(), {.view = "closures", .replay = player().replay()}, {});
        dialog.save(file("a.csv"));
        QVERIFY(readFile(file("a.csv"), MiB).contains("table['‹1›']"));
        dialog.findChild<QCheckBox*>("withData")->click();
        dialog.save(file("a.csv"));
        QVERIFY(readFile(file("a.csv"), MiB).contains("table['ZZZ']"));
    }

    void droppedFileOpensOrNamesItsFault() {
        const auto drop = [&](const Path& path) {
            QMimeData data;
            data.setUrls({QUrl::fromLocalFile(qt(path.string()))});
            QDragEnterEvent enter({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
            QDropEvent event({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
            QApplication::sendEvent(window_.get(), &enter);
            QApplication::sendEvent(window_.get(), &event);
        };
        drop(recordingFile);
        QTRY_COMPARE(workspace().recentFiles(), QStringList(recordingFile));
        replaceFile(file("bad.crossings"), "<b>nonsense, and more of it</b>");
        drop(file("bad.crossings"));
        QTRY_VERIFY(shows("is not a Crossings recording"));
        QVERIFY(recording().end);
    }

    void presentingAndLayoutComeBack() {
        key(Qt::Key_5, Qt::ControlModifier);
        key(Qt::Key_F11);
        QVERIFY(!editor().isVisible());
        QVERIFY(player().scene().em >= 19);
        key(Qt::Key_2);
        QVERIFY(editor().isVisible());
        key(Qt::Key_Escape);
        QVERIFY(find<QWidget>("tabs")->isVisible());
        QVERIFY(window_->close());
        openWindow();
        QVERIFY(!find<QWidget>("explanation")->isVisible());
    }

    void everyPresentedLayoutLeavesThePictureRoomForLargeType() {
        openLesson("group-vs-reduce");
        workspace().playBeside(workspace().companions().at(0));
        waitForEnd();
        key(Qt::Key_F11);
        window_->showNormal();
        window_->resize(1280, 720);
        for (const Qt::Key layout : {Qt::Key_1, Qt::Key_2, Qt::Key_3, Qt::Key_4, Qt::Key_5, Qt::Key_9}) {
            key(layout);
            QTest::qWait(50); // for the layout
            const QSize size = find<QWidget>("map")->size();
            const QSize needed = player().beside() ? QSize(1235, 504) : QSize(614, 472);
            QVERIFY2(size.width() >= needed.width() && size.height() >= needed.height(),
                     qPrintable(QDebug::toString(size)));
        }
    }

    void theRunOnShowIsPublishedWhileTheWindowGoesOn() {
        openRecording();
        key(Qt::Key_P, Qt::ControlModifier | Qt::ShiftModifier);
        auto* dialog = dynamic_cast<PublishDialog*>(QApplication::activeModalWidget());
        QVERIFY(dialog != nullptr);

        dialog->save(file("a.pdf"));

        QTRY_VERIFY_WITH_TIMEOUT(shows("Saved a.pdf"), patience);
        QVERIFY(readFile(file("a.pdf"), 64 * MiB).starts_with("%PDF"));
    }

    void exportSavesCopiesAndCancels() {
        openRecording();
        key(Qt::Key_E, Qt::ControlModifier);
        auto* dialog = dynamic_cast<ExportDialog*>(QApplication::activeModalWidget());
        QVERIFY(dialog != nullptr);
        dialog->save(file("a.png"));
        pressLabelled("Copy");
        QCOMPARE(QApplication::clipboard()->image(), QImage(qt(file("a.png").string())));

        replaceFile(file("a.mp4"), "mine");
        dialog->save(file("a.mp4"));
        pressLabelled("Cancel");
        QTRY_VERIFY_WITH_TIMEOUT(shows("Cancelled"), patience);
        QCOMPARE(readFile(file("a.mp4"), KiB), "mine");
        QCOMPARE(QDir(folder_->path()).entryList(QDir::Files | QDir::Hidden).size(), 2);
    }
};

const bool windowEnrolled = tests::enrol<WindowTest>();
#include "window_test.moc"
