#pragma once

#include "cluster/block_store.h"
#include "cluster/messages.h"
#include "exec/relational.h"
#include "heap/function.h"

/// What jobs run: a script's RDDs, and its DataFrames' operators. Its own functions are opaque pickles in RunPython.
namespace crossings::exec {

/// The sources. Their partitions travel in task descriptions, not in the task binary.
struct Parallelize {};
struct ReadText {};

/// df.rdd
struct PickleRows {
    data::Type row;
};

struct Shuffled {
    bool roundRobin = false; ///< For repartition; otherwise the worker has chosen each batch's reducer.
    heap::Encoding encoding; ///< For pairs of JVM objects, which the engine partitions.
};

BOOST_DEFINE_FIXED_ENUM_CLASS(ObjectOperator, std::uint8_t, Range, Decode, Map, Filter, Combine, Group, Reduce, Count,
                              Take)

/// An operator of crossings.jvm.
struct OnObjects {
    using Kind = ObjectOperator;
    Kind kind = Kind::Range;
    std::vector<heap::Function> functions;
    heap::Encoding encoding;
    std::string zero; ///< aggregateByKey's, serialized.
    crossings::Count count = 0;
    crossings::Count start = 0;
    crossings::Count stride = 1;
    char numbers = 'I';
};

struct Union {
    bool aligned = false; ///< The parents share a partitioner, so partition i joins their partitions i.
};

struct Coalesce {};
struct Cartesian {
    /// Batches that belong together on each side: more than one where that side is itself made of pairs.
    int leftWidth = 1;
    int rightWidth = 1;
};

struct Zip {};

struct Parent {
    int id = 0;
    int partitions = 0;
};

struct Node {
    int id = 0;
    int partitions = 0;
    std::vector<Parent> parents;
    int line = 0;
    cluster::StorageLevel level;
    int cacheLine = 0;
    std::variant<Parallelize, ReadText, RunPython, Shuffled, Union, Coalesce, Cartesian, Zip, Relational, PickleRows,
                 OnObjects>
        operation;
    bool measured = false;   ///< Part of a plan that the SQL tab shows.
    heap::Encoding encoding; ///< For caching JVM objects.

    /// Null unless it is a DataFrame operator of this kind.
    template <class Step>
    const Step* relationalStep() const {
        const auto* relational = std::get_if<Relational>(&operation);
        return relational == nullptr ? nullptr : std::get_if<Step>(&relational->step);
    }
    bool isShuffle() const;
};

struct Collect {};
struct WriteShuffle {
    Node target;
};
struct WriteText {
    std::string folder;
    int line = 0;
};
struct CollectRows {
    data::Type row;
    int line = 0;
    int arrowRows = 0; ///< If set, Arrow batches of so many rows, in place of compressed UnsafeRows.
};
struct WriteTable {
    std::string folder;
    int line = 0;
    data::Type row;
    std::string tag; ///< Keeps one write's files apart from another's.
    std::map<std::string, std::string> options;
};
struct CollectObjects {
    int arrayClass = 0;
    heap::Encoding encoding;
    int line = 0;
};

using Sink = std::variant<Collect, WriteShuffle, WriteText, CollectRows, WriteTable, CollectObjects>;

/// All that the tasks of one stage run: the task binary.
struct StageProgram {
    std::map<int, Node> nodes;
    int root = 0;
    Sink sink;
    std::string zone;
};

struct Piece {
    int node;
    int partition;
    auto operator<=>(const Piece&) const = default;
};

/// The parents' partitions that one partition is computed from, within its stage.
std::vector<Piece> piecesBehind(const Node& node, int partition);

/// By Boost.Serialization.
std::string pack(const StageProgram& program);
StageProgram unpack(std::string_view binary);

} // namespace crossings::exec
