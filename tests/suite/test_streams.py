"""The streams' scenarios and scores, and the manual's walk through adding a tracker."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from streambasis_bench.datasets.generators import Samples
from streambasis_bench.datasets.scenarios import Scenario, lay_out
from streambasis_bench.tables.streams import cells_of

PAGE = (Path(__file__).parents[2] / "docs/streams.md").read_text("utf-8")
(SOURCE,) = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
WALK, FROM_A_FILE = map(yaml.safe_load, re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL))
NUMBERED = Samples(np.arange(1000.0)[:, None], np.arange(1000) % 10, [*"abcdefghij"])
SPY = """
import numpy as np
from streambasis_baselines import Method

class Spy:
    def partial_fit(self, X):
        with open("seen.txt", "a") as file:
            np.savetxt(file, X)

    def predict(self, X):
        return X[:, 0] // 1 % 2

SPY = Method("spy", lambda task: Spy(), ["streams"], takes_gaps=True)
"""


@pytest.mark.parametrize("name", ["shuffled", "sorted", "turnover", "own-order"])
def test_no_row_comes_twice_and_only_present_classes_are_asked_for(name):
    stream = lay_out(NUMBERED, Scenario(name, 12), 0)
    shown = stream.X[:, 0].astype(int)
    assert len(set(shown)) == len(shown) == stream.stops[-1]
    assert not set(shown) & set(np.concatenate(stream.questions)[:, 0])
    for stop, truth in zip(stream.stops, stream.truths, strict=True):
        present = shown[stop - 35 : stop] if name == "turnover" else shown[:stop]
        assert set(truth) <= set(shown[:stop] % 10)
        assert set(truth) >= set(present % 10) or name in ("own-order", "shuffled")
        assert name != "turnover" or len(set(truth)) == stream.n_clusters == 5


def test_the_manual_s_tracker_stands_among_the_committed_rivals(drive):
    Path("oja.py").write_text(SOURCE)
    targets = "results/paper/paper_tables/tracking.csv results/paper/figures/tracking.png"
    runs = drive("paper/streams", targets, **WALK, datasets="switch,jump", seeds=1)
    assert set(runs["method"][~runs["borrowed"]]) == {"oja"}
    assert not set(runs["seed"][runs["part"] == "design"]) & set(
        runs["seed"][runs["part"] == "test"]
    )
    cells = pd.read_csv("results/paper/paper_tables/tracking.csv")
    cells = cells.set_index(["dataset", "scenario", "metric", "method"]).sort_index()
    clean = cells.loc["switch", "clean", "ev"]["mean"]
    assert clean["oja+tuned"] > max(clean["oja"], 0.95) and clean["grouse+tuned"] > 0.95
    assert cells.loc[("switch", "half-missing", "ev", "oja"), "status"] == "skipped"
    assert cells.loc[("jump", "clean", "regain", "oja+tuned"), "mean"] < 100
    assert {"oja", "olrsc", "grasta"} < set(
        pd.read_csv("results/paper/figures/tracking.csv")["method"]
    )
    assert not Path("results/paper/streams/gaps.txt").read_text()


def test_a_file_keeps_its_order_and_its_gaps(drive):
    rows = [
        f"{row + 0.25},{'' if row % 7 == 3 else row % 5 + 0.5},{'ab'[row % 2]}"
        for row in range(200)
    ]
    Path("sensors.csv").write_text("\n".join(["first,second,state", *rows]))
    Path("spy.py").write_text(SPY)
    chosen = {"method_files": "spy.py", "methods": "spy,minibatch-kmeans", "datasets": "sensors"}
    untuned = {"streams": {"most_points": 1, "rivals": {"minibatch-kmeans": {"grid": []}}}}
    runs = drive("quick/streams", **FROM_A_FILE, **chosen, seeds=1, quick=untuned)
    assert runs[["method", "track", "status"]].to_numpy().tolist() == [
        ["minibatch-kmeans", "own-order", "skipped"],
        ["spy", "own-order", "ok"],
    ]
    assert runs["ari"][1] == 1
    first, second = np.loadtxt("seen.txt")[-runs["n_rows"].astype("Int64")[1] :].T
    assert (np.diff(first) > 0).all() and np.array_equal(np.isnan(second), first // 1 % 7 == 3)


def test_a_seed_that_never_regains_is_not_left_out_of_the_mean():
    usual = {"experiment": "tracking", "dataset": "switch", "track": "clean", "part": "test"}
    usual |= {"method": "a", "label": "A", "point": "", "status": "ok", "other_machine": False}
    usual |= dict.fromkeys(["ev", "n_rows", "fit_seconds", "label_seconds", "peak_mb"], 1.0)
    cells = cells_of(pd.DataFrame(usual | {"regain": [100, np.inf]}), "tracking")
    assert cells.query("metric == 'regain'")[["mean", "n_seeds"]].to_numpy().tolist() == [
        [np.inf, 2]
    ]
