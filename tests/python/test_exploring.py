import csv
import json
import signal
import sys

import pytest

OPTIONS = """
import argparse
parser = argparse.ArgumentParser()
parser.add_argument("--rows", type=int, default=1)
rows = parser.parse_args().rows
assert rows != 13
while rows == 99: pass
print(sc.range(rows, numSlices=2).map(str).count())
"""


def notebook(crossings, *cells, language="python", outputs=()):
    content = {
        "nbformat": 4,
        "metadata": {"kernelspec": {"language": language}},
        "cells": [{"cell_type": "code", "source": cell.splitlines(True), "outputs": outputs} for cell in cells],
    }
    path = crossings.folder / "work.ipynb"
    path.write_text(json.dumps(content))
    return path


def points(crossings, *options):
    assert crossings("export", "s.crossings", "--view", "sweep", *options, "-o", "s.csv").status == 0
    return list(csv.reader((crossings.folder / "s.csv").read_text().splitlines()))[1:]


def test_a_sweep_is_saved_and_charted_with_its_failures(crossings):
    run = crossings("sweep", crossings.write(OPTIONS), "--over", "rows=10,13,20", "--repeats=2", "--save=s.crossings")
    assert run.status == 0
    rows = points(crossings)
    assert len(rows) == 3
    assert ["fail" in " ".join(row).lower() for row in rows] == [False, True, False]
    assert crossings("export", "s.crossings", "--view", "sweep", "--log", "xy", "-o", "s.svg").status == 0
    assert "rows" in (crossings.folder / "s.svg").read_text()


def test_a_cancelled_sweep_keeps_its_finished_points(crossings):
    process = crossings.start("sweep", crossings.write(OPTIONS), "--over", "rows=1,2,99", "--save=s.crossings")
    while not process.stderr.readline().startswith("2 of 3"):
        assert process.poll() is None
    process.send_signal(signal.SIGINT)
    process.communicate()
    assert process.returncode == 130
    assert len(points(crossings)) == 2


@pytest.mark.parametrize(
    ("over", "words"), [("rowz=1,2", "rowz"), ("rows=" + ",".join(map(str, range(1, 3000))), "1,000")]
)
def test_a_bad_sweep_is_refused_before_it_runs(crossings, over, words):
    run = crossings("sweep", "clean-a-string", "--over", over, "--save=s.crossings")
    assert run.status != 0
    assert words in run.err
    assert not (crossings.folder / "s.crossings").exists()


def test_a_notebook_runs_cell_by_cell_and_is_left_as_it_was(crossings):
    path = notebook(
        crossings, "%pip install nothing\nx = spark.range(100)", "x.repartition(3).count()", "display(x.limit(1))"
    )
    before = path.read_bytes()
    run = crossings.run(path)
    assert (run.status, run.out.splitlines()[0]) == (0, "100")
    assert ["shuffle" in cell["bytes"] for cell in run.report["cells"]] == [False, True, False]
    assert path.read_bytes() == before
    assert crossings.run(path, options=["--no-skip"]).status == 1


def test_stand_ins_are_labelled_and_writes_go_to_scratch(crossings):
    path = notebook(crossings, 'd = spark.read.parquet("s3://b/k")\nd.write.parquet("s3://b/out")\nprint(d.columns)')
    assert "PATH_NOT_FOUND" in crossings.run(path).report["error"]["message"]
    run = crossings.run(path, options=["--source", "s3://b/k=schema:id long, name string"])
    assert run.out == "['id', 'name']\n"
    assert run.report["application"]["standIns"] == ["s3://b/k"]
    assert not list(crossings.folder.glob("s3*"))


def test_every_obstacle_is_listed_at_once(crossings):
    run = crossings.code("import no_such_library\nimport nor_this\nfrom pyspark.ml import Pipeline\n")
    assert all(name in run.err for name in ("no_such_library", "nor_this", "pyspark.ml"))


def test_bad_notebooks_name_the_cause(crossings):
    assert "scala" in crossings.run(notebook(crossings, "val x = 1", language="scala")).err
    path = notebook(crossings, "print(1)", outputs=[{"data": "x" * 20_000_000}])
    assert crossings.run(path).out == "1\n"
    path.write_bytes(path.read_bytes()[:200])
    run = crossings.run(path)
    assert (run.status, "work.ipynb" in run.err) == (1, True)


def test_the_users_own_interpreter(crossings):
    assert crossings.code("print(sc.range(3).map(str).collect())", options=["--python", sys.executable]).status == 0
    assert "does not answer as a Python" in crossings.code("pass", options=["--python", "/bin/true"]).err


def test_what_is_skipped_is_not_made_up_and_exit_ends_a_notebook(crossings):
    assert "NameError" in crossings.run(notebook(crossings, "orders = dbutils.fs.ls('x')", "orders.count()")).err
    cells = "try:\n  !ls\n  x = %time 2 + 3\nfinally: print(x)", "dbutils.notebook.exit('done')", "print('too far')"
    run = crossings.run(notebook(crossings, *cells))
    assert (run.status, run.out) == (0, "5\n")


def test_a_point_whose_setting_the_script_overrides_fails(crossings):
    path = notebook(crossings, "spark.conf.set('spark.sql.shuffle.partitions', 3)")
    run = crossings("sweep", path, "--over", "spark.sql.shuffle.partitions=2,50", "--save=s.crossings")
    assert (run.status, "The script itself sets" in run.err) == (1, True)
