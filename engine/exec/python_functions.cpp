#include "exec/python_functions.h"

#include "base/conditions.h"
#include "codec/annotations.h"
#include "codec/arrow_ipc.h"
#include "codec/pickle_reader.h"
#include "codec/pickle_writer.h"
#include "data/keys.h"
#include "exec/python_runner.h"
#include "exec/row_queue.h"

namespace crossings::exec {
namespace {

using data::Batch;
using data::Batches;
using data::Column;
using trace::Stopwatch;
using Gives = op::CallPython::Gives;

/// Input sorted by `keys`, with one batch for each group.
Batches wholeGroups(Step& step, const expr::Exprs& groupKeys, Batches input) {
    std::vector<Batch> parts;
    std::string current;
    for (const Batch& batch : input) {
        const Column keys = data::encodeKeys(step.evaluate(groupKeys, batch), batch.rows());
        for (std::size_t first = 0, last = 0; first < keys.size; first = last) {
            for (; last < keys.size && keys.string(last) == keys.string(first); ++last) {
            }
            if (keys.string(first) != current && !parts.empty()) {
                Batch group = data::concatenate(step.node.inputs[0], std::exchange(parts, {}));
                co_yield std::move(group);
            }
            current = keys.string(first);
            parts.push_back(batch.slice(first, last - first));
        }
    }
    if (!parts.empty()) {
        co_yield data::concatenate(step.node.inputs[0], parts);
    }
}

class RoundTrip {
public:
    RoundTrip(Step& step, const op::CallPython& call)
        : step_(step), op_(call), pickles_(call.kind == expr::PythonKind::Row),
          givesOwnRows_(call.gives == Gives::OwnRows), sent_(expr::rowType(call.arguments).allNullable()),
          returned_(call.returned), decoding_(step.task.decoding(trace::Boundary::FromPython, step.line)),
          waiting_(step.task, call.groupKeys ? expr::rowType(*call.groupKeys) : step.node.inputs[0], step.line) {
        for (auto&& [index, field] : sent_.fields | std::views::enumerate) {
            field.name = givesOwnRows_ ? field.name : text("_{}", index);
        }
    }

    Batches run(bridge::WorkerPool& workers, Batches input) {
        Batches batches = batched(std::move(input));
        results_ = Column::of(returned_);
        const cluster::AtExit report{[&] {
            step_.task.cluster.inbox.post(
                trace::RoundTripped{{}, step_.task.stage, {{trace::Leg::EngineDecode, decoding_.totalCpu()}}});
        }};
        for (const Batch& message : runInWorker(step_.task, workers, op_.function, step_.context.partition, step_.line,
                                                encoded(std::move(batches)), &since_)) {
            const Stopwatch watch;
            std::optional<Batch> decoded = decode(message.bytes);
            decoding_.add(watch, trace::Meter::plain(message.records, message.bytes.size()));
            decoding_.sample([&](Annotator& notes) { codec::annotatePayload(message.bytes, returned_, notes); });
            step_.metrics.returnedBytes += std::ssize(message.bytes);
            if (decoded && givesOwnRows_) {
                co_yield std::move(*decoded);
            } else if (decoded) {
                ready_.push_back(std::move(*decoded));
            }
            while (auto joined = nextJoined()) {
                co_yield std::move(*joined);
            }
        }
        if (!waiting_.isEmpty() || !ready_.empty() || results_.size > 0) {
            failWithValues({ErrorKind::Job, "RESULT_ROWS_MISMATCH"},
                           "{function} returned another number of rows than it was given.", {op_.function.names},
                           step_.line);
        }
    }

private:
    Batches batched(Batches input) {
        constexpr Bytes heaviestArrowBatch = 64 * MiB; // spark.sql.execution.arrow.maxBytesPerBatch
        if (op_.groupKeys) {
            return wholeGroups(step_, *op_.groupKeys, std::move(input));
        }
        if (pickles_) {
            return data::rebatch(step_.node.inputs[0], std::move(input),
                                 op_.batchRows * std::max(4000 / op_.batchRows, Count{1}));
        }
        return data::rebatch(step_.node.inputs[0], std::move(input), op_.batchRows, heaviestArrowBatch);
    }

    /// Heavy arguments come in pieces, but a group has to stay whole.
    std::generator<expr::Evaluated> withArguments(Batches input) {
        if (!op_.groupKeys) {
            co_yield std::ranges::elements_of(step_.evaluated(op_.arguments, std::move(input)));
            co_return;
        }
        for (const Batch& group : input) {
            expr::Evaluated whole{group, step_.evaluate(op_.arguments, group)};
            co_yield std::move(whole);
        }
    }

