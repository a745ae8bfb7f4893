#include "bridge/worker_pool.h"

namespace crossings::bridge {

std::unique_ptr<PythonProcess> WorkerPool::launch() const {
    auto worker = std::make_unique<PythonProcess>(interpreter_, "crossings.worker",
                                                  PythonProcess::Streams{-1, output_, output_}, workingFolder_);
    worker->queue(FrameKind::Control, greeting_);
    worker->pump();
    return worker;
}

void WorkerPool::prepare(int count) {
    for (int started = 0; started < count; ++started) {
        giveBack(launch());
    }
}

void WorkerPool::awaitPrepared() {
    const std::scoped_lock lock(mutex_);
    for (const auto& worker : idle_) {
        worker->receive();
    }
}

WorkerPool::Lease WorkerPool::borrow() {
    {
        const std::scoped_lock lock(mutex_);
        std::erase_if(idle_, [](const auto& worker) { return worker->child().status().has_value(); });
        if (!idle_.empty()) {
            Lease lease{std::move(idle_.back()), {}};
            idle_.pop_back();
            return lease;
        }
    }
    const trace::Stopwatch watch;
    auto worker = launch();
    worker->receive(); // says that it is ready
    return {std::move(worker), watch.wall()};
}

void WorkerPool::giveBack(std::unique_ptr<PythonProcess> worker) {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(worker));
}

} // namespace crossings::bridge
