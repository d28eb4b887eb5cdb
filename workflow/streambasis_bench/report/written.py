"""What a folder's paper_tables/ and figures/ hold. A run may have made only some of them."""

from collections.abc import Collection, Mapping
from pathlib import Path

import pandas as pd

from streambasis.analysis.io.csv_files import read_csv
from streambasis_bench.claims.table import outcomes
from streambasis_bench.results.products import FIGURES, TABLES, Product
from streambasis_bench.tables.layout import read_cells

REPORTED = ("", "streams")  # The panel has pages of its own.
OF_A_CLAIM = [
    *("id", "claim", "verdict", "kind", "finding", "caveat"),
    *("source", "symbols", "measured", "threshold", "evidence"),
]


class Written:
    """`tables` and `figures` hold the numbers of those that have any.

    `claims` has the `outcome` of each: its verdict, or "not run". If `files` are named, the
    others are passed over, since an earlier run may have left them.
    """

    def __init__(self, folder: Path, files: Collection[Path] | None = None) -> None:
        self.folder = folder
        self._files = set(folder.glob("*/*.*") if files is None else files)
        self.tables = self._numbers("paper_tables", TABLES)
        numbers = self._numbers("figures", FIGURES)
        # A picture may be committed without its numbers, if those are somebody's data.
        self.figures = {
            name: numbers.get(name, pd.DataFrame(columns=["method"]))
            for name, product in FIGURES.items()
            if name in numbers or (product.series in REPORTED and self._is_bare_picture(name))
        }
        path = folder / "paper_tables/claims.csv"
        claims = read_csv(path, OF_A_CLAIM) if path in self._files else pd.DataFrame()
        claims = claims.reindex(columns=OF_A_CLAIM, fill_value="").astype(object)
        outcome = outcomes(claims)
        caveat = claims["caveat"].mask(claims["caveat"] == outcome, "")
        self.claims = claims.assign(outcome=outcome, caveat=caveat)

    def claims_of(self, paper: str) -> pd.DataFrame:
        claims = self.claims[self.claims["kind"] == "paper"]
        return claims[claims["id"].str.startswith(f"{paper}-")]

    def title(self, name: str) -> str:
        """That of the table or figure, or "" if it is not here."""
        if name in self.tables:
            return TABLES[name].title
        return FIGURES[name].title if name in self.figures else ""

    def _is_bare_picture(self, name: str) -> bool:
        picture = self.folder / "figures" / f"{name}.png"
        return picture in self._files and not picture.with_suffix(".csv").exists()

    def _numbers(self, kind: str, products: Mapping[str, Product]) -> dict[str, pd.DataFrame]:
        names = (name for name, product in products.items() if product.series in REPORTED)
        paths = (self.folder / kind / f"{name}.csv" for name in names)
        found = {path.stem: read_cells(path) for path in paths if path in self._files}
        return {name: numbers for name, numbers in found.items() if len(numbers)}
