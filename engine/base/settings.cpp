#include "base/settings.h"

#include "base/platform.h"
#include "base/regex.h"
#include "base/text.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace crossings {
namespace {

constexpr int maxExecutors = 32;
constexpr int maxSlots = 256;

struct Known {
    std::string_view name;
    std::string_view fallback;
    std::string_view meaning;
};

constexpr auto modelled = std::to_array<Known>({
    {"spark.app.name", "", "The application's name."},
    {"spark.broadcast.UDFCompressionThreshold", "1m", "A pickled function above this size is broadcast."},
    {"spark.broadcast.blockSize", "4m", "The size of each piece of a broadcast."},
    {"spark.broadcast.compress", "true", "Compress broadcasts with LZ4."},
    {networkSetting, "", "The rate of each machine's link, such as 100mbit. Unlimited if unset."},
    {"spark.crossings.warmImports", "", "Modules that the script and each worker import before the session starts."},
    {"spark.crossings.warmWorkers", "false", "Start a Python worker for each slot before the session starts."},
    {"spark.default.parallelism", "", "Partitions, where the script names no number."},
    {"spark.driver.maxResultSize", "1g", "The most that the results of one job may total; 0 for no limit."},
    {"spark.driver.memory", "1g", "The driver's memory, and the executor's too with a local master."},
    {"spark.executor.cores", "1", "Task slots of each executor."},
    {"spark.executor.instances", "2", "The number of executors."},
    {"spark.executor.memory", "512m", "Each executor's memory."},
    {"spark.executor.pyspark.memory", "", "The address space of an executor's Python workers, shared among its slots."},
    {"spark.kryo.classesToRegister", "", "JVM classes that Kryo writes as ids, not names."},
    {"spark.kryo.referenceTracking", "true", "Kryo writes an object that a record reaches twice only once."},
    {"spark.kryo.registrationRequired", "false", "Kryo refuses a JVM class that is not registered."},
    {"spark.kryo.registrator", "", "A class of the script that registers JVM classes with Kryo."},
    {"spark.kryo.unsafe", "true", "Kryo writes numbers at their full width, not as varints."},
    {"spark.kryoserializer.buffer.max", "64m", "The most that Kryo serializes into one buffer. Streams have no limit."},
    {"spark.master", "", "local[N] is one executor inside the driver; unset is a cluster in miniature."},
    {"spark.memory.fraction", "0.6", "The share of memory, less the reserve, for storage and execution."},
    {"spark.memory.offHeap.enabled", "false", "Let OFF_HEAP blocks use memory outside the pool."},
    {"spark.memory.offHeap.size", "0", "Memory for OFF_HEAP blocks."},
    {"spark.memory.storageFraction", "0.5", "The share of the pool from which execution cannot evict."},
    {"spark.python.worker.memory", "512m", "A Python worker spills its groups and sorts above this size."},
    {"spark.python.worker.reuse", "true", "Keep Python workers alive between tasks."},
    {"spark.rdd.compress", "true", "Compress cached partitions with LZ4. For JVM objects, only if it is set."},
    {"spark.redaction.regex", "", "Settings whose name or value matches are secret, beside the usual ones."},
    {"spark.redaction.string.regex", "", "Text that matches is secret."},
    {"spark.rpc.message.maxSize", "128", "The largest task description, in MiB."},
    {"spark.serializer", "org.apache.spark.serializer.JavaSerializer",
     "For JVM objects. It changes nothing for Python's records or a DataFrame's rows."},
    {"spark.serializer.objectStreamReset", "100", "Java serialization forgets its classes after so many objects."},
    {"spark.shuffle.compress", "true", "Compress shuffle files with LZ4."},
    {"spark.shuffle.sort.bypassMergeThreshold", "200", "Above this many reducers, a shuffle takes execution memory."},
    {"spark.sql.adaptive.enabled", "false", "Adaptive execution is never used here."},
    {"spark.sql.ansi.enabled", "true", "Overflows and bad casts are errors. Only true is supported."},
    {"spark.sql.autoBroadcastJoinThreshold", "10485760",
     "A join's side is broadcast if it is guessed to be no larger; -1 for never."},
    {"spark.sql.caseSensitive", "false", "Names match whatever their case. Only false is supported."},
    {"spark.sql.execution.arrow.maxRecordsPerBatch", "10000", "Rows in each Arrow batch."},
    {"spark.sql.execution.arrow.pyspark.enabled", "false", "toPandas uses Arrow, not pickled rows."},
    {"spark.sql.execution.python.udf.maxRecordsPerBatch", "100", "Rows in each pickle for a row UDF."},
    {"spark.sql.execution.pythonUDF.arrow.enabled", "false", "udf uses Arrow unless told not to."},
    {"spark.sql.session.timeZone", "", "For timestamps as text; the machine's own if unset."},
    {"spark.sql.shuffle.partitions", "200", "Partitions after a DataFrame's shuffle."},
    {"spark.submit.pyFiles", "", "Files put on the Python path of the driver and workers."},
    {"spark.task.maxDirectResultSize", "1m", "A larger result is fetched by the driver, not sent to it."},
    {"spark.task.maxFailures", "4", "Attempts at a task before its stage is aborted; 1 with a local master."},
    {"spark.testing.reservedMemory", "300m", "Memory kept out of the pool."},
});

/// Real settings, or with a final dot whole families, that cannot change what a script prints here.
constexpr std::string_view inert =
    "spark.app.id spark.authenticate spark.authenticate. spark.cleaner. spark.cores.max spark.databricks. "
    "spark.driver.bindAddress spark.driver.cores spark.driver.extraClassPath spark.driver.extraJavaOptions "
    "spark.driver.host spark.driver.memoryOverhead spark.driver.port spark.dynamicAllocation. spark.eventLog. "
    "spark.executor.extraClassPath spark.executor.extraJavaOptions spark.executor.heartbeatInterval "
    "spark.executor.memoryOverhead  spark.hadoop. spark.history. spark.io. spark.jars "
    "spark.jars. spark.kryo. spark.kryoserializer. spark.kubernetes. spark.local.dir spark.locality. spark.log. "
    "spark.logConf spark.metrics. spark.network. spark.port. spark.pyspark. spark.python.profile spark.reducer. "
    "spark.scheduler. spark.serializer. spark.shuffle.file.buffer spark.shuffle.io. "
    "spark.shuffle.service. spark.shuffle.spill.compress spark.speculation spark.speculation. spark.sql. spark.ssl. "
    "spark.storage. spark.streaming. spark.submit.deployMode spark.task.cpus spark.ui. spark.yarn.";

/// These change how files are read or written, and so a script's answers.
constexpr std::array refused{"spark.hadoop.textinputformat.",
                             "spark.hadoop.mapreduce.input.",
                             "spark.hadoop.mapreduce.output.",
                             "spark.hadoop.mapred.",
                             "spark.hadoop.validateOutputSpecs",
                             "spark.executorEnv.",
                             "spark.files",
                             "spark.archives",
                             "spark.sql.legacy.",
                             "spark.sql.mapKeyDedupPolicy",
                             "spark.sql.sources.partition",
                             "spark.sql.sources.default",
                             "spark.sql.columnNameOfCorruptRecord",
                             "spark.sql.jsonGenerator.",
                             "spark.sql.csv.",
                             "spark.sql.json.",
                             "spark.sql.files.ignore",
                             "spark.sql.parser.",
                             "spark.sql.groupBy",
                             "spark.sql.orderBy",
                             "spark.sql.decimalOperations.",
                             "spark.sql.timestampType",
                             "spark.sql.pyspark.",
                             "spark.sql.files.ignore",
                             "spark.sql.parquet.mergeSchema",
                             "spark.sql.parquet.binaryAsString",
                             "spark.sql.ansi.doubleQuotedIdentifiers",
                             "spark.sql.execution.pandas.",
                             "spark.sql.execution.pyspark.binaryAsBytes",
                             "spark.sql.retainGroupColumns"};

const Known* findModelled(std::string_view name) {
    const auto* found = std::ranges::find(modelled, name, &Known::name);
    return found == modelled.end() ? nullptr : found;
}

bool isInert(std::string_view name) {
    return std::ranges::any_of(split(inert, ' '), [&](const std::string& entry) {
        return entry.ends_with('.') ? name.starts_with(entry) : name == entry;
    });
}

class Reader {
public:
    explicit Reader(const Settings& settings) : settings_(settings) {}

