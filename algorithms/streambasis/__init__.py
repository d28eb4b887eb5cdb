"""Learn a basis from a stream, and cluster with it."""

from streambasis.convex.online_cvxmf import OnlineConvexMF
from streambasis.core.spectral import spectral_labels
from streambasis.core.storage import load_model, save_model
from streambasis.subspace.olrsc import OLRSC

__all__ = ["OLRSC", "OnlineConvexMF", "load_model", "save_model", "spectral_labels"]
