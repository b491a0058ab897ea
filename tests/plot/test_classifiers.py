import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC

from skshape import LandmarkRBFFeatures, LandmarkSVC, RadialLift
from skshape.datasets import make_disk_and_ring
from skshape.plot import BoundaryDisplay, LiftDisplay, TopologyDisplay

X, y = make_disk_and_ring(random_state=7)
SVM = SVC(gamma=2).fit(X, y)


def boundary(estimator, rows=X, labels=y, **options):
    return BoundaryDisplay.from_estimator(estimator, rows, labels, grid_resolution=60, **options)


def vertices(contours, level=0):
    return contours.get_paths()[level].vertices


def test_the_lines_lie_where_the_decision_function_says():
    display = boundary(SVM)
    assert_allclose(SVM.decision_function(vertices(display.boundaries_[0])), 0, atol=0.01)
    for level, value in enumerate([-1, 1]):
        assert_allclose(SVM.decision_function(vertices(display.margins_, level)), value, atol=0.01)
    assert_array_equal(display.support_.get_offsets(), SVM.support_vectors_)
    assert "17 support vectors" in [text.get_text() for text in display.legend_.get_texts()]


def test_parts_can_be_left_out():
    display = boundary(SVM, labels=None, margins=False, support=False, legend=False)
    assert (display.margins_, display.legend_) == (None, None)
    assert len(display.support_.get_offsets()) == 0


@pytest.mark.parametrize("scale", [1e-4, 1e4])
def test_the_range_follows_each_columns_units(scale):
    rows = X * [scale, 1] + 5
    display = boundary(make_pipeline(StandardScaler(), SVC()).fit(rows, y), rows)
    assert_allclose(np.ptp(display.grid, axis=(0, 1)), 1.2 * np.ptp(rows, axis=0))


def test_support_vectors_are_traced_back_through_a_search_and_its_pipeline():
    table = pd.DataFrame(100 * X + 7, columns=["$_$", "b"])
    swap = make_column_transformer((StandardScaler(), ["b", "$_$"]))  # has no inverse
    search = GridSearchCV(make_pipeline(swap, SVC()), {"svc__C": [1]}, cv=2).fit(table, y)
    display = boundary(search, table)
    assert_array_equal(display.support, table.iloc[search.best_estimator_[-1].support_])
    assert display.ax_.get_xlabel() == "$_$"
    display.figure_.canvas.draw()
    assert len(boundary(search, table + 1).support) == 0
    with pytest.raises(ValueError, match="but the fit saw"):
        boundary(search, table[["b", "$_$"]])


def test_landmarks_are_shown_in_the_datas_units():
    features = LandmarkRBFFeatures(n_landmarks=9, landmarks="kmeans", random_state=0)
    model = make_pipeline(StandardScaler(), features, LinearSVC()).fit(50 * X, y)
    assert_allclose(model[0].transform(boundary(model, 50 * X).support), features.landmarks_)
    model = LandmarkSVC(n_landmarks=20, random_state=0).fit(X, y)
    display = boundary(model)
    assert_allclose(display.support, model.landmarks_)
    assert display.margins_ is not None


@pytest.mark.parametrize("threshold", [0.5, 0.95])
def test_a_probabilistic_boundary_follows_the_threshold_and_has_no_margins(threshold):
    model = (
        GaussianNB()
        if threshold == 0.5
        else FixedThresholdClassifier(GaussianNB(), threshold=threshold)
    )
    display = boundary(model.fit(X, y))
    on_line = model.predict_proba(vertices(display.boundaries_[0]))[:, 1]
    assert np.median(on_line) == pytest.approx(threshold, abs=0.02)
    assert display.margins_ is None


def test_each_region_has_its_class_colour_even_if_y_lacks_a_class():
    names = np.where(y == 0, "a", np.where(X[:, 0] > 0, "b", "c"))
    model = SVC().fit(X, names)
    display = boundary(model, X[y == 1], names[y == 1])
    assert_array_equal(
        model.classes_[display.response.ravel()], model.predict(display.grid.reshape(-1, 2))
    )
    for code, points in enumerate(display.scatters_):
        assert_allclose(display.surface_.to_rgba(code)[:3], points.get_facecolor()[0, :3])
    assert_array_equal(display.scatters_[2].get_offsets(), X[names == "c"])


def test_a_model_that_predicts_one_class_has_no_boundary():
    assert boundary(SVC(gamma=0.01).fit(X, y)).boundaries_ == []


@pytest.mark.parametrize("labels", [y, X[:, 0] > 0], ids=["level", "upright"])
def test_the_lifts_plane_is_the_classifiers(labels, monkeypatch):
    from skshape.plot import _lift

    polygons, cut = [], _lift._cut
    monkeypatch.setattr(_lift, "_cut", lambda *args: polygons.append(cut(*args)) or polygons[-1])
    model = make_pipeline(RadialLift("origin"), LogisticRegression()).fit(X, labels)
    display = LiftDisplay.from_estimator(model, X, labels)
    assert_allclose(display.lifted[:, 2], (X**2).sum(axis=1))
    assert len(display.planes_) == 1
    assert len(polygons[0]) >= 4
    assert_allclose(model[-1].decision_function(polygons[0]), 0, atol=1e-9)
    display.figure_.canvas.draw()


def test_a_lift_alone_has_no_plane():
    table = pd.DataFrame(X, columns=["u", "v"])
    display = LiftDisplay.from_estimator(RadialLift().fit(table), table)
    assert display.planes_ == []
    assert (display.ax_.get_xlabel(), display.ax_.get_zlabel()) == ("u", "lift")


def test_topology_beside_the_classifier():
    axes = Figure().subplots(3)
    display = TopologyDisplay.from_estimator(SVM, X, y, ax=axes)
    assert [display.diagram_.ax_, display.loops_.ax_, display.boundary_.ax_] == list(axes)
    assert axes[1].get_title() == "Without labels: 1 main hole"
    assert axes[2].get_title() == "The classifier: 2 regions, 1 hole"


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: boundary(SVC()), NotFittedError, "not fitted"),
        (lambda: boundary(SVM, np.c_[X, X]), ValueError, "two columns"),
        (lambda: boundary(LinearRegression().fit(X, y)), ValueError, "must be a classifier"),
        (lambda: LiftDisplay(SVM, X), ValueError, "no coef_"),
        (lambda: LiftDisplay(LinearSVC().fit(X, y), X), ValueError, "three columns"),
        (lambda: LiftDisplay(RadialLift().fit(X), X).plot(Figure().gca()), ValueError, "3-D"),
    ],
)
def test_bad_input_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()
