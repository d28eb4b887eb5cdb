"""OLRSC2: OLRSC whose atoms are LRR2's, made by PCP from all the data."""

from streambasis import OLRSC
from streambasis_baselines import Method
from streambasis_baselines.lrr2 import pcp_atoms

OLRSC2 = Method(
    "olrsc2",
    lambda task: OLRSC(
        task.n_clusters,
        n_epochs=2,
        batch_size=1,
        lambda2=task.n_features**-0.5,
        atoms=pcp_atoms,
        assign_labels="spectral",
        random_state=task.seed,
    ),
    experiments=("recovery_convergence",),
    label="OLRSC2",
    batch=True,
)
