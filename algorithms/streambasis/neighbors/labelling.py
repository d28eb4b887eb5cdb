"""Put a question to the model for every row of an input of any size."""

from collections.abc import Callable
from typing import Any

import numpy as np

from streambasis.core.lazy import is_dask_array, map_row_blocks
from streambasis.core.threads import blocks, threaded_map
from streambasis.neighbors.model import Model
from streambasis.neighbors.novelty import novelty
from streambasis.neighbors.rows import checked_block, checked_blocks
from streambasis.neighbors.sample import Sample, as_kept, blank

JOB_ROWS = 8192
Answer = Callable[..., np.ndarray]  # of the model, and of rows in its basis


class Question:
    """A function of input rows. It holds no kept row, so it is light enough to send to a worker."""

    def __init__(self, answer: Answer, sample: Sample, model: Model) -> None:
        self.answer, self.sample, self.model = answer, blank(sample), model

    def __call__(self, rows: Any) -> np.ndarray:
        Z = self.model.reduced(as_kept(self.sample, rows))
        return (
            novelty(self.model, Z, rows) if self.answer is novelty else self.answer(self.model, Z)
        )

    def of_block(self, block: Any) -> np.ndarray:
        """For a block of a Dask array, which may be large and has not been checked."""
        block = checked_block(block)
        return np.concatenate([self(block[part]) for part in blocks(block.shape[0], JOB_ROWS)])


def answers(question: Question, X: Any, report: Callable[[str], None] | None = None) -> Any:
    """The answers for all rows; lazy for a Dask array."""
    n, example = X.shape[0], question(np.zeros((1, X.shape[1])))
    if is_dask_array(X):
        return map_row_blocks(question.of_block, X, example.dtype, *example.shape[1:])
    result = np.empty((n, *example.shape[1:]), example.dtype)
    with threaded_map() as run:
        for rows, block in checked_blocks(X):
            if report:
                report(f"Labelling row {rows.start + 1:,} of {n:,}")
            parts = [block[part] for part in blocks(block.shape[0], JOB_ROWS)]
            result[rows] = np.concatenate(list(run(question, parts)))
    return result


def coordinates(model: Model, Z: np.ndarray) -> np.ndarray:
    return model.view.points(Z)
