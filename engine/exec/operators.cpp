#include "exec/operators.h"

#include "cluster/cache.h"
#include "cluster/shuffle.h"
#include "codec/annotations.h"
#include "codec/arrow_ipc.h"
#include "codec/cached_batch.h"
#include "codec/kryo_frames.h"
#include "codec/object_streams.h"
#include "codec/spark_hash.h"
#include "codec/unsafe_row.h"
#include "exec/object_operators.h"
#include "exec/python_functions.h"
#include "exec/python_runner.h"
#include "exec/table_files.h"
#include "exec/text_files.h"

namespace crossings::exec {
namespace {

using data::Batch;
using data::Batches;
using std::ranges::elements_of;

constexpr std::size_t cachedBatchRows = 10'000; // spark.sql.inMemoryColumnarStorage.batchSize

Batches nothing() {
    co_return;
}

Batches supervised(Batches batches) {
    for (Batch batch : batches) {
        checkpoint();
        co_yield std::move(batch);
    }
}

Batches dealOut(Batches input, int partition, int reducers) {
    int position = codec::XorShiftRandom(partition).nextInt(reducers);
    for (Batch batch : input) {
        batch.key = ++position;
        co_yield std::move(batch);
    }
}

class Task {
public:
    Task(cluster::TaskContext& task, const StageProgram& program, const std::vector<cluster::TaskInput>& inputs,
         const std::map<int, Closures>& closures, bridge::WorkerPool& workers)
        : task_(task), program_(program), closures_(closures), workers_(workers) {
        for (const auto& input : inputs) {
            inputs_[{input.source, input.partition}] = &input;
        }
    }

    Task(const Task&) = delete;
    Task& operator=(const Task&) = delete;

    ~Task() {
        if (!metrics_.empty()) {
            task_.cluster.inbox.post(
                trace::OperatorsRan{{}, metrics_ | std::views::values | std::ranges::to<std::vector>()});
        }
    }

    Batches run() {
        return std::visit([&](const auto& sink) { return finish(sink, read({program_.root, task_.partition})); },
                          program_.sink);
    }

private:
    static Batches finish(const Collect&, Batches output) { return output; }

    Batches finish(const CollectObjects& sink, Batches output) {
        return collectObjects(task_, sink, std::move(output));
    }

    Batches finish(const WriteText& files, Batches output) {
        writeLines(task_, files.folder, std::move(output), files.line);
        co_return;
    }

    Batches finish(const WriteTable& files, Batches output) {
        writeTable(task_, files, std::move(output));
        co_return;
    }

    Batches finish(const WriteShuffle& shuffle, Batches output) {
        const Node& target = shuffle.target;
        if (const auto* exchange = target.relationalStep<op::Shuffle>()) {
            trace::OperatorMetrics& metrics = metricsOf(target);
            chargeTimeTo(&metrics);
            cluster::writeShuffle(task_, shuffleOf(target),
                                  partition(stepOf(target, task_.partition), *exchange, std::move(output)));
            chargeTimeTo(nullptr);
            metrics.rows += *task_.metrics[trace::Metric::ShuffleWriteRecords];
            metrics.bytes += *task_.metrics[trace::Metric::ShuffleWriteBytes];
        } else if (isOfObjects(shuffleOf(target).serializer->format())) {
            cluster::writeShuffle(task_, shuffleOf(target), partitionObjects(std::move(output), target.partitions));
        } else {
            const bool dealt = std::get<Shuffled>(target.operation).roundRobin;
            cluster::writeShuffle(task_, shuffleOf(target),
                                  dealt ? dealOut(std::move(output), task_.partition, target.partitions)
                                        : std::move(output));
        }
        co_return;
    }

