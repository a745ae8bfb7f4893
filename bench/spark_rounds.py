"""What spark-submit runs for record.py: each round of its plan, in one session. spark_rounds.scala is its twin."""

import gc
import json
import runpy
import shutil
import sys
import time
from importlib import import_module
from pathlib import Path
from typing import Any


def mark(context: Any) -> int:
    """Leaves an event in the log, and returns the id by which to find it."""
    return int(context.emptyRDD().unpersist(blocking=True).id())


def forget_earlier_rounds(spark: Any) -> None:
    spark.catalog.clearCache()
    for cached in list(spark.sparkContext._jsc.getPersistentRDDs().values()):
        cached.unpersist(True)
    for written in Path(import_module("pyspark").SparkFiles.getRootDirectory()).iterdir():
        shutil.rmtree(written)
    gc.collect()
    spark._jvm.System.gc()


def run_round(spark: Any, step: dict[str, Any]) -> None:
    forget_earlier_rounds(spark)
    for name, value in step["conf"].items():
        spark.conf.set(name, value)
    sys.argv = [step["script"], *step["args"]]
    first, began, failed = mark(spark.sparkContext), time.time_ns(), False
    try:
        runpy.run_path(step["script"], run_name="__main__")
    except Exception as error:
        print("FAILED", " ".join(str(error).split()))
        failed = True
    ended = time.time_ns()
    while spark.sparkContext.statusTracker().getActiveJobsIds():
        time.sleep(0.05)
    times = [began // 1_000_000, ended // 1_000_000]
    print("ROUND", json.dumps([step["name"], step["round"], first, mark(spark.sparkContext), *times, failed]))
    for name in step["conf"]:
        spark.conf.unset(name)


def main() -> None:
    plan = json.loads(sys.argv[1])
    sessions = import_module("pyspark.sql").SparkSession
    spark = sessions.builder.getOrCreate()
    stop, sessions.stop = sessions.stop, lambda _: None  # each script would end the session
    for step in plan:
        run_round(spark, step)
    stop(spark)


if __name__ == "__main__":
    main()
