"""Decks, what a published file discloses, and the tally of answers."""

import base64
import csv
import json
import re
import signal
import time
import zipfile
import zlib

import pytest
from conftest import course_in
from pptx import Presentation
from pptx.enum.shapes import MSO_SHAPE_TYPE

ORDER = """
title = "A <talk> & more"
[[steps]]
lesson = "group-vs-reduce"
notes = "Breathe."
watch = ["reduce"]
"""


def test_a_deck_has_a_slide_for_each_beat_with_text_notes_vectors_and_films(crossings):
    (crossings.folder / "talk.toml").write_text(ORDER)
    for name in ("a.pptx", "a.pdf", "a.html"):
        run = crossings("publish", "talk.toml", "-o", name)
        assert (run.status, run.err) == (0, "")
    titles = [beat["title"] for part in course_in(crossings.folder / "a.html")["parts"] for beat in part["beats"]]
    slides = list(Presentation(crossings.folder / "a.pptx").slides)
    parts = zipfile.ZipFile(crossings.folder / "a.pptx").namelist()
    films = sum(shape.shape_type == MSO_SHAPE_TYPE.MEDIA for slide in slides for shape in slide.shapes)

    assert [slide.shapes.title.text for slide in slides] == titles
    assert Presentation(crossings.folder / "a.pptx").core_properties.title == "A <talk> & more"
    assert all(slide.placeholders[1].text and slide.notes_slide.notes_text_frame.text for slide in slides)
    assert "Breathe." in slides[1].notes_slide.notes_text_frame.text
    assert 0 < films == len(slides) - sum(name.endswith(".svg") for name in parts)
    assert (crossings.folder / "a.pdf").read_bytes().count(b"/Type /Page\n") == len(titles) + 1  # the check's answer


@pytest.mark.parametrize("wanted", [True, False])
def test_a_page_holds_data_only_if_asked(crossings, wanted):
    body = "sc.parallelize([('drahcir'[::-1], 1)], 1).partitionBy(2).count()"
    crossings.code(body, options=["--save=a.crossings", "--with-data"])

    assert crossings("publish", "a.crossings", "-o", "a.html", *["--with-data"][:wanted]).status == 0

    page = (crossings.folder / "a.html").read_text()
    films = [zlib.decompress(base64.b64decode(film)).decode() for film in re.findall(r'id="film-\d+">([^<]*)', page)]
    assert ("richard" in "".join([page, *films])) == wanted


@pytest.mark.parametrize(
    ("subject", "name", "status", "message"),
    [
        ("group-vs-reduce", "a.docx", 2, ".html, .pptx or .pdf"),
        ("group-vs-reduce", "none/a.pdf", 1, "Cannot write none/a.pdf"),
        ("no-such-lesson", "a.pdf", 1, "no-such-lesson"),
        ("gone.crossings", "a.pdf", 1, "gone.crossings"),
    ],
)
def test_what_cannot_be_published_is_named(crossings, subject, name, status, message):
    run = crossings("publish", subject, "-o", name)

    assert (run.status, message in run.err) == (status, True)


def test_an_interrupted_deck_keeps_the_old_file(crossings):
    (crossings.folder / "a.pptx").write_text("mine")
    process = crossings.start("publish", "course", "-o", "a.pptx")
    while process.poll() is None and not list(crossings.scratch.rglob("*.png")):
        time.sleep(0.02)

    process.send_signal(signal.SIGINT)
    process.communicate(timeout=60)

    assert (process.returncode, (crossings.folder / "a.pptx").read_text()) == (130, "mine")


def hand_in(crossings, name, learner, choice, right, encoding="utf-8"):
    answer = {"lesson": "skew", "question": "Why?", "choice": choice, "right": right}
    file = {"format": "crossings-answers", "version": 1, "learner": learner, "answers": [answer]}
    (crossings.folder / name).write_text(json.dumps(file, indent=1), encoding, newline="\r\n")
    return name


def test_answers_count_each_learner_once(crossings):
    files = [
        hand_in(crossings, "a.json", "one", "Luck", False),
        hand_in(crossings, "a (1).json", "one", "=One key", True),
        hand_in(crossings, "é.json", "two", "=One key", True, "utf-8-sig"),
        hand_in(crossings, "c.json", "three", "Luck", None),
    ]

    assert crossings("answers", *files, "-o", "a.csv").status == 0
    assert list(csv.reader((crossings.folder / "a.csv").open(encoding="utf-8-sig"))) == [
        ["lesson", "question", "choice", "learners", "right", "answered"],
        ["skew", "Why?", "'=One key", "2", "2", "3"],
        ["skew", "Why?", "Luck", "1", "0", "3"],
    ]


@pytest.mark.parametrize("content", ["", "[]", '{"format": "other"}', '{"format": "crossings-answers", "version": 1}'])
def test_a_file_that_holds_no_answers_is_named(crossings, content):
    (crossings.folder / "essay.json").write_text(content)

    run = crossings("answers", "essay.json", "-o", "a.csv")

    assert (run.status, "essay.json is not a file of answers" in run.err) == (1, True)
    assert not (crossings.folder / "a.csv").exists()
