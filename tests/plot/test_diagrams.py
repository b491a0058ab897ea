import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal

from skshape import persistence
from skshape.datasets import make_disk_and_ring
from skshape.plot import (
    BarcodeDisplay,
    BettiCurveDisplay,
    DiagramDisplay,
    LandscapeDisplay,
    MatchingDisplay,
    PersistenceImageDisplay,
)

DISPLAYS = [
    DiagramDisplay,
    BarcodeDisplay,
    BettiCurveDisplay,
    LandscapeDisplay,
    PersistenceImageDisplay,
]
BARS = [np.array([[0, np.inf], [0, 3]]), np.array([[2, 3], [1, 9.0]])]


@pytest.mark.parametrize("display", DISPLAYS)
@pytest.mark.parametrize(
    "diagrams",
    [BARS, [[], []], [[[0, np.inf]]], [1e-200 * bars for bars in BARS], [b + 1e8 for b in BARS]],
)
def test_any_diagrams_are_drawn_on_the_given_axes_alone(display, diagrams):
    ax = Figure().add_subplot()
    result = display.from_diagrams(diagrams, ax=ax)
    assert (result.ax_, result.figure_) == (ax, ax.figure)
    assert not pyplot.get_fignums()
    assert np.isfinite([ax.get_xlim(), ax.get_ylim()]).all()


def test_the_diagram_puts_each_bar_in_place():
    display = DiagramDisplay.from_diagrams(BARS)
    infinity = display.infinity_.get_ydata()[0]
    assert 9 < infinity < display.ax_.get_ylim()[1]
    assert_array_equal(display.scatters_[0].get_offsets(), [[0, infinity], [0, 3]])
    assert_array_equal(display.scatters_[1].get_offsets(), BARS[1])
    assert_array_equal(display.marks_.get_offsets(), [[1, 9]])
    assert [text.get_text() for text in display.annotations_] == ["[1, 9)"]
    assert BARS[0][0, 1] == np.inf
    display.figure_.canvas.draw()


@pytest.mark.parametrize(
    ("lifetimes", "n_holes", "rows"),
    [
        ([1, 9, 2, 8], "auto", [1, 3]),
        ([9, 8, 7, 6, 5, 4, 3], "auto", []),
        ([1, np.inf, 1.1], 2, [1, 2]),
        ([1, np.inf, 1.1], "auto", [1]),
        ([np.inf] * 6, "auto", []),
        ([1], 3, [0]),
        ([1], 0, []),
    ],
)
def test_which_holes_are_marked(lifetimes, n_holes, rows):
    diagrams = [[], [[0, lifetime] for lifetime in lifetimes]]
    assert DiagramDisplay.from_diagrams(diagrams, n_holes=n_holes).holes_ == [(1, r) for r in rows]


def test_other_libraries_diagrams_are_read():
    gudhi_style = [(1, (2, 3)), (1, (1, 9)), (0, (0, np.inf)), (0, (0, 3))]
    for diagrams in (gudhi_style, {"dgms": BARS}):
        assert_array_equal(DiagramDisplay.from_diagrams(diagrams).diagrams, BARS)


def test_the_barcode_keeps_the_longest_bars_and_says_so():
    display = BarcodeDisplay.from_diagrams(BARS, max_bars=1)
    assert_array_equal(display.bars_[1].get_segments()[0][:, 0], [1, 9])
    assert [len(arrows.get_offsets()) for arrows in display.arrows_] == [1, 0]
    assert display.ax_.get_yticklabels()[1].get_text().split() == ["H1", "1", "of", "2"]


def test_betti_curves_are_exact():
    X = make_disk_and_ring(30, 30, random_state=0)[0]
    diagrams = persistence(X, threshold=0.7)
    display = BettiCurveDisplay.from_points(X, persistence_params={"threshold": 0.7})
    for d, line in enumerate(display.lines_):
        scales, counts = line.get_data()
        for scale in np.linspace(0, 0.7, 50):
            assert counts[np.searchsorted(scales, scale, "right") - 1] == diagrams.betti(scale)[d]


def test_the_landscape_is_the_tents():
    first, second = LandscapeDisplay.from_diagrams(BARS, n_layers=2).lines_
    t = first.get_xdata()
    assert_allclose(first.get_ydata(), np.maximum(4 - abs(t - 5), 0), atol=1e-12)
    assert_allclose(second.get_ydata(), np.maximum(0.5 - abs(t - 2.5), 0), atol=1e-12)


def test_the_image_is_brightest_at_the_longest_bar():
    image = PersistenceImageDisplay.from_diagrams(BARS, resolution=100).image_
    row, column = np.unravel_index(image.get_array().argmax(), (100, 100))
    left, right, bottom, top = image.get_extent()
    assert left + (column + 0.5) / 100 * (right - left) == pytest.approx(1, abs=0.03)
    assert bottom + (row + 0.5) / 100 * (top - bottom) == pytest.approx(8, abs=0.06)


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e100, 0), (1, 1e8)])
def test_the_matching_joins_partners_or_the_diagonal(scale, shift):
    ax, other = pyplot.subplots(2)[1]
    first, second = (scale * np.array(bars) + shift for bars in ([[0, 8], [4, 5]], [[0, 10]]))
    display = MatchingDisplay.from_diagrams(first, second, metric="wasserstein", ax=ax)
    assert display.distance == pytest.approx(2.5 * scale)
    lines = sorted(display.lines_, key=lambda line: line.get_linewidth())
    ends = (np.array([line.get_xydata() for line in lines]) - shift) / scale
    assert_allclose(ends, [[[4, 5], [4.5, 4.5]], [[0, 8], [0, 10]]], atol=1e-6)
    assert_array_equal(display.scatters_[0].get_offsets(), first)
    assert not other.has_data()


@pytest.mark.parametrize(
    ("first", "second", "distance"),
    [([], [], 0), ([], [[6, 8]], 1), ([[0, 2], [0, np.inf]], [[0, 2]], np.inf)],
)
def test_the_matching_of_empty_and_infinite_diagrams(first, second, distance):
    display = MatchingDisplay.from_diagrams(first, second, labels=["$_$", "_b"])
    assert display.distance == distance
    assert [text.get_text() for text in display.legend_.get_texts()][:2] == ["$_$", "_b"]
    display.figure_.canvas.draw()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: DiagramDisplay.from_diagrams(BARS[1]), r"Wrap a single diagram"),
        (lambda: DiagramDisplay.from_diagrams([[[0, np.nan]]]), "NaN"),
        (lambda: DiagramDisplay.from_diagrams(BARS, n_holes="all"), "n_holes"),
        (lambda: DiagramDisplay.from_diagrams(BARS, ax=Figure()), "ax must be one"),
        (lambda: LandscapeDisplay.from_diagrams(BARS, dimension=2), "dimension=2"),
        (lambda: MatchingDisplay.from_diagrams(*BARS, metric="sliced"), "metric must be"),
        (lambda: MatchingDisplay.from_diagrams(*BARS, labels="ab"), "two names"),
    ],
)
def test_bad_input_is_named_and_leaves_no_figure(call, message):
    with pytest.raises(ValueError, match=message):
        call()
    assert not pyplot.get_fignums()
