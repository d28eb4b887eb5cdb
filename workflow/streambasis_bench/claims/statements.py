"""Every claim in words, in the order of the table."""

CLAIMS = {
    "olrsc-closed-form": "The closed forms for U*, h(Y, D) and step 2's u are optimal",
    "olrsc-coding": "Step 1, run to convergence, finds the best code and error",
    "olrsc-basis-step": "Repeated sweeps find the surrogate's minimum",
    "olrsc-one-sweep": "One sweep for each sample is enough (appendix C)",
    "olrsc-convex-gap": "The streamed UVᵀ solves the convex problem",
    "olrsc-bounded": "v, e, u, A/t, B/t, M and D stay bounded (Prop. 7)",
    "olrsc-gradient": "The loss has the gradient of Prop. 9",
    "olrsc-surrogate": "The surrogate meets the empirical and expected loss (Thm. 12, 14, 15)",
    "olrsc-step-rate": "D moves by O(1/t) a step (Prop. 13)",
    "olrsc-stationary": "The expected loss's gradient goes to 0 (Prop. 16, Thm. 17)",
    "olrsc-memory": "OLRSC's state does not grow with n",
    "olrsc-accuracy": "OLRSC is more accurate than ORPCA, LRR and SSC",
    "lrr-optimum": "Our LRR reaches the optimum",
    "pcp-optimum": "Our PCP reaches the optimum",
    "ssc-optimum": "Our SSC reaches the optimum",
    "ssc-affine-optimum": "Our affine SSC reaches the optimum",
    "lsr-optimum": "Our LSR's closed form is the optimum",
    "ensc-optimum": "Our EnSC reaches the optimum",
    "cvxmf-coding": "Our lasso reaches the optimum",
    "cvxmf-step": "Step 3 finds the best of all candidate sets",
    "cvxmf-hull": "Each atom is always a convex combination of the real samples in its set",
    "cvxmf-gap-rate": "The gap Δ_t to the best convex basis is O(t^(−2/(m+2))) (Lemma 2, Prop. A3)",
    "cvxmf-drift": "D* moves by O(1/t) a step, and Σ‖D − D*‖/(t + 1) converges (Prop. A4, Lemma 3)",
    "cvxmf-surrogate": "The surrogate converges to the expected loss (Lemma 4, Thm. 1)",
    "cvxmf-accuracy": "Online cvxMF loses at most 6.7 points to cvxMF",
    "cvxmf-time": "Online cvxMF's time does not grow with n, while cvxMF's does",
}
# These test our code, and say nothing for or against a paper.
SOLVER_CHECKS = (
    *("olrsc-closed-form", "olrsc-coding", "olrsc-basis-step"),
    *("lrr-optimum", "pcp-optimum", "ssc-optimum", "ssc-affine-optimum", "lsr-optimum"),
    *("ensc-optimum", "cvxmf-coding", "cvxmf-step", "cvxmf-hull"),
)
# The figure or table that shows a claim's evidence.
EVIDENCE = {
    **dict.fromkeys(["olrsc-bounded", "olrsc-surrogate"], "olrsc_theory"),
    **dict.fromkeys(["olrsc-step-rate", "olrsc-stationary"], "olrsc_theory"),
    **dict.fromkeys(["cvxmf-gap-rate", "cvxmf-drift", "cvxmf-surrogate"], "cvxmf_theory"),
    "olrsc-accuracy": "subspace_clustering",
    "cvxmf-accuracy": "matrix_factorization",
    "cvxmf-time": "factorization_time",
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
    "“Fails” means that a run contradicts the claim. A difference within noise is inconclusive, "
    "and so is a limit theorem that the runs do not show; for such a theorem, “holds” means only "
    "that the runs are consistent with it. A stand-in for a paper's data set decides no verdict. "
    "Optima come from cvxpy. Values joined by arrows are those at the ends of the last three "
    "decades of t. ± is two standard errors, or a slope's 95% interval."
)
