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

/// pyspark/errors.py makes an exception of it.
json::object described(const Error& error) {
    static const std::map<ErrorKind, std::string_view> exceptions{
        {ErrorKind::Job, "SparkException"},
        {ErrorKind::NotSerializable, "SparkException"},
        {ErrorKind::Analysis, "AnalysisException"},
        {ErrorKind::Parse, "ParseException"},
        {ErrorKind::Unsupported, "UnsupportedQueryError"},
        {ErrorKind::Arithmetic, "ArithmeticException"},
        {ErrorKind::ArrayIndex, "ArrayIndexOutOfBoundsException"},
        {ErrorKind::DateTime, "DateTimeException"},
        {ErrorKind::IllegalArgument, "IllegalArgumentException"},
        {ErrorKind::NumberFormat, "NumberFormatException"},
        {ErrorKind::Runtime, "SparkRuntimeException"},
        {ErrorKind::Python, "PythonException"}};
    const Fault& fault = error.fault;
    return {{"exception", exceptions.at(fault.condition.kind)},
            {"condition", fault.condition.name},
            {"sqlState", fault.condition.sqlState},
            {"parameters", json::value_from(fault.parameters)},
            {"cause", fault.message},
            {"message", error.what()},
            {"line", error.line}};
}

bool asksForArrow(const ask::Message& message) {
    const auto* collect = std::get_if<ask::Collect>(std::get_if<ask::OfQueries>(&message.body));
    return collect != nullptr && collect->arrow;
}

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
            serve(json::parse(frame.batch.bytes).as_object());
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

    void serve(const json::object& received) {
        Request request{.serial = received.at("serial").to_number<Count>(), .batches = std::exchange(pending_, {})};
        json::object reply{{"serial", request.serial}};
        sampleFromScript(request);
        try {
            const ask::Message message = ask::read(received);
            request.line = message.line;
            release(message.released);
            reply["answer"] = answerWithResults(message, std::move(request));
        } catch (const Error& error) {
            reply["error"] = described(error);
        } catch (const std::exception& error) {
            reply["error"] = described(Error(error.what()));
        }
        driver_.queue(FrameKind::Control, json::serialize(reply));
    }

    /// Sends back its records, and any updates of accumulators, even if it fails.
    Answer answerWithResults(const ask::Message& message, Request request) {
        trace::Meter meter(inbox_, {.boundary = trace::Boundary::ToDriverPython,
                                    .to = {trace::Site::DriverPython},
                                    .line = request.line,
                                    .format = asksForArrow(message) ? trace::Format::Arrow : trace::Format::Pickle});
        data::Type arrowRow;
        const auto send = [&](FrameKind kind, const data::Batch& batch, const trace::Stopwatch& since) {
            driver_.queue(kind, batch.bytes, batch.records);
            meter.add(since, trace::Meter::plain(batch.records, batch.bytes.size()));
            meter.sample([&](Annotator& notes) { codec::annotatePayload(batch.bytes, arrowRow, notes); });
            if (driver_.unsent() > 64 * KiB) {
                driver_.flush();
            }
        };
        const auto sendUpdates = [&] {
            for (std::string& update :
                 context_ ? std::exchange(context_->accumulatorUpdates, {}) : std::vector<std::string>()) {
                send(FrameKind::Accumulators, {std::move(update)}, {});
            }
        };
        request.send = [&](const data::Batch& batch, const trace::Stopwatch& since) {
            send(FrameKind::Batch, batch, since);
        };
        request.attach = [&](std::string_view bytes) { driver_.queue(FrameKind::Batch, bytes); };
        try {
            Answer given = answer(message, std::move(request));
            sendUpdates();
            return given;
        } catch (const std::exception&) {
            sendUpdates();
            throw;
        }
    }

    /// What the script no longer refers to, which is Spark's ContextCleaner's job.
    void release(const std::vector<ask::Release>& released) {
        if (!context_) {
            return;
        }
        for (const auto [kind, id] : released) {
            switch (kind) {
            case ask::Possession::Frame:
                queries_->forgetFrame(id);
                break;
            case ask::Possession::Held:
                objects_->release(id);
                break;
            case ask::Possession::Function:
                queries_->forgetFunction(id);
                break;
            case ask::Possession::Broadcast:
                cluster::withdraw(context_->cluster, id, true);
                break;
            case ask::Possession::Node:
                queries_->forgetRdd(id);
                context_->release(id);
            }
        }
    }

    Answer answer(const ask::Message& message, Request request) {
        return std::visit(
            Overloaded{
                [&](const ask::Start& asked) { return start(asked); },
                [&](const ask::NextCell& asked) { return cells_->next(asked, request, stop_); },
                [&](const ask::Fail& asked) {
                    ending_ = {{}, Outcome::Failed, asked.message, request.line};
                    return Answer();
                },
                [&](const ask::Stop&) {
                    stopContext();
                    return Answer();
                },
                [&](const ask::OfRdds& asked) {
                    return asDriver([&] { return context_->answer(asked, std::move(request)); });
                },
                [&](const ask::OfQueries& asked) { return asDriver([&] { return queries_->answer(asked, request); }); },
                [&](const ask::OfObjects& asked) {
                    return asDriver([&] {
                        return (objects_ ? *objects_ : objects_.emplace(*context_)).answer(asked, std::move(request));
                    });
                }},
            message.body);
    }

    /// Within the driver's memory, and cut short by Stop, whether it is planning, running a job or passing on rows.
    Answer asDriver(const std::function<Answer()>& work) {
        if (!context_) {
            fail("Cannot call methods on a stopped SparkContext.");
        }
        cancel_ = {};
        const std::stop_callback forward(stop_, [&] { cancel_.request_stop(); });
        const std::stop_callback interrupt(cells_ ? cells_->interruption() : std::stop_token(),
                                           [&] { cancel_.request_stop(); });
        const Stoppable stoppable(cancel_.get_token());
        const memory::Charging charging(&context_->cluster.driverAccount());
        return work();
    }

    void stopContext() {
        if (context_) {
            std::ranges::for_each(context_->cluster.stores, &cluster::BlockStore::close);
        }
        queries_.reset();
        objects_.reset();
        context_.reset();
    }

    Answer start(const ask::Start& asked) {
        const Settings& settings = asked.settings;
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
                                     asked.greeting,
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
