"""Small jobs that would take gigabytes, ignore Stop or grow too fast."""

# ruff: noqa: E501 - each job is one line of a script

import signal
from pathlib import Path

import pytest

SQL = "from pyspark.sql import *; from pyspark.sql import functions as F; spark = SparkSession.builder.getOrCreate()\n"
SMALL = {"spark.executor.memory": "64m", "spark.driver.memory": "64m", "spark.testing.reservedMemory": "8m",
         "spark.task.maxFailures": 1, "spark.sql.shuffle.partitions": 2}  # fmt: skip
BOUND = 1.5 * 3 * (64 << 20) + (256 << 20)
PEAK = """
import os
print(next(int(line.split()[1]) for line in open(f"/proc/{os.getppid()}/status") if line.startswith("VmHWM")) << 10)
"""
WIDE = "spark.range(3000).select('id', F.repeat(F.md5(F.col('id').cast('string')), 8000).alias('s'))"  # 730 MiB
LENGTH = ".agg(F.sum(F.length('s'))).first()[0]"
JOBS = {
    "explode": (
        "spark.createDataFrame([('ab ' * 200_000,)], 't string').select('t', F.explode(F.split('t', ' '))).take(3)[2][1]",
        "ab",
    ),
    "repeat": (WIDE + LENGTH, "768000000"),
    "sequence": ("spark.range(600).select(F.explode(F.sequence(F.lit(1), F.lit(200_000) + F.col('id') * 0))).count()",
                 "120000000"),
    "literal": ("spark.range(5000).where(F.col('id').cast('string') != 'x' * 300_000).count()", "5000"),
    "shuffle": (WIDE + ".repartition(1, 'id')" + LENGTH, "768000000"),
    "sort": (WIDE + ".sortWithinPartitions(-F.col('id')).select(F.last('s').alias('s'))" + LENGTH, "256000"),
    "cache": (WIDE + ".cache()" + LENGTH, "768000000"),
    "join": (f"spark.range(3000).crossJoin({WIDE}.limit(1)).where(F.length('s') > F.spark_partition_id())" + LENGTH,
             "768000000"),
    "udf": (WIDE + ".select(F.sum(F.udf(len, 'int')('s'))).first()[0]", "768000000"),
    "udf of uneven batches": (
        "spark.range(5000).select(F.repeat(F.md5(F.col('id').cast('string')), 700).alias('s'))"
        ".select(F.udf(len, 'int')('s').alias('n')).agg(F.sum('n')).first()[0]",
        "112000000",
    ),
    "window of whole batches": (
        "spark.range(2**22).select(F.max('id').over(Window.partitionBy(F.col('id') % 64)).alias('m')).agg(F.min('m')).first()[0]",
        "4194240",
    ),
    "udf beside wide rows": (WIDE + ".select('s', F.udf(abs, 'int')('id').alias('n')).where('n + length(s) > 0')" + LENGTH,
                             "768000000"),
    "window": (
        "len(spark.range(200_000).select(F.collect_list('id').over(Window.partitionBy(F.col('id') % 2))).take(3)[2][0])",
        "100000",
    ),
    "collect_list": ("spark.range(10**9).agg(F.size(F.collect_list('id'))).first()", "OutOfMemoryError"),
    "one value": ("spark.range(1).select(F.size(F.sequence(F.col('id'), F.lit(10**9)))).first()", "OutOfMemoryError"),
    "one partition": ("spark.range(10**9).select(F.max('id').over(Window.partitionBy())).first()", "OutOfMemoryError"),
    "one key": (
        "spark.range(1).select((F.col('id') * 0).alias('k')).hint('merge').join("
        f"{WIDE}.select((F.col('id') * 0).alias('k'), 's'), 'k', 'left')" + LENGTH,
        "OutOfMemoryError",
    ),
    "driver": (f"len({WIDE}.orderBy('id').take(2000))", "OutOfMemoryError"),
}  # fmt: skip


@pytest.mark.parametrize("name", JOBS)
def test_a_job_finishes_or_runs_out_within_the_clusters_memory(crossings, name):
    job, answer = JOBS[name]
    crossings.launcher = [] if "CROSSINGS_BUILD" in crossings.env else ["prlimit", "--data=4000000000"]
    body = f"try:\n    print({job})\nexcept Exception as error:\n    print(error)\n" + PEAK
    *said, peak = crossings.code(body, SQL, conf=SMALL).out.splitlines()

    assert said == [answer] or (answer == "OutOfMemoryError" and answer in said[0])
    assert int(peak) < BOUND or "CROSSINGS_BUILD" in crossings.env  # a sanitizer takes its own share


def test_parquet_is_written_and_read_within_the_clusters_memory(crossings):
    body = f"{WIDE}.write.parquet('wide')\nprint(spark.read.parquet('wide'){LENGTH})\n" + PEAK
    answer, peak = crossings.code(body, SQL, conf=SMALL | {"spark.executor.memory": "128m"}).out.split()

    assert answer == "768000000"
    assert int(peak) < BOUND + 1.5 * (128 << 20) or "CROSSINGS_BUILD" in crossings.env


