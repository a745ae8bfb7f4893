"""A published page, as a learner uses it."""

import csv
import shutil
import time

import pytest
from browser import Browser
from conftest import Program, course_in

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="the web page's tests need chromium on PATH")


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    program = Program(tmp_path_factory.mktemp("page"))
    run = program("publish", "group-vs-reduce", "-o", "une leçon.html")
    assert (run.status, run.err) == (0, "")
    program.assert_clean()
    return program.folder / "une leçon.html"


@pytest.fixture
def browser(tmp_path):
    browser = Browser(tmp_path)
    yield browser
    browser.close()
    assert browser.complaints() == []


def beats_of(page):
    return course_in(page)["parts"][0]["beats"]


def go_to(browser, title):
    for _ in range(60):
        if browser.words("#title") == [title]:
            return
        browser.press("PageDown")
    pytest.fail(f"no beat is called {title}")


@pytest.mark.parametrize(("size", "smallest"), [((1280, 720), 14), ((390, 844), 12)])
def test_page_down_alone_reaches_every_beat_with_no_request(browser, page, size, smallest):
    browser.open(page, *size)

    for beat in beats_of(page):
        go_to(browser, beat["title"])
        sizes = browser.value(
            "[...document.querySelectorAll('#picture text')]"
            ".map(one => one.getAttribute('font-size') * picture.getScreenCTM().a)"
        )
        assert round(min(sizes), 1) >= smallest, beat["title"]
        assert browser.value("document.documentElement.scrollWidth") == size[0]

    assert browser.requests() == [page.as_uri()]
    assert page.stat().st_size < 3e6


def test_seeking_shows_other_pictures_and_captions_as_text(browser, page):
    browser.open(page)
    while browser.value("document.getElementById('transport').hidden"):
        browser.press("PageDown")
    seen = set()

    for share in (0, 0.5, 0.9):
        browser.value(f"seekBar.value = seekBar.max * {share}; seekBar.dispatchEvent(new Event('input'))")
        seen.add(browser.picture())

    assert len(seen) == 3
    assert browser.words("#play") == ["Play"]
    assert browser.words("#caption") != [""]


def test_the_knob_changes_the_figures(browser, page):
    browser.open(page)
    go_to(browser, next(beat["title"] for beat in beats_of(page) if beat["settles"] is not None))
    usual = browser.words("#picture text")

    browser.value("knob.selectedIndex = knob.length - 1; knob.dispatchEvent(new Event('change'))")
    browser.until("playback.film !== null")

    assert 2 <= len(browser.words("#knob option")) <= 5
    assert browser.words("#picture text") != usual


def test_a_term_opens_the_glossary(browser, page):
    browser.open(page)
    while not browser.words(".term"):
        browser.press("PageDown")

    browser.tap(".term")

    assert len(browser.words("#glossary[open] dt.chosen")) == 1


def test_answers_survive_a_reload_and_are_tallied(browser, page, crossings):
    question = next(beat for beat in beats_of(page) if beat["choices"] and not beat["predicts"])
    browser.open(page)
    go_to(browser, question["title"])
    browser.tap("#choices button", question["choices"][0])
    judged = browser.words("#choices button:not([hidden])")

    browser.open(page)
    assert (browser.words("#title"), browser.words("#choices button:not([hidden])")) == ([question["title"]], judged)
    browser.tap("#save")
    saved, deadline = crossings.folder / "answers.json", time.monotonic() + 60
    while not (saved.exists() and saved.stat().st_size) and time.monotonic() < deadline:
        time.sleep(0.02)

    assert crossings("answers", saved, "-o", "a.csv").status == 0
    (row,) = csv.DictReader((crossings.folder / "a.csv").open(encoding="utf-8-sig"))
    assert (row["question"], row["choice"], row["learners"]) == (question["title"], question["choices"][0], "1")
    assert row["right"] == str(int(len(judged) == 1))


def test_a_tap_on_an_object_lights_its_bytes_and_users_text_stays_text(browser, crossings):
    title = "</script><img src=x>"
    body = "sc.parallelize([('pear', 1), ('plum', 2)], 2).partitionBy(2).count()"
    crossings.code(body, options=["--save=a.crossings", "--with-data", "--title", title])
    assert crossings("publish", "a.crossings", "--with-data", "-o", "a.html").status == 0
    browser.open(crossings.folder / "a.html")
    go_to(browser, beats_of(crossings.folder / "a.html")[-1]["title"])
    browser.value("pause(); seek(Infinity)")
    unlit = browser.picture()

    browser.tap("#picture text", "'p")

    assert browser.picture() != unlit
    browser.value("seek(Infinity)")
    browser.press("ArrowDown")
    assert browser.picture() != unlit
    assert (browser.words("#part-title"), browser.words("img")) == ([title], [])
