#include "base/annotation.h"

#include "base/text.h"

namespace crossings {

namespace {

/// Each format has its own habit with quotes.
std::string_view unquoted(std::string_view value) {
    const bool quoted = value.size() >= 2 && value.front() == value.back() && (value[0] == '\'' || value[0] == '"');
    return quoted ? value.substr(1, value.size() - 2) : value;
}

/// Gives each run of a value to the first object that has that value and no run yet. One rule serves every format.
class Linker {
public:
    explicit Linker(Annotation& notes) : notes_(notes) {
        for (const auto& [record, seen] : notes.seen | std::views::enumerate) {
            for (const auto& [index, object] : seen.objects | std::views::enumerate) {
                if (object.members == 0) {
                    waiting_.push_back({int(record), int(index), &object});
                }
            }
        }
    }

    void link(std::size_t position) {
        ByteRun& run = notes_.runs[position];
        const bool repeats = run.role == Role::Reference || run.label == "seen before";
        if (run.role != Role::Value && !repeats) {
            return;
        }
        const auto leaf = std::ranges::find_if(waiting_, [&](const Leaf& one) { return isOf(run, *one.object); });
        if (leaf == waiting_.end()) {
            linkColumn(run);
            return;
        }
        notes_.seen[leaf->record].payload += run.size;
        std::size_t first = position;
        while (first > 0 && isPrefix(notes_.runs[first - 1])) {
            --first;
        }
        for (std::size_t at = first; at <= position; ++at) {
            notes_.runs[at].record = leaf->record;
            notes_.runs[at].object = leaf->index;
        }
        waiting_.erase(leaf);
    }

private:
    struct Leaf {
        int record;
        int index;
        const LiveObject* object;
    };

    static bool isOf(const ByteRun& run, const LiveObject& object) {
        return !run.value.empty() && unquoted(run.value).substr(0, 40) == unquoted(object.value).substr(0, 40);
    }
    /// What says a value's type or length just before it.
    static bool isPrefix(const ByteRun& run) {
        const bool ofAValue = run.label == "length" || (run.role == Role::TypeName && run.size <= 2);
        return run.object < 0 && ofAValue;
    }
    void linkColumn(ByteRun& run) const {
        const auto& fields = notes_.seen.front().objects;
        const auto field = std::ranges::find(fields, run.label, &LiveObject::name);
        if (!run.label.empty() && field != fields.end() && run.value.contains(", ")) {
            run.object = int(field - fields.begin());
        }
    }

    Annotation& notes_;
    std::vector<Leaf> waiting_;
};

Seen seenOf(std::vector<LiveObject> objects, std::size_t keyField) {
    Seen seen{.key = std::string(unquoted(objects[0].value))};
    std::vector<std::string> others;
    std::size_t field = 0;
    for (const LiveObject& object : objects) {
        if (object.depth != 1) {
            continue;
        }
        if (field++ == keyField) {
            seen.key = unquoted(object.value);
        } else {
            others.emplace_back(unquoted(object.value));
            seen.listed = objects[0].members == 2 && object.type == "list" ? object.members : 0;
        }
    }
    if (seen.key.size() > 40) { // long keys that begin alike must still differ
        seen.key = text("{}{:04x}", shortened(seen.key, 36), std::hash<std::string>()(seen.key) & 0xFFFF);
    }
    seen.rest = shortened(join(others, " "), 40);
    for (LiveObject& object : objects) {
        object.value = shortened(object.value, 60);
    }
    seen.objects = std::move(objects);
    return seen;
}

} // namespace

void Annotation::dropData() {
    records.clear();
    for (Seen& record : seen) {
        record.rest.clear();
        std::ranges::for_each(record.objects, [](LiveObject& object) { object.value.clear(); });
    }
    for (ByteRun& run : runs) {
        run.head.clear();
        run.value.clear();
    }
}

std::string_view Annotator::take(std::string_view& rest, std::size_t size, Role role, std::string_view label,
                                 std::string_view value) {
    if (size > rest.size()) {
        fail("The bytes end inside {}.", label);
    }
    const std::string_view bytes = std::exchange(rest, rest.substr(size)).substr(0, size);
    if (size > 0) {
        ++counted_;
        notes.byRole.at(std::to_underlying(role)) += Bytes(size);
        if (isListing()) {
            notes.runs.push_back({role, Bytes(size), shortened(label, 60), std::string(bytes.substr(0, limits_.head)),
                                  shortened(value, 60)});
        }
    }
    return bytes;
}

void Annotator::name(std::string_view format) {
    if (notes.format.empty()) {
        notes.format = format;
    }
}

void Annotator::record(std::vector<LiveObject> objects) {
    if (!wantsRecords()) {
        return;
    }
    if (notes.records.size() < 3) {
        notes.records.push_back(shortened(objects[0].value, 240));
    }
    objects.resize(std::min(objects.size(), mostLiveObjects));
    notes.seen.push_back(seenOf(std::move(objects), keyField));
    notes.seen.back().part = part;
}

Annotation Annotator::finish() {
    constexpr std::size_t keptOfMany = 4;
    const bool few = notes.seen.size() <= mostSeen && !isFull();
    notes.seen.resize(std::min(notes.seen.size(), few ? mostSeen : keptOfMany));
    if (!notes.seen.empty()) {
        Linker linker(notes);
        std::ranges::for_each(std::views::iota(0UZ, notes.runs.size()), [&](auto run) { linker.link(run); });
    }
    notes.runs.resize(std::min(notes.runs.size(), few && !notes.seen.empty() ? 400UZ : 120UZ));
    return std::move(notes);
}

void Annotator::weigh(Count records, Bytes live, std::string_view as) {
    notes.weighedRecords += records;
    notes.liveBytes += live;
    notes.liveAs = as;
}

} // namespace crossings
