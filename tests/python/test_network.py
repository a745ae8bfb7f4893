"""Links of a limited rate, and workers that are started ahead. A wait is held only to the least that it can be."""

from datetime import datetime, timedelta

import pytest

LIMITED = {"spark.crossings.network": "8mbit"}  # a byte takes a microsecond
NOISE = "import os; noise = sc.range(40, numSlices=4).map(lambda n: (n, os.urandom(5000)))\n"


def test_remote_blocks_wait_for_their_bytes_and_the_answer_is_the_same(crossings):
    run = crossings.code(NOISE + "print(noise.partitionBy(2).count())", conf=LIMITED)
    reducers = run.report["stages"][1]

    assert run.out == "40\n"
    assert reducers["shuffleFetchWaitTime"] >= reducers["shuffleRemoteBytesRead"] / 1000 > 0
    assert "links of 8 Mbit/s" in run.err


def test_results_share_the_drivers_one_link(crossings):
    run = crossings.code(NOISE + "noise.collect()", conf=LIMITED | {"spark.task.maxDirectResultSize": "1k"})

    began, ended = (
        datetime.fromisoformat(run.report["jobs"][0][key].removesuffix("GMT"))
        for key in ("submissionTime", "completionTime")
    )

    assert (ended - began) / timedelta(milliseconds=1) + 1 >= run.bytes("result") / 1000 > 200


def test_the_rate_is_named_on_an_export(crossings):
    crossings.code("sc.range(2).count()", conf=LIMITED, options=["--save=a.crossings"])
    for view in ("map", "stages"):
        crossings("export", "a.crossings", "--view", view, "-o", "a.svg")

        assert "8 Mbit/s" in (crossings.folder / "a.svg").read_text()


@pytest.mark.parametrize("rate", ["fast", "100", "0mbit", "-1gbit", "nanmbit", ""])
def test_a_bad_rate_is_named(crossings, rate):
    run = crossings.code("pass", conf={"spark.crossings.network": rate})

    assert run.status == 1
    assert "spark.crossings.network should be unlimited, or a rate" in run.err


def test_a_local_master_has_no_link_to_wait_in(crossings):
    run = crossings.code(
        NOISE + "noise.collect()", conf={"spark.crossings.network": "1kbit", "spark.master": "local[2]"}
    )

    assert (run.status, "links of" in run.err) == (0, False)


@pytest.mark.parametrize("warm", [True, False])
def test_a_warm_worker_has_started_and_imported_before_its_first_task(crossings, warm):
    conf = {"spark.crossings.warmWorkers": True, "spark.crossings.warmImports": "sqlite3"} if warm else {}
    run = crossings.code("import sys; print(sc.range(2).map(lambda _: 'sqlite3' in sys.modules).collect())", conf=conf)

    assert run.out == f"{[warm, warm]}\n"
    assert (run.report["stages"][0]["pythonWorkerStartTime"] == 0) == warm


def test_collect_leaves_pythons_collector_running(crossings):
    body = """
        import gc; from pyspark.sql import SparkSession
        rows, collections = SparkSession(sc).range(50_000), []
        gc.callbacks.append(lambda phase, _: collections.append(phase))
        rows.collect()
        print(len(collections) > 10)
    """
    assert crossings.code(body).out == "True\n"
