"""Which tables and figures Snakemake's targets ask for, so that nothing else is run."""

from collections.abc import Iterable
from pathlib import Path

from streambasis_bench.results.products import PRODUCTS

# The targets that need every run of the suite at that scale.
WHOLE = {"paper": ("all", "everything", "tables", "claims"), "quick": ("quick", "quick_tables")}


def of_series(series: str) -> list[str]:
    return [stem for stem, product in PRODUCTS.items() if product.series == series]


def asked_for(targets: Iterable[str], scale: str, series: str) -> list[str]:
    """The series' products that the targets name, or nothing if they need all its runs."""
    stems, asked = of_series(series), set()
    for target in targets:
        parts = Path(target).parts
        stem = "/".join([*parts[-2:-1], Path(target).stem])
        if target == "papers" and scale == "paper":
            asked |= {each for each in stems if PRODUCTS[each].of_papers}
        elif stem in PRODUCTS:
            asked |= {stem} if parts[-3:-2] == (scale,) else set()
        elif target in (*WHOLE[scale], series) or scale in parts[:-1]:
            return []
    return [stem for stem in stems if stem in asked]
