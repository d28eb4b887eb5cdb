"""Every figure's name and caption. The rules read this too, so it imports nothing."""

_SPREAD = "Bands are one standard deviation over seeds."
_MAP = (
    "Large markers are atoms and black crosses are representatives. t-SNE draws even a distant "
    "atom beside its nearest samples, so each title gives the atoms' remoteness: their median "
    "distance to the nearest sample, in units of the distance between neighbouring samples."
)

CAPTIONS = {
    "accuracy_time": "Accuracy against the time for fit and labels, with one standard deviation "
    "over seeds. Up and to the left is better. Hollow markers were timed on another machine.",
    "recovery_map": "The share of the true subspaces' variance that each method's basis "
    "expresses. PCA is a control. Grey cells have no finished run.",
    "recovery_convergence": "Expressed variance as the online methods see more samples, with the "
    f"batch methods' final values as dashed levels, and each method's time. {_SPREAD}",
    "rank_influence": f"Recovery and accuracy for several sizes d of the basis. {_SPREAD}",
    "mixture_embedding": f"Gaussian mixtures, coloured by component. {_MAP}",
    "factorization_time": "Time against the number of samples. The online methods make the same "
    f"number of steps at every n. A curve ends where larger runs were skipped or failed. {_SPREAD}",
    "factorization_convergence": "Reconstruction error against time, with least-squares codes for "
    f"every method. The clock is stopped while the error is measured. {_SPREAD}",
    "mnist_atoms": "Each method's atoms as images. Under an atom of online cvxMF stand the real "
    "samples that weigh most in it.",
    "pbmc_embedding": f"The samples of the data set named above the panels, by class. {_MAP}",
    "olrsc_theory": "OLRSC on generated subspaces: the quantities that its theorems bound, its "
    f"surrogate g and empirical loss f, its step, and the gradient on held-out samples. {_SPREAD}",
    "cvxmf_theory": "Online cvxMF on the overlapping mixture, against the best basis D* in the "
    f"hull of all samples. Values of 0 cannot be drawn on these axes. {_SPREAD}",
}
