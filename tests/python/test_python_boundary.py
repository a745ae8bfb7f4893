"""What a run records of the trip to Python: its bytes, its legs, and the UDFs that it repeats."""

import csv

import pytest

PRELUDE = "from pyspark.sql import SparkSession, functions as F; spark = SparkSession.builder.getOrCreate()\n"
TAGGED = 'tagged = spark.range(20_000).withColumn("tag", F.udf(lambda n: "x" * 3)("id"))\n'


def exported(crossings, view, *options):
    assert crossings("export", "run.crossings", "--view", view, "-o", "out.csv", *options).status == 0
    return list(csv.DictReader((crossings.folder / "out.csv").read_text().splitlines()))


@pytest.mark.parametrize("options", [(), ("--with-data",)])
def test_a_recording_holds_data_only_if_asked(crossings, options):
    body = 'sc.range(8).map(lambda n: {"key": "hush"[::-1] * 2}).repartition(2).cache().collect()'
    crossings.code(body, options=("--save", "run.crossings", *options))
    runs = exported(crossings, "bytes", "--boundary", "shuffle", *options)
    assert {"Field name", "Value", "Length"} <= {run["Role"] for run in runs}
    assert any("hsuhhsuh" in run["Value"] for run in runs) == bool(options)
    assert (b"hsuh" in (crossings.folder / "run.crossings").read_bytes()) == bool(options)


@pytest.mark.parametrize(("maker", "converts"), [("udf", False), ("pandas_udf", True)])
def test_round_trip_has_both_lanes(crossings, maker, converts):
    body = f'spark.range(5000).select(F.{maker}(lambda n: n + 1, "long")("id")).collect()'
    crossings.code(body, PRELUDE, options=("--save", "run.crossings"))
    legs = {(row["Lane"], row["Series"]) for row in exported(crossings, "python")}
    assert {("Engine", "Encode"), ("Engine", "Decode results"), ("Worker", "Your function"), ("Worker", "Pipe")} <= legs
    assert (("Worker", "Convert in") in legs) == converts


@pytest.mark.parametrize(
    ("actions", "twice"),
    [
        ('tagged.collect(); tagged.groupBy("tag").count().collect()', True),
        ("tagged.collect(); tagged.collect()", True),
        ('tagged.cache(); tagged.collect(); tagged.groupBy("tag").count().collect()', False),
        ("for rest in (0, 1): tagged.where(F.col('id') % 2 == rest).collect()", False),
        ("tagged.join(F.broadcast(tagged), 'id').collect(); tagged.collect()", True),
        ("tagged.show(3); tagged.count(); tagged.collect()", False),
        ("for k in (0, 1): spark.range(k, 99).select(F.udf(str)('id')).collect()", False),
    ],
)
def test_udf_that_ran_twice(crossings, actions, twice):
    found = crossings.code(TAGGED + actions, PRELUDE).findings().get("udf-ran-twice")
    assert (found and found["line"]) == (2 if twice else None)


@pytest.mark.parametrize(
    ("maker", "body", "words"),
    [
        ("pandas_udf", "[1]", "should return pandas.Series, but returned list"),
        ("pandas_udf", "n[:1]", "expected 3, got 1"),
        ("pandas_udf", "n.map(lambda _: 'a')", "(object) with name '_0' to Arrow Array (int64)"),
        ("udf", "__import__('numpy').int64(n)", "for numpy"),
        ("udf", "__import__('os')._exit(3)", "exit status 3"),
    ],
)
def test_a_bad_udf_is_named_with_its_line(crossings, maker, body, words):
    script = f'def mine(n): return {body}\nspark.range(0, 3, 1, 1).select(F.{maker}(mine, "long")("id")).collect()'
    error = crossings.code(script, PRELUDE, conf={"spark.master": "local"}).report["error"]
    assert words in error["message"] and "mine" in error["message"]
    assert error["line"] == 3
