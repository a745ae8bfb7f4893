#include "base/conditions.h"
#include "cluster/broadcast.h"
#include "codec/unsafe_row.h"
#include "data/keys.h"
#include "exec/step.h"

#include <spanstream>

namespace crossings::exec {
namespace {

using data::Batch;
using data::Batches;
using data::Column;
using data::noRow;
using data::RowIndex;
using plan::JoinType;

/// Rows with their join keys. A row with a null key, which matches nothing, has it marked as null here.
struct Keyed {
    Batch rows;
    Column keys;

    Keyed(Batch batch, const expr::Exprs& exprs, Step& step) : rows(std::move(batch)) {
        const auto columns = step.evaluate(exprs, rows);
        keys = data::encodeKeys(columns, rows.rows());
        for (const auto& column : columns) {
            keys.nulls.resize(std::max(keys.nulls.size(), column->nulls.size()));
            std::ranges::transform(column->nulls, keys.nulls, keys.nulls.begin(), std::bit_or());
        }
    }
};

/// Turns candidate pairs of rows into a join's output, whatever found them.
class Matcher {
public:
    Matcher(Step& step, const plan::physical::Join& join)
        : step_(step), join_(join), type_(join.type), showsBuilt_(showsRight(join.type)) {}

    void pair(RowIndex streamed, RowIndex built) { pending_.emplace_back(streamed, built); }
    /// After the last candidate for a streamed row.
    void close(RowIndex streamed) { pair(streamed, noRow); }
    /// After the last candidate for a built row, which a full outer join keeps if it never matched.
    void closeBuilt(RowIndex built) {
        if (type_ == JoinType::FullOuter) {
            pair(noRow, built);
        }
    }
    bool isFull() const { return pending_.size() >= 2 * data::batchRows; }
    /// A semi or anti join with no further condition is settled by a row's first candidate.
    bool wantsAll() const { return showsBuilt_ || join_.condition; }

    std::vector<bool> builtMatched;

    Batches flush(Batch streamed, const Batch& built) {
        checkpoint();
        const auto holds = conditionFor(streamed, built);
        std::array<std::vector<RowIndex>, 2> kept;
        std::size_t next = 0;
        for (const auto& [row, other] : pending_) {
            bool keeps = false;
            if (row == noRow) {
                keeps = !builtMatched[other];
            } else if (other == noRow) {
                keeps = keepsAfterCandidates();
            } else if (!join_.condition || holds[next++]) {
                if (std::exchange(matched_, true) && type_ == JoinType::LeftSingle) {
                    failWithTooManyRows();
                }
                keeps = showsBuilt_;
                if (type_ == JoinType::FullOuter) {
                    builtMatched[other] = true;
                }
            }
            if (keeps) {
                kept[0].push_back(row);
                kept[1].push_back(other);
            }
        }
        pending_.clear();
        std::size_t done = 0;
        for (Batch rows : paired(streamed, showsBuilt_ ? &built : nullptr, kept)) {
            if (type_ == JoinType::Existence) {
                Column exists{{data::Kind::Boolean}};
                exists.append(exists_, done, done + rows.rows());
                done += rows.rows();
                rows.columns.push_back(data::share(std::move(exists)));
            }
            co_yield std::move(rows);
        }
        exists_ = {{data::Kind::Boolean}};
    }

private:
    /// Whether a streamed row comes out on its own.
    bool keepsAfterCandidates() {
        const bool matched = std::exchange(matched_, false);
        if (type_ == JoinType::Existence) {
            exists_.push(matched);
            return true;
        }
        return matched ? type_ == JoinType::LeftSemi : !isInnerLike(type_) && type_ != JoinType::LeftSemi;
    }
    /// The rows `rows[0]` of one side, beside the rows `rows[1]` of the other if it is given.
    Batches paired(const Batch& streamed, const Batch* built, const std::array<std::vector<RowIndex>, 2>& rows) const {
        return data::inPieces(rows[0].size(), [&, built](std::size_t first, std::size_t count) {
            Batch pairs = streamed.take(std::span(rows[0]).subspan(first, count));
            if (built != nullptr) {
                pairs.columns.insert_range(join_.buildsLeft ? pairs.columns.begin() : pairs.columns.end(),
                                           built->take(std::span(rows[1]).subspan(first, count)).columns);
            }
            return pairs;
        });
    }

    std::vector<bool> conditionFor(const Batch& streamed, const Batch& built) {
        if (!join_.condition) {
            return {};
        }
        std::array<std::vector<RowIndex>, 2> rows;
        for (const auto& [row, other] :
             pending_ | std::views::filter([](auto one) { return one.first != noRow && one.second != noRow; })) {
            rows[0].push_back(row);
            rows[1].push_back(other);
        }
        std::vector<bool> holds;
        for (const Batch& pairs : paired(streamed, &built, rows)) {
            const std::size_t first = holds.size();
            holds.resize(first + pairs.rows());
            for (const RowIndex index : expr::rowsWhere(*step_.evaluate({join_.condition}, pairs)[0])) {
                holds[first + index] = true;
            }
        }
        return holds;
    }

