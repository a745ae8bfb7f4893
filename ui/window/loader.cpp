#include "ui/window/loader.h"

#include "base/text.h"

namespace crossings::ui {

void Loader::start(const Path& path) {
    loading_ = path;
    share_ = 0;
    Q_EMIT changed();
    thread_ = std::jthread([this, path](const std::stop_token& stop) { load(path, stop); });
}

void Loader::load(const Path& path, const std::stop_token& stop) {
    std::vector<std::shared_ptr<analysis::Replay>> runs;
    std::string fault;
    try {
        runs = analysis::Replay::load(path, stop, [this](double share) {
            if (share > share_ + 0.01) {
                share_ = share;
                QMetaObject::invokeMethod(this, &Loader::changed, Qt::QueuedConnection);
            }
        });
        if (!runs.empty()) {
            runs.front()->tell({}); // here, so that the window does not wait for it
        }
    } catch (const std::exception& error) {
        fault = error.what();
    }
    QMetaObject::invokeMethod(this, [=, this] {
        if (stop.stop_requested()) {
            return;
        }
        loading_.clear();
        if (runs.empty()) {
            Q_EMIT failed(fault);
        } else {
            Q_EMIT loaded(path, runs);
        }
        Q_EMIT changed();
    });
}

void Loader::stop() {
    thread_.request_stop();
    loading_.clear();
    Q_EMIT changed();
}

std::string Loader::progress() const {
    return text("Opening {}… {:.0f}%", loading_.filename().string(), share_ * 100);
}

} // namespace crossings::ui
