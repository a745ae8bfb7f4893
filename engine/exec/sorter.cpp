#include "exec/sorter.h"

#include "data/keys.h"
#include "exec/step.h"

#include <cstring>
#include <numeric>
#include <queue>

namespace crossings::exec {
namespace {

using data::Batch;
using data::Batches;
using data::Column;
using data::RowIndex;
using trace::Site;

constexpr std::size_t mostRuns = 64;

/// The first 16 bytes of a key decide most comparisons, without a visit to the key itself.
struct Entry {
    std::uint64_t high;
    std::uint64_t low;
    RowIndex row;
};

/// A radix sort, which wins while the keys differ in only a few neighbouring bits, as most numbers do.
bool sortByDigits(std::vector<Entry>& entries) {
    using Bits = unsigned __int128;
    constexpr int digitBits = 11;
    const auto bitsOf = [](const Entry& entry) { return (Bits{entry.high} << 64) | entry.low; };
    Bits differing = 0;
    std::ranges::for_each(entries, [&](const Entry& entry) { differing |= bitsOf(entry) ^ bitsOf(entries[0]); });
    int shift = 0;
    for (; differing != 0 && (differing & 1) == 0; differing >>= 1) {
        ++shift;
    }
    if (entries.size() < 2000 || differing >> (4 * digitBits) != 0) {
        return false;
    }
    for (std::vector<Entry> moved(entries.size()); differing != 0; differing >>= digitBits, shift += digitBits) {
        const auto digitOf = [&](const Entry& entry) { return std::size_t(bitsOf(entry) >> shift) % (1 << digitBits); };
        checkpoint();
        std::vector<std::uint32_t> places(1 << digitBits);
        std::ranges::for_each(entries, [&](const Entry& entry) { ++places[digitOf(entry)]; });
        std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
        std::ranges::for_each(entries, [&](const Entry& entry) { moved[places[digitOf(entry)]++] = entry; });
        entries.swap(moved);
    }
    return true;
}

/// Batches whose rows are numbered on from one to the next, which saves holding a joined copy beside them.
class HeldRows {
public:
    explicit HeldRows(std::vector<Batch> batches) : batches_(std::move(batches)) {
        for (const Batch& batch : batches_) {
            starts_.push_back(RowIndex(batchOf_.size()));
            batchOf_.insert(batchOf_.end(), batch.rows(), int(starts_.size()) - 1);
        }
    }

