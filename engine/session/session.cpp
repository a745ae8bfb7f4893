#include "session/session.h"

#include "base/installation.h"
#include "base/secrets.h"
#include "cluster/broadcast.h"
#include "codec/annotations.h"
#include "session/cell_runner.h"
#include "session/objects.h"
#include "session/queries.h"
#include "session/real_spark.h"
#include "session/scan.h"
#include "trace/event_codec.h"

#include <boost/json.hpp>

namespace crossings::session {
namespace {

namespace json = boost::json;
using bridge::FrameKind;
using trace::Outcome;
using trace::Stream;

/// Serves the driver's Python until it exits. crossings/engine.py is the other end.
class Session {
public:
    Session(const trace::RunRequest& request, trace::Inbox& inbox, std::stop_token stop)
        : request_(request), inbox_(inbox), stop_(std::move(stop)), console_(request, inbox),
          python_(bridge::checkedInterpreter(request.python)),
          workingFolder_(request.workingFolder.empty() ? std::filesystem::current_path() : request.workingFolder),
          driver_(python_, "crossings.driver",
                  {request.terminal ? 0 : -1, console_.descriptor(Stream::DriverOut),
                   console_.descriptor(Stream::DriverError)},
                  request.workingFolder) {
        console_.watch(&driver_.child());
    }
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session() {
        stopContext();
        console_.watch(nullptr);
    }

    trace::RunEnded run(const std::string& source) {
        const std::stop_callback killer(stop_, [&] { driver_.child().kill(); });
        // As raw frames, since paths and arguments need not be valid UTF-8, which JSON demands.
        driver_.queue(FrameKind::Batch, source);
        driver_.queue(FrameKind::Batch, std::filesystem::absolute(request_.script).string());
        for (const auto& argument : request_.arguments) {
            driver_.queue(FrameKind::Batch, argument);
        }
        json::object options{{"settings", json::value_from(request_.settings)},
                             {"scratch", scratch_.path().string()},
                             {"sources", json::value_from(request_.sources)}};
        if (request_.cells || isNotebook(source)) {
            cells_.emplace(request_, source, inbox_, console_, driver_.child());
            options["prelude"] = readScript(installation::resources() / "prelude.py");
            options["skips"] = request_.skipsMagics;
            options["cells"] = json::value_from(cellsOf(request_.cells ? "" : source) |
                                                std::views::transform(&Cell::source) | std::ranges::to<std::vector>());
        }
        driver_.queue(FrameKind::Control, json::serialize(options));
        try {
            while (true) {
                take(driver_.receive());
            }
        } catch (const bridge::Disconnected&) {
            const int status = driver_.child().wait();
            if (stop_.stop_requested() && status != 0) {
                return {{}, Outcome::Stopped};
            }
            if (status != 0 && ending_.error.empty()) {
                ending_ = {
                    {}, Outcome::Failed, text("The driver's Python ended with {}.", bridge::describeExit(status))};
            }
            return cells_ && cells_->failure ? *cells_->failure : ending_;
        }
    }

private:
    void take(bridge::Frame frame) {
        if (frame.kind == FrameKind::Batch) {
            pending_.push_back(std::move(frame.batch));
        } else if (frame.kind == FrameKind::Events) {
            for (trace::Event& event : trace::eventsFromJson(frame.batch.bytes)) {
                if (const auto* crossing = std::get_if<trace::Crossing>(&event);
                    crossing != nullptr && crossing->boundary == trace::Boundary::FromDriverPython) {
                    pickled_ = *crossing;
                }
                inbox_.post(std::move(event));
            }
        } else {
            serve({json::parse(frame.batch.bytes).as_object(), std::exchange(pending_, {})});
        }
    }

    /// The script reports what it has pickled just ahead of the request that carries it.
    void sampleFromScript(const Request& request) {
        if (pickled_ && !request.batches.empty()) {
            trace::Sampler sampler(inbox_, *std::exchange(pickled_, std::nullopt));
            for (const data::Batch& batch : request.batches) {
                sampler.add([&](Annotator& notes) { codec::annotatePickle(batch.bytes, notes); });
            }
        }
    }

