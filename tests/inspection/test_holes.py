import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from scipy.spatial.distance import cdist

from skshape import persistence
from skshape.datasets import make_disk_and_ring
from skshape.inspection import significant_holes

COLUMNS = ["dimension", "birth", "death", "lifetime", "p_value", "significant"]
X, _ = make_disk_and_ring(random_state=7)


def count(points, **options):
    return significant_holes(points, **options)["significant"].sum()


def circle(n):
    angles = np.linspace(0, 2 * np.pi, n, endpoint=False)
    return np.column_stack([np.cos(angles), np.sin(angles)])


def test_finds_the_one_hole_of_the_reference_sample():
    frame = significant_holes(X)
    assert list(frame) == COLUMNS
    assert_array_equal(frame[["birth", "death"]], persistence(X)[1])
    assert frame["significant"].tolist() == [True] + [False] * 43
    assert frame["p_value"].between(0, 1).all()
    assert count(X, alpha=1e-4) == 0


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.random((200, 2)),
        lambda rng: rng.normal(size=(200, 2)),
        lambda rng: rng.normal(size=(200, 8)),
        lambda rng: rng.normal(size=(200, 2)) + rng.uniform(-10, 10, (5, 2)).repeat(40, axis=0),
    ],
    ids=["uniform", "gaussian", "gaussian 8-D", "clustered"],
)
def test_noise_rarely_has_a_hole(draw):
    rng = np.random.default_rng(0)
    assert np.mean([count(draw(rng)) > 0 for _ in range(100)]) <= 0.05


def test_disk_and_ring_has_exactly_one():
    counts = [count(make_disk_and_ring(400, 560, random_state=seed)[0]) for seed in range(60)]
    assert np.mean(np.equal(counts, 1)) >= 0.95


def test_clean_shapes():
    assert count(circle(30)) == 1
    assert count(np.vstack([circle(30) + 3 * k for k in range(12)])) == 12
    assert count(np.vstack([circle(40), 1e-3 * circle(40) + 5])) == 2
    assert count(np.indices((12, 12)).reshape(2, -1).T * 0.1) == 0


@pytest.mark.parametrize("points", [np.empty((0, 2)), [[1, 2]], np.ones((9, 3)), [[0], [1], [5]]])
def test_no_loops_give_an_empty_frame(points):
    frame = significant_holes(points)
    assert frame.empty
    assert frame.dtypes.equals(significant_holes(X).dtypes)


@pytest.mark.parametrize(
    "changed", [X * 1e-200, X * 1e200, X + 1e5, X[::-1], np.vstack([X, X]), X.tolist()]
)
def test_p_values_ignore_units_order_and_repeats(changed):
    assert_allclose(significant_holes(changed)["p_value"], significant_holes(X)["p_value"], 1e-6)


def test_precomputed_distances():
    distances = cdist(X, X)
    assert_frame_equal(significant_holes(distances, metric="precomputed"), significant_holes(X))
    with pytest.raises(ValueError, match="never dies"):
        significant_holes(np.where(distances < 0.5, distances, np.inf), metric="precomputed")


def test_subsample_is_seeded_and_ignores_row_order():
    first = significant_holes(X[100:], max_points=70, random_state=0)
    assert_frame_equal(first, significant_holes(X[:99:-1], max_points=70, random_state=0))
    assert not first.equals(significant_holes(X[100:], max_points=70, random_state=1))
    assert first["significant"].sum() == 1
    assert count(cdist(X[100:], X[100:]), metric="precomputed", max_points=70, random_state=0) == 1


@pytest.mark.parametrize(
    ("points", "options", "cause"),
    [
        (X, {"alpha": 0}, "alpha"),
        (X, {"alpha": 1}, "alpha"),
        (X, {"max_points": 0}, "max_points"),
        (X, {"random_state": "a"}, "random_state"),
        ([[0, np.nan]], {}, "NaN"),
        ([1, 2, 3], {}, "2-D"),
    ],
)
def test_bad_input_is_named(points, options, cause):
    with pytest.raises(ValueError, match=cause):
        significant_holes(points, **options)
