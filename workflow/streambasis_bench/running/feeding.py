"""One run on a stream: feed `partial_fit` chunk by chunk, and examine it at the checkpoints."""

import time
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from streambasis_baselines import Method
from streambasis_bench.datasets.generators import Samples
from streambasis_bench.datasets.scenarios import Scenario, Stream, lay_out
from streambasis_bench.running.estimators import checked_labels
from streambasis_bench.running.family import peak_mb
from streambasis_bench.running.measures import expressed_variance
from streambasis_bench.running.records import Facts, Result

CHUNK_ROWS = 100


def stream_for(method: Method, samples: Samples, scenario: Scenario, seed: int) -> Stream:
    stream = lay_out(samples, scenario, seed)
    parts = [stream.X, *stream.questions]
    if stream.questions and min(stream.X.shape) > (method.max_features or np.inf):
        from sklearn.decomposition import PCA

        parts = list(map(PCA(method.max_features, random_state=0).fit(stream.X).transform, parts))
    X, *questions = (part.astype(method.dtype) for part in parts)
    return replace(stream, X=X, questions=questions)


def true_bases(samples: Samples, row: int) -> np.ndarray:
    if (bases := samples.bases_at(row) if samples.bases_at else samples.bases) is None:
        raise ValueError("the data set has neither `bases` nor `bases_at`")
    return bases


def feed(estimator: Any, stream: Stream, samples: Samples) -> Result:
    """Learning and answering are timed apart. A stream without questions is one for tracking."""
    learning = answering = 0.0
    answers, variances = [], []
    for checkpoint, (start, stop) in enumerate(pairwise([0, *stream.stops])):
        started, rows = time.perf_counter(), stream.X[start:stop]
        if stream.is_at_once:
            estimator.fit(rows)
        else:  # Of equal sizes, since some methods refuse a chunk of very few rows.
            for chunk in np.array_split(rows, -(-len(rows) // CHUNK_ROWS)):
                estimator.partial_fit(chunk)
        learning += (learned := time.perf_counter()) - started
        if stream.questions:
            asked = stream.questions[checkpoint]
            answers.append(checked_labels(estimator.predict(asked), len(asked)))
            answering += time.perf_counter() - learned
        else:
            bases = true_bases(samples, stop - 1)
            variances.append(expressed_variance(estimator.components_, bases))
    facts = Facts("ok", "", learning, answering, peak_mb(), switch=samples.switch)
    if not stream.questions:
        return Result(facts, {"stops": stream.stops, "variances": np.array(variances)})
    arrays = {"answers": np.concatenate(answers), "truths": np.concatenate(stream.truths)}
    return Result(facts, arrays | {"stops": stream.stops, "asked": np.array([*map(len, answers)])})
