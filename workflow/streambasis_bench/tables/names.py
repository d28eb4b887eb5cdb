"""What readers see in place of ids."""

DATASETS = {
    "mushrooms": "Mushrooms",
    "dna": "DNA",
    "protein": "Protein",
    "protein-2871": "Protein (2,871 rows)",
    "usps": "USPS",
    "mnist": "MNIST",
    "mnist-7k": "MNIST-7K",
    "mnist-10k": "MNIST-10K",
    "mnist-20k": "MNIST-20K",
    "iris": "Iris",
    "iris-sklearn": "Iris (scikit-learn)",
    "wine": "Wine",
    "wine-sklearn": "Wine (scikit-learn)",
    "wine-standardized": "Wine (standardized)",
    "wine-sklearn-standardized": "Wine (scikit-learn, standardized)",
    "ionosphere": "Ionosphere",
    "20news": "20 Newsgroups",
    "pbmc": "PBMC",
    "pbmc-log": "PBMC (log)",
    "pbmc-3774": "PBMC-3774",
    "pbmc-3774-log": "PBMC-3774 (log)",
    "yaleb": "Yale B",
    "orl": "ORL",
    "coil20": "COIL20",
    "pendigits": "PenDigits",
    "cellbench-3": "CellBench-3",
    "cellbench-5": "CellBench-5",
    "hopkins155": "Hopkins155",
    "gas": "Gas",
    "keystroke": "Keystroke",
    "still": "Still",
    "switch": "Switch",
    "rotation": "Rotation",
    "motions": "Generated motions",
    "digits": "Digits",
    "digits-600": "Digits (600 rows)",
    "subspaces": "Generated subspaces",
    "separated": "Separated mixture",
    "synthetic": "Overlapping mixture",
}
STATUSES = {"no_data": "no data", "out_of_memory": "out of memory"}


def dataset_name(dataset: str) -> str:
    """A user's own data set keeps the name that they gave it."""
    return DATASETS.get(dataset, dataset)
