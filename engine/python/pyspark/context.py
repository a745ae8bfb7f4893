import os
import sys
import time
from collections.abc import Callable, Iterable, Sized
from importlib import import_module
from typing import Any, ClassVar, NoReturn, Self

from crossings import engine, layouts, script, standins
from crossings.errors import UnsupportedError, no_attribute
from crossings.meter import Meter
from pyspark import accumulators, files
from pyspark.broadcast import Broadcast
from pyspark.conf import SparkConf
from pyspark.core import shipper
from pyspark.core.lineage import Node
from pyspark.errors import PySparkRuntimeError, SparkException
from pyspark.rdd import RDD

_MAX_BATCH = 1024


def _only_on_driver() -> NoReturn:
    raise PySparkRuntimeError(
        "It appears that you are attempting to reference SparkContext from a broadcast variable, action, or "
        "transformation. SparkContext can only be used on the driver, not in code that it run on workers. For more "
        "information, see SPARK-5063.",
        "CONTEXT_ONLY_VALID_ON_DRIVER",
    )


class SparkContext:
    version = "4.1.2"
    pythonVer = f"{sys.version_info.major}.{sys.version_info.minor}"
    uiWebUrl = None
    appName: str | None
    master: str | None
    _conf: SparkConf
    _zone: str
    _active_spark_context: "ClassVar[SparkContext | None]" = None

    def __init__(
        self,
        master: str | None = None,
        appName: str | None = None,
        sparkHome: str | None = None,
        pyFiles: list[str] | None = None,
        *,
        conf: SparkConf | None = None,
        **others: Any,
    ) -> None:
        self._link = engine.connection or _only_on_driver()
        if others:
            raise UnsupportedError(f"SparkContext({next(iter(others))}=...)")
        if active := SparkContext._active_spark_context:
            raise ValueError(
                "Cannot run multiple SparkContexts at once; existing "
                f"SparkContext(app={active.appName}, master={active.master})"
            )
        self._conf = SparkConf().setAll(conf.getAll() if conf else [])
        if master:
            self._conf.setMaster(master)
        if appName:
            self._conf.setAppName(appName)
        self._conf.setIfMissing("spark.app.name", os.path.basename(script.path))
        imports = (self._conf.get("spark.crossings.warmImports") or "").replace(",", " ").split()
        for module in imports:
            import_module(module)
        root = files.make_root(self._link)
        greeting = {"script": script.path, "source": script.source, "files": root, "imports": imports}
        started = self._link.ask("Start", settings=dict(self._conf.getAll()), greeting=greeting)
        self.master = self._conf.setIfMissing("spark.master", started["master"]).get("spark.master")
        self.appName = self._conf.get("spark.app.name")
        self.startTime = time.time_ns() // 1_000_000
        self.applicationId = f"local-{self.startTime}"
        self.defaultParallelism: int = started["parallelism"]
        self.defaultMinPartitions = min(self.defaultParallelism, 2)
        self._auto_broadcast_above: int = started["autoBroadcastAbove"]
        self._conf.set("spark.app.id", self.applicationId)
        self._zone = self._conf.get("spark.sql.session.timeZone") or ""
        self._pinned: dict[int, object] = {}
        SparkContext._active_spark_context = self
        for path in pyFiles or ():
            self.addPyFile(path)

    @classmethod
    def getOrCreate(cls, conf: SparkConf | None = None) -> "SparkContext":
        return cls._active_spark_context or SparkContext(conf=conf)

    @property
    def _engine(self) -> engine.Engine:
        if SparkContext._active_spark_context is not self:
            raise SparkException("Cannot call methods on a stopped SparkContext.")
        return self._link

    def _pin(self, data: object, cached: bool) -> None:
        """What is cached stays so, though the script drops it."""
        if cached:
            self._pinned[id(data)] = data
        else:
            self._pinned.pop(id(data), None)

    def stop(self) -> None:
        if SparkContext._active_spark_context is self:
            self._engine.ask("Stop")
            self._engine.forget_owners()
            SparkContext._active_spark_context = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __reduce__(self) -> NoReturn:
        _only_on_driver()

    def __repr__(self) -> str:
        return f"<SparkContext master={self.master} appName={self.appName}>"

    _UNSUPPORTED = """_jsc _jvm _gateway addArchive binaryFiles binaryRecords cancelAllJobs cancelJobGroup hadoopFile
        getCheckpointDir getSystemProperty
        getLocalProperty hadoopRDD listFiles newAPIHadoopFile newAPIHadoopRDD pickleFile resources
        sequenceFile setCheckpointDir setSystemProperty show_profiles sparkUser statusTracker wholeTextFiles"""

    def __getattr__(self, name: str) -> Any:
        no_attribute(self, name)

    def getConf(self) -> SparkConf:
        return SparkConf(False).setAll(self._conf.getAll())

    def setLogLevel(self, logLevel: str) -> None:
        """Accepted, as are the labels below, because none can change an answer."""

    def setJobDescription(self, value: str) -> None:
        pass

    def setJobGroup(self, groupId: str, description: str, interruptOnCancel: bool = False) -> None:
        pass

    def setLocalProperty(self, key: str, value: str) -> None:
        pass

    def addFile(self, path: str, recursive: bool = False) -> None:
        files.add_file(self._engine, path, recursive)

    def addPyFile(self, path: str) -> None:
        files.add_py_file(self._engine, path)

    def parallelize(self, c: Iterable[Any], numSlices: int | None = None) -> RDD:
        slices = self.defaultParallelism if numSlices is None else int(numSlices)
        if slices < 1:
            raise ValueError("Positive number of partitions required")
        if isinstance(c, range) and c:
            whole = c  # only its bounds travel

            def share(index: int, _: Iterable[Any]) -> range:
                return whole[int(index * len(whole) / slices) : int((index + 1) * len(whole) / slices)]

            return self.parallelize([], slices).mapPartitionsWithIndex(share)
        records = c if isinstance(c, Sized) else list(c)
        layout = layouts.Pickled(max(1, min(len(records) // slices, _MAX_BATCH)))
        call = script.current_call()
        meter = Meter(self._engine.reporter, "encode", "fromDriverPython", "driverPython", "driver", call.line)
        batches = [(batch.data, len(batch.records)) for batch in layout.write(iter(records), meter)]
        meter.close()
        return RDD(self, Node(self, "parallelize", [call], batches=batches, partitions=slices).defined(), layout)

    def range(self, start: int, end: int | None = None, step: int = 1, numSlices: int | None = None) -> RDD:
        return self.parallelize(range(0, start, step) if end is None else range(start, end, step), numSlices)

    def emptyRDD(self) -> RDD:
        return RDD(self, Node(self, "parallelize", [script.current_call()], partitions=0), layouts.Pickled())

    def textFile(self, name: str, minPartitions: int | None = None, use_unicode: bool = True) -> RDD:
        partitions = minPartitions or self.defaultMinPartitions
        node = Node(self, "text", [script.current_call()], path=standins.source(os.fspath(name)), partitions=partitions)
        return RDD(self, node, layouts.Lines("str" if use_unicode else "bytes")).setName(name)

    def union(self, rdds: list[RDD]) -> RDD:
        return rdds[0]._union(rdds[1:])

    def broadcast[T](self, value: T) -> Broadcast[T]:
        return shipper.ship_value(self, value)

    def accumulator(self, value: Any, accum_param: Any = None) -> accumulators.Accumulator[Any]:
        return accumulators.create(value, accum_param)

    def runJob(
        self,
        rdd: RDD,
        partitionFunc: Callable[[Iterable[Any]], Iterable[Any]],
        partitions: Iterable[int] | None = None,
        allowLocal: bool = False,
    ) -> list[Any]:
        return rdd.mapPartitions(partitionFunc)._run(partitions)
