#include "cluster/broadcast.h"

#include "codec/kryo_frames.h"

namespace crossings::cluster {
namespace {

using trace::Site;

BlockFormat formatFor(const Config& config) {
    return {&codec::kryoFrames(codec::KryoKey::None), config.compressBroadcast};
}

std::string fetchPiece(TaskContext& task, int id, int index) {
    const Broadcast& broadcast = task.cluster.broadcasts.at(id);
    const BlockId pieceId{BlockId::Kind::BroadcastPiece, id, index};
    const auto peers = task.cluster.holdersOf(pieceId);
    const int peer = peers.empty() ? trace::none : peers[(index + task.executor) % peers.size()];
    const auto block = peer == trace::none ? nullptr : task.cluster.stores[peer].find(pieceId);
    auto meter = task.meter(trace::Step::Copy, boundaryOf(broadcast.cargo),
                            block ? trace::Place{Site::Executor, peer} : trace::Place{Site::Driver},
                            task.at(Site::Executor), broadcast.line, broadcast.cargo);
    const trace::Stopwatch watch;
    std::string piece = block ? fetchBytes(*block) : broadcast.pieces[index];
    task.cluster.network.carry(block ? peer : Network::driver, task.executor, std::ssize(piece));
    meter.add(watch, trace::Meter::plain(0, piece.size()));
    meter.flush();
    task.store().put(pieceId, {.level = {.disk = true, .memory = true},
                               .line = broadcast.line,
                               .bytes = piece,
                               .cargo = broadcast.cargo,
                               .stage = broadcast.stage});
    return piece;
}

std::string assemble(TaskContext& task, int id) {
    const Broadcast& broadcast = task.cluster.broadcasts.at(id);
    const int count = static_cast<int>(broadcast.pieces.size());
    std::vector<std::string> pieces(count);
    for (int step = 0; step < count; ++step) {
        checkpoint();
        // Executors start at different pieces, so that each soon has some that the others lack.
        const int index = (step + (task.executor * count / task.cluster.config.executors)) % count;
        pieces[index] = fetchPiece(task, id, index);
    }
    std::string packed;
    for (std::string& piece : pieces) {
        packed += std::exchange(piece, {});
    }
    // A copy, not a decoding: the bytes that come out are still to be unpacked or unpickled.
    auto meter = task.meter(trace::Step::Copy, boundaryOf(broadcast.cargo), task.at(Site::Executor),
                            task.at(Site::Executor), broadcast.line, broadcast.cargo);
    const RecordCounts one{0};
    std::string value;
    for (data::Batch batch : readBlock(packed, formatFor(task.cluster.config), one, meter)) {
        value = std::move(batch.bytes);
    }
    return value;
}

Broadcast::Copy& copyOf(TaskContext& task, int id) {
    const auto found = task.cluster.broadcasts.find(id);
    if (found == task.cluster.broadcasts.end()) {
        fail("Attempted to use Broadcast({}) after it was destroyed", id);
    }
    return found->second.copies[task.executor];
}

} // namespace

void publish(Cluster& cluster, int id, std::string value, const trace::Stopwatch& since, trace::Cargo cargo, int line,
             const std::function<void(std::string_view, Annotator&)>& annotate, int stage) {
    trace::Meter meter(cluster.inbox, {.boundary = boundaryOf(cargo), .cargo = cargo, .stage = stage, .line = line});
    meter.add(since, {});
    meter.sample([&](Annotator& notes) {
        annotate(value, notes);
        notes.close();
    });
    BlockWriter writer(formatFor(cluster.config), meter);
    writer.add({std::move(value)});
    writer.finish();
    Broadcast& broadcast = cluster.broadcasts[id];
    broadcast.cargo = cargo;
    broadcast.stage = stage;
    broadcast.line = line;
    broadcast.copies.resize(cluster.config.executors);
    for (std::size_t offset = 0; offset < writer.ready.size(); offset += cluster.config.broadcastPiece) {
        broadcast.pieces.push_back(writer.ready.substr(offset, cluster.config.broadcastPiece));
    }
}

void withdraw(Cluster& cluster, int id, bool destroy) {
    const auto found = cluster.broadcasts.find(id);
    if (found == cluster.broadcasts.end()) {
        return;
    }
    cluster.removeEverywhere(BlockId::Kind::BroadcastPiece, id);
    for (auto&& [store, copy] : std::views::zip(cluster.stores, found->second.copies)) {
        copy.value.reset();
        copy.object.reset();
        if (!copy.file.empty()) {
            std::error_code ignored;
            store.removeFile(copy.file, static_cast<Bytes>(std::filesystem::file_size(copy.file, ignored)));
            copy.file.clear();
        }
    }
    if (destroy) {
        cluster.broadcasts.erase(found);
    }
}

const std::string& broadcastValue(TaskContext& task, int id) {
    auto& copy = copyOf(task, id);
    const std::scoped_lock lock(copy.fetching);
    if (!copy.value) {
        copy.value = assemble(task, id);
    }
    return *copy.value;
}

std::shared_ptr<const void>
broadcastObject(TaskContext& task, int id,
                const std::function<std::shared_ptr<const void>(const std::string&)>& build) {
    auto& copy = copyOf(task, id);
    const std::scoped_lock lock(copy.fetching);
    if (!copy.object) {
        copy.object = build(assemble(task, id));
    }
    return copy.object;
}

const Path& broadcastFile(TaskContext& task, int id) {
    auto& copy = copyOf(task, id);
    const std::scoped_lock lock(copy.fetching);
    if (copy.file.empty()) {
        OutputFile file(task.store().newFile("broadcast"));
        file.write(assemble(task, id));
        file.flush();
        task.store().countDisk(file.size());
        copy.file = file.path();
    }
    return copy.file;
}

} // namespace crossings::cluster