    /// The bytes are counted when they leave, as part of the task's result.
    Batches finish(const CollectRows& rows, Batches output) {
        auto meter = task_.meter(trace::Step::Encode, trace::Boundary::Result, task_.at(trace::Site::Executor),
                                 task_.at(trace::Site::Executor), rows.line);
        meter.countTimeOnly();
        const codec::UnsafeRows serializer(rows.row);
        for (const Batch& batch :
             data::rebatch(rows.row, std::move(output), rows.arrowRows > 0 ? rows.arrowRows : data::batchRows)) {
            cluster::BlockWriter writer({&serializer, true}, meter);
            if (rows.arrowRows > 0) {
                const trace::Stopwatch watch;
                writer.ready = codec::arrowBatchMessage(batch, rows.row);
                meter.setFormat(trace::Format::Arrow);
                meter.add(watch, trace::Meter::plain(0, writer.ready.size()));
                meter.sample([&](Annotator& notes) {
                    data::Type row = rows.row;
                    codec::annotateArrow(writer.ready, row, notes);
                });
            } else {
                writer.add(batch);
                writer.finish();
            }
            Batch encoded{std::move(writer.ready), batch.records};
            co_yield std::move(encoded);
        }
    }

    /// A shuffle goes by the id of the node that reads it.
    cluster::Shuffle shuffleOf(const Node& node) {
        if (const auto* exchange = node.relationalStep<op::Shuffle>()) {
            const expr::Exprs& keys = exchange->how.keys;
            const bool byColumn = !keys.empty() && keys[0]->form == expr::Form::Attribute;
            return {
                node.id, node.partitions,
                formats_.emplace_back(std::make_shared<codec::UnsafeRows>(std::get<Relational>(node.operation).output))
                    .get(),
                node.line, byColumn ? std::size_t(keys[0]->id) : 0};
        }
        if (const auto& encoding = std::get<Shuffled>(node.operation).encoding;
            encoding.kind != heap::Encoding::Kind::None) {
            return {node.id, node.partitions,
                    formats_.emplace_back(codec::objectStream(task_.heap(), encoding, true)).get(), node.line};
        }
        const bool dealt = std::get<Shuffled>(node.operation).roundRobin;
        return {node.id, node.partitions, &codec::kryoFrames(dealt ? codec::KryoKey::Int : codec::KryoKey::Long),
                node.line};
    }

    Batches read(Piece piece, std::optional<cluster::BlockFormat> cachedAs = {}) {
        const Node& node = program_.nodes.at(piece.node);
        const auto computed = [this, &node, piece] {
            Batches batches = std::visit(
                [&](const auto& operation) { return compute(operation, node, piece.partition); }, node.operation);
            return node.measured ? measured(node, std::move(batches)) : supervised(std::move(batches));
        };
        if (!node.level.persists()) {
            return computed();
        }
        if (node.encoding.kind != heap::Encoding::Kind::None) {
            cachedAs = {formats_.emplace_back(codec::objectStream(task_.heap(), node.encoding)).get(),
                        task_.cluster.config.compressObjectCache};
        }
        const cluster::BlockFormat pickles{&codec::kryoFrames(codec::KryoKey::None),
                                           task_.cluster.config.compressCache};
        return cluster::readThroughCache(
            task_, {node.id, piece.partition, node.level, cachedAs.value_or(pickles), node.cacheLine, node.encoding},
            computed);
    }

    trace::OperatorMetrics& metricsOf(const Node& node) { return metrics_.try_emplace(node.id, node.id).first->second; }

    /// The task's time goes to one operator at a time, so each is charged for its own work alone.
    trace::OperatorMetrics* chargeTimeTo(trace::OperatorMetrics* next) {
        const auto now = Clock::now();
        if (charged_ != nullptr) {
            charged_->time += now - chargedSince_;
        }
        chargedSince_ = now;
        return std::exchange(charged_, next);
    }

