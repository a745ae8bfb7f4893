#pragma once

#include "base/secrets.h"
#include "trace/recording.h"
#include "trace/shown_words.h"

/// The one place that decides what a saved recording, a report or an export may say.
namespace crossings::trace {

/// The user's data: values that the script's text, output and errors did not show. Secrets are never disclosed.
enum class Data : std::uint8_t { Withheld, Included };

/// Whether an event has any text, and so could disclose anything.
bool hasText(const Event& event);
void learnSecrets(const Event& event, Secrets& secrets);
/// For the window, whose own editor has the script's text.
void hideSecretsOutsideScript(Event& event, const Secrets& secrets);

/// One pass over a run. It is made from the whole recording, since a secret may be named only after it has been shown.
class Disclosure {
public:
    Disclosure(const Recording& recording, const Secrets& secrets, Data data);

    /// Call it for each event of the recording in turn, or else once for the recording itself.
    void apply(Event& event);
    void apply(Recording& recording);

private:
    template <class Part>
    void disclose(Part& part);
    void discloseFailure(std::string& failure);
    void withhold(QueryPlanned& query);
    void withhold(ClosureShipped& closure);
    void withhold(Sampled& sample);
    void withhold(Persisted& dataset);
    void withhold(StageInfo& stage);
    void withhold(StageStarted& stage);
    void withhold(JobStarted& job);
    void withhold(TaskEnded& task) { withholdFromFailure(task.failure); }
    void withhold(StageEnded& stage) { withholdFromFailure(stage.failure); }
    void withhold(auto& /*part*/) {}
    void withholdFromFailure(std::string& failure);
    void withholdFromName(std::string& name);

    const Secrets& secrets_;
    Data data_;
    bool hasScript_;
    bool madeUpData_;
    std::map<std::string, std::size_t> keyNumbers_;
    ShownWords shown_;
    std::deque<std::string> output_; ///< For each Printed event that is still to come.
};

} // namespace crossings::trace