    Batch take(const data::Type& type, std::span<const RowIndex> rows) const {
        std::vector<std::pair<int, RowIndex>> places;
        places.reserve(rows.size());
        for (const RowIndex row : rows) {
            places.emplace_back(batchOf_[row], row - starts_[batchOf_[row]]);
        }
        auto columns = data::emptyColumns(type);
        for (std::size_t index = 0; index < columns.size(); ++index) {
            columns[index].words.reserve(rows.size());
            for (const auto [batch, row] : places) {
                columns[index].append(*batches_[batch].columns[index], row);
            }
        }
        return Batch::of(std::move(columns), rows.size());
    }

private:
    std::vector<Batch> batches_;
    std::vector<RowIndex> starts_;
    std::vector<int> batchOf_;
};

void appendRow(std::vector<Column>& columns, const Batch& from, std::size_t row) {
    for (std::size_t index = 0; index < columns.size(); ++index) {
        columns[index].append(*from.columns[index], row);
    }
}

} // namespace

Column sortKeys(const expr::Exprs& orders, const Batch& batch, expr::Context& context) {
    std::vector<data::Direction> directions;
    for (const expr::ExprPtr& order : orders) {
        directions.push_back({order->name.starts_with("desc"), order->name.ends_with("last")});
    }
    return data::encodeKeys(expr::evaluate(orders, batch, context), batch.rows(), directions);
}

std::vector<RowIndex> sortedOrder(const Column& keys) {
    std::vector<Entry> entries;
    entries.reserve(keys.size);
    bool anyLonger = false;
    for (std::size_t row = 0; row < keys.size; ++row) {
        const std::string_view key = keys.string(row);
        std::array<std::uint64_t, 2> prefix{};
        std::memcpy(prefix.data(), key.data(), std::min(key.size(), sizeof prefix));
        entries.push_back({std::byteswap(prefix[0]), std::byteswap(prefix[1]), RowIndex(row)});
        anyLonger = anyLonger || key.size() > sizeof prefix;
    }
    Pulse pulse;
    const auto byRest = [&](const Entry& a, const Entry& b) {
        pulse.beat();
        if (a.high != b.high || a.low != b.low) {
            return a.high != b.high ? a.high < b.high : a.low < b.low;
        }
        const int rest = anyLonger ? keys.string(a.row).compare(keys.string(b.row)) : 0;
        return rest != 0 ? rest < 0 : a.row < b.row;
    };
    if (anyLonger || !sortByDigits(entries)) {
        std::ranges::sort(entries, byRest);
    }
    return entries | std::views::transform(&Entry::row) | std::ranges::to<std::vector>();
}

Sorter::Sorter(cluster::TaskContext& task, data::Type row, KeyMaker keysOf, int line, Count limit)
    : task_(task), row_(std::move(row)), serializer_(row_), keysOf_(std::move(keysOf)), line_(line), limit_(limit),
      memory_(task) {}

Sorter::~Sorter() {
    for (const Run& run : written_) {
        task_.store().removeFile(run.file, run.size);
    }
}

void Sorter::add(Batch batch) {
    const Column keys = keysOf_(batch);
    for (std::size_t row = 0; row < keys.size; ++row) {
        keys_.push(keys.string(row));
    }
    heldBytes_ +=
        batch.memory() + Bytes(keys.bytes.size() + (keys.size * (sizeof(Entry) + (2 * sizeof(std::int64_t)))));
    held_.push_back(std::move(batch));
    const bool worthCutting = keys_.size > (2 * limit_) + data::batchRows ||
                              (heldBytes_ > memory::batchBytes() && keys_.size > 2 * std::size_t(limit_));
    if (limit_ >= 0 && worthCutting) {
        for (Batch& first : sortHeld() | std::views::as_rvalue | std::ranges::to<std::vector>()) {
            add(std::move(first));
        }
    } else if (!memory_.growTo(heldBytes_) || keys_.size > 1U << 30) {
        const Bytes live = heldBytes_;
        writeRun(sortHeld(), live);
        memory_.release();
    }
}

void Sorter::spill(Batch batch, Bytes liveBytes) {
    keys_ = keysOf_(batch);
    held_ = {std::move(batch)};
    writeRun(sortHeld(), liveBytes);
}

/// Leaves nothing held.
Batches Sorter::sortHeld() {
    auto order = sortedOrder(std::exchange(keys_, {{data::Kind::Binary}}));
    order.resize(limit_ < 0 ? order.size() : std::min<std::size_t>(order.size(), limit_));
    const HeldRows held(std::exchange(held_, {}));
    heldBytes_ = 0;
    const auto gather = [&](std::size_t first, std::size_t count) {
        return held.take(row_, std::span(order).subspan(first, count));
    };
    co_yield std::ranges::elements_of(data::inPieces(order.size(), gather));
}

void Sorter::writeRun(Batches rows, Bytes liveBytes) {
    auto meter =
        task_.meter(trace::Step::Encode, trace::Boundary::Spill, task_.at(Site::Executor), task_.at(Site::Disk), line_);
    cluster::BlockWriter writer({&serializer_, true}, meter);
    OutputFile file(task_.store().newFile("spill"));
    const auto store = [&] {
        const trace::Stopwatch watch;
        file.write(std::exchange(writer.ready, {}));
        file.flush();
        meter.add(watch, {});
    };
    for (const Batch& batch : rows) {
        writer.add(batch);
        store();
    }
    writer.finish();
    store();
    task_.store().countDisk(file.size());
    task_.metrics.add(trace::Metric::MemorySpilled, liveBytes);
    task_.metrics.add(trace::Metric::DiskSpilled, file.size());
    written_.push_back({file.path(), file.size()});
    runs_.push_back({file.path(), file.size(), std::move(writer.counts)});
    if (runs_.size() == mostRuns) { // each run that is being merged holds a file open
        writeRun(merge(std::exchange(runs_, {})), 0);
    }
}

Batches Sorter::merge(std::vector<Run> runs) {
    struct Cursor {
        std::ifstream file;
        std::optional<Batches> batches;
        std::optional<std::ranges::iterator_t<Batches>> next;
        Batch batch;
        Column keys;
        std::size_t row = 0;
    };
    auto meter =
        task_.meter(trace::Step::Decode, trace::Boundary::Spill, task_.at(Site::Disk), task_.at(Site::Executor), line_);
    std::vector<Cursor> cursors(runs.size() + 1);
    const auto later = [&](std::size_t a, std::size_t b) {
        return std::pair(cursors[a].keys.string(cursors[a].row), a) >
               std::pair(cursors[b].keys.string(cursors[b].row), b);
    };
    std::priority_queue<std::size_t, std::vector<std::size_t>, decltype(later)> heads(later);
    Bytes loaded = 0; // since the last batch went out, which can hold little more than that
    const auto load = [&](std::size_t index) {
        if (Cursor& cursor = cursors[index]; *cursor.next != cursor.batches->end()) {
            cursor.batch = **cursor.next;
            loaded += cursor.batch.weight();
            cursor.keys = keysOf_(cursor.batch);
            cursor.row = 0;
            heads.push(index);
        }
    };
    for (auto&& [index, cursor] : cursors | std::views::enumerate) { // the last is for what is still in memory
        if (index < std::ssize(runs)) {
            cursor.file = openFile(runs[index].file);
        }
        cursor.batches.emplace(index < std::ssize(runs) ? cluster::readBlock(*cursor.file.rdbuf(), {&serializer_, true},
                                                                             runs[index].counts, meter)
                                                        : sortHeld());
        cursor.next = cursor.batches->begin();
        load(index);
    }
    for (Count left = limit_; !heads.empty() && left != 0;) {
        checkpoint();
        auto columns = data::emptyColumns(row_);
        std::size_t rows = 0;
        const Bytes heaviest = memory::batchBytes();
        for (loaded = 0; rows < data::batchRows && loaded < heaviest && !heads.empty() && left != 0; ++rows, --left) {
            const std::size_t index = heads.top();
            heads.pop();
            Cursor& cursor = cursors[index];
            appendRow(columns, cursor.batch, cursor.row);
            if (++cursor.row < cursor.batch.rows()) {
                heads.push(index);
            } else {
                ++*cursor.next;
                load(index);
            }
        }
        co_yield Batch::of(std::move(columns), rows);
    }
}

Batches Sorter::drain() {
    return runs_.empty() ? sortHeld() : merge(std::exchange(runs_, {}));
}

Batches run(Step step, const op::Sort& sort, Batches input) {
    Sorter sorter(
        step.task, step.node.output, [&](const Batch& batch) { return sortKeys(sort.order, batch, step.context); },
        step.line, sort.count.value_or(-1));
    for (Batch batch : input) {
        sorter.add(std::move(batch));
    }
    co_yield std::ranges::elements_of(sorter.drain());
}

} // namespace crossings::exec