    Step& step_;
    const plan::physical::Join& join_;
    JoinType type_;
    bool showsBuilt_;
    Column exists_{{data::Kind::Boolean}}; ///< For each row that an existence join is about to give.
    bool matched_ = false;
    std::vector<std::pair<RowIndex, RowIndex>> pending_;
};

struct Sides {
    Sides(const Step& step, const plan::physical::Join& join)
        : streamedKeys(join.buildsLeft ? join.rightKeys : join.leftKeys),
          builtKeys(join.buildsLeft ? join.leftKeys : join.rightKeys),
          streamedType(step.node.inputs[join.buildsLeft ? 1 : 0]),
          builtType(step.node.inputs[join.buildsLeft ? 0 : 1]) {}
    const expr::Exprs& streamedKeys;
    const expr::Exprs& builtKeys;
    const data::Type& streamedType;
    const data::Type& builtType;
};

/// The rows of each key as a chain, latest first as in Spark's. With no keys it is one chain in order: a nested loop.
struct HashTable {
    Batch rows;
    data::KeyTable keys;
    std::vector<RowIndex> heads;
    std::vector<RowIndex> next;
    bool hasNullKey = false;

    HashTable(Batch batch, const expr::Exprs& exprs, Step& step) : next(batch.rows(), noRow) {
        const Keyed keyed(std::move(batch), exprs, step);
        rows = keyed.rows;
        hasNullKey = std::ranges::contains(keyed.keys.nulls, 1);
        Pulse pulse;
        for (std::size_t index = 0; index < rows.rows(); ++index) {
            pulse.beat();
            if (const auto row = RowIndex(exprs.empty() ? rows.rows() - 1 - index : index); !keyed.keys.isNull(row)) {
                const RowIndex key = keys.insert(keyed.keys.string(row));
                heads.resize(keys.size(), noRow);
                next[row] = std::exchange(heads[key], row);
            }
        }
    }
};

std::shared_ptr<const HashTable> fromBroadcast(Step& step, const op::PublishedTable& built, const Sides& sides) {
    return std::static_pointer_cast<const HashTable>(
        cluster::broadcastObject(step.task, built.broadcast, [&](const std::string& bytes) {
            const trace::Stopwatch watch;
            std::ispanstream stream(bytes);
            auto rows = codec::UnsafeRows(sides.builtType).read(*stream.rdbuf(), built.rows);
            auto table = std::make_shared<const HashTable>(rows.value_or(data::concatenate(sides.builtType, {})),
                                                           sides.builtKeys, step);
            step.task.decoding(trace::Boundary::Broadcast, step.line)
                .add(watch, trace::Meter::plain(built.rows, bytes.size()));
            return table;
        }));
}

Batches hashJoin(Step& step, const op::Join& join, Batches streamed, Batches built) {
    const Sides sides(step, join.how);
    cluster::MemoryGrant memory(step.task);
    std::shared_ptr<const HashTable> table;
    if (join.built) {
        table = fromBroadcast(step, *join.built, sides);
    } else {
        std::vector<Batch> all;
        Bytes held = 0;
        for (Batch batch : built) {
            held += all.emplace_back(std::move(batch)).memory();
            if (!memory.growTo(held) && !sides.builtKeys.empty()) {
                throw Error("SparkOutOfMemoryError: There is not enough memory to build the hash map. Drop the "
                            "shuffle_hash hint.",
                            step.line);
            }
        }
        table = std::make_shared<const HashTable>(data::concatenate(sides.builtType, std::exchange(all, {})),
                                                  sides.builtKeys, step);
    }
    // NOT IN is unknown, and so keeps no row, once a null is among the values; and of a null, unless there are none.
    if (join.how.nullAware && table->hasNullKey) {
        co_return;
    }
    const bool dropsNullKeys = join.how.nullAware && table->rows.rows() > 0;
    Matcher matcher(step, join.how);
    matcher.builtMatched.resize(table->rows.rows());
    for (Batch batch : streamed) {
        const Keyed probes(std::move(batch), sides.streamedKeys, step);
        for (RowIndex row = 0; row < probes.rows.records; ++row) {
            if (dropsNullKeys && probes.keys.isNull(row)) {
                continue;
            }
            const RowIndex key = probes.keys.isNull(row) ? noRow : table->keys.find(probes.keys.string(row));
            for (RowIndex other = key == noRow ? noRow : table->heads[key]; other != noRow;
                 other = matcher.wantsAll() ? table->next[other] : noRow) {
                if (matcher.pair(row, other); matcher.isFull()) {
                    co_yield std::ranges::elements_of(matcher.flush(probes.rows, table->rows));
                }
            }
            matcher.close(row);
        }
        co_yield std::ranges::elements_of(matcher.flush(probes.rows, table->rows));
    }
    std::ranges::for_each(std::views::iota(RowIndex{0}, RowIndex(table->rows.rows())),
                          [&](RowIndex row) { matcher.closeBuilt(row); });
    co_yield std::ranges::elements_of(matcher.flush(data::concatenate(sides.streamedType, {}), table->rows));
}

/// A window on the sorted built side, which always ends with a whole group of equal keys unless more is to come.
class Window {
public:
    Window(Step& step, const Sides& sides, Batches& source)
        : held(data::concatenate(sides.builtType, {}), sides.builtKeys, step), step_(step), sides_(sides),
          source_(source), next_(source.begin()) {}

