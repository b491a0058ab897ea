"""The figures that the gallery's five studies rest on."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_iris, make_circles, make_moons
from sklearn.metrics import classification_report, confusion_matrix
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.model_selection import GridSearchCV, cross_val_predict, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC

from skshape import (
    DiskRingGenerator,
    LandmarkRBFFeatures,
    PersistenceFeatures,
    RadialLift,
    persistence,
)
from skshape.datasets import make_blob_and_ring, make_two_disks


def lifted(*args, C=1, **kwargs):
    return make_pipeline(RadialLift(*args, **kwargs), LinearSVC(C=C, max_iter=10000))


class TestDiskInRing:
    X, y = DiskRingGenerator(random_state=7).generate()

    def test_the_data(self):
        assert_allclose(self.X[0], [-0.24324219137152386, -0.24353417660147103], rtol=1e-14)
        assert_allclose(self.X[-1], [0.9347627701690276, 0.19393735142326615], rtol=1e-14)
        assert_array_equal(self.y, [0] * 100 + [1] * 140)

    def test_betti_numbers(self):
        counts = [persistence(self.X).betti(scale) for scale in (0.05, 0.15, 0.4, 0.8)]
        assert counts == [(120, 0), (12, 5), (2, 1), (1, 0)]

    def test_the_main_loop(self):
        loops = persistence(self.X)[1]
        assert len(loops) == 44
        assert_allclose(loops[0], [0.291, 0.645], atol=5e-4)
        assert_allclose(np.diff(loops[:2]).ravel(), [0.354, 0.089], atol=5e-4)
        assert_allclose(persistence(self.X[self.y == 1])[1][0], [0.291, 1.580], atol=5e-4)

    def test_a_line_scores_the_majority_rate(self):
        assert LinearSVC(max_iter=10000).fit(self.X, self.y).score(self.X, self.y) == 140 / 240

    def test_the_lift_separates(self):
        model = lifted("origin").fit(self.X, self.y)
        assert model.score(self.X, self.y) == 1
        assert_allclose(model[-1].coef_[0, :2], [0.016, 0.020], atol=1e-3)
        assert model[-1].coef_[0, 2] == pytest.approx(2.53, abs=5e-3)

    def test_the_rbf_boundary_is_a_circle_in_the_gap(self):
        svc = SVC(C=1, gamma=2).fit(self.X, self.y)
        assert svc.score(self.X, self.y) == 1
        assert_array_equal(svc.n_support_, [8, 9])
        radii, angles = np.linspace(0, 1.2, 121), np.linspace(0, 2 * np.pi, 24)
        rays = [np.outer(radii, [np.cos(angle), np.sin(angle)]) for angle in angles]
        crossings = np.array([radii[svc.predict(ray).argmax()] for ray in rays])
        assert 0.35 < crossings.min() < crossings.max() < 1
        assert np.ptp(crossings) < 0.1

    def test_shuffled_labels(self):
        shuffled = np.random.default_rng(0).permutation(self.y)
        assert_array_equal(
            PersistenceFeatures(cache=False).fit_transform(self.X, shuffled),
            PersistenceFeatures(cache=False).fit_transform(self.X, self.y),
        )
        narrow, wide = (SVC(C=C, gamma=g).fit(self.X, shuffled) for C, g in [(1000, 2000), (1, 2)])
        assert narrow.score(self.X, shuffled) == pytest.approx(1.00, abs=0.005)
        assert wide.score(self.X, shuffled) == pytest.approx(0.60, abs=0.03)


def test_blob_in_ring_any_centre_will_do():
    fresh = make_blob_and_ring(2000, 2000, random_state=100)
    plain, lifts = [], []
    for seed in range(20):
        X, y = make_blob_and_ring(random_state=seed)
        plain.append(LinearSVC().fit(X, y).score(*fresh))
        lifts.append(lifted("random", random_state=seed).fit(X, y).score(*fresh))
    assert np.mean(plain) == pytest.approx(0.52, abs=0.03)
    assert np.mean(lifts) == pytest.approx(0.90, abs=0.02)
    assert min(lifts) > 0.85


def test_two_disks_need_two_bumps():
    centers = [[-0.7, 0], [0.7, 0]]
    fresh = make_two_disks(4000, random_state=100)

    def accuracy(model, n_draws=8):
        draws = (make_two_disks(random_state=seed) for seed in range(n_draws))
        return np.mean([model.fit(X, y).score(*fresh) for X, y in draws])

    assert accuracy(LinearSVC()) == pytest.approx(0.54, abs=0.03)
    both = accuracy(lifted(centers))
    assert both == pytest.approx(0.73, abs=0.02)
    assert accuracy(lifted(centers[0])) == pytest.approx(both, abs=0.005)
    assert np.linalg.matrix_rank(RadialLift(centers).fit_transform(fresh[0])) == 3
    assert accuracy(lifted(centers, profile="gaussian", gamma=4, C=10)) == pytest.approx(
        0.975, abs=0.01
    )
    search = GridSearchCV(SVC(), {"gamma": [1, 3, 10], "C": [1, 10, 100]}, cv=3)
    assert accuracy(search, n_draws=2) == pytest.approx(0.97, abs=0.015)


def test_a_gaussian_bump_separates_circles_as_the_rbf_kernel_does():
    X, y = make_circles(100, factor=0.1, noise=0.1, random_state=0)
    model = lifted("origin", profile="gaussian", gamma=1).fit(X, y)
    assert_allclose(model[0].transform(X)[:, 2], np.exp(-(X**2).sum(axis=1)))
    assert model.score(X, y) == SVC().fit(X, y).score(X, y) == 1


def test_a_cubic_kernel_separates_irises():
    X, y = load_iris(return_X_y=True)
    train, test, y_train, y_test = train_test_split(X[:, [0, 3]], y, test_size=0.2, random_state=42)
    cubic = {"kernel": "poly", "degree": 3, "gamma": 0.1, "coef0": 1}
    features = LandmarkRBFFeatures(n_landmarks=10, landmarks="pivoted", random_state=0, **cubic)
    for model in (SVC(**cubic), make_pipeline(features, LinearSVC())):
        assert model.fit(train, y_train).score(test, y_test) == 1
    Z = features.transform(test)
    assert_allclose(Z @ Z.T, (0.1 * test @ test.T + 1) ** 3, rtol=1e-5)


class TestLandmarks:
    iris = load_iris(as_frame=True)
    X, y = iris.data, iris.target.map(dict(enumerate(iris.target_names)))

    @pytest.mark.parametrize("kernel", ["rbf", "poly", "linear"])
    def test_features_are_similarities_to_every_training_row(self, kernel):
        train, rest = self.X[::10], self.X[1::10]
        features = LandmarkRBFFeatures(landmarks="all", kernel=kernel, gamma=0.5, whiten=False)
        expected = pairwise_kernels(rest, train, kernel, filter_params=True, gamma=0.5)
        assert_allclose(features.fit(train).transform(rest), expected, atol=1e-12)

    def test_within_two_flowers_of_the_svc(self):
        model = make_pipeline(LandmarkRBFFeatures(landmarks="all"), LinearSVC())
        theirs, ours = (cross_val_predict(each, self.X, self.y) for each in (SVC(), model))
        assert confusion_matrix(self.y, theirs).trace() == 145
        assert confusion_matrix(self.y, ours).trace() >= 143
        assert classification_report(self.y, ours, output_dict=True)["setosa"]["f1-score"] == 1

    def test_a_small_sigma_overfits(self):
        train, fresh = (make_moons(n, noise=0.25, random_state=n) for n in (120, 1000))
        wide, narrow = (
            make_pipeline(LandmarkRBFFeatures(landmarks="all", gamma=0.5 / sigma**2), LinearSVC())
            for sigma in (0.5, 0.02)
        )
        assert narrow.fit(*train).score(*train) == 1
        assert narrow.score(*fresh) < 0.75 < 0.9 < wide.fit(*train).score(*fresh)
