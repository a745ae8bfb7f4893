import gzip
import json
import random

import pytest
from conftest import ROOT

OWN = ROOT / "tests" / "eventlogs"
SHARED = ROOT.parent / "shared" / "eventlogs"
PLAIN = next((OWN / "codecs" / "plain").iterdir())
EXPECTED = [*sorted(OWN.glob("expected/*/*.json")), *sorted(SHARED.glob("expected/[ep]*/*.json"))]


def report(crossings, log):
    run = crossings("report", log, "--json")
    assert run.status == 0, run.err
    return json.loads(run.out)


def differences(ours, theirs, place):
    """A null of ours stands for a metric that was never written, which the History Server gives as 0."""
    if isinstance(ours, dict):
        return [
            one for key in ours.keys() & theirs.keys() for one in differences(ours[key], theirs[key], f"{place} {key}")
        ]
    same = ours == theirs or (ours is None and theirs in (0, [0] * 5))
    return [] if same else [f"{place}: {ours} against {theirs}"]


@pytest.mark.parametrize("path", EXPECTED, ids=lambda path: path.stem)
def test_figures_are_the_history_servers(crossings, path):
    expected = json.loads(path.read_text())
    ours = report(crossings, path.parents[2] / expected["log"])
    assert ours["application"]["skippedLines"] == ("error" in expected) or not expected["application"]["completed"]
    if "error" in expected:
        return
    del expected["application"]["duration"], expected["application"]["endTimeEpoch"]  # ours waits for the last task
    found = differences(ours["application"], expected["application"], "application")
    stages = {(stage["stageId"], stage["attemptId"]): stage for stage in expected["stages"]}
    for kind, keys in {
        "jobs": ["jobId"],
        "stages": ["stageId", "attemptId"],
        "taskSummaries": ["stageId", "attemptId"],
    }.items():
        known = {tuple(one[key] for key in keys): one for one in ours[kind]}
        assert kind == "taskSummaries" or len(known) == len(expected[kind])
        for theirs in expected[kind]:
            key = tuple(theirs[key] for key in keys)
            if kind == "taskSummaries" and stages[key]["numFailedTasks"] + stages[key]["numKilledTasks"]:
                del theirs["duration"], theirs["schedulerDelay"]  # its quirk
            theirs["stageIds"] = sorted(theirs.get("stageIds", []))
            found += differences(
                known[key],
                {k: v for k, v in theirs.items() if not k.endswith("onTime") or "Serial" in k},
                f"{kind} {key}",
            )
    assert not found


def test_what_a_log_lacks_is_unknown(crossings):
    ours = report(crossings, PLAIN)
    assert ours["crossings"]["task"]["bytes"] is None
    assert ours["crossings"]["shuffle"]["bytes"] == sum(stage["shuffleWriteBytes"] for stage in ours["stages"])
    assert ours["crossings"]["toPython"]["bytes"] > 0
    assert ours["storage"][0]["numCachedPartitions"] == 4


def test_gzip_crlf_and_a_byte_order_mark_change_nothing(crossings):
    (crossings.folder / "a b.gz").write_bytes(
        gzip.compress(b"\xef\xbb\xbf" + PLAIN.read_bytes().replace(b"\n", b"\r\n\r\n"))
    )
    assert report(crossings, "a b.gz") == report(crossings, PLAIN)


def test_bad_lines_and_unknown_events_are_counted(crossings):
    lines = PLAIN.read_bytes().splitlines(True)
    lines[9:9] = [b"{not json\n", b'{"Event":"com.vendor.Thing"}\n', b'{"Event":"SparkListenerTaskEnd"}\n']
    lines.insert(-1, next(line for line in lines[12:] if b"TaskEnd" in line))
    (crossings.folder / "log").write_bytes(b"".join(lines))
    ours = report(crossings, "log")
    assert (ours["application"]["skippedLines"], ours["application"]["unknownEvents"]) == (3, 1)
    assert "line 10" in crossings("report", "log").out
    assert ours["stages"] == report(crossings, PLAIN)["stages"]


def test_secrets_are_redacted_everywhere(crossings):
    log = PLAIN.read_text().replace(
        '"spark.ui.enabled":"false"', '"fs.azure.account.key.x":"hunter22","url":"db://me:pw1234@host"'
    )
    (crossings.folder / "log").write_text(log.replace("reduceByKey at", "x" * 194 + "hunter22 at"))
    crossings("export", "log", "--view", "environment", "-o", "settings.csv")
    shown = (crossings.folder / "settings.csv").read_text() + crossings("report", "log", "--json").out
    assert "fs.azure" in shown
    assert "hunter" not in shown
    assert "pw1234" not in shown


@pytest.mark.parametrize(
    ("content", "words"),
    [(b"a,b\n1,2\n", "or a Spark event log"), (b'{"Event":"Spark' + b"x" * (130 << 20), "longer than the limit")],
    ids=["foreign", "long"],
)
def test_what_is_no_log_is_refused(crossings, content, words):
    (crossings.folder / "log.gz").write_bytes(gzip.compress(content, 1))
    run = crossings("report", "log.gz")
    assert (run.status, words in run.err) == (1, True)


@pytest.mark.parametrize("codec", ["plain", "lz4", "lzf", "snappy", "zstd", "zip-rolling"])
def test_damage_never_crashes(crossings, codec):
    whole, chance = next((OWN / "codecs" / codec).iterdir()).read_bytes(), random.Random(codec)
    for _ in range(8):
        damaged = bytearray(whole[: chance.randrange(len(whole) // 2, len(whole) * 2)])
        for _ in range(chance.choice([1, 300])):
            damaged[chance.randrange(20, len(damaged))] = chance.choice(b"0179-")
        (crossings.folder / "log").write_bytes(damaged)
        assert crossings("report", "log", "--json").status in (0, 1)


def test_without_spark_or_with_jvm_objects_it_says_what_to_do(crossings):
    crossings.env |= {"PATH": "/nowhere", "SPARK_HOME": ""}
    assert "micromamba create" in crossings.code("pass", options=["--spark", "local[2]"]).err
    assert "spark-shell" in crossings.code("from crossings import jvm", options=["--spark", "local[2]"]).err
