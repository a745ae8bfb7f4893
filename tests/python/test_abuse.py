import os
import random
import signal

import pytest
from conftest import ROOT

BUSY = """
import itertools
for n in itertools.count():
    sc.range(20_000, numSlices=4).map(lambda x: (x % 7, x)).groupByKey().cache().count()
    print(n, flush=True)
"""


@pytest.mark.parametrize("seed", range(6))
def test_whichever_process_is_killed_nothing_outlives_the_next_start(crossings, seed):
    chance = random.Random(seed)
    process = crossings.start("run", "--save", "run.crossings", crossings.write(BUSY))
    for _ in range(chance.randint(1, 4)):
        assert process.stdout.readline()
    os.kill(sorted(crossings.processes())[seed % 3], signal.SIGKILL)  # the app, the driver or a worker
    if seed % 3 == 2:
        assert process.stdout.readline()  # its task is tried again
        process.send_signal(signal.SIGINT)
    process.communicate(timeout=60)
    assert process.returncode == (-signal.SIGKILL, 1, 130)[seed % 3]
    assert crossings.code("print(sc.range(4).sum())", options=["--save", "run.crossings"]).out == "6\n"


def test_two_copies_at_once(crossings):
    script = crossings.write("print(sc.range(50_000).map(lambda x: (x % 7, 1)).reduceByKey(max).count())")
    both = [crossings.start("run", "--save", "same.crossings", script) for _ in range(2)]
    assert [one.communicate()[0] for one in both] == ["7\n", "7\n"]
    assert crossings("report", "same.crossings").status == 0


def test_a_users_own_python_and_qt_settings_change_nothing(crossings):
    (crossings.folder / "theirs" / "pyspark").mkdir(parents=True)
    (crossings.folder / "theirs" / "pyspark" / "__init__.py").write_text("raise SystemExit('theirs')")
    theirs = str(crossings.folder / "theirs")
    crossings.env |= dict.fromkeys(
        ["PYTHONPATH", "PYTHONHOME", "QT_PLUGIN_PATH", "QT_QPA_PLATFORM_PLUGIN_PATH"], theirs
    )
    assert crossings.code("print(sc.range(4).sum())", options=["--save", "run.crossings"]).out == "6\n"
    assert crossings("export", "run.crossings", "--view", "map", "-o", "map.png").status == 0


NOISE = "import os; noise = sc.range(60_000).map(lambda n: (n, os.urandom(20)))\n"
FRAME = "from pyspark.sql import SparkSession; SparkSession(sc).range(10**6).write.mode('overwrite')."
RECORDING = (ROOT / "tests/data/version-1.crossings").read_bytes()
WRITES = {
    "shuffle": NOISE + "noise.groupByKey().count()",
    "cache": NOISE + "noise.persist(StorageLevel.DISK_ONLY).count()",
    "broadcast": "import os; b = sc.broadcast(os.urandom(10**6)); sc.range(2).foreach(lambda n: b.value)",
    "text": NOISE + "noise.saveAsTextFile('new')",
    "parquet": FRAME + "parquet('kept')",
    "csv": FRAME + "csv('kept')",
}


def fill_disk(crossings, blocks):
    """A limit on the size of files stands in for a full disk, which only root could set up."""
    crossings.launcher = ["sh", "-c", f'trap "" XFSZ; ulimit -f {blocks}; exec "$0" "$@"']


@pytest.mark.parametrize("body", WRITES.values(), ids=WRITES)
def test_a_full_disk_is_named_and_harms_nothing(crossings, body):
    (crossings.folder / "kept").mkdir()
    (crossings.folder / "kept" / "part-00000").write_text("mine")
    fill_disk(crossings, 200)

    run = crossings.code(body)

    assert run.status == 1
    assert f"Cannot write {crossings.folder}" in run.report["error"]["message"]
    assert "File too large" in run.report["error"]["message"]
    assert [file.name for file in (crossings.folder / "kept").iterdir()] == ["part-00000"]
    assert not (crossings.folder / "new").exists()


@pytest.mark.parametrize("name", ["mine.png", "mine.gif", "mine.crossings"])
def test_a_full_disk_leaves_the_old_file(crossings, name):
    crossings.code("sc.range(9).count()", options=["--save", "run.crossings"])
    old = (crossings.folder / "run.crossings").read_bytes()
    (crossings.folder / name).write_bytes(old)
    fill_disk(crossings, 2)

    saving = ["run", "--save", name, "job.py"]
    run = crossings(*(saving if "crossings" in name else ["export", "run.crossings", "--view", "map", "-o", name]))

    assert (run.status, "File too large" in run.err) == (1, True)
    assert (crossings.folder / name).read_bytes() == old


def test_a_place_that_cannot_be_written_is_named(crossings):
    assert "Cannot write /proc/a.crossings" in crossings.code("", options=["--save", "/proc/a.crossings"]).err
    crossings.env["TMPDIR"] = "/proc"
    assert "Cannot make a scratch folder in /proc" in crossings.code("").err


def test_threads_may_run_jobs_and_outlive_the_script(crossings):
    run = crossings.code("""
        import threading, time
        from concurrent.futures import ThreadPoolExecutor
        print(*ThreadPoolExecutor(4).map(lambda n: sc.range(n).map(abs).sum(), range(8)))
        sc.range(2).foreach(lambda n: threading.Thread(target=time.sleep, args=[999]).start())
        def forever():
            while True: sc.range(9).count()
        threading.Thread(target=forever, daemon=True).start()
    """)

    assert (run.status, run.out) == (0, "0 0 1 3 6 10 15 21\n")


def test_an_output_never_replaces_what_it_should_not(crossings):
    script = crossings.write("print(1)").read_text()
    (crossings.folder / "earlier.crossings").write_bytes(RECORDING)
    (crossings.folder / "locked.json").touch()
    (crossings.folder / "locked.json").chmod(0o444)

    assert "named twice" in crossings("run", "--save", "./job.py", "job.py").err
    assert "No such file" in crossings("run", "--save", "earlier.crossings", "typo.py").err
    assert "read-only" in crossings("run", "--report", "locked.json", "job.py").err
    kept = [(crossings.folder / name).read_bytes() for name in ("job.py", "earlier.crossings", "locked.json")]
    assert kept == [script.encode(), RECORDING, b""]


@pytest.mark.parametrize("command", [["lessons"], ["run", "job.py"]])
def test_output_that_is_lost_is_a_failure(crossings, command):
    crossings.write("print(1)")
    crossings.launcher = ["sh", "-c", 'exec "$0" "$@" >/dev/full']

    run = crossings(*command)

    assert (run.status, "Cannot write to standard output" in run.err) == (1, True)
