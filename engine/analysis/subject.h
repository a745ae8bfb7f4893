#pragma once

#include "analysis/story.h"
#include "analysis/table.h"

namespace crossings::analysis {

/// The main picture's three depths: the cluster, a scene for each boundary, and one record.
enum class Topic : std::uint8_t { Map, Shuffle, Closure, Memory, Pipe, Driver, Record };

struct TopicTerm {
    Topic topic;
    const char* name; ///< Of its view.
    const char* label;
    const char* title;
};

inline constexpr auto topicTerms = std::to_array<TopicTerm>({
    {Topic::Map, "map", "Cluster", "Where objects become bytes"},
    {Topic::Shuffle, "shuffle", "Shuffle", "The shuffle"},
    {Topic::Closure, "closure", "Closure", "What travels with the function"},
    {Topic::Memory, "memory-blocks", "Memory", "An executor's memory"},
    {Topic::Pipe, "pipe", "Pipe", "To Python and back"},
    {Topic::Driver, "driver", "Driver", "What comes home to the driver"},
    {Topic::Record, "record", "Record", "One record, close up"},
});

inline const TopicTerm& termFor(Topic topic) {
    return topicTerms.at(std::to_underlying(topic));
}
/// The map, for a name that is none of them.
Topic topicNamed(std::string_view name);
/// The scene that shows that boundary at work.
Topic topicOf(trace::Boundary boundary);

/// What a story is about.
struct Subject {
    Subject() = default;
    /// Of the selection it keeps only what chooses among the topic's pictures.
    Subject(Topic shown, const Focus& selection, bool withHousekeeping = false);

    Topic topic = Topic::Map;
    Focus focus;
    bool housekeeping = false; ///< The small messages that start and end every task.

    bool operator==(const Subject&) const = default;
};

/// What a picture draws of a run, and the story that paces it.
template <class Model>
struct Told {
    Model model;
    Story story;
    std::string summary; ///< The caption at the end.
};

} // namespace crossings::analysis
