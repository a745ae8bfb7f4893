#include "app/commands.h"

#include "analysis/report.h"
#include "base/platform.h"
#include "base/text.h"
#include "session/scan.h"

#include <boost/json.hpp>

#include <ranges>

namespace crossings::app {
namespace {

std::atomic<int> outputFault = 0;

} // namespace

void print(std::FILE* stream, std::string_view words) {
    if ((std::fwrite(words.data(), 1, words.size(), stream) < words.size() || std::fflush(stream) != 0) &&
        stream == stdout && errno != EPIPE) { // a reader such as head may leave when it likes
        outputFault = errno;
    }
}

int withProgress(const std::function<bool(const std::function<bool(double)>&)>& work) {
    platform::catchInterrupts();
    const bool interactive = platform::isTerminal(2);
    int shown = -1;
    const bool whole = work([&](double done) {
        if (const int percent = int(done * 100); interactive && std::exchange(shown, percent) != percent) {
            print(stderr, text("\r{}%", percent));
        }
        return !platform::interrupted();
    });
    print(stderr, interactive ? "\r\033[K" : "");
    return whole ? Success : Interrupted;
}

void checkOutput() {
    if (outputFault != 0) {
        fail("Cannot write to standard output: {}", std::generic_category().message(outputFault));
    }
}

std::vector<std::shared_ptr<const analysis::Replay>> loadAll(const std::vector<Path>& files, trace::Data data) {
    std::vector<std::shared_ptr<const analysis::Replay>> runs;
    for (const Path& file : files) {
        for (const auto& run : analysis::Replay::load(file)) {
            run->disclose(data);
            runs.push_back(run);
        }
        if (runs.back()->isCutShort()) {
            print(stderr, text("crossings: {} is cut short; it opens as far as it goes.\n", file.string()));
        }
    }
    return runs;
}

std::vector<const analysis::Replay*> pointersTo(const std::vector<std::shared_ptr<const analysis::Replay>>& runs) {
    return runs | std::views::transform([](auto& run) { return run.get(); }) | std::ranges::to<std::vector>();
}

int report(const Path& file, bool json, trace::Data data) {
    const auto runs = loadAll({file}, data);
    if (runs.size() > 1) {
        print(stdout, json ? analysis::comparisonJson(analysis::Comparison(pointersTo(runs)))
                           : analysis::toText(analysis::toTable(analysis::sweepChart(pointersTo(runs), {}))));
    } else {
        print(stdout, json ? analysis::reportJson(*runs[0]) : analysis::summaryText(*runs[0]));
    }
    return Success;
}

int scan(const std::vector<Path>& paths, bool json) {
    const auto [marks, faults] = session::scanFiles(paths);
    boost::json::array list;
    std::string lines;
    for (const auto& [file, mark] : marks) {
        list.push_back(boost::json::object{{"path", file.string()},
                                           {"line", mark.line},
                                           {"kind", mark.kind},
                                           {"bounded", boost::json::value_from(mark.bounded)},
                                           {"message", mark.message}});
        lines += text("{}:{}: {}: {}\n", file.string(), mark.line, mark.kind, mark.message);
    }
    print(stdout, json                              ? analysis::toJsonText(list)
                  : marks.empty() && faults.empty() ? "No crossings found.\n"
                                                    : lines);
    std::ranges::for_each(faults, [](const std::string& fault) { print(stderr, text("crossings: {}\n", fault)); });
    return faults.empty() ? Success : Failure;
}

int compare(const std::vector<Path>& files, int job, bool json) {
    const auto runs = loadAll(files, trace::Data::Withheld);
    const analysis::Comparison comparison(pointersTo(runs), job);
    if (comparison.measures.empty() && job != trace::none) {
        fail("None of these runs has a job {}.", job);
    }
    print(stdout, json ? analysis::comparisonJson(comparison) : analysis::toText(comparison.table()));
    if (const auto answers = comparison.answers(); !json && answers.size > 0 && answers.size <= 40) {
        print(stdout, "\n" + analysis::toText(answers));
    }
    return Success;
}

} // namespace crossings::app
