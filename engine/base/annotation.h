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
    int record = -1;   ///< Which of `Annotation::seen` they belong to; -1 for none, or for a whole column.
    int object = -1;   ///< Which of that record's objects; -1 for none.
};

/// A row of a record's tree, which is listed depth first.
struct LiveObject {
    std::string name; ///< Of the field that holds it.
    std::string type;
    std::string value;
    int depth = 0;
    Bytes bytes = 0;   ///< Its own, in memory; 0 if it lies inside its owner, is shared, or is unknown.
    Count members = 0; ///< Of which only the first may be listed.
};

/// One real record of a sample.
struct Seen {
    std::string key;
    std::string rest;  ///< Its other values, as text.
    Count listed = 0;  ///< How many values it holds, if it is a key with a list.
    Bytes payload = 0; ///< The encoded bytes that are its values.
    int part = 0;      ///< In a shuffle: its reducer.
    std::vector<LiveObject> objects;
};

/// A sample of up to this many records lists them all.
inline constexpr std::size_t mostSeen = 48;
inline constexpr std::size_t mostLiveObjects = 40;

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
    std::vector<Seen> seen;

    /// Leaves the structure, and takes out the user's data.
    void dropData();
};

/// Gathers runs in the order of their bytes. It lists the first few, and goes on counting until it is full.
class Annotator {
public:
    struct Limits {
        std::size_t listed = 600;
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
    /// The first of the objects is the record itself.
    void record(std::vector<LiveObject> objects);
    void weigh(Count records, Bytes live, std::string_view as);

    bool isListing() const { return notes.runs.size() < limits_.listed; }
    bool wantsRecords() const { return notes.seen.size() <= mostSeen; }
    std::size_t room() const { return closed_ ? 0 : limits_.counted - std::min(counted_, limits_.counted); }
    bool isFull() const { return room() == 0; }
    /// For a stream whose later batches cannot be read apart from this one.
    void close() { closed_ = true; }

    /// Ties runs to the objects that they encode, and leaves only as much as is worth keeping.
    Annotation finish();

    Annotation notes;
    int part = 0; ///< For the records that follow, as is the next.
    std::size_t keyField = 0;

private:
    Limits limits_;
    std::size_t counted_ = 0;
    bool closed_ = false;
};

} // namespace crossings
