"""Exports and recordings on the command line, with no display."""

import csv
import json
import struct
import subprocess
import xml.etree.ElementTree as xml

import pytest
from conftest import ROOT, course_in

RECORDING = ROOT / "tests" / "data" / "version-1.crossings"
NOT_IN_THE_RECORDING = {"cells", "collections", "findings", "formats", "operators", "plan", "python", "record"}


def export(crossings, view, name, *options, files=(RECORDING,)):
    run = crossings("export", *files, "--view", view, "-o", name, *options)
    assert (run.status, run.err) == (0, "")
    return crossings.folder / name


def words_in(svg):
    return ["".join(node.itertext()).strip() for node in xml.parse(svg).iterfind(".//{*}text")]


def test_every_view_has_vectors_text_and_figures(crossings):
    message = crossings("export", RECORDING, "--view", "nope", "-o", "a.png").err
    names = message.partition("The views are: ")[2].strip(".\n").split(", ")
    assert {"map", "timeline", "boundaries", "summary", "memory", "compare", "steps"} <= set(names)

    for view in set(names) - {"steps", "sweep"}:
        run, svg = crossings("export", RECORDING, "--view", view, "-o", f"{view}.svg"), crossings.folder / f"{view}.svg"
        if view in NOT_IN_THE_RECORDING:
            assert (run.status, "has nothing to show" in run.err, svg.exists()) == (1, True, False), view
        else:
            assert "<image" not in svg.read_text(), view
            assert "Crossings' own engine" in " ".join(words_in(svg)), view
        rows = list(csv.reader(export(crossings, view, "a.csv").open()))
        assert len({len(row) for row in rows}) == 1, view


def test_same_recording_gives_the_same_picture(crossings):
    first, second = (export(crossings, "map", name, "--at", 5).read_bytes() for name in ("a.png", "b.png"))

    assert first == second
    assert struct.unpack(">II", first[16:24]) == (1920, 1080)
    assert first != export(crossings, "map", "a.png", "--at", 6).read_bytes()


def test_steps_have_a_page_for_each_beat(crossings):
    steps = len(export(crossings, "steps", "a.csv").read_text().splitlines()) - 1
    titles = [beat["title"] for beat in course_in(export(crossings, "steps", "a.html"))["parts"][0]["beats"]]

    assert 3 < sum(title.startswith("Step ") for title in titles) <= steps
    assert export(crossings, "steps", "a.pdf").read_bytes().count(b"/Type /Page\n") == len(titles)


def test_bars_state_the_finding_and_name_each_run(crossings):
    for variant in ("group", "reduce"):
        crossings("run", "--save", variant, f"group-vs-reduce:{variant}")
    options, runs = ["--metric", "shuffle.bytes", "--callout", "Combines first"], ["group", "reduce"]

    rows = list(csv.DictReader(export(crossings, "bars", "a.csv", *options, files=runs).open(encoding="utf-8-sig")))
    words = words_in(export(crossings, "bars", "a.svg", *options, files=runs))

    assert [row["Variant"] for row in rows] == ["groupByKey", "reduceByKey"]
    most, least = (float(row["Median (bytes)"]) for row in rows)
    assert words[0] == f"reduceByKey: {most / least:.0f}× less than groupByKey"
    assert "Combines first" in words
    assert (
        "no series 'nope' to highlight"
        in crossings("export", *runs, "--view=bars", "--highlight=nope", "-o", "a.png").err
    )


def test_a_failed_run_is_marked_and_its_results_are_set_against_the_limit(crossings):
    body = "import os; sc.range(8, numSlices=8).map(lambda _: os.urandom(400_000)).collect()"
    crossings.code(body, conf={"spark.driver.maxResultSize": "1m"}, options=["--save=dead", "--title=Greedy"])

    bars = words_in(export(crossings, "bars", "a.svg", files=["dead", RECORDING]))
    memory = " ".join(words_in(export(crossings, "memory", "a.svg", files=["dead"])))

    assert bars[0] == "Greedy failed"
    assert sum(words.endswith("then failed") for words in bars) == 1
    assert "spark.driver.maxResultSize" in memory


def test_an_animation_holds_its_last_frame(crossings):
    file = export(crossings, "map", "a.gif", "--from", 0, "--to", 5, "--length", 10, "--size", "480x270")

    listing = subprocess.check_output(
        [ROOT / ".env/bin/ffmpeg", "-v", "error", "-i", file, "-f", "framemd5", "-"], text=True
    )
    frames = [line.split()[-1] for line in listing.splitlines() if not line.startswith("#")]
    assert len(set(frames[-30:])) == 1
    assert len(set(frames[:-30])) > 30


