import pytest


def pytest_addoption(parser):
    parser.addoption("--tiny", action="store_true", help="Run each benchmark once, on tiny input.")


@pytest.fixture
def tiny(request):
    return request.config.getoption("--tiny")
