#pragma once

#include "data/batch.h"
#include "trace/events.h"

namespace crossings::cluster {

struct FileSplit {
    std::string path;
    Bytes offset = 0;
    Bytes length = 0;
};

/// What a task needs of one partition of a source: the data itself, or where in a file to find it.
struct TaskInput {
    int source = 0;
    int partition = 0;
    std::vector<data::Batch> batches;
    std::vector<FileSplit> splits;
};

struct TaskDescription {
    int task = 0;
    int stage = 0;
    int partition = 0;
    int attempt = 0;
    int binary = 0;
    int line = 0;
    std::vector<TaskInput> inputs;
};

struct TaskResult {
    std::vector<data::Batch> batches;
    std::vector<std::string> accumulatorUpdates;
    trace::Metrics metrics;
};

/// Each is a Cap'n Proto message.
std::string encode(const TaskDescription& description);
std::string encode(const TaskResult& result);
TaskDescription decodeDescription(std::string_view message);
TaskResult decodeResult(std::string_view message);
void annotateDescription(std::string_view message, Annotator& notes);
void annotateResult(std::string_view message, Annotator& notes);

} // namespace crossings::cluster