@pytest.mark.parametrize(("name", "seconds", "frames"), [("a.gif", 10, 150), ("a.mp4", 1, 30)])
def test_animation_has_its_length(crossings, name, seconds, frames):
    file = export(crossings, "map", name, "--from", 2, "--to", 30, "--length", seconds)

    probe = [ROOT / ".env" / "bin" / "ffprobe", "-v", "error", "-count_frames", "-show_streams", "-of", "json", file]
    assert int(json.loads(subprocess.check_output(probe))["streams"][0]["nb_read_frames"]) == frames
    assert file.stat().st_size < 10e6


def test_names_stay_text(crossings):
    crossings.code(
        "sc.range(9).setName('=1+1').cache().count()", options=["--save", "a.crossings", "--title", "<b>x</b>"]
    )
    mine = [crossings.folder / "a.crossings"]

    assert "=1+1" in words_in(export(crossings, "storage", "a.svg", files=mine))
    assert ",'=1+1," in export(crossings, "storage", "a.csv", files=mine).read_text()
    assert "<b>x</b>" in words_in(export(crossings, "compare", "a.svg", files=[*mine, RECORDING]))
    assert "<b>" not in export(crossings, "steps", "a.html", files=mine).read_text()


def test_failed_export_keeps_the_old_file(crossings):
    (crossings.folder / "a.gif").write_text("mine")

    backwards = crossings("export", RECORDING, "--view", "map", "-o", "a.gif", "--from", 9, "--to", 3)
    nowhere = crossings("export", RECORDING, "--view", "map", "-o", "none/a.png")

    assert (backwards.status, (crossings.folder / "a.gif").read_text()) == (1, "mine")
    assert "Cannot write none/a.png: No such file or directory" in nowhere.err


@pytest.mark.parametrize(
    ("damage", "status", "message"),
    [
        (lambda whole: whole[: len(whole) * 2 // 3], 0, "cut short"),
        (lambda whole: b"PK\x03\x04" + whole, 1, "not a Crossings recording"),
        (lambda whole: whole[:12] + b"\x09" + whole[13:], 1, "newer Crossings"),
        (lambda whole: whole[:900] + b"oops" + whole[904:], 1, "corrupt near byte"),
        (lambda whole: b"", 1, "is empty"),
    ],
)
def test_damaged_recording_names_the_cause(crossings, damage, status, message):
    (crossings.folder / "a.crossings").write_bytes(damage(RECORDING.read_bytes()))

    run = crossings("report", "a.crossings")

    assert (run.status, message in run.err) == (status, True)


def test_compare_gathers_repeats(crossings):
    script = crossings.write("import sys; sc.range(int(sys.argv[1])).collect()")
    for name, rows in (("a", 1000), ("b", 100_000), ("c", 1000)):
        crossings.run(script, rows, options=["--save", name])

    few, many = json.loads(crossings("compare", "a", "b", "c", "--json").out)

    assert (few["repeats"], many["repeats"]) == (2, 1)
    assert next(measure["ratio"] for measure in many["measures"] if measure["name"] == "result") > 50


def test_a_crowded_comparison_names_what_it_leaves_out(crossings):
    script = crossings.write("import sys; sc.range(int(sys.argv[1])).collect()")
    files = [f"{rows}.crossings" for rows in range(200_000, 800_000, 100_000)]
    for name in files:
        crossings.run(script, name.partition(".")[0], options=["--save", name])

    crowded, roomy = (words_in(export(crossings, "compare-bytes", "a.svg", files=some)) for some in (files, files[:2]))

    assert {"task", "result"} <= set(roomy)
    assert "result" in crowded and "task" not in crowded
    assert any(words.startswith("Small and alike") and "task" in words for words in crowded)


@pytest.mark.parametrize("run", ["--small group-vs-reduce:group", "group-vs-reduce:reduce", "--small skew:salted"])
def test_a_shuffles_blocks_add_up_to_the_reports_bytes(crossings, run):
    assert crossings("run", "--save", "a.crossings", "--report", "a.json", *run.split()).status == 0
    assert crossings("export", "a.crossings", "--view", "shuffle", "-o", "a.csv").status == 0
    blocks = list(csv.DictReader((crossings.folder / "a.csv").read_text("utf-8-sig").splitlines()))
    report = json.loads((crossings.folder / "a.json").read_text())

    assert list(blocks[0]) == ["map", "reduce", "records", "bytes", "remote"]
    assert sum(int(block["bytes"]) for block in blocks) == report["crossings"]["shuffle"]["bytes"]
    assert {block["remote"] for block in blocks} <= {"true", "false"}
