import os
from pathlib import Path

import pytest
from hypothesis import settings

# The matrices are small, so more BLAS threads only slow the tests down.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.register_profile("thorough", max_examples=2000, deadline=None, database=None)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))

TESTS = Path(__file__).parent
# These go first, so that no worker starts a long file while the others have run out of work.
SLOW_FIRST = ("hosting", "browser", "test_docs.py", "test_install.py", "fitting", "cli", "exports", "web")
# Each worker may run a browser, a server and its jobs, which takes about 2 GB.
MOST_WORKERS = 4


def pytest_xdist_auto_num_workers(config):
    """Folders are spread over the cores. Named files and tests run at once, in this process."""
    if not any((config.invocation_params.dir / argument).is_dir() for argument in config.args):
        return 0

    from joblib import cpu_count  # Unlike xdist's own count, it heeds a container's limit.

    return min(cpu_count(), MOST_WORKERS)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    def rank(item):
        top = item.path.relative_to(TESTS).parts[0]
        return SLOW_FIRST.index(top) if top in SLOW_FIRST else len(SLOW_FIRST)

    items.sort(key=rank)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Imported late, like all that loads NumPy."""
    from tests.hosting.cluster import SECRET, Cluster, require

    require("redis-server")
    names = ("redis", "worker", "first", "second")
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.start(*names)
        yield cluster
    assert not [name for name in names if SECRET in cluster.log(name)]


@pytest.fixture
def redis(cluster):
    from ctdash.web.backend.hosted.store import connect
    from tests.waiting import until

    redis = connect(cluster.url)
    until(lambda: redis.exists("ctdash/workers"))
    return redis