    void serve(Request request) {
        sampleFromScript(request);
        const bool arrow = request.fields.contains("arrow") && request.flag("arrow");
        trace::Meter meter(inbox_, {.boundary = trace::Boundary::ToDriverPython,
                                    .to = {trace::Site::DriverPython},
                                    .line = request.fields.contains("line") ? request.number("line") : 0,
                                    .format = arrow ? trace::Format::Arrow : trace::Format::Pickle});
        data::Type arrowRow;
        const auto send = [&](FrameKind kind, const data::Batch& batch, const trace::Stopwatch& since) {
            driver_.queue(kind, batch.bytes, batch.records);
            meter.add(since, trace::Meter::plain(batch.records, batch.bytes.size()));
            meter.sample([&](Annotator& notes) { codec::annotatePayload(batch.bytes, arrowRow, notes); });
            if (driver_.unsent() > 64 * KiB) {
                driver_.flush();
            }
        };
        request.send = [&](const data::Batch& batch, const trace::Stopwatch& since) {
            send(FrameKind::Batch, batch, since);
        };
        request.attach = [&](std::string_view bytes) { driver_.queue(FrameKind::Batch, bytes); };
        const json::value serial = request.fields.at("serial");
        json::object reply;
        try {
            release(request);
            reply = answer(std::move(request));
        } catch (const Error& error) {
            reply = {{"error", error.what()}, {"line", error.line}};
        } catch (const std::exception& error) {
            reply = {{"error", error.what()}, {"line", 0}};
        }
        for (std::string& update :
             context_ ? std::exchange(context_->accumulatorUpdates, {}) : std::vector<std::string>()) {
            send(FrameKind::Accumulators, {std::move(update)}, {});
        }
        meter.flush();
        reply["serial"] = serial;
        driver_.queue(FrameKind::Control, json::serialize(reply));
    }

    /// What the script no longer refers to, which is Spark's ContextCleaner's job.
    void release(const Request& request) {
        for (const json::value& entry : context_ ? request.fields.at("released").as_array() : json::array()) {
            const int id = entry.at(1).to_number<int>();
            if (entry.at(0) == "frame") {
                queries_->forgetFrame(id);
            } else if (entry.at(0) == "held") {
                objects_->release(id);
            } else if (entry.at(0) == "function") {
                queries_->forgetFunction(id);
            } else if (entry.at(0) == "broadcast") {
                cluster::withdraw(context_->cluster, id, true);
            } else {
                queries_->forgetRdd(id);
                context_->release(id);
            }
        }
    }

    json::object answer(Request request) {
        const std::string verb = request.string("do");
        if (verb == "start") {
            return start(request);
        }
        if (verb == "cell") {
            return cells_->next(request, stop_);
        }
        if (verb == "fail") {
            ending_ = {{}, Outcome::Failed, request.string("message"), request.number("line")};
        } else if (!context_) {
            fail("Cannot call methods on a stopped SparkContext.");
        } else if (verb == "stop") {
            stopContext();
        } else {
            return answerAsDriver(verb, std::move(request));
        }
        return {};
    }

    /// Within the driver's memory, and cut short by Stop, whether it is planning, running a job or passing on rows.
    json::object answerAsDriver(const std::string& verb, Request request) {
        cancel_ = {};
        const std::stop_callback forward(stop_, [&] { cancel_.request_stop(); });
        const std::stop_callback interrupt(cells_ ? cells_->interruption() : std::stop_token(),
                                           [&] { cancel_.request_stop(); });
        const Stoppable stoppable(cancel_.get_token());
        const memory::Charging charging(&context_->cluster.driverAccount());
        if (verb == "sql") {
            return queries_->answer(request);
        } else if (verb == "jvm") {
            return (objects_ ? *objects_ : objects_.emplace(*context_)).answer(std::move(request));
        } else if (verb == "define") {
            const exec::Node& node = context_->define(std::move(request));
            return {{"id", node.id}, {"partitions", node.partitions}};
        } else if (verb == "persist") {
            context_->persist(request);
        } else if (verb == "broadcast") {
            context_->broadcast(std::move(request));
        } else if (verb == "withdraw") {
            cluster::withdraw(context_->cluster, request.number("id"), request.flag("destroy"));
        } else {
            context_->run(request);
        }
        return {};
    }

    void stopContext() {
        if (context_) {
            std::ranges::for_each(context_->cluster.stores, &cluster::BlockStore::close);
        }
        queries_.reset();
        objects_.reset();
        context_.reset();
    }

