#include "ui/window/workspace.h"

#include <QInputDialog>
#include <QScopedValueRollback>
#include <QSettings>

namespace crossings::ui {

trace::RunRequest Workspace::onSpark(trace::RunRequest request) {
    request.sparkMaster = sparkMaster().toStdString();
    request.title += ", on real Spark";
    return request;
}

QString Workspace::sparkMaster() {
    return QSettings().value("run/master", "local[2]").toString();
}

void Workspace::chooseSparkMaster() {
    if (const QString master = QInputDialog::getText(window_, "Real Spark", "The master that spark-submit is given:",
                                                     QLineEdit::Normal, sparkMaster())
                                   .trimmed();
        !master.isEmpty()) {
        QSettings().setValue("run/master", master);
    }
}

void Workspace::checkAgainstSpark() {
    reportingFaults([&] {
        const QScopedValueRollback here(usesSpark, false);
        player.setPlaying(false);
        runs.startTimed(checked_ = {request(), onSpark(request())}, 1);
    });
}

std::vector<Companion> Workspace::companions() const {
    std::vector<Companion> found;
    std::vector<SharedReplay> listed{player.replay()};
    for (std::size_t index = 0; lesson() != nullptr && index < lesson()->variants.size(); ++index) {
        listed.append_range(runs.runsOf(document_.lesson.watchedRequest(index)));
        if (index != variant()) {
            found.push_back({lesson()->variants[index].title, index});
        }
    }
    for (const std::vector<SharedReplay>& repeats : runs.groups() | std::views::reverse) {
        if (!player.replay()->isEmpty() && std::ranges::find_first_of(repeats, listed) == repeats.end()) {
            found.push_back({repeats.back()->title(), std::nullopt, repeats.back()});
        }
    }
    return found;
}

void Workspace::playBeside(const Companion& companion) {
    besideVariant_ = companion.variant;
    player.setBeside(companion.run);
    if (player.replay()->isEmpty()) { // as on a beat that shows code, though its runs may have been made
        showLatestRun();
    }
    showCompanion();
    std::vector<trace::RunRequest> lacking;
    if (besideVariant_) {
        lacking.push_back(document_.lesson.watchedRequest(*besideVariant_));
        if (player.replay()->isEmpty()) {
            lacking.push_back(document_.lesson.watchedRequest(variant()));
        }
        std::erase_if(lacking, [&](const trace::RunRequest& request) { return !runs.runsOf(request).empty(); });
    }
    if (!lacking.empty()) {
        awaitingCompanion_ = true;
        runs.startTimed(lacking, 1);
    } else if (player.beside()) {
        player.seek({});
        player.setPlaying(true);
    }
}

void Workspace::showCompanion() {
    if (besideVariant_) {
        const auto known = runs.runsOf(document_.lesson.watchedRequest(*besideVariant_));
        player.setBeside(known.empty() ? nullptr : known.back());
    }
}

void Workspace::finishTiming() {
    if (!awaitingCompanion_ || player.replay()->isEmpty()) { // or it would replace a run of the user's edits
        showLatestRun();
    }
    if (std::exchange(awaitingCompanion_, false)) {
        showCompanion();
        player.seek({});
        player.setPlaying(true);
    }
    std::vector<SharedReplay> both;
    std::ranges::for_each(std::exchange(checked_, {}), [&](auto& one) { both.append_range(runs.runsOf(one)); });
    if (both.size() == 2 && both[1]->recording().hasFailed() && both[1]->recording().jobs.empty()) {
        showProblem(window_, both[1]->recording().end->error);
        showRun(both[1]);
    } else if (both.size() == 2) {
        Q_EMIT checked(both);
    }
}

void Workspace::stop() {
    if (loader_.isBusy()) {
        loader_.stop();
    } else if (!runs.isBusy() && guide_.isHeldUp()) {
        guide_.stopRunning();
    } else {
        runs.stop();
    }
}

trace::RunRequest Workspace::request() const {
    trace::RunRequest request{script_->path().filename().string(), script_->path()};
    if (lesson() != nullptr) {
        request = document_.lesson.watchedRequest(variant());
        if (script_->isModified()) { // it may now read the user's own data
            request.title += ", edited";
            request.showing.madeUpData = false;
        }
    } else {
        scriptCard_->applyTo(request);
    }
    request.source = script_->editor().source();
    return usesSpark ? onSpark(request) : request;
}

std::vector<trace::RunRequest> Workspace::variants() const {
    auto requests = lesson() != nullptr ? document_.lesson.fullRequests() : std::vector{request()};
    std::ranges::for_each(requests, [&](auto& one) { one.sparkMaster = usesSpark ? sparkMaster().toStdString() : ""; });
    return requests;
}

void Workspace::run() {
    reportingFaults([&] {
        if (showsLog()) { // which has no script, so it plays
            player.seek({});
            player.setPlaying(true);
        } else if (const trace::RunRequest wanted = request(); !runs.isBusy() && isNotebook(*wanted.source)) {
            runs.endSession(); // the new one stays alive afterwards, so that single cells can follow
            cellAskedAt_ = Time();
            runs.runCells(wanted, {std::from_range, cellsOf(*wanted.source) | std::views::filter(hasCode)});
        } else {
            awaitingStart_ = awaitingStart_ || !runs.isBusy();
            runs.start(wanted);
        }
        Q_EMIT runStarted();
    });
}

void Workspace::runCell() {
    reportingFaults([&] {
        if (const Cell cell = script_->editor().currentCell(); hasCode(cell)) {
            cellAskedAt_ = runs.hasSession() ? player.replay()->recording().horizon : Time();
            runs.runCells(request(), {cell});
        }
    });
}

void Workspace::countPlan() {
    if (const auto& cells = player.replay()->recording().cells;
        runs.hasSession() && !cells.empty() && cells.back().end) {
        cellAskedAt_ = player.replay()->recording().horizon;
        runs.runCells({}, {{1, cells.back().end->lazy + ".count()"}});
    }
}

void Workspace::runAllVariants() {
    if (lesson() != nullptr && !runs.isBusy()) {
        player.setPlaying(false);
        chooseSize(false);
        runs.startTimed(document_.lesson.fullRequests());
    }
}

std::vector<SharedReplay> Workspace::lessonRuns() const {
    std::vector<SharedReplay> all;
    for (std::size_t index = 0; lesson() != nullptr && index < lesson()->variants.size(); ++index) {
        all.append_range(runs.runsOf(document_.lesson.watchedRequest(index)));
    }
    return all;
}

} // namespace crossings::ui
