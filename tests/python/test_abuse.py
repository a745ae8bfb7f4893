import os
import random
import signal

import pytest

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