    std::string string(const std::string& name) const {
        const auto given = settings_.find(name);
        return std::string(given != settings_.end() ? trimmed(given->second) : findModelled(name)->fallback);
    }
    Bytes size(const std::string& name, Bytes unit = 1, Bytes least = 0) const {
        const auto size = parseSize(string(name), unit);
        return require(name, size, size >= least, least > 0 ? "a size above 0, such as 64m" : "a size such as 64m");
    }
    int count(const std::string& name, int least, int most) const {
        const auto count = parseNumber<int>(string(name));
        return require(name, count, count >= least && count <= most, text("a whole number from {} to {}", least, most));
    }
    double fraction(const std::string& name) const {
        const auto share = parseNumber<double>(string(name));
        return require(name, share, share >= 0 && share <= 1, "a number from 0 to 1");
    }
    bool flag(const std::string& name) const {
        const std::string word = lowered(string(name));
        return require(name, std::optional(word == "true"), word == "true" || word == "false", "true or false");
    }

    std::optional<double> rate(const std::string& name) const {
        if (!settings_.contains(name) || lowered(string(name)) == "unlimited") {
            return std::nullopt;
        }
        return require(name, parseRate(string(name)), true, "unlimited, or a rate from 1kbit up, such as 100mbit");
    }

    void pattern(const std::string& name) const {
        try {
            const Regex checked(string(name));
        } catch (const Error&) {
            fail("The setting {} should be a regular expression, but is '{}'.", name, string(name));
        }
    }

private:
    template <class Value>
    Value require(const std::string& name, std::optional<Value> value, bool valid, std::string_view expected) const {
        if (!value || !valid) {
            fail("The setting {} should be {}, but is '{}'.", name, expected, string(name));
        }
        return *value;
    }

