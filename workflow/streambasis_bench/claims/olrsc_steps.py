"""The OLRSC paper's claims that small problems can settle, on its per-sample step."""

import copy
import pickle
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from streambasis import OLRSC
from streambasis.subspace.basis import update_basis
from streambasis.subspace.step import step, step_each
from streambasis_bench.claims import olrsc_objectives as olrsc
from streambasis_bench.claims.olrsc_objectives import Step
from streambasis_bench.claims.problems import RANK, unit_subspaces
from streambasis_bench.claims.verdicts import Finding, agrees, judged, relative_error, together


def _rank(D: np.ndarray) -> int:
    return int(np.linalg.matrix_rank(D, rtol=1e-6))


def one_sweep(per_sample: Step = step_each) -> Finding:
    Z = unit_subspaces(2000)
    settings, swept, exact = olrsc.paper_settings(Z), olrsc.random_start(Z), olrsc.random_start(Z)
    steps, ranks = per_sample(swept, settings, Z)[:3], []
    for z in Z:
        step(exact, settings._replace(exact=True), z[None])
        ranks.append(_rank(exact.D))
    finished = copy.deepcopy(swept)
    update_basis(finished, olrsc.lambda3(settings, len(Z)) / settings.lambda1, exact=True)
    reached, least = (olrsc.surrogate(each.D, settings, Z, *steps) for each in (swept, finished))
    loss, exact_loss = (olrsc.empirical_loss(each.D, settings, Z) for each in (swept, exact))
    left = reached / least - 1
    return judged(
        f"the last sweep leaves g_t {left:.1e} above its minimum; f_t is {loss:.4f}, against "
        f"{exact_loss:.4f} with exact updates; D has rank {_rank(swept.D)} of {RANK}, "
        f"while exact updates hold it at {min(ranks)} for {ranks.count(min(ranks)):,} of "
        f"{len(Z):,} steps and end at {ranks[-1]}",
        "g_t and f_t at most 1% above the exact update's",
        left <= 0.01 and loss <= 1.01 * exact_loss,
        f"With one sweep a sample, the loss ends at {loss / exact_loss:.0%} of the exact update's.",
    )


def gradient(mini_batch: Step = step) -> Finding:
    seen, Z = np.split(unit_subspaces(120), [100])
    # The missing factor would not show at the paper's λ1 = 1.
    state, settings = olrsc.random_start(Z), olrsc.paper_settings(Z, lambda1=2.0)
    step_each(state, settings, seen)
    D, h = state.D, 1e-5

    def codes(basis: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return olrsc.tight_codes(basis, settings, Z, step=mini_batch)

    def loss(basis: np.ndarray) -> float:
        return olrsc.losses(basis, settings, Z, *codes(basis)).mean()

    directions = np.random.default_rng(0).standard_normal((20, *D.shape)) / np.sqrt(D.size)
    numeric = np.array([loss(D + h * W) - loss(D - h * W) for W in directions]) / (2 * h)
    formula = np.tensordot(directions, olrsc.printed_gradient(D, Z, *codes(D)))
    corrected, printed = (relative_error(f * formula, numeric) for f in (settings.lambda1, 1))
    return replace(
        together(agrees("with the factor λ1", corrected), note=f"as printed {printed:.2f}"),
        finding=f"At λ1 = {settings.lambda1:g} the printed formula is {printed:.0%} off finite "
        f"differences, and {corrected:.0%} once it is multiplied by λ1.",
        caveat="after a correction",
    )


def memory(estimator: Callable[..., Any] = OLRSC) -> Finding:
    first, rest = np.split(unit_subspaces(20_000), [1000])
    paper = {"batch_size": 1, "lambda2": first.shape[1] ** -0.5, "assign_labels": "kmeans"}
    model = estimator(4, n_components=RANK, reservoir_size=256, random_state=0, **paper)
    # A pickle's length counts whatever the model holds, under any name.
    small, large = (len(pickle.dumps(model.partial_fit(rows))) for rows in (first, rest))
    return judged(
        f"{small:,} bytes after 1,000 samples and {large:,} after 20,000",
        "growth ≤ 1%",
        large <= 1.01 * small,
        f"Twenty times the samples change the stored state's size by {large / small - 1:.0%}.",
    )