    Batches measured(const Node& node, Batches batches) {
        trace::OperatorMetrics& metrics = metricsOf(node);
        const bool crosses = node.relationalStep<op::UnpickleRows>() != nullptr ||
                             node.relationalStep<op::ReadFiles>() != nullptr ||
                             node.relationalStep<op::CallPython>() != nullptr;
        trace::OperatorMetrics* caller = chargeTimeTo(&metrics);
        for (Batch batch : batches) {
            checkpoint();
            if (!node.isShuffle()) { // those are counted where they are written
                metrics.rows += batch.records;
                metrics.bytes += crosses ? 0 : batch.memory();
            }
            chargeTimeTo(caller);
            co_yield std::move(batch);
            caller = chargeTimeTo(&metrics);
        }
        chargeTimeTo(caller);
    }

    Step stepOf(const Node& node, int partition) {
        return {.task = task_,
                .node = std::get<Relational>(node.operation),
                .context = {data::Zone::named(program_.zone).value(), partition},
                .metrics = node.measured ? metricsOf(node) : unshown_,
                .line = node.line};
    }

    Batches compute(const Relational& relational, const Node& node, int partition) {
        const Step step = stepOf(node, partition);
        const auto pieces = piecesBehind(node, partition);
        return std::visit(
            Overloaded{
                [&](const op::Range& numbers) { return range(step, numbers); },
                [&](const op::ReadRows&) { return readRows(step, *inputs_.at({node.id, partition})); },
                [&](const op::ReadFiles& scan) { return readTable(step, scan, *inputs_.at({node.id, partition})); },
                [&](const op::Shuffle&) { return cluster::readShuffle(task_, shuffleOf(node), partition); },
                [&](const op::FillCache&) {
                    return data::rebatch(relational.output, read(pieces[0]), cachedBatchRows);
                },
                [&](const op::ReadCache& scan) { return readCached(relational.inputs[0], scan.positions, pieces[0]); },
                [&](const op::CallPython& call) { return callPython(step, call, workers_, read(pieces[0])); },
                [&](const op::Join& join) { return joined(step, join, pieces); },
                [&](const auto& plain) { return exec::run(step, plain, read(pieces[0])); }},
            relational.step);
    }

    Batches joined(const Step& step, const op::Join& join, const std::vector<Piece>& pieces) {
        if (join.built) {
            return joinRows(step, join, read(pieces[0]), nothing());
        }
        return joinRows(step, join, read(pieces[join.how.buildsLeft ? 1 : 0]),
                        read(pieces[join.how.buildsLeft ? 0 : 1]));
    }

    Batches readCached(const data::Type& row, const std::vector<int>& wanted, Piece piece) {
        const codec::CachedBatches serializer(row, wanted);
        for (Batch batch : read(piece, cluster::BlockFormat{&serializer, false})) {
            if (batch.columns.size() != wanted.size()) { // it came straight from the plan, with every column
                batch.columns = wanted | std::views::transform([&](int index) { return batch.columns[index]; }) |
                                std::ranges::to<data::Columns>();
            }
            co_yield std::move(batch);
        }
    }

    Batches compute(const PickleRows& rows, const Node& node, int partition) {
        auto meter = task_.meter(trace::Step::Encode, trace::Boundary::ToPython, task_.at(trace::Site::Executor),
                                 task_.at(trace::Site::Executor), node.line);
        meter.countTimeOnly(); // the bytes are counted where they enter the pipe
        std::optional<trace::Stopwatch> since;
        for (Batch pickle : pickledRows(rows.row, read({node.parents[0].id, partition}), since)) {
            meter.add(*since, trace::Meter::plain(0, pickle.bytes.size()));
            co_yield std::move(pickle);
        }
    }

    Batches compute(const Parallelize&, const Node& node, int partition) {
        for (const Batch& batch : inputs_.at({node.id, partition})->batches) {
            co_yield Batch(batch);
        }
    }

    Batches compute(const OnObjects& step, const Node& node, int partition) {
        return runOnObjects(task_, step, closures_.at(node.id), node, partition,
                            node.parents.empty() ? nothing() : read({node.parents[0].id, partition}));
    }

