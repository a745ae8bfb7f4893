#include "analysis/narration.h"
#include "base/text.h"
#include "lesson/lesson.h"
#include "session/session.h"
#include "tests/suite.h"
#include "tests/window/text_audit.h"
#include "ui/lessons/lesson_check.h"

using namespace crossings;
using analysis::Replay;
using analysis::StoryTime;
using analysis::Topic;
using namespace std::chrono_literals;

namespace {

/// What the main picture gets in Present at 1280x720.
constexpr QRectF presented(0, 0, 1250, 545);
constexpr int presentedType = 19;

std::shared_ptr<Replay> runOf(const trace::RunRequest& request) {
    trace::Inbox inbox;
    session::run(request, inbox, {});
    const auto replay = std::make_shared<Replay>();
    replay->append(inbox.take());
    return replay;
}

std::shared_ptr<Replay> runOf(const std::string& body, Settings settings = {}) {
    return runOf(
        {.script = "job.py",
         .source =
             "from pyspark.sql import *; spark = SparkSession.builder.getOrCreate(); sc = spark.sparkContext\n" + body,
         .settings = std::move(settings)});
}

ui::Scene sceneOf(const Replay& replay, Topic topic) {
    ui::Scene scene{&replay, {}, &ui::Theme::get(false), presentedType};
    scene.topic = topic;
    return scene;
}

std::vector<ui::Lettering> letteringOf(const ui::Scene& scene) {
    return tests::letteringOf(scene, presented);
}

/// At the start, in the middle and at the end of each notable moment of every scene.
void checkText(const Replay& replay, const Replay* beside) {
    for (const analysis::TopicTerm& term : analysis::topicTerms) {
        ui::Scene scene = sceneOf(replay, term.topic);
        scene.beside.assign(beside != nullptr ? 1 : 0, beside);
        std::set<StoryTime> moments{scene.length()};
        for (const auto& beat : scene.story().beats()) {
            moments.insert({beat.start, beat.middle()});
        }
        for (const StoryTime moment : moments) {
            scene.position = moment;
            const std::string fault = tests::faultInText(scene, presented, 18);
            QVERIFY2(fault.empty(), text("{}, {}: {}", replay.title(), term.name, fault).c_str());
        }
    }
}

void checkThatEachCrossingOpens(const Replay& run) {
    if (run.recording().hasFailed()) {
        return;
    }
    for (const auto& beat : run.story().beats()) {
        const trace::Crossing& parcel = run.recording().crossings[beat.crossing];
        QVERIFY2(analysis::sampleFor(run.recording(), parcel) != nullptr || parcel.format == trace::Format::Parquet,
                 analysis::describe(run.recording(), parcel).c_str());
    }
}

const Annotation& notesAt(const Replay& replay, trace::Boundary boundary) {
    return analysis::inspect(replay.recording(), analysis::Focus::on(boundary)).sample->notes;
}

/// Those that are the value of that object.
std::string bytesOf(const Annotation& notes, int record, int object) {
    std::string bytes;
    for (const ByteRun& run : notes.runs) {
        if (run.role == Role::Value && run.object == object && (run.record == record || run.record < 0)) {
            bytes += run.head;
        }
    }
    return bytes;
}

} // namespace

class SceneTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void everyLessonIsTrueAndCanBeReadFromTheBackRow_data() {
        QTest::addColumn<QString>("folder");
        QCOMPARE(join(lesson::loadCourse().faults, "\n"), "");
        for (const auto& lesson : lesson::loadCourse().lessons) {
            QTest::newRow(lesson.name.c_str()) << QString::fromStdString(lesson.folder.string());
        }
    }

    void everyLessonIsTrueAndCanBeReadFromTheBackRow() {
        QFETCH(QString, folder);
        const lesson::Lesson lesson = lesson::load(folder.toStdString());
        std::map<bool, lesson::Replays> bySize;
        ui::LessonCheck check(lesson, [&](const trace::RunRequest& request) {
            return bySize[lesson.small && request.title.ends_with(lesson.small->label)].emplace_back(runOf(request));
        });
        QCOMPARE(join(check.faults(), "\n"), "");
        QVERIFY(!lesson.claims.empty() && (!lesson.small || !lesson.small->claims.empty()));
        for (const lesson::Replays& runs : bySize | std::views::values) {
            checkText(*runs.front(), nullptr);
            for (const auto& [index, run] : runs | std::views::enumerate) {
                checkText(*run, runs[index > 0 ? index - 1 : 0].get()); // where there is least room
            }
        }
        for (const auto& run : bySize[false]) {
            checkThatEachCrossingOpens(*run);
        }
    }

    void theMapSuitsAnyCluster() {
        for (const Settings& settings :
             {Settings{{"spark.master", "local[4]"}}, Settings{{"spark.executor.instances", "32"}}}) {
            const auto run = runOf("spark.range(0, 9999, 1, 64).repartition(40, 'id').collect()", settings);
            checkText(*run, run.get());
            const auto words = letteringOf(sceneOf(*run, Topic::Map));
            QCOMPARE(std::ranges::contains(words, "30 more executors", &ui::Lettering::words),
                     !settings.contains("spark.master"));
        }
    }

    void theStoryReachesTheMainCrossingAtOnceAndHoldsOnAFailure() {
        const auto run =
            runOf("sc.range(50_000, numSlices=4).map(lambda n: (n, n)).partitionBy(2).map(lambda _: 1 // 0).count()");

        const analysis::Story& story = run->story();
        const auto beat = std::ranges::find(story.beats(), trace::Boundary::Shuffle, &analysis::Story::Beat::boundary);
        QVERIFY(beat != story.beats().end() && beat->start <= 3s);
        QVERIFY(story.length() - story.closing() >= 3s);
        QVERIFY(run->story({Topic::Map, {}, true}).beats().size() > story.beats().size());
    }

    void aCloseUpsBytesAreItsObjects() {
        const auto run =
            runOf("import sys\nrecord = ('tea', 2.5, 2**40)\nprint(*map(sys.getsizeof, [record, *record]))\n"
                  "sc.parallelize([record], 1).map(tuple).collect()\n"
                  "frame = spark.createDataFrame([('tea', 7), ('milk', 7)], 'item string, n int').coalesce(1)\n"
                  "frame.repartition(2, 'item').collect()");
        const auto samples = run->recording().samples | std::views::values;
        const Annotation& pickle =
            (*std::ranges::find_if(samples, [](auto& one) {
                return one.boundary == trace::Boundary::FromPython && one.cargo == trace::Cargo::Rows;
            })).notes;
        std::vector<std::string> sizes;
        std::ranges::for_each(pickle.seen.at(0).objects,
                              [&](auto& object) { sizes.push_back(std::to_string(object.bytes)); });
        QCOMPARE(join(sizes, " "),
                 trimmed(join({std::from_range, run->recording().output | std::views::transform(&trace::Printed::text)},
                              "")));
        QCOMPARE(bytesOf(pickle, 0, 1), "tea");
        QCOMPARE(bytesOf(pickle, 0, 2), std::string("\x40\x04\0\0\0\0\0\0", 8));

        const Annotation& rows = notesAt(*run, trace::Boundary::Shuffle);
        QCOMPARE(rows.format, "UnsafeRow");
        QVERIFY(!rows.seen.empty());
        for (int record = 0; record < std::ssize(rows.seen); ++record) {
            QCOMPARE(bytesOf(rows, record, 1), rows.seen.at(record).key);
            QCOMPARE(bytesOf(rows, record, 2), std::string("\7\0\0\0", 4));
        }
    }

    void aCloseUpsBytesDecodeToItsRecords() {
        const auto run = runOf("sc.parallelize([('tea', 2.5), ('milk', 7.0)], 1).map(tuple).collect()\n"
                               "spark.createDataFrame([('rye', 7)], 'a string, n int').repartition(2, 'a').collect()");
        const auto hexOf = [](const Annotation& notes) {
            QByteArray bytes;
            std::ranges::for_each(notes.runs, [&](const ByteRun& one) { bytes += one.head; });
            return bytes.toHex().toStdString();
        };
        const auto samples = run->recording().samples | std::views::values;
        const Annotation& pickle =
            (*std::ranges::find_if(samples, [](auto& one) {
                return one.boundary == trace::Boundary::FromPython && one.cargo == trace::Cargo::Rows;
            })).notes;
        const Annotation& row = notesAt(*run, trace::Boundary::Shuffle);
        const auto reader =
            runOf(text("import io, pickle, struct\n"
                       "pickles = io.BytesIO(bytes.fromhex('{}'))\n"
                       "for key, value in pickle.load(pickles) + pickle.load(pickles): print(key, value)\n"
                       "row = bytes.fromhex('{}')[4:]\n"
                       "size, start, n = struct.unpack_from('<iii', row, 8)\n"
                       "print(row[start:start + size].decode(), n)",
                       hexOf(pickle), hexOf(row)));
        QCOMPARE(join({std::from_range, reader->recording().output | std::views::transform(&trace::Printed::text)}, ""),
                 text("{}\n{}\n{}\n", analysis::wordsOf(pickle.seen.at(0)), analysis::wordsOf(pickle.seen.at(1)),
                      analysis::wordsOf(row.seen.at(0))));
    }

    void eachScenesMarksAddUpToTheRunsBytes() {
        const auto run = runOf("from pyspark import StorageLevel\n"
                               "sc.range(9000, numSlices=4).map(str).persist(StorageLevel.MEMORY_ONLY).collect()",
                               {{"spark.executor.instances", "1"}});
        const auto total = [&](trace::Boundary boundary) { return run->recording().totals[boundary].last().bytes; };
        QCOMPARE(std::get<analysis::DriverModel>(run->tell({Topic::Driver, {}})->model).bytes,
                 total(trace::Boundary::Result));
        QCOMPARE(std::get<analysis::MemoryModel>(run->tell({Topic::Memory, {}})->model).fullest[0],
                 total(trace::Boundary::Cache));
        QCOMPARE(std::get<analysis::PipeModel>(run->tell({Topic::Pipe, {}})->model).back.bytes.last(),
                 total(trace::Boundary::FromPython));
        trace::PerBoundary<Bytes> drawn{};
        for (const auto& flow : std::get<analysis::ClusterModel>(run->tell({Topic::Map, {}, true})->model).flows) {
            drawn[flow.route.boundary] += flow.bytes.last();
        }
        for (const auto boundary : {trace::Boundary::Result, trace::Boundary::ToPython, trace::Boundary::FromPython}) {
            QCOMPARE(drawn[boundary], total(boundary));
        }
    }

    void anAggregateThatIsShownIsDrawnRowByRowWithEveryReducer() {
        const auto run = runOf("spark.range(0, 12, 1, 2).selectExpr('id % 4 k', 'id').groupBy('k').sum('id').show()",
                               {{"spark.sql.shuffle.partitions", "3"}});
        const auto told = run->tell({Topic::Shuffle, {}});
        const auto& model = std::get<analysis::ShuffleModel>(told->model);
        QVERIFY2(told->summary.starts_with("12 records combined into 8"), told->summary.c_str());
        QCOMPARE(model.sources.size(), 12UZ);
        QCOMPARE(model.piles.size(), 3UZ);
        QVERIFY(std::ranges::none_of(model.blocks, [](auto& block) { return block.fetched == trace::never; }));
    }

    void aSampleHoldsOnlyWholeRecords() {
        const auto run = runOf("sc.range(40_000, numSlices=2).map(lambda n: (n % 40, n)).groupByKey(2).count()");
        const auto records = std::get<analysis::ShuffleModel>(run->tell({Topic::Shuffle, {}})->model).sample.records;
        QVERIFY(!records.empty());
        for (const auto& record : records) {
            QVERIFY2(record.words.contains(" ["), record.words.c_str());
        }
    }

    void everyFormatTiesAValueToItsBytes_data() {
        QTest::addColumn<QString>("script");
        QTest::addColumn<QString>("format");
        QTest::addColumn<int>("boundary");
        const QString frame = "frame = spark.createDataFrame([('tea',), ('milk',)], 'item string').coalesce(1)\n";
        const QString objects =
            "from crossings import jvm\njvm.Context(spark).parallelize([('tea', 'hot'), ('milk', 'mild')], "
            "1).persist(jvm.StorageLevel.MEMORY_ONLY_SER).count()";
        QTest::newRow("columns") << frame + "frame.cache().collect()" << "compressed columns"
                                 << int(trace::Boundary::Cache);
        QTest::newRow("Arrow") << frame + "frame.mapInArrow(iter, 'item string').collect()" << "Arrow IPC"
                               << int(trace::Boundary::ToPython);
        QTest::newRow("Java") << objects << "Java serialization" << int(trace::Boundary::Cache);
        QTest::newRow("Kryo") << objects << "Kryo" << int(trace::Boundary::Cache);
    }

    void everyFormatTiesAValueToItsBytes() {
        QFETCH(QString, script);
        QFETCH(QString, format);
        QFETCH(int, boundary);
        const auto run =
            runOf(script.toStdString(), {{"spark.serializer", text("org.apache.spark.serializer.{}Serializer",
                                                                   format == "Kryo" ? "Kryo" : "Java")}});
        const auto samples = run->recording().samples | std::views::values;
        const auto sample = std::ranges::find_if(samples, [&](auto& one) {
            return int(one.boundary) == boundary && one.notes.format == format.toStdString();
        });
        QVERIFY(sample != samples.end());
        const Annotation& notes = (*sample).notes;
        QCOMPARE(notes.seen.at(1).key, "milk");
        const std::string bytes = bytesOf(notes, 1, int(notes.seen[1].objects.size()) - 1);
        QVERIFY2(bytes.contains("mil"), bytes.c_str()); // Kryo marks a string's last letter
    }

    void onlyGroupedValuesAreSaidToTravelInLists() {
        const auto summaryOf = [](const std::string& call) {
            return runOf("sc.parallelize([(n % 2, n) for n in range(8)], 1)." + call + ".count()")
                ->tell({Topic::Shuffle, {}})
                ->summary;
        };
        QVERIFY(summaryOf("groupByKey()").starts_with("8 records in 2 lists"));
        QVERIFY(
            summaryOf("aggregateByKey([0], lambda a, n: [a[0] + n], max)").starts_with("8 records combined into 2"));
    }

    void aScenesLastCaptionNamesAFailureThatItDoesNotShow() {
        const auto run = runOf("sc.range(2).map(lambda n: 1 // n).sum()");
        const analysis::Subject closure(Topic::Closure, {});
        QVERIFY(analysis::caption(*run, closure, run->story(closure).length()).contains("ZeroDivisionError"));
    }

    void savedWithoutDataAKeyKeepsItsPlaceAndLosesItsName() {
        const auto run = runOf("sc.parallelize([(chr(90 - n % 2) * 3, n) for n in range(6)], 2).groupByKey(2).count()");
        for (const auto& [data, key] : {std::pair(trace::Data::Included, "ZZZ 0"), {trace::Data::Withheld, "key 1"}}) {
            const auto shown = Replay::disclosed(run, data);
            const auto words = letteringOf(sceneOf(*shown, Topic::Shuffle));
            QVERIFY(std::ranges::contains(words, key, &ui::Lettering::words));
            QCOMPARE(std::ranges::any_of(words, [](auto& one) { return one.words.contains("ZZZ"); }),
                     data == trace::Data::Included);
        }
    }
};

const bool scenesEnrolled = tests::enrol<SceneTest>();
#include "scene_test.moc"