def test_smaller_batches_change_no_random_number(crossings):
    body = """
        def draws(times):
            text = F.repeat(F.col("id").cast("string"), times)
            rows = spark.range(3000).select(F.rand(7), F.monotonically_increasing_id(), F.length(text) > 0)
            return list(map(tuple, rows.collect()))
        print(draws(1) == draws(20_000))
    """
    assert crossings.code(body, SQL, conf=SMALL).out == "True\n"


def test_a_worker_is_held_to_pyspark_memory(crossings):
    body = "print(sc.range(1).map(lambda _: len(bytes(900 << 20))).collect())"
    conf = {"spark.executor.pyspark.memory": "1g", "spark.task.maxFailures": 1}

    assert crossings.code(body, conf=conf).out == "[943718400]\n"
    assert "MemoryError" in crossings.code(body, conf=conf | {"spark.executor.cores": 2}).report["error"]["message"]


@pytest.mark.parametrize(
    "job",
    [
        "spark.range(10**6).select(F.size(F.collect_list('id').over(Window.orderBy('id')))).collect()",
        "spark.range(10**6).select(F.median('id').over(Window.orderBy('id').rowsBetween(0, 10**5))).collect()",
        "spark.range(10**7).select(F.explode(F.sequence(F.lit(1), F.col('id') + 200_000))).count()",
        "spark.range(10**7).crossJoin(spark.range(10**5).select(F.col('id').alias('b'))).where('id + b < 0').count()",
    ],
)
def test_stop_ends_a_job_that_would_run_for_hours(crossings, job):
    body = f"import threading; threading.Timer(1, print, ['up'], {{'flush': True}}).start()\n{job}"
    process = crossings.start("run", crossings.write(body, SQL))
    assert process.stdout.readline() == "up\n"
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=120)

    assert process.returncode == 130


def test_map_tasks_share_their_shuffle_files(crossings):
    body = f"""
        import pathlib
        shuffled = spark.range(2000, numPartitions=500).repartition(3)
        print(len(shuffled.collect()), len(list(pathlib.Path({str(crossings.scratch)!r}).rglob("shuffle-*"))))
    """
    assert crossings.code(body, SQL).out == "2000 2\n"


def test_a_scratch_folder_of_many_files_is_removed(crossings):
    body = f"""
        import pathlib
        scratch = next(pathlib.Path({str(crossings.scratch)!r}).glob("crossings-scratch-*"))
        for number in range(30_000):
            (scratch / str(number)).touch()
    """
    assert crossings.code(body).status == 0
    crossings.assert_clean()


def test_wide_frames_give_what_adding_each_afresh_would(crossings):
    body = """
        import random
        random.seed(3)
        rows = [(i % 2, i // 3, i, random.choice([None, *range(-50, 50)])) for i in range(5000)]
        frame = spark.createDataFrame(rows, "g int, t int, i int, v int")
        functions = {"sum": sum, "min": min, "max": max, "count": len, "avg": lambda known: sum(known) / len(known)}
        for by, low, high in [("i", -1100, 30), ("i", 0, 10**6), ("i", 5, 300), ("t", -900, -2)]:
            window = Window.partitionBy("g").orderBy(by)
            window = window.rowsBetween(low, high) if by == "i" else window.rangeBetween(low, high)
            columns = [getattr(F, name)("v").over(window) for name in [*functions, "first", "last"]]
            found = {row[0]: tuple(row[1:]) for row in frame.select("i", *columns).collect()}
            for g, t, i, _ in rows[::37]:
                offset = lambda other: (other[2] - i) // 2 if by == "i" else other[1] - t
                values = [other[3] for other in rows if other[0] == g and low <= offset(other) <= high]
                known = [value for value in values if value is not None]
                expected = [function(known) if known or name == "count" else None for name, function in functions.items()]
                assert found[i] == (*expected, *(values[:1] or [None]), *(values[-1:] or [None])), (by, low, i)
        print("same")
    """
    assert crossings.code(body, SQL, conf={"spark.sql.shuffle.partitions": 2}).out == "same\n"


def test_a_wide_pivot_gives_each_value_its_column(crossings):
    body = """
        rows = spark.range(3000).select((F.col("id") % 2).alias("g"), F.col("id").alias("p"), "id")
        for row in rows.groupBy("g").pivot("p").sum("id").collect():
            assert list(row[1:]) == [p if p % 2 == row.g else None for p in range(3000)]
        print(row.__fields__[-1])
    """
    assert crossings.code(body, SQL, conf={"spark.sql.shuffle.partitions": 4}).out == "2999\n"


def test_the_recording_of_a_loop_that_caches_grows_with_its_rounds(crossings):
    def size(rounds):
        body = f"""
            frame = spark.range(0, 100, 1, 2)
            for _ in range({rounds}):
                frame = frame.withColumn("id", F.col("id") + 1).cache()
                frame.count()
        """
        assert crossings.code(body, SQL, options=["--save", "loop.crossings"]).status == 0
        return Path(crossings.folder, "loop.crossings").stat().st_size

    assert size(200) < 2.1 * size(100)
