import pytest


def pytest_addoption(parser):
    parser.addoption("--tiny", action="store_true", help="Run each benchmark once, on tiny input.")
    parser.addoption("--passes", type=int, default=1, help="Turns that each implementation takes.")


@pytest.fixture
def tiny(request):
    return request.config.getoption("--tiny")
