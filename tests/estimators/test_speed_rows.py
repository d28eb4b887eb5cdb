"""The benchmarks run, on small data, and say what each side reached. No time is judged."""

import pytest
from sklearn.datasets import load_digits
from sklearn.preprocessing import normalize

from streambasis_bench.speed import batch, measure, mini_batches, online

X, y = load_digits(return_X_y=True)


@pytest.mark.parametrize(
    ("benchmark", "n_rows", "same_result"),
    [
        (online.per_sample, 100, True),
        (mini_batches.mini_batch_threads, 1200, True),
        (batch.convex_mf, 200, True),
        (batch.spectral_step, 200, False),
        (batch.low_rank, 100, False),
        (batch.ssc, 100, False),
    ],
)
def test_rows_give_each_side_s_precision_and_quality(monkeypatch, benchmark, n_rows, same_result):
    monkeypatch.setattr(measure, "REPEATS", 1)
    monkeypatch.setattr(batch, "SSC_SAMPLES", 20)
    rows = list(benchmark(lambda name: (normalize(X[:n_rows]), y[:n_rows])))
    assert rows
    for row in rows:
        assert row.precision[0] == row.precision[1] in ("float32", "float64")
        assert all(row.quality)
        assert not same_result or row.quality[0] == row.quality[1]
