#include "analysis/report.h"
#include "base/platform.h"
#include "session/session.h"
#include "tests/fuzzer.h"
#include "tests/suite.h"
#include "trace/event_codec.h"
#include "trace/recording_file.h"
#include "ui/export/slide.h"

#include <QTemporaryDir>

using namespace crossings;

namespace {

std::vector<trace::Event> eventsOf(const Path& script) {
    trace::Inbox inbox;
    session::run({.title = "seed", .script = script}, inbox, {});
    return inbox.take();
}

std::string withOddNumber(std::string line, tests::Fuzzer& fuzzer) {
    constexpr std::array odd{"-1",         "0",           "1",          "7",           "99999",
                             "2147483647", "-2147483648", "4294967296", "99999999999", "1e300",
                             "0.5",        "null",        "[]",         "\"3\"",       "9223372036854775807"};
    const auto start = line.find_first_of("0123456789", fuzzer.below(line.size() + 1));
    return start == std::string::npos
               ? line
               : line.replace(start, line.find_first_not_of("0123456789", start) - start, fuzzer.pick(odd));
}

} // namespace

/// Whatever opens must also be fit to show.
class DamageTest : public QObject {
    Q_OBJECT

    void openAndShow(std::string_view bytes) {
        const Path file = folder_.filePath("damaged").toStdString();
        OutputFile(file).write(bytes);
        ui::Slide slide{.replay = analysis::Replay::load(file).at(0), .size = {640, 360}};
        slide.compared = {slide.replay, slide.replay};
        try {
            analysis::reportJson(*slide.replay);
            for (const ui::View& view : ui::views()) {
                slide.view = view.name;
                slide.position = ui::Slide{view.name, slide.replay}.scene().length() * Count(fuzzer_.below(5)) / 4;
                slide.inspected.task = int(fuzzer_.below(8));
                analysis::toCsv(view.table(slide.scene()));
                if (view.topic || fuzzer_.below(4) == 0) {
                    slide.image();
                }
            }
        } catch (const Error& error) { // the window catches none while it paints
            folder_.setAutoRemove(false);
            QFAIL(text("{}: {}", file.string(), error.what()).c_str());
        }
    }

    QTemporaryDir folder_;
    tests::Fuzzer fuzzer_;

private Q_SLOTS:
    void damagedRecordingsAreShownOrRefused() {
        const auto whole = eventsOf(TEST_DATA "/everything.py");
        QCOMPARE(std::get<trace::RunEnded>(whole.back()).error, "");
        fuzzer_.run(40, [&] {
            auto events = whole;
            // By kind, so that the rare kinds get their turn.
            auto next = std::ranges::find(events.begin() + Count(fuzzer_.below(events.size())), events.end(),
                                          fuzzer_.below(std::variant_size_v<trace::Event>), &trace::Event::index);
            if (next == events.end()) {
                fuzzer_.disorder(events);
            } else {
                const auto changed = trace::decodeEvents(fuzzer_.damaged(trace::encodeEvents({next, 1})));
                events.insert_range(events.erase(next), changed);
            }
            Time latest{};
            for (trace::Event& event : events) {
                latest = trace::timeOf(event) = std::max(latest, trace::timeOf(event));
            }
            openAndShow(trace::fileHeader() + trace::framed(trace::encodeEvents(events))); // with checksums that match
        });
    }

    void damagedLogFramesAreShownOrRefused() {
        const auto files = platform::glob(TEST_DATA "/../eventlogs/codecs/{*lz*,snappy,*zstd,zip-*}/*");
        QVERIFY(!files.empty());
        fuzzer_.run(40, [&] {
            const std::string whole = readFile(fuzzer_.pick(files), MiB);
            const std::size_t reach = std::size_t(1) << fuzzer_.below(18); // headers lie near the start
            openAndShow(fuzzer_.damaged(whole.substr(0, reach)) + whole.substr(std::min(reach, whole.size())));
        });
    }

    void damagedLogEventsAreShownOrRefused() {
        const auto whole = split(readFile(TEST_DATA "/../eventlogs/codecs/plain/app-20270102072738-0000", MiB), '\n');
        int round = 0;
        fuzzer_.run(20, [&] {
            auto lines = whole;
            lines.resize(++round % 5 == 0 ? 1 : lines.size());
            for (auto left = 1 + fuzzer_.below(60); left > 0; --left) {
                std::string& line = lines[fuzzer_.below(lines.size())];
                line = left % 8 == 0 ? fuzzer_.damaged(line) : withOddNumber(line, fuzzer_);
            }
            for (auto left = fuzzer_.below(6); left > 0 && !lines.empty(); --left) {
                fuzzer_.disorder(lines);
            }
            openAndShow(join(lines, "\n"));
        });
    }
};

const bool damageEnrolled = tests::enrol<DamageTest>();
#include "damage_test.moc"
