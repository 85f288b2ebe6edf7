import pytest

import causal_nb as cnb


@pytest.fixture(scope="session")
def alarm():
    return cnb.datasets.network("alarm")


@pytest.fixture(scope="session")
def alarm_rows(alarm):
    return alarm.sample(5000)
