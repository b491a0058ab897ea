"""Each vectorisation against its definition, and against gudhi or persim where they share it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import entropy

from skshape import vectorize

GRID = np.linspace(-1, 9, 21)
CENTERS, RADII = np.array([[0.0, 1], [2, 5], [4, 5]]), np.array([0.5, 2, 1])

# Half-integers tie with each other and with the grid.
values = st.integers(0, 8).map(lambda k: k / 2) | st.floats(0.01, 4)
bars = st.lists(st.tuples(values, values | st.just(np.inf)), max_size=20)
collections = st.lists(bars.map(lambda b: np.cumsum(np.reshape(b, (-1, 2)), axis=1)), max_size=4)


def finite(diagram):
    return diagram[np.isfinite(diagram[:, 1])]


def tents(diagram, grid=GRID):
    births, deaths = finite(diagram).T[:, :, None]
    return np.maximum(0, np.minimum(grid - births, deaths - grid))


@pytest.fixture(scope="module")
def diagrams():
    rng = np.random.default_rng(0)
    return [np.cumsum(rng.random((k, 2)), axis=1) for k in (1, 2, 7, 8, 60, 3000)]


@pytest.fixture(scope="module")
def gudhi():
    return pytest.importorskip("gudhi.representations")


@given(collections)
def test_statistics(collection):
    for diagram, row in zip(collection, vectorize.bar_statistics(collection, 7), strict=True):
        kept = finite(diagram)
        birth, death = kept.T if len(kept) else np.array([[7.0], [7.0]])
        expected = {"count": len(kept)}
        expected["lifetime_entropy"] = entropy(death - birth) if (death > birth).any() else 0
        quantities = {"birth": birth, "death": death, "lifetime": death - birth}
        for name, x in {**quantities, "midpoint": (birth + death) / 2}.items():
            summaries = {f"p{q}": np.percentile(x, q) for q in (10, 25, 75, 90)}
            summaries |= {f: getattr(np, f)(x) for f in ("mean", "std", "median", "min", "max")}
            summaries |= {"range": np.ptp(x), "iqr": summaries["p75"] - summaries["p25"]}
            expected |= {f"{name}_{key}": value for key, value in summaries.items()}
        assert dict(zip(vectorize.STATISTICS, row, strict=True)) == pytest.approx(expected)


@given(collections, st.sampled_from([GRID, np.geomspace(0.01, 8, 9), np.array([2.0]), np.ones(3)]))
def test_curves(collection, grid):
    betti = vectorize.betti_curves(collection, grid)
    landscapes = vectorize.landscapes(collection, grid, 4)
    silhouettes = vectorize.silhouettes(collection, grid)
    for i, diagram in enumerate(collection):
        assert_array_equal(betti[i], ((diagram[:, :1] <= grid) & (grid < diagram[:, 1:])).sum(0))
        padded = np.vstack([tents(diagram, grid), np.zeros((4, len(grid)))])
        assert_allclose(landscapes[i], np.sort(padded, axis=0)[:-5:-1])
        weights = np.diff(finite(diagram))[:, 0]
        expected = weights @ tents(diagram, grid) / (weights.sum() or 1)
        assert_allclose(silhouettes[i], expected, atol=1e-12)


@given(collections, st.sampled_from([0.001, 0.1, 3]), st.sampled_from([(5, 7), (6, 1)]))
def test_image(collection, bandwidth, shape):
    def density(positions, size):
        gaps = (positions.clip(0, 1)[:, None] - np.linspace(0, 1, size)) / bandwidth
        normal = np.exp(-(gaps**2) / 2) / (bandwidth * np.sqrt(2 * np.pi))
        return normal if size > 1 else np.ones_like(normal)

    images = vectorize.persistence_images(collection, (1, 3), (0, 2.5), shape, bandwidth)
    for diagram, image in zip(collection, images, strict=True):
        birth, death = finite(diagram).T
        height = (death - birth) / 2.5
        expected = (density(height, shape[0]).T * height) @ density((birth - 1) / 2, shape[1])
        assert_allclose(image, expected, rtol=1e-8, atol=1e-200)


@given(collections)
def test_lengths_and_atol(collection):
    lengths = vectorize.longest_lifetimes(collection, 3)
    masses = vectorize.atol(collection, CENTERS, RADII)
    for i, diagram in enumerate(map(finite, collection)):
        assert_array_equal(lengths[i], sorted([*np.diff(diagram)[:, 0], 0, 0, 0])[:-4:-1])
        distances = np.linalg.norm(diagram[:, None] - CENTERS, axis=2)
        assert_allclose(masses[i], np.exp(-((distances / RADII) ** 2)).sum(axis=0))


def test_curves_equal_gudhi(diagrams, gudhi):
    grid = np.linspace(0, 2, 17)
    sampling = {"resolution": 17, "sample_range": [0, 2]}
    assert_array_equal(
        vectorize.betti_curves(diagrams, grid), gudhi.BettiCurve(**sampling).fit_transform(diagrams)
    )
    assert_allclose(
        np.sqrt(2) * vectorize.landscapes(diagrams, grid, 3).reshape(len(diagrams), -1),
        gudhi.Landscape(3, **sampling).fit_transform(diagrams),
        atol=1e-12,
    )
    assert_allclose(
        np.sqrt(2) * vectorize.silhouettes(diagrams, grid),
        gudhi.Silhouette(lambda bar: bar[1] - bar[0], **sampling).fit_transform(diagrams),
        atol=1e-12,
    )


def test_the_rest_equal_gudhi(diagrams, gudhi):
    image = gudhi.PersistenceImage(0.1, lambda point: point[1], [6, 9], [0, 1, 0, 1])
    ours = vectorize.persistence_images(diagrams, (0, 1), (0, 1), (9, 6), 0.1)
    assert_allclose(ours.reshape(len(diagrams), -1), image.fit_transform(diagrams))
    assert_allclose(vectorize.entropies(diagrams), gudhi.Entropy().fit_transform(diagrams)[:, 0])
    assert_allclose(
        vectorize.longest_lifetimes(diagrams, 4), gudhi.PersistenceLengths(4).transform(diagrams)
    )
    atol = gudhi.Atol()
    atol.centers, atol.inertias = CENTERS, RADII
    assert_allclose(vectorize.atol(diagrams, CENTERS, RADII), atol.transform(diagrams))


def test_entropy_equals_persim(diagrams):
    from persim.persistent_entropy import persistent_entropy

    assert_allclose(vectorize.entropies(diagrams), persistent_entropy(diagrams))


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_statistics_survive_extreme_units(diagrams, unit):
    scaled = vectorize.bar_statistics([unit * diagram for diagram in diagrams])
    scaled[:, :-2] /= unit
    assert_allclose(scaled, vectorize.bar_statistics(diagrams))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: vectorize.entropies([[[0, 1]], [[2, 1]]]), "diagram 1.*dies before"),
        (lambda: vectorize.betti_curves([[[0, np.nan]]], GRID), "diagram 0.*NaN"),
        (lambda: vectorize.landscapes([[]], [2, 1]), "ascending"),
        (lambda: vectorize.silhouettes([[]], []), "non-empty"),
        (lambda: vectorize.longest_lifetimes([[]], 0), "n_lengths"),
        (lambda: vectorize.persistence_images([[]], (1, 1), (0, 1)), "birth_range"),
        (lambda: vectorize.atol([[]], CENTERS, [1, 0, 1]), "positive radius"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
