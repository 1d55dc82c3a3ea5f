"""Typesets a formula into outlines."""

import unicodedata
from collections.abc import Mapping
from functools import cache
from xml.etree import ElementTree

import mathra

from host_app.safety.hidden import visible
from host_app.system.jobs.tex import for_mathra

_SVG_NAMESPACE = "http://www.w3.org/2000/svg"
_SHAPES = {"svg", "defs", "g", "path", "use", "rect", "line", "circle", "ellipse", "polygon", "polyline"}
_GLYPHS = "{*}defs/{*}path"
_UNITS_PER_EM = 1000
_MAX_HEIGHT = 60
_MAX_SVG_CHARACTERS = 200_000
"""A larger drawing would take the window too long to parse and to paint."""
_STAND_INS = [chr(code) for code in (*range(0x24B6, 0x2500), *range(0x2460, 0x2474), *range(0x2776, 0x2780))]
"""Circled letters and numbers, which the formulas' font has in one width. Letters go first: `\\ce` takes no others."""
_STAND_IN_WIDTH = 855


def typeset(tex: str, is_display: bool) -> tuple[str, float, float, float] | None:
    """Returns the fields of a `Typeset`. Any warning means that something would be missing or drawn wrongly."""
    stand_ins = _stand_ins_for(tex)
    try:
        rendered = mathra.render(for_mathra(tex).translate(str.maketrans(stand_ins)), display=is_display)
    except ValueError:
        return None
    if rendered["warnings"]:
        return None
    drawing = ElementTree.fromstring(rendered["svg"])
    _, top, width, height = (float(number) / _UNITS_PER_EM for number in drawing.attrib["viewBox"].split())
    drawing.attrib = {"viewBox": drawing.attrib["viewBox"]}
    _keep_only_shapes(drawing)
    _put_back_characters(drawing, stand_ins)
    ElementTree.register_namespace("", _SVG_NAMESPACE)
    svg = ElementTree.tostring(drawing, encoding="unicode")
    if width <= 0 or not 0 < height <= _MAX_HEIGHT or len(svg) > _MAX_SVG_CHARACTERS:
        return None
    return svg, width, -top, height + top


def _stand_ins_for(tex: str) -> dict[str, str]:
    """Gives each Chinese, Japanese or Korean character, which the formulas' font lacks, one that holds its place.

    If there are too few, or the script joins its letters, a character is still missing and the formula is refused.
    """
    wide = (one for one in dict.fromkeys(tex) if unicodedata.east_asian_width(one) in ("W", "F"))
    characters = (one for one in wide if visible(one) == one)
    return dict(zip(characters, (one for one in _STAND_INS if one not in tex), strict=False))


def _put_back_characters(drawing: ElementTree.Element, stand_ins: Mapping[str, str]) -> None:
    """Turns each stand-in's outline into text, which Qt draws in a font of the system."""
    characters = {_outline_of(stand_in): character for character, stand_in in stand_ins.items()}
    for glyph in drawing.findall(_GLYPHS):
        if character := characters.get(glyph.attrib["d"]):
            glyph.tag = f"{{{_SVG_NAMESPACE}}}text"
            glyph.attrib = {"id": glyph.attrib["id"], "font-size": str(_STAND_IN_WIDTH), "transform": "scale(1,-1)"}
            glyph.text = character


@cache
def _outline_of(character: str) -> str:
    (glyph,) = ElementTree.fromstring(mathra.tex_to_svg(character)).findall(_GLYPHS)
    return glyph.attrib["d"]


def _keep_only_shapes(element: ElementTree.Element) -> None:
    """Removes text, styles and anything that refers outside the drawing, so that showing it loads nothing."""
    for child in list(element):
        is_shape = child.tag.removeprefix(f"{{{_SVG_NAMESPACE}}}") in _SHAPES
        if is_shape and child.get("href", "#").startswith("#"):
            _keep_only_shapes(child)
        else:
            element.remove(child)
