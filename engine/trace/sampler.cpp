#include "trace/sampler.h"

#include "base/text.h"

namespace crossings::trace {

void Sampler::feed(const std::function<void(Annotator&)>& annotate) {
    constexpr int mostBatches = 48;
    if (!annotator_) {
        sample_.id = inbox_.admitSample(sample_);
        if (sample_.id == none) {
            done_ = true;
            return;
        }
        annotator_ = std::make_unique<Annotator>();
    }
    try {
        annotate(*annotator_);
    } catch (const Error&) { // bytes that cannot be explained are for their reader to refuse
        annotator_->close();
    }
    const Annotation& notes = annotator_->notes;
    if (annotator_->isFull() || ++batches_ == mostBatches || std::ranges::max(notes.byRole) > 16 * KiB) {
        finish();
    }
}

void Sampler::finish() {
    done_ = true;
    if (const auto annotator = std::move(annotator_); annotator && !annotator->notes.runs.empty()) {
        sample_.notes = annotator->finish();
        inbox_.post(std::move(sample_));
    }
}

} // namespace crossings::trace
