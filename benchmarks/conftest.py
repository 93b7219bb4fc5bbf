import pytest


def pytest_addoption(parser):
    parser.addoption("--tiny", action="store_true", help="Run each benchmark once, on tiny input.")
    parser.addoption("--passes", type=int, default=1, help="Turns that each implementation takes.")


@pytest.fixture
def tiny(request):
    return request.config.getoption("--tiny")


def pytest_configure(config):
    """Raw times are of samples of different sizes, so show them only beside a saved run's."""
    config.option.benchmark_quiet = not config.option.benchmark_compare
    config.option.benchmark_group_by = "name"
    config.option.benchmark_columns = ["median", "min", "max", "iqr", "rounds"]


def pytest_terminal_summary(terminalreporter):
    reports = terminalreporter.stats.get("passed", [])
    if rounds := [fields for report in reports for _, fields in report.user_properties]:
        from benchmarks.publish import rates

        shown = rates(rounds)[["job", "size", "implementation", "threads", "rate", "unit"]]
        shown = shown.rename(columns={"rate": "a second"})
        terminalreporter.write_line(shown.to_string(index=False, float_format="{:,.0f}".format))
