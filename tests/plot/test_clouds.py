from itertools import combinations

import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.figure import Figure
from matplotlib.path import Path
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist, squareform

from skshape.datasets import make_disk_and_ring
from skshape.plot import LoopDisplay, RipsComplexDisplay

X, y = make_disk_and_ring(random_state=7)
RECT = np.array([[0, 0], [3, 0], [3, 4], [0, 4]])


def covered(triangles, probes):
    return np.any([Path(corners[:3]).contains_points(probes) for corners in triangles], axis=0)


@pytest.mark.parametrize("n_columns", [2, 3])
def test_the_complex_has_every_edge_and_covers_what_all_triangles_do(n_columns):
    rng = np.random.default_rng(0)
    cloud = rng.random((24, n_columns))[[*range(24), 0]]
    display = RipsComplexDisplay.from_points(cloud, 0.55)
    drawn = np.asarray(display.scatters_[0][0].get_offsets())
    joined = squareform(pdist(cloud)) <= 0.55
    assert len(display.edges_[0].get_segments()) == np.triu(joined, 1).sum()

    every = [drawn[[*t]] for t in combinations(range(25), 3) if joined[np.ix_(t, t)].all()]
    kept = [path.vertices for path in display.triangles_[0].get_paths()]
    probes = rng.uniform(drawn.min(), drawn.max(), (2000, 2))
    assert len(kept) < len(every)
    assert_array_equal(covered(kept, probes), covered(every, probes))


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1, 1e8), (2.0**-600, 0), (2.0**600, 0)])
def test_an_edge_enters_at_its_length(scale, shift):
    axes = Figure().subplots(2, 2)
    scales = scale * np.array([0, 3, 4, 5])
    display = RipsComplexDisplay.from_points(scale * RECT + shift, scales, ax=axes)
    assert [len(edges.get_segments()) for edges in display.edges_] == [0, 2, 4, 6]
    assert display.betti == [(4, 0), (2, 0), (1, 1), (1, 0)]
    assert axes[1, 0].get_title().endswith("1 component, 1 hole")


def test_the_loop_closes_round_the_disk():
    display = LoopDisplay.from_points(X, y)
    (line,) = display.lines_
    corners = line.get_xydata()
    assert_array_equal(corners[0], corners[-1])
    assert Path(corners).contains_points(X[y == 0]).all()
    assert np.linalg.norm(np.diff(corners, axis=0), axis=1).max() == pytest.approx(0.291, abs=5e-4)


def test_a_loop_in_many_columns_is_seen_face_on():
    far_line = np.outer(np.linspace(20, 60, 30), [0, 0, 1, 0])
    cloud = np.vstack([np.pad(X[y == 1], [(0, 0), (0, 2)]), far_line])
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(4, 4)))[0]
    display = LoopDisplay.from_points(cloud @ rotation, n_holes=1)
    assert_allclose(pdist(display.lines_[0].get_xydata()[:-1]), pdist(cloud[display.loops[0]]))


def test_a_distance_matrix_is_drawn_on_an_embedding():
    params = {"persistence_params": {"metric": "precomputed"}}
    display = LoopDisplay.from_points(squareform(pdist(RECT)), embedding=-RECT, **params)
    assert_array_equal(display.lines_[0].get_xydata()[:-1], -RECT[display.loops[0]])
    with pytest.raises(ValueError, match="pass embedding"):
        LoopDisplay.from_points(squareform(pdist(RECT)), **params)


@pytest.mark.parametrize("cloud", [[[1, 2]], [[1], [2]], [[1, 2, 3]], np.ones((4, 2))])
def test_clouds_without_loops(cloud):
    assert LoopDisplay.from_points(cloud).ax_.get_title() == "No loop stands out"
    assert RipsComplexDisplay.from_points(cloud, 2).betti == [(1, 0)]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_names_and_labels_are_plain_text(frame):
    table = frame({"$_$ spent": RECT[:, 0], r"$\nope$": RECT[:, 1]})
    display = LoopDisplay.from_points(table, ["$1_$", "_b", 3, 3])
    display.figure_.canvas.draw()  # as formulas, these would not parse
    assert (display.ax_.get_xlabel(), display.ax_.get_ylabel()) == ("$_$ spent", r"$\nope$")
    assert [text.get_text() for text in display.legend_.get_texts()][:3] == [
        "class 3",
        "$1_$",
        "_b",
    ]
    assert_array_equal(display.scatters_[0].get_offsets(), RECT[2:])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: RipsComplexDisplay.from_points(X, 3, max_edges=99), "28680 edges, more than"),
        (lambda: RipsComplexDisplay.from_points(X, []), "at least one"),
        (lambda: RipsComplexDisplay.from_points(X, -1), "non-negative"),
        (lambda: RipsComplexDisplay.from_points(RECT, [1, 2], ax=Figure().subplots(3)), "hold 2"),
        (lambda: RipsComplexDisplay.from_points([[0, np.nan]], 1), "NaN"),
        (lambda: LoopDisplay.from_points(RECT, [0, 1]), "2 labels, but X has 4"),
        (lambda: LoopDisplay.from_points(RECT, [0, 1, None, 1]), "missing label at position 2"),
        (lambda: LoopDisplay.from_points(X, X[:, 0]), "240 distinct values"),
        (lambda: LoopDisplay.from_points(X, embedding=RECT), "one row for each"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
