# The recording file's events, and the form in which Python processes report theirs (as JSON).
# events.h documents each field. Add fields and enumerants at the end only, so that old files still open.
@0xd3a1c65e7b9f4a21;

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("crossings::trace::schema");

enum Boundary {
  task @0; broadcast @1; shuffle @2; spill @3; cache @4; result @5; toPython @6; fromPython @7;
  toDriverPython @8; fromDriverPython @9; input @10; output @11;
}
enum Step { encode @0; copy @1; decode @2; }
enum Cargo { rows @0; function @1; taskBinary @2; taskDescription @3; broadcastValue @4; taskResult @5; table @6;
  uncombined @7; }
enum Format { pickle @0; text @1; unsafeRow @2; cachedColumns @3; arrow @4; parquet @5; java @6; kryo @7; unknown @8; }
enum Site { driverPython @0; driver @1; executor @2; memory @3; disk @4; worker @5; storage @6; }
enum Outcome { succeeded @0; failed @1; stopped @2; }
enum Stream { driverOut @0; driverError @1; task @2; engine @3; }
enum Gauge { storageMemory @0; executionMemory @1; diskUsed @2; processMemory @3; heldResults @4; largestTask @5;
  heapOld @6; heapYoung @7; }
enum BlockChange { stored @0; evicted @1; rejected @2; removed @3; }

struct Place { site @0 :Site; executor @1 :Int32; }
struct Setting { name @0 :Text; value @1 :Text; note @2 :Text; given @3 :Bool; }
struct Operation { name @0 :Text; line @1 :Int32; cached @2 :Bool; }
struct Capture { path @0 :Text; type @1 :Text; depth @2 :Int32; bytes @3 :Int64; removed @4 :Bool; }
struct StageInfo {
  id @0 :Int32; name @1 :Text; line @2 :Int32; tasks @3 :Int32; parents @4 :List(Int32);
  operations @5 :List(Operation);
}

struct Showing { scene @0 :Text; noun @1 :Text; madeUpData @2 :Bool; }
struct RunStarted {
  at @0 :Int64; title @1 :Text; script @2 :Text; source @3 :Text; arguments @4 :List(Text); machine @5 :Text;
  cores @6 :Int32; epochMilliseconds @7 :Int64; standIns @8 :List(Text); variant @9 :Text; varied @10 :List(Setting);
  ranOnSpark @11 :Bool; sparkVersion @12 :Text; applicationId @13 :Text; showing @14 :Showing;
}
struct ClusterStarted {
  at @0 :Int64; application @1 :Text; local @2 :Bool; executors @3 :Int32; slots @4 :Int32; pool @5 :Int64;
  driverMemory @6 :Int64; workerMemory @7 :Int64; maxResultSize @8 :Int64; maxMessageSize @9 :Int64;
  settings @10 :List(Setting); heap @11 :Int64;
}
struct JobStarted { at @0 :Int64; job @1 :Int32; name @2 :Text; line @3 :Int32; stages @4 :List(StageInfo); }
struct JobEnded { at @0 :Int64; job @1 :Int32; outcome @2 :Outcome; }
struct StageStarted { at @0 :Int64; stage @1 :Int32; name @2 :Text; tasks @3 :Int32; }
struct StageEnded { at @0 :Int64; stage @1 :Int32; outcome @2 :Outcome; failure @3 :Text; }
struct TaskStarted {
  at @0 :Int64; task @1 :Int32; stage @2 :Int32; index @3 :Int32; attempt @4 :Int32; executor @5 :Int32;
  speculative @6 :Bool; partition @7 :Int32 = -1;
}
struct TaskEnded { at @0 :Int64; task @1 :Int32; outcome @2 :Outcome; failure @3 :Text; metrics @4 :List(Int64); }
struct Crossing {
  at @0 :Int64; step @1 :Step; boundary @2 :Boundary; cargo @3 :Cargo; from @4 :Place; to @5 :Place;
  task @6 :Int32 = -1; stage @7 :Int32 = -1; line @8 :Int32; records @9 :Int64; encodedBytes @10 :Int64;
  bytes @11 :Int64; wall @12 :Int64; cpu @13 :Int64; format @14 :Format; batches @15 :Int64;
}
struct Gauged { at @0 :Int64; gauge @1 :Gauge; place @2 :Place; bytes @3 :Int64; }
struct Paused { at @0 :Int64; place @1 :Place; task @2 :Int32 = -1; total @3 :Int64; }
struct Weighed {
  at @0 :Int64; stage @1 :Int32 = -1; line @2 :Int32; records @3 :Int64; liveBytes @4 :Int64; encodedBytes @5 :Int64;
}
struct Persisted {
  at @0 :Int64; dataset @1 :Int32; name @2 :Text; level @3 :Text; partitions @4 :Int32; line @5 :Int32;
}
struct BlockChanged {
  at @0 :Int64; change @1 :BlockChange; dataset @2 :Int32; partition @3 :Int32; executor @4 :Int32; memory @5 :Int64;
  disk @6 :Int64;
}
struct ClosureShipped {
  at @0 :Int64; name @1 :Text; line @2 :Int32; bytes @3 :Int64; captures @4 :List(Capture); failure @5 :Text; fix @6 :Text; format @7 :Format;
}
struct Warned { at @0 :Int64; kind @1 :Text; message @2 :Text; line @3 :Int32; stage @4 :Int32 = -1; fix @5 :Text; subject @6 :Text; count @7 :Int64; }
struct PlanNode {
  id @0 :Int32; parent @1 :Int32; name @2 :Text; detail @3 :Text; line @4 :Int32; span @5 :Int32; crosses @6 :Bool; boundary @7 :Boundary; call @8 :Int32 = -1;
}
struct QueryPlanned {
  at @0 :Int64; name @1 :Text; line @2 :Int32; planning @3 :Int64; logicalSteps @4 :Int64; nodes @5 :List(PlanNode);
  execution @6 :Int32 = -1;
}
struct OperatorMetrics { node @0 :Int32; rows @1 :Int64; bytes @2 :Int64; returnedBytes @3 :Int64; time @4 :Int64; }
struct OperatorsRan { at @0 :Int64; operators @1 :List(OperatorMetrics); }
enum Role { framing @0; typeName @1; fieldName @2; length @3; padding @4; value @5; reference @6; }
struct ByteRun { role @0 :Role; size @1 :Int64; label @2 :Text; head @3 :Text; value @4 :Text;
  record @5 :Int32 = -1; object @6 :Int32 = -1; }
