import os
import shutil
import signal
import socket
import subprocess
from contextlib import ExitStack

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("spark-submit"), reason="real Spark is not on PATH")
JOB = "print(sorted(sc.range(1000, numSlices=4).map(lambda n: (n % 3, n)).reduceByKey(max, 2).collect()))"


@pytest.fixture(params=["local[2]", "standalone"])
def master(request, tmp_path):
    if request.param != "standalone":
        yield request.param
        return
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"spark://127.0.0.1:{port}"
    worker = ["worker.Worker", "-c", "1", "-m", "1g", "-d", tmp_path / "work", url]
    with ExitStack() as stack:
        for name, *options in [["master.Master", "-p", str(port)], worker, worker]:
            command = [
                "spark-class",
                f"org.apache.spark.deploy.{name}",
                "-h",
                "127.0.0.1",
                "--webui-port",
                "0",
                *options,
            ]
            env = os.environ | {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false"}
            daemon = stack.enter_context(subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True))
            stack.callback(daemon.terminate)
            assert any("elected leader" in line or "Successfully registered" in line for line in daemon.stderr)
        yield url


def test_spark_agrees_with_our_engine(crossings, master):
    crossings.env["SPARK_LOCAL_IP"] = "127.0.0.1"
    ours = crossings.code(JOB)
    theirs = crossings.code(JOB, options=["--spark", master])
    assert (theirs.status, theirs.out) == (0, ours.out)
    assert theirs.report["application"]["engine"] == "Spark"
    assert len(theirs.report["executors"]) == (1 if master == "local[2]" else 2)
    assert [stage["numCompleteTasks"] for stage in theirs.report["stages"]] == [4, 2]
    assert theirs.bytes("shuffle") == pytest.approx(ours.bytes("shuffle"), rel=0.05)


def test_stop_ends_spark(crossings):
    script = crossings.write(
        "import time\nsc.range(2).count()\nprint('up', flush=True)\nsc.range(2).foreach(lambda _: time.sleep(600))"
    )
    (crossings.folder / "logs").mkdir()
    process = crossings.start("run", "--spark", "local[2]", "--conf", "spark.eventLog.dir=logs", script)
    assert process.stdout.readline() == "up\n"
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=30)
    assert process.returncode == 130
    (log,) = (crossings.folder / "logs").glob("local-*")
    assert "SparkListenerApplicationEnd" in log.read_text()  # which a killed Spark never writes


def test_the_chosen_master_wins_and_the_scripts_log_folder_gets_its_log(crossings):
    (crossings.folder / "my logs").mkdir()
    prelude = """from pyspark.sql import SparkSession
builder = SparkSession.builder.master("local[1]").config("spark.eventLog.dir", "my logs")
builder = builder.config("spark.eventLog.rolling.enabled", "true")
sc = builder.config("spark.eventLog.compress", "true").getOrCreate().sparkContext
"""
    run = crossings.code(
        "print(sc.master, sc.defaultParallelism, sc.range(9).count())", prelude, options=["--spark", "local[3]"]
    )

    assert run.out == "local[3] 3 9\n"
    assert "names the master local[1]" in run.err
    assert len(run.report["jobs"]) == 1
    assert len(list((crossings.folder / "my logs").iterdir())) == 1
