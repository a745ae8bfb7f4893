"""Answers and bytes against those recorded from real Spark."""

import json
import re
from functools import cache

import pytest
from conftest import REFERENCE, Program

CASES = json.loads((REFERENCE / "expected" / "cases.json").read_text())
SCRIPTS = REFERENCE / "scripts"


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case_agrees_with_spark(crossings, case):
    run = crossings.run(SCRIPTS / case["script"], *case["args"], conf=case["conf"])

    assert run.out == (REFERENCE / "expected" / f"{case['name']}.out").read_text()
    assert run.status == case["exitCode"]
    assert all(words in run.err for words in case["errorContains"] if words != "Py4JJavaError")
    assert len(run.report["jobs"]) == case["jobs"]
    for ours, sparks in zip(run.report["stages"], case["stages"], strict=True):
        assert ours["numTasks"] == sparks["numTasks"]
        assert ours["shuffleWriteBytes"] == pytest.approx(sparks["shuffleWriteBytes"], rel=0.05)
        assert ours["shuffleReadBytes"] == pytest.approx(sparks["shuffleReadBytes"], rel=0.05)
        assert ours["shuffleWriteRecords"] == sparks["shuffleWriteRecords"]
        assert (ours["diskBytesSpilled"] > 0) == (sparks["diskBytesSpilled"] > 0)
    if case["python"]:  # Spark leaves the function out of what was sent
        functions = sum(closure["bytes"] for closure in run.report["closures"]) * case["stages"][0]["numTasks"]
        assert run.bytes("toPython") - functions == pytest.approx(case["python"]["pythonDataSent"], rel=0.05)
        assert run.bytes("fromPython") == pytest.approx(case["python"]["pythonDataReceived"], rel=0.05)
    # Spark's figures are those at the end of the run, which the report has by executor.
    (executor,) = run.report["executors"]
    if cached := sum(rdd["memoryBytes"] for rdd in case["cached"]):
        assert executor["memoryUsed"] == pytest.approx(cached, rel=0.1)
    assert executor["rddBlocks"] == sum(rdd["cachedPartitions"] for rdd in case["cached"])
    assert [rdd["storageLevel"] for rdd in run.report["storage"]] == [rdd["storageLevel"] for rdd in case["cached"]]


@pytest.mark.parametrize("master", ["local[2]", "local-cluster[2,1,512]"])
@pytest.mark.parametrize("name", ["rdd_api", "dataframe_api"])
def test_api_prints_what_spark_prints(crossings, master, name):
    run = crossings.run(SCRIPTS / f"{name}.py", crossings.folder, conf={"spark.master": master})

    assert run.out.splitlines() == (REFERENCE / "expected" / f"{name}.out").read_text().splitlines()


def cases_in(text):
    """Each one's question, and its answer."""
    parts = (case.partition("\n---\n") for case in re.split(r"(?m)^=== ", text)[1:])
    return [(question, answer.strip()) for question, _, answer in parts]


QUERIES = {file.stem: cases_in(file.read_text()) for file in sorted((REFERENCE / "cases").glob("*.cases"))}


@pytest.fixture(scope="module")
def our_answers(tmp_path_factory):
    """A file's cases share their tables, and so one run."""

    @cache
    def of(name):
        program = Program(tmp_path_factory.mktemp(name))
        program.env["TZ"] = "UTC"
        return cases_in(program.run(SCRIPTS / "answer_cases.py", REFERENCE / "cases" / f"{name}.cases").out)

    return of


@pytest.mark.parametrize(
    ("name", "number"),
    [(name, number) for name, cases in QUERIES.items() for number, (_, answer) in enumerate(cases) if answer],
)
def test_answer_is_sparks(our_answers, name, number):
    question, sparks = QUERIES[name][number]
    _, ours = our_answers(name)[number]

    if sparks == "fails":  # with no condition, where we may give one
        assert ours.startswith("fails"), question
    else:
        assert ours == sparks, question


@pytest.mark.parametrize(
    ("variant", "least", "most", "heavy"),
    [
        ("bound_method", 25e6, 27e6, ["desk", "desk.archive", "desk.tariffs"]),
        ("local_copy", 10.5e6, 11.5e6, ["tariffs"]),
        ("broadcast", 1, 10e3, []),
    ],
)
def test_closure_is_weighed_by_capture(crossings, variant, least, most, heavy):
    sizes = ["--rows", 100_000, "--partitions", 20, "--scale", 5]
    run = crossings.run(SCRIPTS / "01_closure_capture.py", *sizes, "--variant", variant)

    closure = run.report["closures"][0]
    assert least < closure["bytes"] < most
    assert [capture["path"] for capture in closure["captures"] if capture["bytes"] > 1e6] == heavy
    assert ("fat-closure" in run.findings()) == bool(heavy)


def test_the_list_of_functions_is_current(crossings):
    docs = REFERENCE.parents[1] / "docs"
    assert crossings.run(docs / "functions.py").out == (docs / "functions.md").read_text()
