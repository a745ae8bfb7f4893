#pragma once

#include "trace/disclosure.h"

namespace crossings::trace {

/// A run's events, encoded as they come and with nothing withheld, from which its file can be written at any time.
class Journal {
public:
    void add(std::span<const Event> events);
    /// A chunk that was read from a file, with the events that it holds.
    void addEncoded(std::string_view chunk, std::span<const Event> events);

    Bytes size() const { return size_; }
    std::string file(Disclosure disclosure) const;

private:
    struct Chunk {
        std::string bytes;
        bool hasText = false; ///< Most have none, and so go into the file as they are.
    };

    std::vector<Chunk> chunks_;
    Bytes size_ = 0;
};

} // namespace crossings::trace
