"""Alpha and cubical complexes, from gudhi."""

import math
from importlib import import_module
from typing import Any

import numpy as np
from sklearn import config_context

from skshape._limits import require_memory
from skshape._validation import Array
from skshape.homology._bars import JOINS, Pairing
from skshape.homology._filtration import Filtration
from skshape.homology._space import Space

_BYTES_PER_SIMPLEX = 120
_BYTES_PER_CELL = 40


def _gudhi(module: str, filtration: Filtration) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise ImportError(
            f"filtration={filtration.name!r} needs gudhi. Install it with `pip install gudhi`, "
            "or from conda-forge where pip has no wheel for your platform."
        ) from error


def cubical_bars(image: Array, filtration: Filtration) -> list[Array]:
    """Return the bars of an image's sublevel sets, where pixels that share a corner touch."""
    require_memory(
        _BYTES_PER_CELL * math.prod(2.0 * side + 1 for side in image.shape),
        filtration.max_memory,
        f"a cubical complex of shape {image.shape}",
        "Downsample the image",
    )
    transformer = _gudhi("gudhi.sklearn.cubical_persistence", filtration).CubicalPersistence(
        list(range(min(filtration.max_dim + 1, image.ndim))), homology_coeff_field=filtration.coeff
    )
    with config_context(transform_output="default"):
        diagrams = transformer.fit_transform([image.copy()])[0]
    return [np.array(bars).reshape(-1, 2) for bars in diagrams]


def alpha_bars(space: Space, filtration: Filtration) -> list[Array]:
    """Return the bars of the alpha complex, as diameters, less those that rounding explains."""
    tree = _alpha_persistence(space, filtration)
    diagrams = []
    for dimension in range(filtration.max_dim + 1):
        bars = _diameters(space, tree.persistence_intervals_in_dimension(dimension)).reshape(-1, 2)
        diagrams.append(bars[_is_real(space, *bars.T)] if dimension else bars)
    return diagrams


def alpha_pairing(space: Space, filtration: Filtration) -> Pairing:
    """Return every edge of the alpha complex; one that starts no bar dies as it enters."""
    tree = _alpha_persistence(space, filtration)
    ends = {tuple(sorted(edge)): face for edge, face in tree.persistence_pairs() if len(edge) == 2}
    edges = [(edge, value) for edge, value in tree.get_filtration() if len(edge) == 2]
    fills = [tree.filtration(ends[tuple(e)]) if tuple(e) in ends else value for e, value in edges]
    lengths, deaths = _diameters(space, [value for _, value in edges]), _diameters(space, fills)
    codes = np.array([a << 32 | b for (a, b), _ in edges], dtype=np.int64)
    return Pairing(codes, lengths, np.where(_is_real(space, lengths, deaths), deaths, JOINS))


def _diameters(space: Space, squared_radii: Any) -> Array:
    return 2 * np.sqrt(np.asarray(squared_radii, dtype=float)) * (space.unit * _size(space))


def _is_real(space: Space, births: Array, deaths: Array) -> Array:
    """Whether rounding the coordinates and the radii could not have made a bar."""
    noise = 8 * np.finfo(float).eps * np.abs(space.data).max() * space.unit
    return np.asarray(deaths - births > noise + 1e-12 * births)


def _size(space: Space) -> float:
    """Return a power of two near the cloud's extent: CGAL is slow far from unit size."""
    return float(np.ldexp(1.0, np.frexp(np.ptp(space.data, axis=0).max())[1]))


def _alpha_persistence(space: Space, filtration: Filtration) -> Any:
    n, n_columns = space.data.shape
    require_memory(
        _BYTES_PER_SIMPLEX * _delaunay_size(n, n_columns),
        filtration.max_memory,
        f"an alpha complex on {n:,} points in {n_columns} dimensions",
        "Use filtration='rips', fewer columns or max_points",
    )
    points = space.data / _size(space)
    tree = _gudhi("gudhi", filtration).AlphaComplex(points, precision="exact").create_simplex_tree()
    tree.prune_above_dimension(filtration.max_dim + 1)
    tree.compute_persistence(filtration.coeff, persistence_dim_max=tree.dimension() == 0)
    return tree


def _delaunay_size(n: int, n_columns: int) -> float:
    """Estimate the number of simplices: random points have about d! top ones each."""
    d = min(n_columns, n - 1, 100)
    half = (d + 1) // 2
    n_top = min(n * math.factorial(d), 2 * math.comb(n - half, half))
    return float(min(max(n_top * 3**d // 2**d, 2**d), 2 ** min(n, 200)))
