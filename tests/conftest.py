from pathlib import Path

import pytest

SHARED = Path(__file__).parents[2] / "shared"

# A bare machine may lack these. Any other skip is a test that silently stopped running.
MAY_LACK = ("`shared`", "pdflatex", "LaTeX", "Java", "POSIX", "signals", "/dev/full", "compiled")


def _fail_if_unexpected(report):
    if report.skipped and not hasattr(report, "wasxfail"):
        reason = report.longrepr[2]
        if not any(thing in reason for thing in MAY_LACK):
            report.outcome, report.longrepr = "failed", f"Unexpected skip. {reason}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_if_unexpected((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_if_unexpected((yield))


@pytest.fixture(scope="session")
def shared():
    """Public data and MOA's predictions, which may not be redistributed with the project."""
    if not SHARED.is_dir():
        pytest.skip("needs the folder `shared` beside the checkout")
    return SHARED
