#pragma once

#include "trace/inbox.h"

#include <functional>
#include <memory>

namespace crossings::trace {

/// Explains the first batches of one kind of crossing, for the byte inspector. Only a few of each kind are sampled, so
/// for most tasks it does nothing.
class Sampler {
public:
    Sampler(Inbox& inbox, const Crossing& kind)
        : inbox_(inbox), sample_{{}, 0, kind.boundary, kind.cargo, kind.task, kind.stage, kind.line} {}
    Sampler(const Sampler&) = delete;
    Sampler& operator=(const Sampler&) = delete;
    ~Sampler() { finish(); }

    /// Call it for each batch, outside any timing. `annotate` runs only while more is wanted.
    template <class Annotate>
    void add(const Annotate& annotate) {
        if (!done_) {
            feed(std::cref(annotate));
        }
    }

    bool isDone() const { return done_; }

private:
    void feed(const std::function<void(Annotator&)>& annotate);
    void finish();

    Inbox& inbox_;
    Sampled sample_;
    std::unique_ptr<Annotator> annotator_;
    int batches_ = 0;
    bool done_ = false;
};

} // namespace crossings::trace
