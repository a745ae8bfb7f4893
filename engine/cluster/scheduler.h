#pragma once

#include "cluster/task_slots.h"

namespace crossings::cluster {

struct TaskInputs {
    std::vector<TaskInput> inputs;
    int line = 0; ///< Where the script made the data that they carry.
};

struct StagePlan {
    trace::StageInfo info; ///< Its id and parents are positions in the job, until the scheduler numbers them.
    bool needed = false;   ///< False if its output is at hand, so that it shows as skipped.
    std::optional<int> shuffle;
    std::vector<int> partitions;
    int functionLine = 0;
    std::function<std::string()> packBinary;
    std::vector<std::string_view> closures; ///< Those that the binary holds.
    std::function<TaskInputs(int partition)> inputs;
    /// The executors that hold a task's cached input. It runs anywhere if there are none.
    std::function<std::vector<int>(int partition)> holders;
};

/// Turns a task's result into the driver's own objects. As on Spark, that is part of getting the result.
using ResultRebuilder = std::function<void(std::vector<data::Batch>&)>;

struct JobPlan {
    std::string name;
    int line = 0;
    std::vector<StagePlan> stages; ///< Parents first; the last gives the result.
    ResultRebuilder rebuild;
};

struct JobResult {
    std::vector<std::vector<data::Batch>> partitions;
    std::vector<std::string> accumulatorUpdates; ///< Of the tasks that succeeded, even if the job did not.
    std::optional<Error> failure;
};

/// Numbers that go on across the contexts of one run.
struct Counters {
    int jobs = 0;
    int stages = 0;
    int tasks = 0;
    int nodes = 0;
};

/// Spark's DAGScheduler and TaskScheduler, on the calling thread. No task is left running on return.
JobResult runJob(Cluster& cluster, TaskSlots& slots, Counters& counters, JobPlan plan, const std::stop_token& stop);

} // namespace crossings::cluster