    /// Whether the rows up to `key` may go on past what is held.
    bool endsAt(std::string_view key) const {
        return next_ != source_.end() && (first == size() || held.keys.string(size() - 1) <= key);
    }
    bool isExhausted() const { return next_ == source_.end(); }
    RowIndex size() const { return RowIndex(held.rows.rows()); }

    /// Drops what is behind, and reads on: one batch, or as many as a single key fills.
    void advance(Matcher& matcher) {
        std::vector<Batch> batches{held.rows.slice(first, size() - first)};
        matcher.builtMatched.erase(matcher.builtMatched.begin(), matcher.builtMatched.begin() + first);
        for (bool sameKey = true; sameKey && next_ != source_.end(); ++next_) {
            const Batch& batch = batches.emplace_back(*next_);
            sameKey =
                first < size() && Keyed(batch.slice(batch.rows() - 1, 1), sides_.builtKeys, step_).keys.string(0) ==
                                      held.keys.string(first);
        }
        held = Keyed(data::concatenate(sides_.builtType, batches), sides_.builtKeys, step_);
        first = 0;
        matcher.builtMatched.resize(size());
    }

    Keyed held;
    RowIndex first = 0;

private:
    Step& step_;
    const Sides& sides_;
    Batches& source_;
    std::ranges::iterator_t<Batches> next_;
};

Batches mergeJoin(Step& step, const op::Join& join, Batches streamed, Batches built) {
    const Sides sides(step, join.how);
    Matcher matcher(step, join.how);
    auto next = streamed.begin(); // first, as on Spark, which decides which side gets memory and which spills
    Window window(step, sides, built);
    for (; next != streamed.end(); ++next) {
        const Keyed probes(*next, sides.streamedKeys, step);
        for (RowIndex row = 0; row < probes.rows.records; ++row) {
            const std::string_view key = probes.keys.string(row);
            while (!probes.keys.isNull(row)) {
                for (; window.first < window.size() && window.held.keys.string(window.first) < key; ++window.first) {
                    matcher.closeBuilt(window.first);
                }
                if (!window.endsAt(key)) {
                    break;
                }
                co_yield std::ranges::elements_of(matcher.flush(probes.rows, window.held.rows));
                window.advance(matcher);
            }
            for (RowIndex other = window.first;
                 !probes.keys.isNull(row) && other < window.size() && window.held.keys.string(other) == key;
                 other = matcher.wantsAll() ? other + 1 : window.size()) {
                if (matcher.pair(row, other); matcher.isFull()) {
                    co_yield std::ranges::elements_of(matcher.flush(probes.rows, window.held.rows));
                }
            }
            matcher.close(row);
        }
        co_yield std::ranges::elements_of(matcher.flush(probes.rows, window.held.rows));
    }
    for (bool more = join.how.type == JoinType::FullOuter; more; window.advance(matcher)) {
        for (; window.first < window.size(); ++window.first) {
            matcher.closeBuilt(window.first);
        }
        co_yield std::ranges::elements_of(matcher.flush(data::concatenate(sides.streamedType, {}), window.held.rows));
        more = !window.isExhausted();
    }
}

} // namespace

void failWithTooManyRows() {
    failWith({ErrorKind::Job, "SCALAR_SUBQUERY_TOO_MANY_ROWS", "21000"},
             "More than one row returned by a subquery used as an expression.");
}

Batches joinRows(Step step, const op::Join& join, Batches streamed, Batches built) {
    const auto method = join.how.method == plan::physical::JoinMethod::SortMerge ? mergeJoin : hashJoin;
    co_yield std::ranges::elements_of(method(step, join, std::move(streamed), std::move(built)));
}

} // namespace crossings::exec
