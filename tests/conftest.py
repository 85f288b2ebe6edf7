import os

import pytest

import causal_nb as cnb

# Test workers and notebook kernels run side by side, so each keeps to one thread.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(scope="session")
def alarm():
    return cnb.datasets.network("alarm")


@pytest.fixture(scope="session")
def alarm_rows(alarm):
    return alarm.sample(5000)
