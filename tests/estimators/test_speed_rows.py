"""A benchmark runs, on small data, and says what each side reached. No time is judged."""

from sklearn.datasets import load_digits
from sklearn.preprocessing import normalize

from streambasis_bench.speed import measure, online


def test_rows_give_each_side_s_precision_and_quality(monkeypatch):
    monkeypatch.setattr(measure, "REPEATS", 1)
    X, y = load_digits(return_X_y=True)
    rows = list(online.per_sample(lambda name: (normalize(X[:100]), y[:100])))
    assert len(rows) == 4
    for row in rows:
        assert row.precision == ("float64", "float64")
        assert row.quality[0] == row.quality[1] != ""
