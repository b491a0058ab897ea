"""Jobs on a real cluster of processes, which the test starts on the loopback address."""

import numpy as np
import pytest
from distributed import Client, LocalCluster
from joblib import parallel_config
from numpy.testing import assert_allclose, assert_array_equal

from skshape import DiagramKernel, LandmarkSVCCV, PersistenceDiagrams, PersistenceFeatures
from skshape.datasets import make_disk_and_ring
from skshape.metrics import pairwise_diagram_distances

CLOUDS = list(np.random.default_rng(0).random((300, 20, 3)))


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    options = {
        "host": "127.0.0.1",
        "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        "local_directory": str(tmp_path_factory.mktemp("dask")),
    }
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.fixture
def on_cluster(client):
    """Run a job under the Dask backend; return its result and the number of tasks it made."""

    def n_tasks():
        return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())

    def run(job):
        before = n_tasks()
        with parallel_config(backend="dask"):
            result = job()
        return result, n_tasks() - before

    return run


def test_clouds_go_out_in_batches(on_cluster):
    def job():
        return PersistenceFeatures(cache=False).fit_transform(CLOUDS)

    features, n_tasks = on_cluster(job)
    assert 2 <= n_tasks <= 32
    assert_array_equal(features, job())


@pytest.mark.filterwarnings("ignore:The best point lies on the edge")
def test_the_gamma_search(on_cluster):
    X, y = make_disk_and_ring(100, 140, r_inside=0.9, ring_noise=0.2, random_state=0)

    def job():
        return LandmarkSVCCV(Cs=[0.1, 10], gammas=[0.1, 1, 10], cv=3, random_state=0).fit(X, y)

    (search, n_tasks), local = on_cluster(job), job()
    assert n_tasks >= 2
    assert_array_equal(search.cv_results_["mean_test_score"], local.cv_results_["mean_test_score"])
    assert_allclose(search.decision_function(X), local.decision_function(X), atol=1e-9)


@pytest.mark.parametrize(
    "compare",
    [
        lambda diagrams: pairwise_diagram_distances(diagrams[:40], dimension=1),
        lambda diagrams: DiagramKernel().fit_transform(diagrams),
    ],
    ids=["distances", "kernel"],
)
def test_matrices(on_cluster, compare):
    diagrams = PersistenceDiagrams().fit_transform(CLOUDS)
    matrix, n_tasks = on_cluster(lambda: compare(diagrams))
    assert n_tasks >= 2
    assert_array_equal(matrix, compare(diagrams))
