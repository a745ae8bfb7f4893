#pragma once

#include "analysis/replay.h"

#include <QObject>

#include <thread>

namespace crossings::ui {

/// Opens one recording or event log at a time, off the GUI thread.
class Loader : public QObject {
    Q_OBJECT

public:
    /// It gives up any that it had begun.
    void start(const Path& path);
    void stop();
    bool isBusy() const { return !loading_.empty(); }
    std::string progress() const;

Q_SIGNALS:
    void changed();
    void loaded(const crossings::Path& path, const std::vector<std::shared_ptr<crossings::analysis::Replay>>& runs);
    void failed(const std::string& fault);

private:
    void load(const Path& path, const std::stop_token& stop);

    Path loading_;
    std::atomic<double> share_ = 0;
    std::jthread thread_;
};

} // namespace crossings::ui
