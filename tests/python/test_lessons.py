"""Lessons on the command line, with no display."""

import json
import re
import shutil
import struct
import zlib

import pyarrow
import pytest
from conftest import ROOT

LESSONS = ROOT / "resources" / "lessons"


def test_first_lesson_runs_without_a_display(crossings):
    run = crossings()

    assert (run.status, "grows only with the number of shops" in " ".join(run.out.split())) == (0, True)
    assert (crossings.folder / "group-vs-reduce.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("file", "old", "new", "fault"),
    [
        ("lesson.toml", "order = 20", "order = ", "lesson.toml:3: "),
        ("lesson.toml", "order = 20", "ordr = 20", "lesson.toml:3: unknown key 'ordr'; did you mean 'order'?"),
        ("lesson.toml", '"group.py"', '"gone.py"', "gone.py: No such file"),
        ("lesson.md", "{{group.time}}", "{{group.tmie}}", "there is no figure 'tmie'"),
    ],
)
def test_broken_lesson_is_listed_and_the_others_load(crossings, file, old, new, fault):
    before = len(json.loads(crossings("lessons", "--json").out))
    for name in ("broken", "whole"):
        shutil.copytree(ROOT / "tests" / "data" / "lesson-version-1", crossings.folder / "mine" / name)
    broken, whole = (crossings.folder / "mine" / name / file for name in ("broken", "whole"))
    broken.write_text(broken.read_text().replace(old, new))
    whole.write_bytes(whole.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    crossings.env["CROSSINGS_LESSONS"] = str(crossings.folder / "mine")

    run = crossings("lessons", "--json")

    assert fault in run.err
    assert [lesson["name"] for lesson in json.loads(run.out)][before:] == ["whole"]


@pytest.mark.parametrize(
    ("words", "fault"),
    [
        ("skew:salty", "It has: skewed, salted"),
        ("--small spill:tight", "no small run"),
        ("--small a.py", "--small needs"),
    ],
)
def test_a_lessons_variant_that_cannot_run_is_named(crossings, words, fault):
    run = crossings("run", *words.split())

    assert run.status != 0
    assert fault in run.err


def write_lesson(crossings, beats, claims=""):
    folder = crossings.folder / "mes leçons" / "own"
    folder.mkdir(parents=True)
    (folder / "job.py").write_text(
        "from pyspark import *\nprint('total:', SparkContext().range(4, numSlices=2).sum())\n"
    )
    pixel = [(b"IHDR", struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0)), (b"IDAT", zlib.compress(b"\0\0")), (b"IEND", b"")]
    chunks = (
        struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data)) for kind, data in pixel
    )
    (folder / "dot.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(chunks))
    head = f"title = 'Own'\nclaims = [{claims}]\nvariants = [{{ name = 'a', script = 'job.py' }}]\n"
    titled = zip(("One", "Two", "Three", "Four"), beats, strict=False)
    text = head + "".join(f"[[beats]]\ntitle = '{title}'\nsay = 'Look.'\n{beat}\n" for title, beat in titled)
    (folder / "lesson.toml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    return folder.parent


def test_an_authors_lesson_passes_its_check(crossings):
    quiz = "choices = [{ text = 'x' }, { text = 'y', correct = true }]"
    beats = ["picture = 'dot.png'", f"code = 'a'\n{quiz}", f"watch = 'a'\nuntil = 'job 0'\n{quiz}", "chart = 'time'"]
    run = crossings("lessons", "--check", write_lesson(crossings, beats, "'a.printed.total == 6'"))

    assert (run.status, run.out, run.err) == (0, "own: ok\n", "")


@pytest.mark.parametrize(
    ("beat", "claims", "fault"),
    [
        ("code = 'a'", "'a.tasks > 5'", "this claim is false: a.tasks (2) > 5"),
        ("watch = 'a'\nscene = 'shuffle'", "", "lesson.toml:4: in “One”: the scene 'shuffle' has nothing to show"),
        ("watch = 'a'\nuntil = 'first spill'", "", "there is no moment 'first spill'"),
        ("watch = 'a'\nlight = 'moon'", "", "there is no 'moon' to light"),
        ("code = 'a'\nlines = 'reduceByKey'", "", "lesson.toml:8: no line that this beat shows has 'reduceByKey'"),
        ("chart = 'printed.nothing'", "", "no run holds the figure"),
        ("picture = 'job.py'", "", "job.py cannot be shown"),
        ("code = 'a'\nwatch = 'a'", "", "exactly one of"),
        ("code = 'a'\n[[beats]]\ntitle = 'One'\nsay = 'Again.'\ncode = 'a'", "", "an earlier beat is called 'One'"),
        ("chart = ['time', 'shuffle.bytes']", "", "cannot share an axis"),
        ("code = 'a'\nchoices = [{ text = 'x', when = '1 > 2' }, { text = 'y', when = '1 > 3' }]", "", "and 0 are"),
    ],
)
def test_the_check_tells_an_author_what_is_not_so(crossings, beat, claims, fault):
    run = crossings("lessons", "--check", write_lesson(crossings, [beat], claims))

    assert run.status == 1
    assert fault in run.err


def test_sparks_logs_are_listed_open_and_say_nothing_of_their_machine(crossings):
    lessons = json.loads(crossings("lessons", "--json").out)

    assert all(lesson["chapter"] and lesson["beats"] >= 7 for lesson in lessons)
    assert {len(variant["spark"]) for lesson in lessons for variant in lesson["variants"]} == {5}
    assert "Spark 4.1.2" in crossings("report", lessons[0]["variants"][0]["spark"][0]).out
    assert sum(file.stat().st_size for file in LESSONS.glob("*/recorded/*/*")) < 20_000_000
    for log in LESSONS.glob("*/recorded/*/*.zstd"):
        events = pyarrow.input_stream(log, compression="zstd").read().decode()
        assert not re.search(r'(?<![\w)\]])/[\w.-]+/|\b\d+\.\d+\.\d+\.\d+\b|"Host":"(?!host")', events), log


@pytest.mark.parametrize("variant", ["plain", "hand"])
def test_a_scala_twin_and_its_script_make_the_same_bytes(crossings, variant):
    log = LESSONS / "custom-bytes" / "recorded" / "spark" / f"{variant}-1.zstd"
    sparks = json.loads(crossings("report", "--json", log).out)
    ours = crossings.run(f"custom-bytes:{variant}", "--rows", 1_000_000).report

    assert ours["storage"][0]["memoryUsed"] == sparks["storage"][0]["memoryUsed"]
