"""Learn a basis from a stream, and cluster with it."""

from streambasis._olrsc import OLRSC
from streambasis._online_cvxmf import OnlineConvexMF
from streambasis._storage import load_model, save_model

__all__ = ["OLRSC", "OnlineConvexMF", "load_model", "save_model"]
