#pragma once

#include "base/units.h"

#include <string>
#include <string_view>
#include <vector>

namespace crossings {

/// What a run of encoded bytes is for. Its twin in recording.capnp matches it by position.
enum class Role : std::uint8_t { Framing, TypeName, FieldName, Length, Padding, Value, Reference };
inline constexpr std::size_t roleCount = 7;

struct ByteRun {
    Role role = Role::Framing;
    Bytes size = 0;
    std::string label;
    std::string head;  ///< Its first bytes.
    std::string value; ///< What they say, as text.
};

struct Part {
    std::string name;
    Bytes bytes = 0;
    int depth = 0;
};

/// The start of some encoded data, explained.
struct Annotation {
    std::string format;
    std::vector<ByteRun> runs;
    std::vector<Bytes> byRole; ///< Of all that was read, which goes on past `runs`.
    std::vector<Part> parts;   ///< Of a task binary, or the objects of a live graph.
    std::vector<std::string> records;
    Count weighedRecords = 0; ///< How many records `liveBytes` is for.
    Bytes liveBytes = 0;
    std::string liveAs;

    /// Leaves the structure, and takes out the user's data.
    void dropData();
};

/// Gathers runs in the order of their bytes. It lists the first few, and goes on counting until it is full.
class Annotator {
public:
    struct Limits {
        std::size_t listed = 120;
        std::size_t counted = 2500;
        std::size_t head = 24;
    };
    Annotator() : Annotator(Limits{}) {}
    explicit Annotator(Limits limits) : limits_(limits) { notes.byRole.resize(roleCount); }

    /// Cuts a run off the front of `rest`, and returns it. Throws an Error if there are too few bytes.
    std::string_view take(std::string_view& rest, std::size_t size, Role role, std::string_view label,
                          std::string_view value = {});
    /// The outermost format names itself first, and keeps the name.
    void name(std::string_view format);
    void record(std::string_view words);
    void weigh(Count records, Bytes live, std::string_view as);

    bool isListing() const { return notes.runs.size() < limits_.listed; }
    bool wantsRecords() const { return notes.records.size() < 3; }
    std::size_t room() const { return closed_ ? 0 : limits_.counted - std::min(counted_, limits_.counted); }
    bool isFull() const { return room() == 0; }
    /// For a stream whose later batches cannot be read apart from this one.
    void close() { closed_ = true; }

    Annotation notes;

private:
    Limits limits_;
    std::size_t counted_ = 0;
    bool closed_ = false;
};

} // namespace crossings
