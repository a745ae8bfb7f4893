#include "trace/journal.h"

#include "trace/event_codec.h"
#include "trace/recording_file.h"

namespace crossings::trace {

void Journal::add(std::span<const Event> events) {
    constexpr std::size_t eventsPerChunk = 256;
    const auto isKept = [](const Event& event) { return !std::holds_alternative<Confided>(event); };
    while (!events.empty()) {
        const auto next = events.first(std::min(events.size(), eventsPerChunk));
        const std::span<const Event> kept(next.begin(), std::ranges::find_if_not(next, isKept));
        if (!kept.empty()) {
            addEncoded(encodeEvents(kept), kept);
        }
        events = events.subspan(std::max(kept.size(), 1UZ));
    }
}

void Journal::addEncoded(std::string_view chunk, std::span<const Event> events) {
    chunks_.push_back({.bytes = std::string(chunk), .hasText = std::ranges::any_of(events, hasText)});
    size_ += std::ssize(chunk);
}

std::string Journal::file(Disclosure disclosure) const {
    std::string file = fileHeader();
    for (const Chunk& chunk : chunks_) {
        if (!chunk.hasText) {
            file += framed(chunk.bytes);
            continue;
        }
        std::vector<Event> events = decodeEvents(chunk.bytes);
        std::erase_if(events, [](const Event& event) { return std::holds_alternative<Confided>(event); });
        std::ranges::for_each(events, [&](Event& event) { disclosure.apply(event); });
        file += framed(encodeEvents(events));
    }
    return file;
}

} // namespace crossings::trace
