"""Users' text as LaTeX that needs no package."""

import re
import unicodedata

_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"
_MATHEMATICS = {"≤": r"\leq", "≥": r"\geq", "≠": r"\neq", "≈": r"\approx", "∞": r"\infty", "−": "-"}


def _greek_command(letter: str) -> str:
    name = unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    return "\\" + (name.capitalize() if letter.isupper() else name)


_SIGNS = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    # After the \\ that ends a row, a [ or a * would be read as its argument.
    | {sign: f"{{{sign}}}" for sign in "[]*"}
    # pdfLaTeX stops at these, which are common in the names of experiments.
    | {sign: f"${command}$" for sign, command in (_MATHEMATICS | {g: _greek_command(g) for g in _GREEK}).items()}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
        "–": "--",
    }
)


def latex_text(text: str) -> str:
    # Two hyphens would be set as a dash.
    return "{}".join(part.translate(_SIGNS) for part in re.split(r"(?<=-)(?=-)", text))


def wrapped_latex(text: str, ems: int) -> str:
    """Set text in a box of that width. Lines break at spaces and signs, and else inside a word that could not fit."""
    words = re.split(r"(?<=[-_/@:>,=+|])(?=\S)", text)
    # A W is a little wider than an em.
    fits = ems - 1
    runs = (re.findall(rf"(?:\S{{0,{fits}}}\s)*\S{{1,{fits}}}\s*", word) for word in words)
    broken = r"\allowbreak{}".join(r"\penalty100{}".join(map(latex_text, parts)) for parts in runs)
    return rf"\parbox[t]{{{ems}em}}{{\raggedright {broken}\strut}}"
