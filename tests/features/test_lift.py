import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from sklearn.datasets import make_blobs, make_circles
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from skshape import RadialLift

X = np.random.default_rng(0).normal(size=(40, 3))


@pytest.mark.parametrize(
    ("profile", "height"),
    [("squared", np.square), ("distance", abs), ("gaussian", lambda r: np.exp(-0.7 * r**2))],
)
def test_profiles_follow_their_definitions(profile, height):
    centers = [[0, 1, 2], [3, 0, -1]]
    lift = RadialLift(centers, profile=profile, gamma=0.7).fit(X)
    radii = np.linalg.norm(X[:, None] - centers, axis=2)
    assert_allclose(lift.transform(X), np.hstack([X, height(radii)]))
    assert_array_equal(lift.inverse_transform(lift.transform(X)), X)


def test_named_centers():
    assert_allclose(RadialLift().fit(X).centers_, [X.mean(axis=0)])
    assert_array_equal(RadialLift("origin").fit(X).centers_, [[0, 0, 0]])
    assert_array_equal(RadialLift([1, 2, 3]).fit(X).centers_, [[1, 2, 3]])
    drawn = set(map(tuple, RadialLift("random", 5, random_state=0).fit(X).centers_))
    assert len(drawn) == 5
    assert drawn <= set(map(tuple, X))
    blobs, _ = make_blobs(90, centers=[[0, 0], [5, 0], [9, 9]], cluster_std=0.1, random_state=0)
    found = RadialLift("kmeans", 3, random_state=0).fit(blobs).centers_
    assert_allclose(sorted(found.tolist()), [[0, 0], [5, 0], [9, 9]], atol=0.1)


@pytest.mark.parametrize("center", ["mean", "random", "kmeans"])
def test_row_order_does_not_matter(center):
    lift = RadialLift(center, 3, random_state=0)
    assert_allclose(lift.fit(X).transform(X), lift.fit(X[::-1]).transform(X))


def test_small_integers_do_not_wrap():
    lifted = RadialLift("origin").fit_transform(np.array([[200, 100]], dtype=np.uint8))
    assert_array_equal(lifted, [[200, 100, 50000]])


@pytest.mark.parametrize(("scale", "shift"), [(1e3, 0), (1e-3, 0), (1, [100, 0]), (1, 1e8)])
def test_default_gamma_ignores_units_and_offset(scale, shift):
    circles, y = make_circles(100, factor=0.1, noise=0.1, random_state=0)
    lift = RadialLift(profile="gaussian")
    bump = lift.fit_transform(circles * scale + shift)[:, 2:]
    assert_allclose(bump, lift.fit_transform(circles)[:, 2:], atol=1e-6)
    assert LinearSVC().fit(bump, y).score(bump, y) == 1


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_distances_survive_extreme_units(scale):
    lifted = RadialLift("origin", profile="distance").fit_transform([[3 * scale, 4 * scale]])
    assert_allclose(lifted[0, 2], 5 * scale)


@pytest.mark.parametrize("center", ["mean", "random", "kmeans"])
def test_constant_data(center):
    lift = RadialLift(center, 2, "gaussian").fit(np.full((9, 2), 0.1))
    assert lift.gamma_ == 1
    assert_allclose(lift.transform([[0.1, 1.1]])[0, 2:], np.exp(-1))


def test_parameters_set_after_fit_change_nothing():
    lift = RadialLift(profile="gaussian").fit(X)
    before = lift.transform(X)
    assert_array_equal(lift.set_params(gamma=9, profile="squared").transform(X), before)


def test_two_lifts_give_distinct_names():
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    twice = make_pipeline(RadialLift(), RadialLift("origin")).set_output(transform="pandas")
    assert list(twice.fit_transform(frame)) == ["a", "b", "c", "radiallift0", "radiallift1"]


def test_centers_in_a_frame_go_by_name():
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    assert_array_equal(RadialLift(frame[["c", "a", "b"]][:2]).fit(frame).centers_, X[:2])


@pytest.mark.parametrize(
    ("parameters", "data", "message"),
    [
        ({"center": "middle"}, X, "center must be one of"),
        ({"center": [1, 2]}, X, "the 3 columns of X"),
        ({"center": [1, 2, np.nan]}, X, "center contains NaN"),
        ({"center": "random", "n_centers": 41}, X, "more than n_samples=40"),
        ({"n_centers": 0}, X, "n_centers must be"),
        ({"profile": "cubic"}, X, "profile must be one of"),
        ({"gamma": "auto"}, X, "gamma must be"),
        ({"max_memory": 1e-9}, X, "more than max_memory"),
        ({}, [[0, 1], [2, np.nan]], r"NaN .* position \[1, 1\]"),
        ({}, np.ma.masked_equal([[0, 1], [2, 3]], 2), r"NaN .* position \[1, 0\]"),
        ({"center": "origin"}, np.float32([[1], [1e30]]), "row 1 overflows float32"),
    ],
)
def test_bad_input_is_named(parameters, data, message):
    with pytest.raises(ValueError, match=message):
        RadialLift(**parameters).fit_transform(data)


def test_sparse_input_and_wrong_widths_are_refused():
    with pytest.raises(TypeError, match="dense data is required"):
        RadialLift().fit(csr_array(X))
    with pytest.raises(ValueError, match="lifted rows have 4"):
        RadialLift().fit(X).inverse_transform(X)