    json::object start(const Request& request) {
        const auto settings = json::value_to<Settings>(request.fields.at("settings"));
        inbox_.post(trace::confided(settings));
        refuseOverriding(settings);
        const Config config = resolve(settings);
        for (const auto& notice : notices(settings)) {
            console_.say("Note: " + notice);
        }
        trace::ClusterStarted started{{},
                                      settings.at("spark.app.name"),
                                      config.local,
                                      config.executors,
                                      config.cores,
                                      config.pool,
                                      config.driverMemory,
                                      config.workerMemory,
                                      config.maxResultSize,
                                      config.maxMessageSize};
        for (auto& [name, value, note, given] : explain(settings)) {
            started.settings.push_back({std::move(name), std::move(value), std::move(note), given});
        }
        started.heap = std::min(config.executorMemory, heap::largestHeap);
        Context::Surroundings around{inbox_,
                                     counters_,
                                     scratch_.path(),
                                     workingFolder_,
                                     stop_,
                                     request_.script.filename().string(),
                                     python_,
                                     request.fields.at("greeting").as_object(),
                                     console_.descriptor(Stream::Task),
                                     [this](const std::string& line) { console_.say(line); },
                                     [this](const auto& job) { return whileDriverLives(job); },
                                     [this](const Settings& given) { refuseOverriding(given); }};
        Context::Workers workers = Context::startWorkers(config, around);
        inbox_.post(std::move(started));
        context_.emplace(config, std::move(around), std::move(workers));
        queries_.emplace(*context_, settings);
        return {
            {"parallelism", config.defaultParallelism},
            {"autoBroadcastAbove", config.autoBroadcastAbove},
            {"master", text("local-cluster[{},{},{}]", config.executors, config.cores, config.executorMemory / MiB)}};
    }

    /// Or a point of the sweep would bear a value that never applied.
    void refuseOverriding(const Settings& given) const {
        for (const trace::Setting& varied : request_.varied) {
            if (const auto set = given.find(varied.name); set != given.end() && set->second != varied.value) {
                fail("The script itself sets {} to {}, so a sweep cannot make it {}.", varied.name, set->second,
                     varied.value);
            }
        }
    }

    /// A job whose driver has died has nobody to answer to.
    cluster::JobResult whileDriverLives(const std::function<cluster::JobResult(const std::stop_token&)>& job) {
        const std::jthread watcher([&](const std::stop_token& done) {
            std::mutex mutex;
            std::unique_lock lock(mutex);
            std::condition_variable_any idle;
            while (!idle.wait_for(lock, done, std::chrono::milliseconds(200), [&] { return done.stop_requested(); })) {
                if (driver_.child().status()) {
                    cancel_.request_stop();
                }
            }
        });
        return job(cancel_.get_token());
    }

    const trace::RunRequest& request_;
    trace::Inbox& inbox_;
    std::stop_token stop_;
    std::stop_source cancel_; ///< Of the request that is being answered.
    platform::ScratchFolder scratch_;
    Console console_;
    Path python_;
    Path workingFolder_;
    bridge::PythonProcess driver_;
    std::optional<CellRunner> cells_;
    cluster::Counters counters_;
    std::optional<Context> context_;
    std::optional<Queries> queries_;
    std::optional<Objects> objects_;
    std::vector<data::Batch> pending_;
    std::optional<trace::Crossing> pickled_;
    trace::RunEnded ending_{};
};

} // namespace

void run(const trace::RunRequest& request, trace::Inbox& inbox, const std::stop_token& stop) {
    const auto now = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
    trace::RunStarted started{{},
                              request.title,
                              request.script.filename().string(),
                              {},
                              request.arguments,
                              platform::describeMachine(),
                              platform::coreCount(),
                              now.time_since_epoch().count(),
                              {std::from_range, request.sources | std::views::keys},
                              request.variant,
                              request.varied};
    started.showing = request.showing;
    trace::RunEnded ending;
    Settings known = platform::environment();
    std::erase_if(known, [](const auto& variable) {
        return !variable.second.contains("://") && !Secrets::isNamedAsOne(variable.first);
    });
    known.insert_range(request.settings);
    bool announced = false;
    try {
        started.source = request.followsLog ? "" : request.source ? *request.source : readScript(request.script);
        started.ranOnSpark = request.followsLog || !request.sparkMaster.empty();
        inbox.setPaused(started.ranOnSpark); // the log keeps the time
        if (isNotebook(started.source)) {
            started.source = plainLines(started.source);
        }
        inbox.post(trace::confided(known));
        inbox.post(started);
        announced = true;
        ending = request.followsLog   ? followLog(request.script, inbox, stop)
                 : started.ranOnSpark ? runOnSpark(request, started, inbox, stop)
                                      : Session(request, inbox, stop).run(started.source);
    } catch (const std::exception& error) {
        if (!announced) {
            inbox.post(started);
        }
        ending = {{}, Outcome::Failed, error.what()};
    }
    inbox.post(std::move(ending));
}

trace::Engine engine() {
    return {run, scan};
}

} // namespace crossings::session
