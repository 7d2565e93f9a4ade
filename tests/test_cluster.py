"""Independent work on a real Dask cluster, one of whose workers dies in the middle of it."""

import itertools
import os
import signal
from concurrent.futures import Executor

import numpy as np
import pytest

from algebra import LimitExceeded, PolynomialRing, limits
from algebra.runtime import checkpoint, parallel_map
from models import LatentClassModel, cell_bounds

distributed = pytest.importorskip("distributed")

PATIENCE = 600  # seconds; a worker may have to compile


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            dashboard_address=None,
            # Even without a dashboard the scheduler serves HTTP, by default on a fixed port.
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=str(tmp_path_factory.mktemp("dask")),
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


class Unlucky(Executor):
    """The cluster's executor, except that the worker that first runs the second piece is killed by it.

    Each finished piece leaves a file named by its number and its process, and so does the death.
    """

    def __init__(self, client, folder):
        self.executor, self.folder, self.submitted = client.get_executor(pure=False), folder, 0

    def submit(self, function, /, *arguments):
        self.submitted += 1
        number, folder = self.submitted, self.folder

        def piece(*arguments):
            result = function(*arguments)
            if number == 2 and not list(folder.glob("killed-*")):
                (folder / f"killed-{os.getpid()}").touch()
                os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
            (folder / f"done-{number}-{os.getpid()}").touch()
            return result

        return self.executor.submit(piece, *arguments)

    def processes(self, pattern):
        return {int(file.name.rpartition("-")[2]) for file in self.folder.glob(pattern)}


def primes():
    ring = PolynomialRing("x y z")
    gens = ["x^3 + 123456789/7*y*z - 1", "y^3 - 987654321*x*z + x", "z^2 + x*y/1000003 - y + 5"]
    return list(ring.ideal(gens).groebner_basis(order="lex"))


def multidegree_blocks():
    return list(LatentClassModel((3, 3, 3), classes=3).invariants(6))


def cells():
    counts = np.random.default_rng(0).poisson(1.5, (5, 5, 5))
    bounds = cell_bounds(counts, list(itertools.combinations(range(3), 2)))
    return bounds.lower.tolist(), bounds.upper.tolist()


@pytest.mark.parametrize("work", [primes, multidegree_blocks, cells])
def test_a_cluster_that_loses_a_worker_gives_the_local_result(client, tmp_path, work):
    expected = work()
    client.wait_for_workers(2, timeout=PATIENCE)
    executor = Unlucky(client, tmp_path)
    with limits(executor=executor, seconds=PATIENCE):
        assert work() == expected
    (killed,) = executor.processes("killed-*")
    rerun = executor.processes("done-2-*")
    assert rerun and killed not in rerun
    assert os.getpid() not in executor.processes("*")


def test_the_time_limit_reaches_the_workers_and_leaves_them_usable(client):
    def forever(_):
        while True:
            checkpoint()

    with limits(executor=client.get_executor(pure=False), seconds=PATIENCE):
        with pytest.raises(LimitExceeded, match="time limit"), limits(seconds=0.5):
            parallel_map(forever, range(2))
        assert parallel_map(abs, [-1, -2, -3]) == [1, 2, 3]
