import scipy.linalg  # noqa: F401  (so that its BLAS is among those limited)
from threadpoolctl import threadpool_info, threadpool_limits

from prefwidgets.threads import one_thread


def threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_of_two_blocks_that_overlap_the_last_to_end_lifts_the_limit():
    first, second = one_thread(), one_thread()
    with threadpool_limits(2, "blas"):
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert 1 in threads()
        second.__exit__(None, None, None)
        assert threads() == {2}
