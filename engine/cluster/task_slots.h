#pragma once

#include "cluster/task_runner.h"

#include <thread>

namespace crossings::cluster {

/// The executors' threads. The driver's thread hands them task descriptions and takes back reports.
class TaskSlots {
public:
    TaskSlots(Cluster& cluster, Unpacker unpack);

    struct Finished {
        int task;
        TaskReport report;
    };

    void launch(int executor, int task, std::string description, std::stop_token stop);
    /// Blocks until a launched task has ended.
    Finished next();

private:
    template <class Item>
    struct Queue {
        std::mutex mutex;
        std::condition_variable_any filled;
        std::deque<Item> items;

        void push(Item item);
        std::optional<Item> pop(const std::stop_token& stop);
    };
    struct Launch {
        int task;
        std::string description;
        std::stop_token stop;
    };

    Unpacker unpack_;
    std::deque<Queue<Launch>> launches_;
    Queue<Finished> finished_;
    std::vector<std::jthread> threads_;
};

} // namespace crossings::cluster