struct LiveObject { name @0 :Text; type @1 :Text; value @2 :Text; depth @3 :Int32; bytes @4 :Int64; members @5 :Int64; }
struct Seen {
  key @0 :Text; rest @1 :Text; listed @2 :Int64; payload @3 :Int64; part @4 :Int32; objects @5 :List(LiveObject);
}
struct Part { name @0 :Text; bytes @1 :Int64; depth @2 :Int32; }
struct Annotation {
  format @0 :Text; runs @1 :List(ByteRun); byRole @2 :List(Int64); parts @3 :List(Part); records @4 :List(Text);
  weighedRecords @5 :Int64; liveBytes @6 :Int64; liveAs @7 :Text; seen @8 :List(Seen);
}
struct Sampled {
  at @0 :Int64; id @1 :Int32; boundary @2 :Boundary; cargo @3 :Cargo; task @4 :Int32; stage @5 :Int32; line @6 :Int32;
  notes @7 :Annotation;
}
enum Leg {
  engineEncode @0; enginePipe @1; engineDecode @2; engineWait @3; workerStart @4; workerFunction @5; workerPipe @6;
  workerDecode @7; convertIn @8; userCode @9; convertOut @10; workerEncode @11; workerOther @12; workerWait @13;
}
struct LegTime { leg @0 :Leg; time @1 :Int64; }
struct RoundTripped { at @0 :Int64; stage @1 :Int32 = -1; legs @2 :List(LegTime); }
struct Collected {
  at @0 :Int64; executor @1 :Int32; full @2 :Bool; pause @3 :Int64; traced @4 :Int64; promoted @5 :Int64; freed @6 :Int64;
}
struct Trial { records @0 :Int64; bytes @1 :Int64; encode @2 :Int64; decode @3 :Int64; }
struct FormatTried { at @0 :Int64; name @1 :Text; notes @2 :Annotation; trials @3 :List(Trial); failure @4 :Text; }
struct Printed { at @0 :Int64; stream @1 :Stream; text @2 :Text; }
struct RunEnded { at @0 :Int64; outcome @1 :Outcome; error @2 :Text; line @3 :Int32; }

struct CellStarted { at @0 :Int64; line @1 :Int32; source @2 :Text; }
struct CellEnded { at @0 :Int64; ending @1 :RunEnded; lazy @2 :Text; }

struct ExecutorChanged { at @0 :Int64; executor @1 :Int32; id @2 :Text; slots @3 :Int32; pool @4 :Int64; removal @5 :Text; }

struct ShuffleBlock { reducer @0 :Int32; records @1 :Int64; bytes @2 :Int64; }
struct ShuffleWritten {
  at @0 :Int64; task @1 :Int32; combined @2 :Int64; blocks @3 :List(ShuffleBlock); grouped @4 :Bool;
}
struct Confided { at @0 :Int64; settings @1 :List(Setting); }

struct Event {
  union {
    runStarted @0 :RunStarted;
    clusterStarted @1 :ClusterStarted;
    jobStarted @2 :JobStarted;
    jobEnded @3 :JobEnded;
    stageStarted @4 :StageStarted;
    stageEnded @5 :StageEnded;
    taskStarted @6 :TaskStarted;
    taskEnded @7 :TaskEnded;
    crossing @8 :Crossing;
    gauged @9 :Gauged;
    paused @10 :Paused;
    weighed @11 :Weighed;
    persisted @12 :Persisted;
    blockChanged @13 :BlockChanged;
    closureShipped @14 :ClosureShipped;
    warned @15 :Warned;
    printed @16 :Printed;
    runEnded @17 :RunEnded;
    queryPlanned @18 :QueryPlanned;
    operatorsRan @19 :OperatorsRan;
    sampled @20 :Sampled; roundTripped @21 :RoundTripped; collected @22 :Collected;
    formatTried @23 :FormatTried; cellStarted @24 :CellStarted; cellEnded @25 :CellEnded;
    executorChanged @26 :ExecutorChanged; confided @27 :Confided; shuffleWritten @28 :ShuffleWritten;
  }
}

struct Chunk { events @0 :List(Event); }
