#pragma once

#include "bridge/python_process.h"

#include <memory>

namespace crossings::bridge {

/// One executor's idle Python workers. Safe from any thread.
class WorkerPool {
public:
    /// `greeting` is the first control message of each new worker, and `output` takes all that they print.
    WorkerPool(Path interpreter, Path workingFolder, std::string greeting, int output)
        : interpreter_(std::move(interpreter)), workingFolder_(std::move(workingFolder)),
          greeting_(std::move(greeting)), output_(output) {}

    struct Lease {
        std::unique_ptr<PythonProcess> worker;
        Duration startTime; ///< Zero for a worker that is reused.
    };

    /// Starts that many, which get ready side by side with other pools'. Call `awaitPrepared` before borrowing.
    void prepare(int count);
    void awaitPrepared();
    Lease borrow();
    void giveBack(std::unique_ptr<PythonProcess> worker);

private:
    std::unique_ptr<PythonProcess> launch() const;

    Path interpreter_;
    Path workingFolder_;
    std::string greeting_;
    int output_;
    std::mutex mutex_;
    std::vector<std::unique_ptr<PythonProcess>> idle_;
};

} // namespace crossings::bridge
