import gc
import os
import socket
from pathlib import Path

import pytest

from paretoq_specs.options import spelled_as
from tests.launcher import Launcher
from tests.postgres import PROGRAMS, Postgres
from tests.stack import REDIS, Stack

NO_PUBLIC_DATA = "needs the public data files in PARETOQ_PUBLIC_DATA"


def pytest_report_header():
    return (
        f"Redis: {REDIS or 'no redis-server on PATH, so fakeredis stands in and the tests of durability are skipped'}"
    )


def pytest_collection_finish():
    """Looking for garbage among all that the tests import would take a good part of their time."""
    gc.freeze()
    gc.set_threshold(20_000)


def pytest_runtest_setup(item):
    if item.get_closest_marker("real_redis") and not REDIS:
        pytest.skip("needs redis-server on PATH")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _refuse_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _refuse_skip((yield))


def _refuse_skip(report):
    if report.skipped and os.environ.get("CI") and NO_PUBLIC_DATA not in str(report.longrepr):
        report.outcome, report.longrepr = "failed", f"in CI a skip is a failure: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def launcher():
    Stack.launcher = Launcher()
    # A job that never ends then leaves a core to other tests, and a worker loads only the kernels that it needs.
    Stack.defaults = {"threads": 1, "precompile": False}
    yield
    Stack.launcher.close()


@pytest.fixture(scope="session")
def service(service_on_sqlite):
    """One whole service, shared by the tests that break nothing."""
    return service_on_sqlite


@pytest.fixture(scope="session")
def service_on_sqlite(tmp_path_factory):
    with Stack(source_dir=tmp_path_factory.mktemp("source"), webhook_hosts="127.0.0.1", precompile=True) as stack:
        yield stack.start()


@pytest.fixture(scope="session")
def postgres():
    if not PROGRAMS:
        pytest.skip("needs PostgreSQL's initdb and postgres")
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def new_database_url(request, tmp_path_factory):
    """Gives the URL of an empty database, of the kind `sqlite` or `postgresql`."""

    def new(kind):
        if kind == "postgresql":
            return request.getfixturevalue("postgres").new_url()
        return f"sqlite:///{tmp_path_factory.mktemp('database')}/frontiers.sqlite3"

    return new


@pytest.fixture(params=["sqlite", "postgresql"])
def database_kind(request):
    return request.param


@pytest.fixture(scope="session")
def service_on_postgresql(new_database_url, tmp_path_factory):
    settings = {"source_dir": tmp_path_factory.mktemp("source"), "webhook_hosts": "127.0.0.1"}
    with Stack(database_url=new_database_url("postgresql"), **settings) as stack:
        yield stack.start()


@pytest.fixture
def either_service(request, database_kind):
    """The shared service, and then another like it on PostgreSQL."""
    return request.getfixturevalue(f"service_on_{database_kind}")


@pytest.fixture
def public_data():
    if not (folder := os.environ.get("PARETOQ_PUBLIC_DATA")):
        pytest.skip(NO_PUBLIC_DATA)
    return Path(folder)


@pytest.fixture
def dead_port():
    """A port of ours on which nothing listens, so that a command finds no service there."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture
def as_flags():
    """Messages name options as the command line does."""
    with spelled_as("flags"):
        yield
