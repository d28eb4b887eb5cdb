"""Markdown and LaTeX, in which every text stays text."""

import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from streambasis.core.atomic import write_text

LABEL = re.compile(r"[A-Za-z0-9:._/-]+")
LATEX = str.maketrans(
    {
        **{character: "\\" + character for character in "&%$#_{}"},
        **{character: "{" + character + "}" for character in "[]*"},  # Special after \\.
        **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
        **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "–": "--"},
        **{"—": "---", "‘": "`", "’": "'", "“": "``", "”": "''", "…": r"\dots{}"},
    }
)
ACCENTED = {*map(chr, range(ord("À"), ord("ÿ") + 1)), *"ćčČěğłŁńňőœřśšŠşůűźżžŽ"} - {*"ÐÞðþ"}
MATHEMATICS = {
    **{"±": r"\pm", "†": r"\dagger", "‡": r"\ddagger", "≤": r"\le", "≥": r"\ge", "→": r"\to"},
    **{"‖": r"\|", "−": "-", "×": r"\times", "·": r"\cdot", "≈": r"\approx", "§": r"\S"},
    **{"ᵀ": "^T", "²": "^2", "³": "^3", "₁": "_1", "₂": "_2", "ℓ": r"\ell", "∞": r"\infty"},
    **{
        letter: "\\" + unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
        for letter in "αβγδεζηθικλμνξπρστυφχψω"
    },
    **{"Γ": r"\Gamma", "Δ": r"\Delta", "Λ": r"\Lambda", "Σ": r"\Sigma", "Ω": r"\Omega"},
}


class Bold(str):
    """A cell whose first line is set in bold. Its frame must have the dtype object."""


def markdown(tables: Mapping[str, pd.DataFrame], note: str = "") -> str:
    lines = []
    for heading, frame in tables.items():
        rows = [[markdown_text(cell) for cell in row] for row in _rows(frame)]
        rows.insert(1, ["---"] * frame.shape[1])
        lines += [
            f"## {markdown_text(heading)}",
            "",
            *(f"| {' | '.join(row)} |" for row in rows),
            "",
        ]
    return "\n".join([*lines, markdown_text(note)]).rstrip() + "\n"


def write_markdown(tables: Mapping[str, pd.DataFrame], path: Path, note: str = "") -> None:
    write_text(path, markdown(tables, note))


def read_markdown(path: Path) -> tuple[dict[str, pd.DataFrame], str]:
    """The tables and the note that `write_markdown` was given."""
    tables, note = {}, ""
    for block in path.read_text(encoding="utf-8").strip("\n").split("\n\n"):
        if block.startswith("## "):
            heading = _plain_text(block.removeprefix("## "))
        elif block.startswith("| "):
            rows = (line[2:-2].split(" | ") for line in block.split("\n"))
            head, _, *body = ([_plain_text(cell) for cell in row] for row in rows)
            tables[heading] = pd.DataFrame(body, columns=head, dtype=object)
        else:
            note = _plain_text(block)
    return tables, note


def write_latex(
    tables: Mapping[str, pd.DataFrame], path: Path, note: str = "", label: str = ""
) -> None:
    """Floats to be \\input by a document that loads booktabs and graphicx.

    `label` is for a file of one table. It cannot be escaped, so it must match `LABEL`.
    """
    if label and not LABEL.fullmatch(label):
        raise ValueError(f"a LaTeX label may hold letters, digits and :._/- only, not {label!r}")
    lines = [r"% Needs \usepackage{booktabs,graphicx}."]
    for heading, frame in tables.items():
        head, *body = (" & ".join(map(_latex_cell, row)) + r" \\" for row in _rows(frame))
        if footer := frame.attrs.get("footer_rows"):
            body.insert(-footer, r"\midrule")
        lines += [
            r"\begin{table}[htp]\centering",
            rf"\caption{{{_latex(heading)}}}" + (rf"\label{{{label}}}" if label else ""),
            r"\smallskip\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{'l' * frame.shape[1]}}}",
            *(r"\toprule", head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}}"),
            rf"\par\smallskip{{\footnotesize {_latex(note)}\par}}",
            r"\end{table}",
        ]
    write_text(path, "\n".join(lines) + "\n")


def _rows(frame: pd.DataFrame) -> list[list[str]]:
    rows = [frame.columns, *frame.to_numpy()]
    return [[cell if isinstance(cell, str) else str(cell) for cell in row] for row in rows]


def markdown_text(text: str) -> str:
    lines = re.sub(r"([\\`*_\[\]<>|&~$#])", r"\\\1", text).splitlines()
    if isinstance(text, Bold):
        lines[0] = f"**{lines[0]}**"
    return "<br>".join(lines)


def _plain_text(text: str) -> str:
    unmarked, is_bold = re.subn(r"^\*\*(.*?)\*\*(?=<br>|$)", r"\1", text)
    plain = re.sub(r"\\(.)|<br>", lambda found: found[1] or "\n", unmarked)
    return Bold(plain) if is_bold else plain


def _latex(text: str) -> str:
    """pdflatex stops at characters beyond its fonts, so those are written as code points."""

    def spell(character: str) -> str:
        if character in MATHEMATICS:
            return f"${MATHEMATICS[character]}$"
        typeset = " " <= character <= "~" or character in ACCENTED
        return character if typeset else f"U+{ord(character):04X}"

    return "".join(map(spell, " ".join(text.split()).translate(LATEX)))


def _latex_cell(text: str) -> str:
    lines = [_latex(line) for line in text.splitlines()]
    if isinstance(text, Bold):
        lines[0] = rf"\textbf{{{lines[0]}}}"
    if len(lines) < 2:
        return "".join(lines)
    return r"\begin{tabular}[t]{@{}l@{}}" + r" \\ ".join(lines) + r"\end{tabular}"
