import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# The matrices are small, so more BLAS threads only slow the tests down.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# The tests start hundreds of processes, and each would compile the whole package again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

# How long an example takes depends on what else the computer does.
UNTIMED = settings(deadline=None, suppress_health_check=[HealthCheck.too_slow], database=None)
settings.register_profile("quick", UNTIMED, derandomize=True, max_examples=40)
settings.register_profile("thorough", UNTIMED, derandomize=False, max_examples=2000)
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
    """Redis and a worker."""
    # Imported late, like all that loads NumPy.
    from tests.hosting.cluster import SECRET, Cluster, require

    require("redis-server")
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.start("redis", "worker")
        yield cluster
    assert not [log.name for log in cluster.folder.glob("*.log") if SECRET in log.read_text()]


@pytest.fixture
def redis(cluster):
    from ctdash.web.backend.hosted.store import connect
    from tests.waiting import until

    redis = connect(cluster.url)
    until(lambda: redis.exists("ctdash/workers"))
    return redis
