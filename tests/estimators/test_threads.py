import threading

import pytest
import scs  # noqa: F401  (cvxpy's solver loads a BLAS without threads, which must not count)
from threadpoolctl import threadpool_limits

from streambasis.core.threads import _blas, threaded_map


def test_jobs_run_side_by_side_once_each_and_come_back_in_order():
    _blas.cache_clear()
    meeting, done = threading.Barrier(2, timeout=30), []

    def job(number):
        if number < 2:
            meeting.wait()
        done.append(number)
        return -number

    with threadpool_limits(2), threaded_map() as run:
        assert list(run(job, range(200))) == [-number for number in range(200)]
        assert list(run(job, [])) == []
    assert sorted(done) == list(range(200))


@pytest.mark.parametrize("failing", [0, 1, 49])
def test_a_job_s_error_reaches_the_caller(failing):
    with threadpool_limits(2), pytest.raises(ZeroDivisionError), threaded_map() as run:
        list(run(lambda number: 1 / (number - failing), range(50)))