    const Settings& settings_;
};

bool isRemote(std::string_view master) {
    return master == "yarn" || master.starts_with("spark://") || master.starts_with("k8s://");
}

void applyMaster(Config& config) {
    const std::string& master = config.master;
    if (master.empty() || isRemote(master)) {
        return;
    }
    const auto open = master.find('[');
    const std::string kind = master.substr(0, open);
    std::vector<int> numbers;
    if (open != std::string::npos && master.ends_with(']')) {
        for (const auto& word : split(master.substr(open + 1, master.size() - open - 2), ',')) {
            numbers.push_back(trimmed(word) == "*" ? platform::coreCount()
                                                   : parseNumber<int>(trimmed(word)).value_or(0));
        }
    }
    const bool positive = std::ranges::all_of(numbers, [](int number) { return number > 0; });
    if (positive && (master == "local" || (kind == "local" && (numbers.size() == 1 || numbers.size() == 2)))) {
        config.local = true;
        config.executors = 1;
        config.cores = numbers.empty() ? 1 : numbers[0];
        config.maxFailures = numbers.size() == 2 ? numbers[1] : 1;
        config.executorMemory = config.driverMemory;
    } else if (positive && kind == "local-cluster" && numbers.size() == 3) {
        config.executors = numbers[0];
        config.cores = numbers[1];
    } else {
        fail("Could not parse Master URL: '{}'", master);
    }
}

} // namespace

std::optional<Bytes> parseSize(std::string_view size, Bytes unit) {
    const std::string lower = lowered(trimmed(size));
    const auto digits = std::min(lower.find_first_not_of("0123456789"), lower.size());
    const std::map<std::string, Bytes> units{{"", unit},  {"b", 1},   {"k", KiB},  {"kb", KiB},      {"m", MiB},
                                             {"mb", MiB}, {"g", GiB}, {"gb", GiB}, {"t", GiB * KiB}, {"tb", GiB * KiB}};
    const auto number = parseNumber<Bytes>(lower.substr(0, digits));
    const auto suffix = units.find(lower.substr(digits));
    if (!number || suffix == units.end() || *number > (Bytes{1} << 60) / suffix->second) {
        return std::nullopt;
    }
    return *number * suffix->second;
}

