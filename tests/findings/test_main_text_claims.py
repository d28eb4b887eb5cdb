"""The rules for OLRSC's Figures 1, 2 and 3, on scores and times shaped like the real ones."""

import numpy as np
import pandas as pd
import pytest

from streambasis_bench.claims import main_text, recovery, speed


def recovered(figure, text):
    """OLRSC's scores by seed. Its rivals have 0.9."""
    return pd.DataFrame(
        {"form": form, "seed": seed, "method": method, "ev": ev, "scale": "paper"}
        for form, scores in (("figure", figure), ("text", text))
        for seed, own in enumerate(scores)
        for method, ev in (("OLRSC", own), ("ORPCA", 0.9), ("LRR", 0.9))
    )


AHEAD, BEHIND, UNCLEAR = [0.92, 0.93, 0.94], [0.88, 0.885, 0.89], [0.89, 0.93, 0.97]


@pytest.mark.parametrize(
    ("figure", "text", "verdict", "caveat"),
    [
        (AHEAD, AHEAD, "holds", ""),
        (AHEAD, BEHIND, "fails", "on the text's data only"),
        (BEHIND, AHEAD, "fails", ""),
        (UNCLEAR, AHEAD, "inconclusive", ""),
        ([0.99], [0.99], "inconclusive", ""),
    ],
)
def test_recovery_needs_a_lead_on_both_forms(figure, text, verdict, caveat):
    found = main_text.recovery(recovered(figure, text))
    assert (found.verdict, found.caveat) == (verdict, caveat)


@pytest.mark.parametrize(
    ("whole", "level", "verdict"),
    [
        ([0.9, 0.9], [0.5, 0.5], "holds"),
        ([0.9, 1.1], [0.5, 0.5], "inconclusive"),
        ([0.9, 11], [0.5, 2], "fails"),
        ([0.9, 11], [0.5, np.inf], "fails"),
        ([0.9, 11], [0.5, 0.9], "inconclusive"),
    ],
)
def test_speed_needs_two_orders_of_magnitude(whole, level, verdict):
    races = pd.DataFrame(
        {"corruption": [0.01, 0.5], "olrsc_seconds": whole, "level_seconds": level}
    )
    races = races.assign(lrr_seconds=100, lrr_ev=0.6, olrsc_ev=0.9, scale="paper")
    assert main_text.speed(races).verdict == verdict


def swept(column, scores, n_features=200):
    """All is well from the true rank up, but for these scores at the largest d and ρ."""
    rows = [
        {"n_components": d, "corruption": share, "seed": seed}
        | dict.fromkeys(["ev", "accuracy"], 0.99 if d >= 40 else 0.5)
        | ({column: score} if (d, share) == (180, 0.5) else {})
        for d in (20, 40, 180)
        for share in (0.1, 0.5)
        for seed, score in enumerate(scores)
    ]
    return pd.DataFrame(rows).assign(
        experiment="rank_influence", method="olrsc", n_features=n_features
    )


@pytest.mark.parametrize("column", ["ev", "accuracy"])
@pytest.mark.parametrize(
    ("scores", "verdict"),
    [(AHEAD, "holds"), (BEHIND, "fails"), (UNCLEAR, "inconclusive"), ([0.99], "inconclusive")],
)
def test_one_cell_decides_the_claim_on_d(column, scores, verdict):
    found = main_text.rank(swept(column, scores))
    assert found.verdict == verdict
    assert "From d = 40 up" in found.finding


def test_small_versions_show_their_numbers_and_decide_nothing():
    for found in (
        main_text.recovery(recovery.measure("quick")),
        main_text.speed(speed.measure("quick")),
        main_text.rank(swept("ev", BEHIND, n_features=40)),
    ):
        assert (found.verdict, found.caveat) == ("inconclusive", "not on the paper's data")
        assert "nan" not in found.measured
