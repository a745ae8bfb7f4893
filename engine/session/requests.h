#pragma once

#include "base/settings.h"
#include "binder/syntax.h"
#include "exec/lineage.h"

#include <boost/json/object.hpp>

/// What the driver's Python can ask for. crossings/engine.py sends each by the names of its struct and its fields.
namespace crossings::session::ask {

// Of the session.

struct Start {
    Settings settings;
    boost::json::object greeting;
};
struct CellEnding {
    std::string error;
    int errorLine = 0;
    std::string lazy;
};
struct NextCell {
    std::optional<CellEnding> ending;
};
struct Fail {
    std::string message;
};
struct Stop {};

// Of RDDs.

struct Parallelize {
    Count partitions = 0;
};
struct Text {
    std::string path;
    Count partitions = 0;
};
struct Python {
    std::vector<int> broadcasts;
    std::vector<std::string> pyFiles;
    int inputLine = 0;
    int functionLine = 0;
};
struct Shuffle {
    Count partitions = 0;
    bool roundRobin = false;
};
struct Union {
    bool aligned = false;
};
struct Coalesce {
    Count partitions = 0;
};
struct Cartesian {
    int leftWidth = 1;
    int rightWidth = 1;
};
struct Zip {};
/// Of JVM objects, whose request says what is done to them.
struct MapPartitions {};
struct CallSite {
    std::string name;
    int line = 0;
};
struct DefineRdd {
    std::variant<Parallelize, Text, Python, Shuffle, Union, Coalesce, Cartesian, Zip, MapPartitions> operation;
    std::vector<CallSite> calls;
    std::vector<int> parents;
};
struct Level {
    cluster::StorageLevel places;
    std::string description;
};
struct PersistRdd {
    int id = 0;
    std::string name;
    Level level;
};
struct Broadcast {
    int id = 0;
    bool function = false;
};
struct Withdraw {
    int id = 0;
    bool destroy = false;
};
/// With a folder, it saves the records there as text.
struct RunJob {
    int id = 0;
    std::string name;
    std::vector<int> partitions;
    std::string zone;
    std::optional<std::string> folder;
};

using OfRdds = std::variant<DefineRdd, PersistRdd, Broadcast, Withdraw, RunJob>;

// Of DataFrames. Where a request has `given`, that is every option, so that any secret among them is known.

struct Configure {
    Settings settings;
    std::vector<std::string> unset;
};
struct Analyze {
    syntax::RelationPtr query;
};
struct ScanRdd {
    int rdd = 0;
    data::Type row;
};
/// `table` is the row that the script will make of `row`.
struct ScanFiles {
    std::vector<std::string> paths;
    data::Type row;
    data::Type table;
    Settings options;
};
struct ListFiles {
    std::vector<std::string> paths;
    bool parquet = false;
    Settings given;
};
struct AddFunction {
    std::vector<int> broadcasts;
    std::vector<std::string> pyFiles;
};
struct Schema {
    int frame = 0;
};
struct Constant {
    syntax::ExpressionPtr value;
};
struct FindColumn {
    int frame = 0;
    syntax::Names parts;
};
struct Explain {
    int frame = 0;
    bool extended = false;
};
struct PersistFrame {
    int frame = 0;
    std::string name;
    Level level;
};
struct AsRdd {
    int frame = 0;
    std::string name;
};
struct Collect {
    int frame = 0;
    std::string name;
    bool arrow = false;
};
BOOST_DEFINE_FIXED_ENUM_CLASS(SaveMode, std::uint8_t, Error, Ignore, Append, Overwrite)
struct Write {
    int frame = 0;
    std::string name;
    std::string path;
    SaveMode mode = SaveMode::Error;
    Settings options;
    Settings given;
};

using OfQueries = std::variant<Configure, Analyze, ScanRdd, ScanFiles, ListFiles, AddFunction, Schema, Constant,
                               FindColumn, Explain, PersistFrame, AsRdd, Collect, Write>;

// Of JVM objects, which come as images in the request's batches.

struct Registration {
    std::string name;
    int id = 0;
};
/// `simple` is for primitives, strings and arrays of primitives, for which Spark picks Kryo by itself.
struct Encoding {
    Settings settings;
    std::vector<Registration> registered;
    bool simple = false;
};
struct DeclaredField {
    std::string name;
    std::string descriptor;
    bool transient = false;
};
struct WrittenField {
    int position = 0;
    std::string code;
};
struct DeclaredClass {
    std::string name;
    std::optional<std::int64_t> uid;
    bool serializable = false;
    bool isCase = false;
    std::vector<DeclaredField> fields;
    std::optional<std::vector<WrittenField>> written;
};
struct DefineClasses {
    std::vector<DeclaredClass> classes;
    std::vector<std::string> arraysOf;
};
struct ObjectStep {
    exec::ObjectOperator operation = exec::ObjectOperator::Range;
    std::optional<boost::json::object> function;
    Count count = 0;
    Count start = 0;
    Count stride = 1;
    std::string numbers = "I";
};
struct DefineObjects {
    DefineRdd rdd;
    std::optional<ObjectStep> step;
    std::optional<Encoding> encoding;
};
struct PersistObjects {
    PersistRdd rdd;
    Encoding encoding;
};
struct CollectObjects {
    int id = 0;
    std::string name;
    std::vector<int> partitions;
    int arrayClass = 0;
    Encoding encoding;
    std::optional<boost::json::object> merge;
};
struct BroadcastObject {
    int id = 0;
    Encoding encoding;
};
struct Serialize {
    Encoding encoding;
    bool stream = false;
};
struct Deserialize {
    Encoding encoding;
};
struct MeasureObject {};
struct FetchObject {};
struct CompareFormats {
    Count copies = 0;
    std::vector<std::vector<Count>> pickleTrials;
    std::string pickleFailure;
};

using OfObjects = std::variant<DefineClasses, DefineObjects, PersistObjects, CollectObjects, BroadcastObject, Serialize,
                               Deserialize, MeasureObject, FetchObject, CompareFormats>;

// Around each of them.

BOOST_DEFINE_FIXED_ENUM_CLASS(Possession, std::uint8_t, Frame, Function, Held, Broadcast, Node)
/// Something that the script no longer refers to.
struct Release {
    Possession kind = Possession::Node;
    int id = 0;
};

struct Message {
    int line = 0;
    std::vector<Release> released;
    std::variant<Start, NextCell, Fail, Stop, OfRdds, OfQueries, OfObjects> body;
};

/// Throws an Error at any name that it does not know.
Message read(const boost::json::object& message);

} // namespace crossings::session::ask
