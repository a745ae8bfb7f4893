#pragma once

#include "base/units.h"

#include <map>
#include <optional>
#include <vector>

namespace crossings {

/// Spark settings as the user wrote them.
using Settings = std::map<std::string, std::string>;

/// Takes in "name=value", or throws an Error.
void addSetting(Settings& settings, const std::string& assignment);

/// The settings that the engine models, checked and with defaults filled in.
struct Config {
    std::string master;
    bool local = false; ///< One executor, inside the driver.
    int executors = 0;
    int cores = 0; ///< Task slots of each executor.
    int maxFailures = 0;
    int defaultParallelism = 0;
    Bytes driverMemory = 0;
    Bytes executorMemory = 0;
    Bytes pool = 0;          ///< What storage and execution share on each executor.
    Bytes storageRegion = 0; ///< The part of the pool from which execution cannot evict.
    Bytes offHeap = 0;
    Bytes maxResultSize = 0; ///< 0 is no limit.
    Bytes maxDirectResultSize = 0;
    Bytes maxMessageSize = 0;
    Bytes broadcastPiece = 0;
    Bytes autoBroadcastAbove = 0;
    Bytes workerMemory = 0;
    Bytes pythonMemory = 0; ///< The address space of an executor's workers together; 0 is no limit.
    int bypassMergeThreshold = 0;
    bool compressShuffle = true;
    bool compressCache = true;
    bool compressBroadcast = true;
    bool reuseWorkers = true;
    bool warmWorkers = false;
    std::optional<double> linkRate; ///< Bits a second on each machine's link; nothing if unlimited.

    // For JVM objects alone.
    bool compressObjectCache = false;
    std::string serializer;
    int objectStreamReset = 0;
    bool kryoUnsafe = true;
    bool kryoReferences = true;
    bool kryoRegistrationRequired = false;
    Bytes kryoBufferMax = 0;
    // These may change while a script runs.
    int shufflePartitions = 0;
    Bytes broadcastJoinThreshold = 0;
    std::string timeZone; ///< Empty for the machine's own.
    int arrowBatchRows = 0;
    int pickleBatchRows = 0;
};

/// Throws an Error that names a setting that is malformed, or that could change an answer and is not modelled.
Config resolve(const Settings& settings);

struct SettingReport {
    std::string name;
    std::string value;
    std::string note;
    bool given = false;
};

/// Every modelled setting and every given one, each with what it does here.
std::vector<SettingReport> explain(const Settings& settings);
std::vector<std::string> modelledSettings();

/// One line for each misspelt setting, and one for all that have no effect here.
std::vector<std::string> notices(const Settings& settings);

/// "64m" and the like, as Spark reads them; a bare number counts in `unit`.
std::optional<Bytes> parseSize(std::string_view size, Bytes unit);

inline constexpr auto networkSetting = "spark.crossings.network";
/// "100mbit" and the like, in bits a second.
std::optional<double> parseRate(std::string_view rate);

} // namespace crossings
