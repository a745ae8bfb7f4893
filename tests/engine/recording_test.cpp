#include "analysis/comparison.h"
#include "analysis/narration.h"
#include "analysis/report.h"
#include "base/text.h"
#include "tests/suite.h"
#include "trace/event_codec.h"
#include "trace/inbox.h"

#include <QTemporaryDir>

#include <random>

using namespace crossings;
using namespace crossings::trace;
using analysis::Replay;
using analysis::StoryTime;

namespace {

/// A run of one stage. Each executor's events keep their order, and the executors interleave at random, as threads do.
std::vector<Event> randomRun(std::mt19937& random) {
    const int executors = 1 + int(random() % 4);
    const int tasks = 1 + int(random() % 400);
    std::vector<std::deque<Event>> threads(executors);
    for (int task = 0; task < tasks; ++task) {
        const int executor = int(random() % executors);
        auto& thread = threads[executor];
        thread.emplace_back(TaskStarted{{}, task, 0, task, 0, executor});
        for (auto left = random() % 4; left > 0; --left) {
            const auto bytes = Bytes(random() % 1'000'000);
            thread.emplace_back(Crossing{{},
                                         Step(random() % 3),
                                         Boundary(random() % boundaryCount),
                                         Cargo(random() % 6),
                                         {Site::Executor, executor},
                                         {Site(3 + (random() % 3)), executor},
                                         task,
                                         0,
                                         int(random() % 5),
                                         1,
                                         bytes,
                                         bytes,
                                         Duration(random() % 5000)});
        }
        Metrics metrics(0);
        metrics.set(Metric::ResultSize, Bytes(random() % 50));
        thread.emplace_back(TaskEnded{{}, task, random() % 9 == 0 ? Outcome::Failed : Outcome::Succeeded, "", metrics});
    }
    Inbox inbox;
    inbox.post(RunStarted{.title = "random", .script = "random.py"});
    inbox.post(ClusterStarted{.executors = executors, .slots = 1});
    inbox.post(JobStarted{.stages = {{.tasks = tasks}}});
    inbox.post(StageStarted{});
    for (std::erase_if(threads, [](auto& thread) { return thread.empty(); }); !threads.empty();) {
        const auto thread = threads.begin() + Count(random() % threads.size());
        inbox.post(thread->front());
        if (thread->pop_front(); thread->empty()) {
            threads.erase(thread);
        }
    }
    inbox.post(StageEnded{});
    inbox.post(JobEnded{});
    inbox.post(RunEnded{});
    return inbox.take();
}

/// All that the panes would show at one moment.
std::string stateAt(const Replay& replay, Time time) {
    const analysis::Moment moment{replay, time};
    const Stage* stage = moment.stage();
    const auto quantiles = stage != nullptr ? replay.quantiles(*stage, Metric::Duration, moment.time) : std::nullopt;
    return text("{} {} {} {} {}", moment.time, toCsv(boundaryTable(moment)), toCsv(stageTable(moment)),
                quantiles.value_or(analysis::Quantiles()), replay.recording().runningAt(0, moment.time).size());
}

Replay reloaded(std::string_view bytes) {
    const QTemporaryDir folder;
    const Path file = folder.filePath("a.crossings").toStdString();
    replaceFile(file, bytes);
    return *Replay::load(file).at(0);
}

Replay whole(std::vector<Event> events) {
    Replay replay;
    replay.append(std::move(events));
    return replay;
}

Replay timedRun(const char* source, int milliseconds) {
    const Time end = std::chrono::milliseconds(milliseconds);
    return whole(
        {RunStarted{.title = source, .script = "a.py", .source = source}, JobStarted{}, JobEnded{end}, RunEnded{end}});
}

} // namespace

class RecordingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void liveEqualsLoadedAndThePastNeverShifts() {
        for (unsigned seed = 0; seed < 25; ++seed) {
            std::mt19937 random(seed);
            const auto events = randomRun(random);
            Replay live;
            std::vector<std::pair<Time, std::string>> seen;
            for (auto next = events.begin(); next != events.end();) {
                const auto last = next + std::min<Count>(Count(1 + (random() % 90)), events.end() - next);
                live.append({std::exchange(next, last), last});
                const Time horizon = live.recording().horizon;
                for (const Time time : {horizon, horizon * Count(random() % 100) / 100}) {
                    seen.emplace_back(time, stateAt(live, time));
                }
            }
            const Replay loaded = reloaded(live.file(Data::Withheld));
            QVERIFY(loaded.story().beats() == live.story().beats());
            QVERIFY(loaded.story().beats() == whole(events).story().beats());
            QCOMPARE(analysis::reportJson(loaded), analysis::reportJson(live));
            for (const auto& [time, state] : seen) {
                QCOMPARE(stateAt(loaded, time), state);
            }
        }
    }

    void storyTimeIsMonotoneAndEveryFlightLandsAtItsMoment() {
        for (unsigned seed = 0; seed < 25; ++seed) {
            std::mt19937 random(seed);
            const Replay replay = whole(randomRun(random));
            const auto& story = replay.story();
            for (int probe = 0; probe < 500; ++probe) {
                const Time time(random() % replay.recording().horizon.count());
                QVERIFY(story.realAt(story.at(time)) <= time);
                QVERIFY(story.at(time) <= story.at(time + Time(1)));
            }
            for (const auto& beat : story.beats()) {
                const Time landing = replay.recording().crossings[beat.crossing].at;
                QCOMPARE(story.realAt(beat.end), landing);
                QCOMPARE(story.leadingTo(landing).end, beat.end);
            }
            for (const auto& flow : std::get<analysis::ClusterModel>(replay.tell({})->model).flows) {
                constexpr double unit = 65'536;
                double carried = 0;
                for (const analysis::Grain& grain : analysis::grainsOf(story, flow.bytes, unit)) {
                    carried += grain.share * unit;
                    QVERIFY(grain.span.start <= grain.span.end && grain.span.end <= story.length());
                }
                QCOMPARE(carried, double(flow.bytes.last()));
            }
        }
    }

    void quantilesAreThoseOfASortedList() {
        for (unsigned seed = 0; seed < 25; ++seed) {
            std::mt19937 random(seed);
            const Replay replay = whole(randomRun(random));
            const Time time(random() % replay.recording().horizon.count());
            std::vector<Bytes> sizes;
            for (const Task& task : replay.recording().tasks) {
                if (task.statusAt(time) == Status::Succeeded) {
                    sizes.push_back(*task.metrics[Metric::ResultSize]);
                }
            }
            std::ranges::sort(sizes);
            const auto quantiles = replay.quantiles(replay.recording().stages.at(0), Metric::ResultSize, time);
            const std::size_t n = sizes.size();
            QCOMPARE(quantiles.has_value(), n > 0);
            QVERIFY(n == 0 || (*quantiles == analysis::Quantiles{sizes[0], sizes[n / 4], sizes[n / 2], sizes[n * 3 / 4],
                                                                 sizes[n - 1]}));
        }
    }

    void aFileCutAnywhereOpensAndAnyFlippedByteIsCaught() {
        std::mt19937 random(1);
        const Replay replay = whole(randomRun(random));
        for (int round = 0; round < 40; ++round) {
            std::string bytes = replay.file(Data::Withheld);
            const std::size_t at = 16 + (random() % (bytes.size() - 16));
            const Replay cut = reloaded(bytes.substr(0, at));
            QVERIFY(cut.isCutShort());
            QVERIFY(cut.recording().crossings.size() <= replay.recording().crossings.size());
            bytes[at] ^= 1;
            QVERIFY_THROWS_EXCEPTION(Error, reloaded(bytes));
        }
    }

    void aFewBytesCannotClaimMillionsOfEvents() {
        // A root, a list of no words, and a tag that counts 16 million empty items in it.
        const QByteArray message = QByteArray::fromHex("100340011101070804");
        QVERIFY_THROWS_EXCEPTION(Error, decodeEvents({message.data(), std::size_t(message.size())}));
    }

    void contradictoryEventsAreRefused() {
        QVERIFY_THROWS_EXCEPTION(Error, whole({TaskEnded{}}));
        QVERIFY_THROWS_EXCEPTION(Error, whole({Crossing{.to = {Site::Disk, 9}}}));
        QVERIFY_THROWS_EXCEPTION(Error, whole({RunStarted{Time(5)}, RunEnded{Time(4)}}));
    }

    void formatVersionOneOpensWhole() {
        const Replay replay = *Replay::load(TEST_DATA "/version-1.crossings").at(0);
        const Recording& recording = replay.recording();
        QVERIFY(!replay.isCutShort());
        QCOMPARE(recording.run.script, "tour.py");
        QCOMPARE(recording.jobs.size(), 2UZ);
        QCOMPARE(recording.tasks.size(), 12UZ);
        QCOMPARE(recording.totals[Boundary::Input].last().records, 20'000);
        QCOMPARE(recording.datasets.begin()->second.usage.last().partitions, 4);
        QCOMPARE(recording.output.front().text.substr(0, 6), "words:");
        Bytes shuffled = 0;
        for (const auto& block :
             std::get<analysis::ShuffleModel>(replay.tell({analysis::Topic::Shuffle, {}})->model).blocks) {
            shuffled += block.bytes;
        }
        QCOMPARE(shuffled, recording.totals[Boundary::Shuffle].last().bytes);
    }

    void formatVersionTwoOpensWhole() {
        const Replay replay = *Replay::load(TEST_DATA "/version-2.crossings").at(0);
        const auto told = replay.tell({analysis::Topic::Shuffle, {}});
        QCOMPARE(told->summary, "20 sales in 8 lists: 388 B shuffled, 194 B over the network.");
        QCOMPARE(std::get<analysis::ShuffleModel>(told->model).sources.size(), 20UZ);
    }

    void overlappingTimesAreCalledNoise() {
        const std::array runs{timedRun("a", 100), timedRun("a", 200), timedRun("a", 110), timedRun("b", 190),
                              timedRun("b", 300), timedRun("c", 440), timedRun("c", 440), timedRun("d", 220)};
        std::vector<const Replay*> all;
        std::ranges::transform(runs, std::back_inserter(all), [](const Replay& run) { return &run; });
        const auto time = analysis::Comparison(all).measures.at(0);
        QCOMPARE(time.byVariant[0]->median, 110e6);
        QCOMPARE(time.verdict(1), "within noise");
        QCOMPARE(time.verdict(2), "4.0× more");
        QCOMPARE(time.verdict(3), "2.0× more, noise unknown");
    }
};

const bool recordingEnrolled = tests::enrol<RecordingTest>();
#include "recording_test.moc"
