"""Rewrites the TeX that models write where mathra would refuse it or draw it wrongly."""

import re
import unicodedata

# mathra draws these letters upright, so that an epsilon looks like "element of", and it cannot make them bold.
_GREEK_VARIANTS = {"epsilon": "EPSILON", "phi": "PHI", "vartheta": "THETA", "varrho": "RHO", "varpi": "PI"}
_BOLD_VARIANT = re.compile(r"\\(?:boldsymbol|bm) *(?:\{ *\\([a-z]+) *\}|\\([a-z]+))")
_COMMAND = re.compile(r"\\([A-Za-z]+|\\)")
_DEFINITION = re.compile(r"\\(?:def|newcommand|renewcommand|DeclareMathOperator)\b")
_REPLACEMENTS = {
    **{name: unicodedata.lookup(f"MATHEMATICAL ITALIC {letter} SYMBOL") for name, letter in _GREEK_VARIANTS.items()},
    **{name: rf"\mathbb{{{name}}}" for name in "CNQRZ"},
    **{name: rf"\operatorname{{{name}}}" for name in ("Cov", "Var", "diag", "sgn", "sign")},
    "bold": r"\mathbf",
    "cdotp": "·",
    "exist": r"\exists",
    "infin": r"\infty",
    "qed": r"\square",
}


def for_mathra(tex: str) -> str:
    # mathra takes a line feed before "e" for a `\ne` that JSON has mangled, and a tab before "o" for a `\to`.
    tex = re.sub(r"[\t\r\n]", " ", tex)
    if _DEFINITION.search(tex):  # The formula may give these names a meaning of its own.
        return tex
    tex = _BOLD_VARIANT.sub(_bold_variant, tex)
    return _COMMAND.sub(lambda command: _REPLACEMENTS.get(command[1], command[0]), tex)


def _bold_variant(match: re.Match[str]) -> str:
    letter = _GREEK_VARIANTS.get(match[1] or match[2])
    return unicodedata.lookup(f"MATHEMATICAL BOLD ITALIC {letter} SYMBOL") if letter else match[0]
