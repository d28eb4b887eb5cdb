"""Every claim in words, in the order of the table."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Statement:
    """A claim without a paper tests our code, and says nothing for or against one."""

    claim: str
    paper: str = ""
    source: str = ""  # the place in that paper
    symbols: str = ""
    evidence: str = ""  # the figure or table that shows it


OLRSC, CVXMF = "OLRSC", "Online cvxMF"
_BASIS = "D is the learned basis after t samples."
_LOSSES = (
    "The surrogate g_t is the mean loss with each sample's code as first computed; the empirical "
    "loss f_t codes every sample again."
)
_RECOVERY = (
    "Expressed variance is the share of the true subspaces that a learned basis captures, and ρ "
    "the share of corrupted entries."
)
_BEST_ATOMS = "D holds the atoms after t steps, and D* the best ones anywhere in the data's range."
_CONVEX_SURROGATE = "The surrogate ĝ_t is the mean loss with each sample's code as first computed."

CLAIMS = {
    "olrsc-closed-form": Statement(
        "The closed forms for U*, h(Y, D) and step 2's u are optimal",
        symbols="U* holds the best coefficients that make the basis D from the samples Y, h is "
        "their cost, and u is one sample's row.",
    ),
    "olrsc-coding": Statement("Step 1, run to convergence, finds the best code and error"),
    "olrsc-basis-step": Statement("Repeated sweeps find the surrogate's minimum"),
    "olrsc-identity": Statement(
        "Step 1's codes give ⟨∇f(D), D⟩ = −E‖v‖² at any D",
        symbols="The left side is the slope of the mean loss f as the basis D is scaled up, and "
        "E‖v‖² is the codes' mean squared length.",
    ),
    "olrsc-recovery": Statement(
        "OLRSC recovers corrupted subspaces better than ORPCA and LRR",
        OLRSC,
        "Main text, Figure 1",
        "The scores are expressed variances: the share of the true subspaces that a learned basis "
        "captures.",
        "recovery_map",
    ),
    "olrsc-speed": Statement(
        "OLRSC is orders of magnitude faster than LRR",
        OLRSC,
        "Main text, Figure 2",
        _RECOVERY,
        "recovery_convergence",
    ),
    "olrsc-rank": Statement(
        "Any size d of the basis suffices, from the true rank up",
        OLRSC,
        "Main text, Figure 3",
        _RECOVERY,
        "rank_influence",
    ),
    "olrsc-accuracy": Statement(
        "OLRSC is more accurate than ORPCA, LRR and SSC",
        OLRSC,
        "Main text, Table 2; supplement, Table 4",
        "A lead is a difference of accuracies, in percentage points.",
        "subspace_clustering",
    ),
    "olrsc-memory": Statement(
        "OLRSC's state does not grow with n",
        OLRSC,
        "Main text, abstract",
        "n is the number of samples. The state is what the method carries from one to the next.",
    ),
    "olrsc-one-sweep": Statement(
        "One sweep for each sample is enough",
        OLRSC,
        "Supplement, appendix C",
        f"A sweep updates each atom of the basis D once. {_LOSSES}",
    ),
    "olrsc-convex-gap": Statement(
        "As the stream grows, X = UVᵀ meets the convex problem's first-order condition",
        OLRSC,
        "Main text, remark after Theorem 1",
        "X expresses each of the t samples by the others, and has rank at most d, the size of the "
        "basis. G is the gradient in X of the fit to the data. At an optimum its largest singular "
        "value, ‖G‖₂, is at most 1.",
        "olrsc_theory",
    ),
    "olrsc-bounded": Statement(
        "v, e, u, A/t, B/t, M and D stay bounded",
        OLRSC,
        "Supplement, Proposition 7",
        f"{_BASIS} A sample z has a code v, a sparse error e and coefficients u. A, B and M sum "
        "vvᵀ, (z − e)vᵀ and zuᵀ over the samples. λ1 weighs the fit, and λ3 ties D to M.",
        "olrsc_theory",
    ),
    "olrsc-gradient": Statement(
        "The loss has the gradient that the paper prints",
        OLRSC,
        "Supplement, Proposition 9",
        "λ1 is the weight of the fit in the loss.",
    ),
    "olrsc-surrogate": Statement(
        "The surrogate converges, and meets the empirical and the expected loss",
        OLRSC,
        "Supplement, Theorems 12, 14 and 15",
        f"{_LOSSES} Held-out samples give the expected loss. λ3 ties the basis to the samples.",
        "olrsc_theory",
    ),
    "olrsc-step-rate": Statement(
        "D moves by O(1/t) a step",
        OLRSC,
        "Supplement, Proposition 13",
        f"{_BASIS} O(1/t) is a slope of −1 on log-log axes. λ3 ties D to the samples.",
        "olrsc_theory",
    ),
    "olrsc-stationary": Statement(
        "D converges to a stationary point of the expected loss",
        OLRSC,
        "Main text, Theorem 1; supplement, Theorem 17",
        f"{_BASIS} It is stationary if the gradient ∇f of the expected loss is 0. E‖v‖² is the "
        "codes' mean squared length. λ3 ties D to the samples.",
        "olrsc_theory",
    ),
    "lrr-optimum": Statement("Our LRR reaches the optimum"),
    "pcp-optimum": Statement("Our PCP reaches the optimum"),
    "ssc-optimum": Statement("Our SSC reaches the optimum"),
    "ssc-affine-optimum": Statement("Our affine SSC reaches the optimum"),
    "lsr-optimum": Statement("Our LSR's closed form is the optimum"),
    "ensc-optimum": Statement("Our EnSC reaches the optimum"),
    "cvxmf-coding": Statement("Our lasso reaches the optimum"),
    "cvxmf-step": Statement(
        "Step 3 finds the best of all candidate sets",
        symbols=f"{_CONVEX_SURROGATE} Rr offers a sample to its own atom's set, and Ru to any.",
    ),
    "cvxmf-hull": Statement(
        "Each atom is always a convex combination of the real samples in its set",
        symbols="Rr offers a sample to its own atom's set, and Ru to any.",
    ),
    "cvxmf-gap-rate": Statement(
        "The gap Δ_t to the best convex basis is O(t^(−2/(m+2)))",
        CVXMF,
        "Supplement, Lemma 2 and Proposition A3",
        f"{_BEST_ATOMS} Δ_t is the difference of their mean losses under the codes so far, m is "
        "the number of features, and A sums the codes' outer products.",
        "cvxmf_theory",
    ),
    "cvxmf-drift": Statement(
        "D* moves by O(1/t) a step, and Σ‖D − D*‖/(t + 1) converges",
        CVXMF,
        "Supplement, Proposition A4 and Lemma 3",
        f"{_BEST_ATOMS} O(1/t) is a slope of −1 on log-log axes.",
        "cvxmf_theory",
    ),
    "cvxmf-surrogate": Statement(
        "The surrogate converges to the expected loss",
        CVXMF,
        "Supplement, Lemma 4",
        f"{_CONVEX_SURROGATE} The expected loss is that of a new sample after t steps.",
        "cvxmf_theory",
    ),
    "cvxmf-accuracy": Statement(
        "Online cvxMF loses at most 6.7 points to cvxMF",
        CVXMF,
        "Supplement, section S.4 and Table 1",
        "Purity is the percentage of samples in their cluster's largest class.",
        "matrix_factorization",
    ),
    "cvxmf-time": Statement(
        "Online cvxMF's time does not grow with n, while cvxMF's does",
        CVXMF,
        "Supplement, section S.4; poster, Figure 5",
        "n is the number of samples. A slope of 1 means time in proportion to n.",
        "factorization_time",
    ),
}
KINDS = {
    "method": "Claims of added methods",
    "paper": "The papers' claims",
    "solver": "Checks of our own solvers",
}
# The plain sentence of a check that only compares a result with its reference.
AGREEMENT = {
    "holds": "The result agrees with its reference.",
    "fails": "The result misses its reference.",
    "inconclusive": "The check did not finish.",
}
NOTE = (
    "“Fails” means that a run contradicts the claim, or that an argument in the manual does and "
    "the runs bear it out. Noise never counts for a claim: a rule must be met with two standard "
    "errors over the seeds to spare. For a limit theorem, “holds” means only that the runs are "
    "consistent with it. A stand-in for a paper's data set decides no verdict. Optima come from "
    "cvxpy. A decade is a stretch in which the number of steps t grows tenfold, and values joined "
    "by arrows are those at the ends of the last three. ± is two standard errors, or a slope's 95% "
    "interval if that is wider."
)
