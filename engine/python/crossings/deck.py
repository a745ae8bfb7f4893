"""Puts a PowerPoint file together from the slides that ui/publish/deck.cpp has laid out and drawn."""

import json
import sys
from pathlib import Path
from typing import Any

from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.opc.package import Part
from pptx.oxml import parse_xml
from pptx.util import Emu

type Json = dict[str, Any]

_PIXEL = 6350  # of a slide of 1920 by 1080, in the format's own unit
_TITLE_AND_CONTENT = 1
# Both are on every machine, under these names or as fonts of the same widths.
_TEXT_FONT, _CODE_FONT = "Arial", "Courier New"
_VECTOR_EXTENSION = """
<a:extLst xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main">
  <a:ext uri="{{96DAC541-7B7A-43D3-8B79-37D633B846F1}}">
    <asvg:svgBlip xmlns:asvg="http://schemas.microsoft.com/office/drawing/2016/SVG/main"
      xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships" r:embed="{}"/>
  </a:ext>
</a:extLst>"""


def _box(pixels: list[int]) -> list[Emu]:
    return [Emu(one * _PIXEL) for one in pixels]


def _write(shape: Any, box: list[int], paragraphs: list[list[Json]], pixels: int, color: str) -> None:
    shape.left, shape.top, shape.width, shape.height = _box(box)
    frame = shape.text_frame
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
    frame.word_wrap, frame.auto_size = True, MSO_AUTO_SIZE.NONE
    for place, runs in enumerate(paragraphs):
        paragraph = frame.add_paragraph() if place else frame.paragraphs[0]
        paragraph.alignment, paragraph.line_spacing = PP_ALIGN.LEFT, 1.1
        paragraph.space_before = Emu(pixels * _PIXEL // 2 if place else 0)
        properties = paragraph._p.get_or_add_pPr()
        properties.attrib.update({"marL": "0", "indent": "0"})
        properties.append(parse_xml('<buNone xmlns="http://schemas.openxmlformats.org/drawingml/2006/main"/>'))
        for look in runs:
            run = paragraph.add_run()
            run.text = look["text"]
            run.font.name = _CODE_FONT if "code" in look else _TEXT_FONT
            run.font.size = Emu(round(pixels * (0.88 if "code" in look else 1)) * _PIXEL)
            run.font.bold, run.font.italic = "bold" in look, "italic" in look
            run.font.color.rgb = RGBColor.from_string(color)
            if look.get("link", "").startswith(("https://", "http://")):
                run.hyperlink.address = look["link"]


def _add_picture(slide: Any, plan: Json) -> Any:
    """A program that cannot draw the vectors shows the still."""
    picture = slide.shapes.add_picture(plan["still"], *_box(plan["pictureBox"]))
    package = slide.part.package
    name = package.next_partname("/ppt/media/vector%d.svg")
    vector = Part(name, "image/svg+xml", package, Path(plan["vector"]).read_bytes())
    relation = slide.part.relate_to(vector, RELATIONSHIP_TYPE.IMAGE)
    picture._element.xpath(".//a:blip")[0].append(parse_xml(_VECTOR_EXTENSION.format(relation)))
    return picture


def _add_film(slide: Any, plan: Json) -> Any:
    film = slide.shapes.add_movie(plan["film"], *_box(plan["pictureBox"]), plan["still"], "video/mp4")
    for start in slide._element.xpath(".//p:video//p:stCondLst/p:cond"):
        start.set("delay", "0")  # it plays as the slide appears
    return film


def _add_slide(deck: Any, whole: Json, plan: Json) -> None:
    slide = deck.slides.add_slide(deck.slide_layouts[_TITLE_AND_CONTENT])
    slide.background.fill.solid()
    slide.background.fill.fore_color.rgb = RGBColor.from_string(whole["ground"])
    title, words = slide.placeholders
    _write(title, whole["titleBox"], [[{"text": plan["title"], "bold": True}]], whole["titleType"], whole["ink"])
    title.text_frame.vertical_anchor = MSO_ANCHOR.MIDDLE
    _write(words, plan["wordsBox"], plan["words"], plan["wordsType"], whole["ink"])
    footer = slide.shapes.add_textbox(*_box(whole["footerBox"]))
    _write(footer, whole["footerBox"], [[{"text": plan["footer"]}]], whole["footerType"], whole["muted"])
    picture = _add_film(slide, plan) if "film" in plan else _add_picture(slide, plan)
    picture._element.xpath(".//p:cNvPr")[0].set("descr", " ".join(filter(str.isprintable, plan["title"].split())))
    slide.notes_slide.notes_text_frame.text = plan["notes"]


def main() -> None:
    whole = json.loads(Path(sys.argv[1]).read_bytes())
    deck = Presentation()
    deck.slide_width, deck.slide_height = _box([1920, 1080])
    about = deck.core_properties
    about.title = " ".join(filter(str.isprintable, whole["title"].split()))[:255]
    about.author = about.last_modified_by = ""
    about.comments = "Made with Crossings"
    for plan in whole["slides"]:
        _add_slide(deck, whole, plan)
    deck.save(sys.argv[2])


if __name__ == "__main__":
    main()
