"""Every figure's caption. Its place in a paper is in results/places.py."""

_SPREAD = "Bands are one standard deviation over seeds."
_LEVELS = "A dashed level is the final value of a method that has no trace."
_MAP = (
    "Large markers are atoms and black crosses are representatives. t-SNE draws even a distant "
    "atom beside its nearest samples, so each title gives the atoms' remoteness: their median "
    "distance to the nearest sample, in units of the distance between neighbouring samples."
)

CAPTIONS = {
    "benchmarks": "Accuracy with the number of clusters given, and one setting for each method on "
    "all data sets. The numbers are NeighborCut's lead over the best rival, in points. Bars are "
    "one standard deviation over seeds.",
    "sensitivity": "Accuracy at each point of a grid of settings, a panel for each setting that "
    f"varies. The dashed level is the method's fixed setting. {_SPREAD}",
    "accuracy_time": "Mean accuracy against the time for fit and labels, as a geometric mean. A "
    "panel holds the methods of one table that ran on all the data sets named, and the papers' "
    "tables are joined by the controls. The line is the Pareto front: no method is both faster and "
    "more accurate than one named in bold. The CSV has each data set apart. The benchmarks' data "
    "sets shaped NeighborCut's design, which flatters it.",
    "recovery_map": "The share of the true subspaces' variance that each method's basis "
    "expresses. PCA is a control. White dots mark cells less than 0.05 above chance, which is "
    "a random basis of the same size. Grey cells have no finished run.",
    "recovery_convergence": "Expressed variance as the online methods see more samples, and each "
    f"method's processor time. {_LEVELS} {_SPREAD}",
    "rank_influence": "Recovery and accuracy for several sizes d of the basis. Dotted levels "
    f"are chance: d/p for a random basis, and the largest class's share. {_SPREAD}",
    "mixture_embedding": f"Gaussian mixtures, coloured by component. {_MAP}",
    "factorization_time": "Time against the number of samples. The online methods make the same "
    f"number of steps at every n. A curve ends where larger runs were skipped or failed. {_SPREAD}",
    "factorization_convergence": "Reconstruction error against time, with least-squares codes for "
    "every method. cvxMF starts from k-means, close to its final error; the right panel shows the "
    f"rest of its way. The clock is stopped while the error is measured. {_LEVELS} {_SPREAD}",
    "tracking": "How much of the present subspaces each basis holds, at the setting that did best "
    f"at another seed. {_SPREAD}",
    "streams": "Each method's clusters of held-out rows, at the setting that did best on other "
    f"data. {_SPREAD}",
    "memory": "The whole process, with the interpreter and the rows, on generated subspaces. The "
    "papers' methods have their papers' labelling.",
    "mnist_atoms": "Each method's atoms as images. Under an atom of online cvxMF stand the real "
    "samples that weigh most in it.",
    "pbmc_embedding": f"The samples of the data set named above the panels, by class. {_MAP}",
    "olrsc_theory": "OLRSC on generated subspaces, with λ3 fixed as its theorems assume. D is the "
    "basis, A sums the codes' outer products, g and f are the surrogate and the empirical loss, "
    "and G is the convex problem's gradient. Every stationary point has the loss of D = 0. The "
    f"turn is the largest angle between two successive points' spans. {_SPREAD}",
    "cvxmf_theory": "Online cvxMF on fresh uniform samples of a body in m = 3 dimensions, as its "
    "theorems assume. D holds its atoms and D* the best ones in the body, Δ is the difference of "
    f"their surrogates ĝ, and A sums the codes' outer products. {_SPREAD}",
}