std::optional<double> parseRate(std::string_view rate) {
    const std::string lower = lowered(trimmed(rate));
    for (const auto& [suffix, bits] : {std::pair("kbit", 1e3), {"mbit", 1e6}, {"gbit", 1e9}}) {
        if (lower.ends_with(suffix)) {
            const auto number = parseNumber<double>(trimmed(std::string_view(lower).substr(0, lower.size() - 4)));
            if (number && std::isfinite(*number * bits) && *number * bits >= 1e3) {
                return *number * bits;
            }
        }
    }
    return std::nullopt;
}

void addSetting(Settings& settings, const std::string& assignment) {
    const auto equals = assignment.find('=');
    if (equals == 0 || equals == std::string::npos) {
        fail("A setting should be written as name=value, but one is '{}'.", assignment);
    }
    settings[assignment.substr(0, equals)] = assignment.substr(equals + 1);
}

Config resolve(const Settings& settings) {
    for (const auto& [name, value] : settings) {
        if (std::ranges::any_of(refused, [&](const char* prefix) { return name.starts_with(prefix); })) {
            fail("The setting {} could change this script's answers, and Crossings does not support it.", name);
        }
    }
    const Reader read(settings);
    Config config{
        .master = read.string("spark.master"),
        .executors = read.count("spark.executor.instances", 1, maxExecutors),
        .cores = read.count("spark.executor.cores", 1, maxSlots),
        .maxFailures = read.count("spark.task.maxFailures", 1, 100),
        .driverMemory = read.size("spark.driver.memory", MiB, 1),
        .executorMemory = read.size("spark.executor.memory", MiB, 1),
        .offHeap = read.flag("spark.memory.offHeap.enabled") ? read.size("spark.memory.offHeap.size", 1, 1) : 0,
        .maxResultSize = read.size("spark.driver.maxResultSize"),
        .maxDirectResultSize = read.size("spark.task.maxDirectResultSize"),
        .maxMessageSize = read.count("spark.rpc.message.maxSize", 1, 2047) * MiB,
        .broadcastPiece = read.size("spark.broadcast.blockSize", KiB, 1),
        .autoBroadcastAbove = read.size("spark.broadcast.UDFCompressionThreshold"),
        .workerMemory = read.size("spark.python.worker.memory", MiB),
        .pythonMemory =
            settings.contains("spark.executor.pyspark.memory") ? read.size("spark.executor.pyspark.memory", MiB) : 0,
        .bypassMergeThreshold = read.count("spark.shuffle.sort.bypassMergeThreshold", 0, 1'000'000),
        .compressShuffle = read.flag("spark.shuffle.compress"),
        .compressCache = read.flag("spark.rdd.compress"),
        .compressBroadcast = read.flag("spark.broadcast.compress"),
        .reuseWorkers = read.flag("spark.python.worker.reuse"),
        .warmWorkers = read.flag("spark.crossings.warmWorkers"),
        .linkRate = read.rate(networkSetting),
        .compressObjectCache = settings.contains("spark.rdd.compress") && read.flag("spark.rdd.compress"),
        .serializer = read.string("spark.serializer"),
        .objectStreamReset = read.count("spark.serializer.objectStreamReset", -1, 1'000'000'000),
        .kryoUnsafe = read.flag("spark.kryo.unsafe"),
        .kryoReferences = read.flag("spark.kryo.referenceTracking"),
        .kryoRegistrationRequired = read.flag("spark.kryo.registrationRequired"),
        .kryoBufferMax = read.size("spark.kryoserializer.buffer.max", MiB, 1),
        .shufflePartitions = read.count("spark.sql.shuffle.partitions", 1, 1'000'000),
        .broadcastJoinThreshold = read.string("spark.sql.autoBroadcastJoinThreshold") == "-1"
                                      ? -1
                                      : read.size("spark.sql.autoBroadcastJoinThreshold"),
        .timeZone = read.string("spark.sql.session.timeZone"),
        .arrowBatchRows = read.count("spark.sql.execution.arrow.maxRecordsPerBatch", 1, 100'000'000),
        .pickleBatchRows = read.count("spark.sql.execution.python.udf.maxRecordsPerBatch", 1, 100'000'000),
    };
    for (const auto& [name, only] :
         {std::pair("spark.sql.ansi.enabled", true), std::pair("spark.sql.caseSensitive", false)}) {
        if (read.flag(name) != only) {
            fail("The setting {} could change this script's answers, and Crossings supports only {}.", name, only);
        }
    }
    read.pattern("spark.redaction.regex");
    read.pattern("spark.redaction.string.regex");
    applyMaster(config);
    if (config.executors > maxExecutors || Count{config.executors} * config.cores > maxSlots) {
        fail("Crossings runs at most {} executors and {} task slots in all, but the settings ask for {} of {}.",
             maxExecutors, maxSlots, showCount(config.executors, "executor"), showCount(config.cores, "slot"));
    }
    config.defaultParallelism = settings.contains("spark.default.parallelism")
                                    ? read.count("spark.default.parallelism", 1, 1'000'000)
                                    : std::max(config.executors * config.cores, config.local ? 1 : 2);
    const Bytes reserve = read.size("spark.testing.reservedMemory");
    if (const Bytes least = reserve * 3 / 2; config.executorMemory < least) {
        fail("[INVALID_{}_MEMORY] {} memory {} must be at least {}. Raise spark.{}.memory, or lower "
             "spark.testing.reservedMemory.",
             config.local ? "DRIVER" : "EXECUTOR", config.local ? "System" : "Executor", config.executorMemory, least,
             config.local ? "driver" : "executor");
    }
    config.pool = static_cast<Bytes>((config.executorMemory - reserve) * read.fraction("spark.memory.fraction"));
    config.storageRegion = static_cast<Bytes>(config.pool * read.fraction("spark.memory.storageFraction"));
    return config;
}

std::vector<SettingReport> explain(const Settings& settings) {
    std::vector<SettingReport> reports;
    for (const auto& [name, value] : settings) {
        const Known* known = findModelled(name);
        const std::string_view note = known != nullptr ? known->meaning
                                      : isInert(name)  ? "Has no effect here."
                                                       : "Not a setting that Crossings knows.";
        reports.push_back({name, value, std::string(note), true});
    }
    for (const Known& known : modelled) {
        if (!known.fallback.empty() && !settings.contains(std::string(known.name))) {
            reports.push_back({std::string(known.name), std::string(known.fallback), std::string(known.meaning)});
        }
    }
    return reports;
}

std::vector<std::string> modelledSettings() {
    return modelled | std::views::transform(&Known::name) | std::ranges::to<std::vector<std::string>>();
}

std::vector<std::string> notices(const Settings& settings) {
    std::vector<std::string> names = split(inert, ' ');
    names.append_range(modelledSettings());
    std::vector<std::string> lines;
    std::vector<std::string> idle;
    for (const auto& [name, value] : settings) {
        if (name == "spark.master" && isRemote(value)) {
            lines.emplace_back("spark.master names a real cluster; the script runs on the built-in one instead.");
        } else if (findModelled(name) != nullptr &&
                   (name != "spark.sql.adaptive.enabled" || lowered(value) == "false")) {
            continue;
        } else if (const auto meant = nearest(name, names); meant && *meant != name) {
            lines.push_back(text("The setting {} is unknown and was ignored. Did you mean {}?", name, *meant));
        } else if (isInert(name)) {
            idle.push_back(name);
        } else if (name.starts_with("spark.")) {
            lines.push_back(text("The setting {} is unknown here and was ignored.", name));
        }
    }
    if (!idle.empty()) {
        lines.push_back(text("These settings have no effect here: {}.", join(idle, ", ")));
    }
    return lines;
}

} // namespace crossings
