# What the driver and an executor say to each other about a task.
@0xb8e5f20c4d7a6193;

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("crossings::cluster::schema");

struct Batch { bytes @0 :Data; records @1 :Int64; }

struct FileSplit { path @0 :Text; offset @1 :Int64; length @2 :Int64; }

struct Input {
  source @0 :Int32;
  partition @1 :Int32;
  batches @2 :List(Batch);
  splits @3 :List(FileSplit);
}

struct TaskDescription {
  task @0 :Int32;
  stage @1 :Int32;
  partition @2 :Int32;
  attempt @3 :Int32;
  binary @4 :Int32;  # The broadcast that holds the stage's task binary.
  line @5 :Int32;
  inputs @6 :List(Input);
}

struct TaskResult {
  batches @0 :List(Batch);
  accumulatorUpdates @1 :List(Data);
  metrics @2 :List(Int64);
}