    Batches encoded(Batches input) {
        bool first = true;
        for (auto [batch, values] : withArguments(std::move(input))) {
            const Batch arguments = Batch::of(std::move(values), batch.rows());
            if (op_.gives == Gives::MoreColumns) {
                waiting_.push(batch);
            } else if (op_.gives == Gives::RowForEachGroup) {
                waiting_.push(Batch::of(step_.evaluate(*op_.groupKeys, batch.slice(0, 1)), 1));
            }
            if (!pickles_ && std::exchange(first, false)) {
                since_.emplace();
                co_yield counted(codec::arrowSchemaMessage(sent_), 0);
            }
            const std::size_t stride = pickles_ ? op_.batchRows : batch.rows();
            for (std::size_t start = 0; start < batch.rows(); start += stride) {
                since_.emplace();
                const std::size_t rows = std::min(stride, batch.rows() - start);
                std::string bytes = pickles_ ? codec::pickleRows(arguments, sent_, start, rows, converts())
                                             : codec::arrowBatchMessage(arguments, sent_);
                Batch message = counted(std::move(bytes), rows);
                if (pickles_ && start == 0) {
                    message.columns = arguments.columns; // for the byte inspector to weigh
                }
                co_yield std::move(message);
            }
        }
    }

    bool converts() const { return std::ranges::any_of(sent_.fields, codec::needsConversion, &data::Field::type); }

    Batch counted(std::string bytes, std::size_t rows) {
        step_.metrics.bytes += std::ssize(bytes);
        return {std::move(bytes), Count(rows)};
    }

    /// Pickles are gathered until they cover the oldest batch that waits.
    std::optional<Batch> decode(std::string_view bytes) {
        if (!pickles_) {
            Batch batch = codec::readArrowBatch(bytes, returned_);
            return batch.rows() > 0 ? std::optional(std::move(batch)) : std::nullopt;
        }
        Column& target = returned_.fields.size() == 1 ? results_.children[0] : results_;
        try {
            codec::unpickleInto(bytes, target, mismatches_);
        } catch (const Error& error) {
            throw Error(text("The result of {} cannot be read: {}", op_.function.names, error.what()), step_.line);
        }
        if (mismatches_.count > 0 && !std::exchange(warned_, true)) { // now, since a limit may end the task early
            reportMismatch();
        }
        const std::size_t rows = target.size;
        return waiting_.isEmpty() || Count(rows) + readyRows() < waiting_.nextRows()
                   ? std::nullopt
                   : std::optional(Batch::of(std::exchange(results_, Column::of(returned_)).children, rows));
    }

    Count readyRows() const {
        return std::ranges::fold_left(ready_ | std::views::transform(&Batch::records), Count{}, std::plus());
    }

    /// The oldest input beside its results, once they have all come.
    std::optional<Batch> nextJoined() {
        if (waiting_.isEmpty() || readyRows() < waiting_.nextRows()) {
            return std::nullopt;
        }
        Batch joined = waiting_.pop();
        const Batch all = data::concatenate(returned_, std::exchange(ready_, {}));
        joined.columns.append_range(all.slice(0, joined.rows()).columns);
        if (all.rows() > joined.rows()) {
            ready_.push_back(all.slice(joined.rows(), all.rows() - joined.rows()));
        }
        return joined;
    }

    void reportMismatch() const {
        step_.task.cluster.inbox.post(
            trace::Warned{{},
                          "mistyped-udf",
                          text("{} returned {} where {} was declared, so Spark's rules made it null without a word.",
                               op_.function.names, mismatches_.found, mismatches_.expected),
                          step_.line,
                          step_.task.stage,
                          "Declare the type that it returns, or convert its result."});
    }

    Step& step_;
    const op::CallPython& op_;
    bool pickles_;
    bool givesOwnRows_;
    data::Type sent_;
    data::Type returned_;
    trace::Meter decoding_;
    std::optional<Stopwatch> since_;
    RowQueue waiting_;
    std::vector<Batch> ready_;
    Column results_;
    codec::Mismatches mismatches_;
    bool warned_ = false;
};

} // namespace

Batches callPython(Step step, const op::CallPython& call, bridge::WorkerPool& workers, Batches input) {
    RoundTrip trip(step, call);
    co_yield std::ranges::elements_of(trip.run(workers, std::move(input)));
}

Batches pickledRows(data::Type row, Batches input, std::optional<Stopwatch>& since) {
    std::size_t size = 1;
    for (const Batch& batch : input) {
        for (std::size_t first = 0; first < batch.rows();) {
            since.emplace();
            const std::size_t rows = std::min(size, batch.rows() - first);
            Batch pickle{codec::pickleRows(batch, row, std::exchange(first, first + rows), rows, true), Count(rows)};
            size = std::ssize(pickle.bytes) < MiB        ? std::min(2 * size, data::batchRows)
                   : std::ssize(pickle.bytes) > 10 * MiB ? (size + 1) / 2
                                                         : size;
            co_yield std::move(pickle);
        }
    }
}

} // namespace crossings::exec
