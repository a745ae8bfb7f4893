#include "exec/operators.h"

#include "cluster/cache.h"
#include "cluster/shuffle.h"
#include "codec/kryo_frames.h"
#include "codec/spark_random.h"
#include "exec/python_runner.h"
#include "exec/text_files.h"

namespace crossings::exec {
namespace {

using data::Batch;
using data::Batches;
using std::ranges::elements_of;

/// A shuffle goes by the id of the node that reads it.
cluster::Shuffle shuffleOf(const Node& node) {
    const bool roundRobin = std::get<Shuffled>(node.operation).roundRobin;
    return {node.id, node.partitions, &codec::kryoFrames(roundRobin ? codec::KryoKey::Int : codec::KryoKey::Long),
            node.line};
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
         bridge::WorkerPool& workers)
        : task_(task), program_(program), workers_(workers) {
        for (const auto& input : inputs) {
            inputs_[{input.source, input.partition}] = &input;
        }
    }

    Batches run() {
        Batches output = read({program_.root, task_.partition});
        if (const auto* shuffle = std::get_if<WriteShuffle>(&program_.sink)) {
            const Node& target = shuffle->target;
            cluster::writeShuffle(task_, shuffleOf(target),
                                  std::get<Shuffled>(target.operation).roundRobin
                                      ? dealOut(std::move(output), task_.partition, target.partitions)
                                      : std::move(output));
        } else if (const auto* files = std::get_if<WriteText>(&program_.sink)) {
            writeLines(task_, files->folder, std::move(output), files->line);
        } else {
            co_yield elements_of(std::move(output));
        }
    }

private:
    Batches read(Piece piece) {
        const Node& node = program_.nodes.at(piece.node);
        const auto computed = [this, &node, piece] {
            return std::visit([&](const auto& operation) { return compute(operation, node, piece.partition); },
                              node.operation);
        };
        if (!node.level.persists()) {
            return computed();
        }
        const cluster::BlockFormat format{&codec::kryoFrames(codec::KryoKey::None), task_.cluster.config.compressCache};
        return cluster::readThroughCache(task_, {node.id, piece.partition, node.level, format, node.cacheLine},
                                         computed);
    }

    Batches compute(const Parallelize&, const Node& node, int partition) {
        for (const Batch& batch : inputs_.at({node.id, partition})->batches) {
            co_yield Batch(batch);
        }
    }

    Batches compute(const ReadText&, const Node& node, int partition) {
        return readLines(task_, *inputs_.at({node.id, partition}), node.line);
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
    bridge::WorkerPool& workers_;
    std::map<Piece, const cluster::TaskInput*> inputs_;
};

Batches runProgram(cluster::TaskContext& task, const StageProgram& program,
                   const std::vector<cluster::TaskInput>& inputs, bridge::WorkerPool& workers) {
    Task running(task, program, inputs, workers);
    co_yield elements_of(running.run());
}

} // namespace

cluster::Unpacker unpacker(std::deque<bridge::WorkerPool>& workers) {
    return [&workers](std::string_view binary, std::vector<cluster::TaskInput> inputs) -> cluster::TaskBody {
        return [&workers, program = unpack(binary), inputs = std::move(inputs)](cluster::TaskContext& task) {
            return runProgram(task, program, inputs, workers[task.executor]);
        };
    };
}

} // namespace crossings::exec
