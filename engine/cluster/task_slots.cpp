#include "cluster/task_slots.h"

namespace crossings::cluster {

template <class Item>
void TaskSlots::Queue<Item>::push(Item item) {
    {
        const std::scoped_lock lock(mutex);
        items.push_back(std::move(item));
    }
    filled.notify_one();
}

template <class Item>
std::optional<Item> TaskSlots::Queue<Item>::pop(const std::stop_token& stop) {
    std::unique_lock lock(mutex);
    if (!filled.wait(lock, stop, [&] { return !items.empty(); })) {
        return std::nullopt;
    }
    Item item = std::move(items.front());
    items.pop_front();
    return item;
}

TaskSlots::TaskSlots(Cluster& cluster, Unpacker unpack)
    : unpack_(std::move(unpack)), launches_(cluster.config.executors) {
    for (int slot = 0; slot < cluster.config.executors * cluster.config.cores; ++slot) {
        threads_.emplace_back([this, &cluster, executor = slot / cluster.config.cores](const std::stop_token& closing) {
            while (const auto launch = launches_[executor].pop(closing)) {
                finished_.push({launch->task, runTask(cluster, executor, launch->description, unpack_, launch->stop)});
            }
        });
    }
}

void TaskSlots::launch(int executor, int task, std::string description, std::stop_token stop) {
    launches_[executor].push({task, std::move(description), std::move(stop)});
}

TaskSlots::Finished TaskSlots::next() {
    return finished_.pop({}).value();
}

} // namespace crossings::cluster
