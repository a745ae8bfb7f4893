#include "eventlog/reader.h"

#include "eventlog/log_files.h"
#include "eventlog/translator.h"

#include <cstring>

namespace crossings::eventlog {
namespace {

/// What ends the reading, where any other Error only costs a line or the rest of a part.
class Refusal : public Error {
    using Error::Error;
};

trace::RunStarted named(trace::RunStarted run, const Path& path) {
    run.script =
        run.script.empty() ? (path.has_filename() ? path : path.parent_path()).filename().string() : run.script;
    return run;
}

class Reader {
public:
    explicit Reader(const Reading& reading)
        : reading_(reading), files_(reading.path, [this] { return waitForMore(); }),
          translator_(named(reading.run, reading.path), reading.given) {}

    bool read() {
        for (Pieces part : files_.parts()) {
            try {
                readPart(std::move(part));
            } catch (const Refusal&) {
                throw;
            } catch (const Error& error) {
                skip(error.what());
            }
            line_.clear();
            if (reading_.stop.stop_requested()) {
                return false;
            }
        }
        if (events_ == 0) {
            refuseAsForeign();
        }
        if (skipped_ > 0) {
            translator_.warn(
                "skipped-lines",
                text("Skipped {} that could not be read, first {}", showCount(skipped_, "line"), firstFault_),
                "The figures leave out what was skipped.", skipped_);
        }
        if (unknown_ > 0) {
            translator_.warn("unknown-events",
                             text("Skipped {} of unknown kinds, first {}", showCount(unknown_, "event"), firstUnknown_),
                             "Vendors and plug-ins add their own, and no figure here depends on them.", unknown_);
        }
        hand(true);
        return translator_.hasEnded();
    }

private:
    void readPart(Pieces part) {
        for (std::string_view piece : part) {
            expanded_ += std::ssize(piece);
            if (expanded_ > (files_.bytesRead() * mostExpansion) + (64 * MiB)) {
                throw Refusal(text("{} expands over {} times, which is past the limit.", reading_.path.string(),
                                   showCount(mostExpansion)));
            }
            for (std::size_t end = 0; (end = piece.find('\n')) != std::string_view::npos;
                 piece.remove_prefix(end + 1)) {
                line_.append(piece.substr(0, end));
                takeLine();
            }
            if (line_.append(piece).size() > longestLine) {
                throw Refusal(text("{}: line {} is longer than the limit of {}.", reading_.path.string(),
                                   showCount(lines_ + 1), showBytes(longestLine)));
            }
            if (reading_.stop.stop_requested()) {
                return;
            }
        }
        takeLine();
    }

    /// Most of a log is each task's copy of its accumulators, which matter only for Python's bytes.
    void dropAccumulables() {
        const auto find = [&](std::string_view mark, const char* from) {
            return from == nullptr ? nullptr
                                   : static_cast<const char*>(
                                         memmem(from, line_.data() + line_.size() - from, mark.data(), mark.size()));
        };
        constexpr std::string_view opening = R"("Accumulables":[)";
        const char* start =
            line_.starts_with(R"({"Event":"SparkListenerTaskEnd")") ? find(opening, line_.data()) : nullptr;
        if (const char* end = find(R"(},"Task Metrics":)", start)) { // the executor's own metrics go with them
            line_.replace(start + opening.size() - line_.data(), end - start - opening.size(), "]");
        }
    }

    void takeLine() {
        if (++lines_ > mostLines) {
            throw Refusal(text("{} is past the limit of {} lines.", reading_.path.string(), showCount(mostLines)));
        }
        if (!translator_.needsAccumulables()) {
            dropAccumulables();
        }
        if (!trimmed(line_).empty()) {
            translate();
        }
        line_.clear();
        if (events_ == 0 && skipped_ > 20) {
            refuseAsForeign();
        }
        if (translator_.isFull()) {
            hand(false);
        }
    }

    void translate() {
        line_.reserve(line_.size() + simdjson::SIMDJSON_PADDING);
        const Json event = parser_.parse(line_);
        const std::string_view kind = words(event["Event"]);
        try {
            if (kind.empty()) {
                fail("{}", exists(event) ? "it names no event" : "it is not JSON");
            }
            if (translator_.take(kind, event)) {
                ++events_;
            } else if (unknown_++ == 0) {
                firstUnknown_ = shortened(kind, 80);
            }
        } catch (const Error& error) {
            skip(error.what());
        }
    }

    void skip(std::string_view cause) {
        if (skipped_++ == 0) {
            firstFault_ = text("line {}: {}", showCount(std::max<Count>(lines_, 1)), cause);
        }
    }

    [[noreturn]] void refuseAsForeign() const {
        throw Refusal(text("{} is not a Crossings recording or a Spark event log{}.", reading_.path.string(),
                           skipped_ > 0   ? text(" ({})", firstFault_)
                           : unknown_ > 0 ? ""
                                          : ": it is empty"));
    }

    void hand(bool all) {
        try {
            reading_.take(translator_.due(all), files_.shareRead());
        } catch (const Error& error) {
            throw Refusal(text("{} contradicts itself before line {}: {}.", reading_.path.string(), showCount(lines_),
                               error.what()));
        }
    }

    bool waitForMore() {
        if (!reading_.isAlive || reading_.stop.stop_requested() || translator_.hasEnded() || !reading_.isAlive()) {
            return false;
        }
        if (translator_.hasBegun()) {
            hand(true);
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
        return true;
    }

    const Reading& reading_;
    LogFiles files_;
    Translator translator_;
    simdjson::dom::parser parser_;
    std::string line_;
    Bytes expanded_ = 0;
    Count lines_ = 0;
    Count events_ = 0;
    Count skipped_ = 0;
    Count unknown_ = 0;
    std::string firstFault_;
    std::string firstUnknown_;
};

} // namespace

bool read(const Reading& reading) {
    return Reader(reading).read();
}

} // namespace crossings::eventlog
