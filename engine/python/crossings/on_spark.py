"""What spark-submit runs in place of the user's script. It holds the script to the master that the user chose, and
says where the event log is. It runs on the user's PySpark, and so imports nothing of ours; see session/real_spark.cpp.
"""

import linecache
import os
import sys
import traceback
from collections.abc import Callable
from importlib import import_module
from importlib.util import decode_source
from types import ModuleType
from typing import Any


def _tell(scratch: str, topic: str, line: str) -> None:
    """Through a file, since spark-submit would mix anything printed into the script's own output."""
    with open(os.path.join(scratch, topic), "a", encoding="utf-8") as file:
        print(line, file=file)


def _choose_log(conf: Any, ours: str) -> None:
    wanted = conf.contains("spark.eventLog.dir") and conf.get("spark.eventLog.enabled", "true").lower() == "true"
    if not wanted:
        conf.set("spark.eventLog.dir", ours)
    conf.set("spark.eventLog.enabled", "true")
    # Either would hold back the events of a run that is being watched.
    conf.setIfMissing("spark.eventLog.compress", "false")
    conf.setIfMissing("spark.eventLog.rolling.enabled", "false")


def _guarded(start: Callable[..., Any], master: str, scratch: str) -> Callable[..., Any]:
    """Wraps the last step before the JVM connects to a cluster, which every way of making a context goes through."""

    def start_guarded(context: Any, conf: Any) -> Any:
        if (asked := conf.get("spark.master")) != master:
            _tell(scratch, "overruled", asked)
        conf.setMaster(master)
        context.master = master
        _choose_log(conf, os.path.join(scratch, "logs"))
        started = start(context, conf)
        _tell(scratch, "contexts", f"{started.sc().applicationId()} {conf.get('spark.eventLog.dir')}")
        return started

    return start_guarded


def _without_connect(create: Callable[..., Any], scratch: str) -> Callable[..., Any]:
    def create_here(builder: Any) -> Any:
        builder._options.pop("spark.api.mode", None)
        for remote in (builder._options.pop("spark.remote", None), os.environ.pop("SPARK_REMOTE", None)):
            if remote:
                _tell(scratch, "overruled", remote)
        return create(builder)

    return create_here


def main() -> None:
    master, scratch, path, *arguments = sys.argv[1:]
    context = import_module("pyspark").SparkContext
    builder = import_module("pyspark.sql").SparkSession.Builder
    context._initialize_context = _guarded(context._initialize_context, master, scratch)
    for name in ("getOrCreate", "create"):
        if hasattr(builder, name):
            setattr(builder, name, _without_connect(getattr(builder, name), scratch))

    with open(os.path.join(scratch, "source"), "rb") as file:
        source = file.read()
    # The text that runs may never have been saved, so tracebacks must not look for it on disk.
    linecache.cache[path] = (len(source), None, decode_source(source).splitlines(keepends=True), path)
    sys.argv = [path, *arguments]
    sys.path[0] = os.path.dirname(path)
    script = ModuleType("__main__")
    script.__file__ = path
    sys.modules["crossings_on_spark"], sys.modules["__main__"] = sys.modules["__main__"], script
    try:
        exec(compile(source, path, "exec"), script.__dict__)
    except Exception as error:
        assert error.__traceback__
        traceback.print_exception(type(error), error, error.__traceback__.tb_next)
        sys.exit(1)


if __name__ == "__main__":
    main()
