"""Look for each row of the panel's test part in its design part, and print what is found.

Usage: python workflow/scripts/panel_overlap.py [MIRROR]
"""

import sys
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from streambasis_bench.datasets.catalog import Catalog, default_entries
from streambasis_bench.datasets.prepare import obtain


def row_signatures(X: Any) -> list[int]:
    """Equal for equal rows, and for varied rows also if their columns are in another order."""
    rows = sparse.csr_array(pd.get_dummies(X).to_numpy(float) if hasattr(X, "columns") else X)
    signatures = []
    for start, end in zip(rows.indptr, rows.indptr[1:], strict=False):
        values = rows.data[start:end].astype(np.float32)
        if len(np.unique(values)) > 10:  # Fewer, as in short texts, would agree by chance.
            signatures.append(hash(np.sort(values).tobytes()))
        else:
            signatures.append(hash((values.tobytes(), rows.indices[start:end].tobytes())))
    return signatures


def main(mirror: str | None = None) -> None:
    seen: dict[int, str] = {}
    catalog = Catalog.parse(default_entries())
    entries = [entry for entry in catalog.values() if entry.part and entry.files]
    for entry in sorted(entries, key=lambda entry: entry.part == "test"):
        signatures = row_signatures(obtain(entry, mirror)[0][""].X)
        if entry.part == "design":
            seen |= dict.fromkeys(signatures, entry.title)
        else:
            shared = Counter(seen[row] for row in signatures if row in seen)
            print(f"{entry.title}: {dict(shared) or 'no row of the design part'}")


if __name__ == "__main__":
    main(*sys.argv[1:])
