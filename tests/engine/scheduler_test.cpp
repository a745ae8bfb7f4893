#include "cluster/scheduler.h"
#include "tests/suite.h"

#include <QTemporaryDir>

using namespace crossings;
using namespace crossings::cluster;

namespace {

using Work = std::function<std::string(const TaskContext&)>;

data::Batches resultOf(TaskContext& task, Work work) { // NOLINT(*-reference-coroutine-parameters): it outlives them
    data::Batch result{.bytes = work(task), .records = 1};
    co_yield std::move(result);
}

StagePlan stageOf(int position, std::vector<int> partitions, std::vector<int> parents = {}) {
    return {.info = {.id = position, .tasks = int(partitions.size()), .parents = std::move(parents)},
            .needed = true,
            .partitions = std::move(partitions),
            .packBinary = [] { return "work"; },
            .inputs = [](int) { return TaskInputs(); },
            .holders = [](int) { return std::vector<int>(); }};
}

std::string partitionOf(const TaskContext& task) {
    return std::to_string(task.partition);
}

/// Two executors of one core.
struct Bench {
    explicit Bench(const Settings& settings = {})
        : cluster(resolve(settings), folder.path().toStdString(), inbox, [](auto&) {}, {}) {}

    JobResult run(std::vector<StagePlan> stages, const Work& work = partitionOf, const std::stop_token& stop = {}) {
        TaskSlots slots(cluster, [&](TaskContext&, std::string_view, const std::vector<TaskInput>&) {
            return [&](TaskContext& task) { return resultOf(task, work); };
        });
        JobResult result = runJob(cluster, slots, counters, {.stages = std::move(stages)}, stop);
        events = inbox.take();
        return result;
    }

    template <class Event, class Field>
    std::vector<Field> each(Field Event::* field) const {
        std::vector<Field> values;
        for (const trace::Event& event : events) {
            if (const auto* wanted = std::get_if<Event>(&event)) {
                values.push_back(wanted->*field);
            }
        }
        return values;
    }

    QTemporaryDir folder;
    trace::Inbox inbox;
    Cluster cluster;
    Counters counters;
    std::vector<trace::Event> events;
};

} // namespace

class SchedulerTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void resultsComeInTheOrderAskedFor() {
        const JobResult result = Bench().run({stageOf(0, {4, 0, 2})});

        QVERIFY(!result.failure);
        QCOMPARE(result.partitions.size(), 3UZ);
        QCOMPARE(result.partitions[0][0].bytes + result.partitions[1][0].bytes + result.partitions[2][0].bytes, "402");
    }

    void aStageWaitsForAllItsParents() {
        Bench bench;
        std::vector stages{stageOf(0, {0, 1}), stageOf(1, {0}), stageOf(2, {0, 1}, {0, 1})};
        stages[0].shuffle = 0;
        stages[1].shuffle = 1;
        std::atomic<int> written = 0;
        const JobResult result = bench.run(stages, [&](const TaskContext& task) {
            return std::to_string(task.stage < 2 ? ++written : written.load());
        });

        QCOMPARE(bench.each(&trace::TaskStarted::stage), (std::vector{0, 0, 1, 2, 2}));
        QCOMPARE(result.partitions[0][0].bytes, "3");
    }

    void aStageWhoseOutputIsAtHandIsSkipped() {
        Bench bench;
        std::vector stages{stageOf(0, {0, 1}), stageOf(1, {0}, {0})};
        stages[0].needed = false;
        bench.run(stages);

        QCOMPARE(bench.each(&trace::StageStarted::stage), std::vector{1});
    }

    void numbersGoOnAcrossJobs() {
        Bench bench;
        bench.run({stageOf(0, {0, 1})});
        bench.run({stageOf(0, {0})});

        QCOMPARE(bench.each(&trace::JobStarted::job), std::vector{1});
        QCOMPARE(bench.each(&trace::TaskStarted::stage), std::vector{1});
        QCOMPARE(bench.each(&trace::TaskStarted::task), std::vector{2});
    }

    void tasksSpreadOutUnlessTheirDataIsCached() {
        Bench bench;
        StagePlan stage = stageOf(0, {0, 1});
        bench.run({stage});
        QCOMPARE(bench.each(&trace::TaskStarted::executor), (std::vector{0, 1}));

        stage.holders = [](int) { return std::vector{1}; };
        bench.run({stage});
        QCOMPARE(bench.each(&trace::TaskStarted::executor), (std::vector{1, 1}));
    }

    void aFailedTaskIsTriedAgain() {
        Bench bench;
        const JobResult result = bench.run({stageOf(0, {0})}, [](const TaskContext& task) {
            if (task.attempt < 2) {
                fail("not yet");
            }
            return "done";
        });

        QCOMPARE(bench.each(&trace::TaskStarted::attempt), (std::vector{0, 1, 2}));
        QCOMPARE(result.partitions[0][0].bytes, "done");
    }

    void theLastFailureAbortsTheJob() {
        Bench bench;
        std::vector stages{stageOf(0, {0}), stageOf(1, {0}, {0})};
        stages[0].shuffle = 0;
        const JobResult result = bench.run(stages, [](const TaskContext&) -> std::string { fail("never"); });

        QVERIFY(QString(result.failure.value_or(Error("")).what()).contains("Task 0 in stage 0.0 failed 4 times"));
        QCOMPARE(bench.each(&trace::StageStarted::stage), std::vector{0});
        QCOMPARE(bench.each(&trace::JobEnded::outcome), std::vector{trace::Outcome::Failed});
    }

    void resultsPastTheDriversLimitAbortTheJob() {
        Bench bench({{"spark.driver.maxResultSize", "100k"}});
        const JobResult result =
            bench.run({stageOf(0, {0, 1, 2})}, [](const TaskContext&) { return std::string(60 * KiB, 'x'); });

        QVERIFY(QString(result.failure.value_or(Error("")).what()).contains("spark.driver.maxResultSize"));
    }

    void aStopStartsNoMoreTasksAndEndsThoseThatRun() {
        Bench bench({{"spark.master", "local[1]"}});
        std::stop_source stopping;
        const auto stop = [&](const TaskContext&) {
            stopping.request_stop();
            return "";
        };
        bench.run({stageOf(0, {0, 1, 2})}, stop, stopping.get_token());

        QCOMPARE(bench.each(&trace::TaskStarted::task), std::vector{0});
        QCOMPARE(bench.each(&trace::TaskEnded::task), std::vector{0});
        QCOMPARE(bench.each(&trace::JobEnded::outcome), std::vector{trace::Outcome::Stopped});
    }
};

const bool schedulerEnrolled = tests::enrol<SchedulerTest>();
#include "scheduler_test.moc"