    Batches compute(const ReadText&, const Node& node, int partition) {
        return readLines(task_, inputs_.at({node.id, partition})->splits.front(), node.line);
    }

    Batches compute(const RunPython& function, const Node& node, int partition) {
        return runInWorker(task_, workers_, function, partition, node.line, read({node.parents[0].id, partition}));
    }

    Batches compute(const Shuffled&, const Node& node, int partition) {
        return cluster::readShuffle(task_, shuffleOf(node), partition);
    }

    /// Union and Coalesce.
    template <class Operation>
    Batches compute(const Operation&, const Node& node, int partition) {
        for (const Piece piece : piecesBehind(node, partition)) {
            co_yield elements_of(read(piece));
        }
    }

    /// Pairs of batches, which the worker multiplies out. As on Spark, the right side is read again for each.
    Batches compute(const Cartesian& widths, const Node& node, int partition) {
        const auto sides = piecesBehind(node, partition);
        std::vector<Batch> group;
        for (Batch left : read(sides[0])) {
            group.push_back(std::move(left));
            if (std::ssize(group) < widths.leftWidth) {
                continue;
            }
            int position = 0;
            for (Batch right : read(sides[1])) {
                for (std::size_t i = 0; position % widths.rightWidth == 0 && i < group.size(); ++i) {
                    co_yield Batch(group[i]);
                }
                ++position;
                co_yield std::move(right);
            }
            group.clear();
        }
    }

    Batches compute(const Zip&, const Node& node, int partition) {
        const auto sides = piecesBehind(node, partition);
        Batches left = read(sides[0]);
        Batches right = read(sides[1]);
        auto one = left.begin();
        auto other = right.begin();
        for (; one != left.end() && other != right.end(); ++one, ++other) {
            co_yield *one;
            co_yield *other;
        }
        if (one != left.end() || other != right.end()) {
            throw Error(
                "org.apache.spark.SparkException: Can only zip RDDs with same number of elements in each partition",
                node.line);
        }
    }

    cluster::TaskContext& task_;
    const StageProgram& program_;
    const std::map<int, Closures>& closures_;
    bridge::WorkerPool& workers_;
    std::map<Piece, const cluster::TaskInput*> inputs_;
    std::vector<std::shared_ptr<const data::Serializer>> formats_;
    std::map<int, trace::OperatorMetrics> metrics_;
    trace::OperatorMetrics unshown_;
    trace::OperatorMetrics* charged_ = nullptr;
    Clock::time_point chargedSince_;
};

Batches runProgram(cluster::TaskContext& task, const StageProgram& program,
                   const std::vector<cluster::TaskInput>& inputs, const std::map<int, Closures>& closures,
                   bridge::WorkerPool& workers) {
    Task running(task, program, inputs, closures, workers);
    co_yield elements_of(running.run());
}

} // namespace

cluster::Unpacker unpacker(std::deque<bridge::WorkerPool>& workers) {
    return [&workers](cluster::TaskContext& task, std::string_view binary,
                      std::vector<cluster::TaskInput> inputs) -> cluster::TaskBody {
        const trace::Stopwatch watch;
        StageProgram program = unpack(binary);
        task.decoding(trace::Boundary::Task, task.line, trace::Cargo::TaskBinary)
            .add(watch, trace::Meter::plain(0, binary.size()));
        std::map<int, Closures> closures;
        for (const auto& [id, node] : program.nodes) {
            if (const auto* step = std::get_if<OnObjects>(&node.operation)) {
                closures[id] = unpackClosures(task, *step);
            }
        }
        return [&workers, program = std::move(program), inputs = std::move(inputs),
                closures = std::move(closures)](cluster::TaskContext& running) {
            return runProgram(running, program, inputs, closures, workers[running.executor]);
        };
    };
}

} // namespace crossings::exec
