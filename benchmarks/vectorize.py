"""Time each vectorisation beside gudhi's and persim's: ``python -m benchmarks.vectorize``.

Every side starts from the same list of 1,000 diagrams, and makes a vector of the same size. The
tests check that the values agree.
"""

import numpy as np
from gudhi import representations as gudhi
from persim import PersistenceImager
from persim.persistent_entropy import persistent_entropy
from sklearn.cluster import KMeans

from benchmarks.timing import best_time, rst_table
from skshape import DiagramFeatures, PersistenceDiagrams


def lifetime(bar):
    return bar[1] - bar[0]


def gudhi_peers():
    """Return gudhi's estimator for each feature that it shares, at our default sizes."""
    return {
        "image": gudhi.PersistenceImage(0.01, lambda point: point[1], [10, 10]),
        "betti": gudhi.BettiCurve(32),
        "landscape": gudhi.Landscape(3, 32),
        "silhouette": gudhi.Silhouette(lifetime, 32),
        "entropy": gudhi.Entropy(),
        "lengths": gudhi.PersistenceLengths(5),
        "atol": gudhi.Atol(KMeans(16, n_init=1, random_state=0)),
    }


def persim_image(diagrams):
    """Return persim's transform, with about 10 x 10 pixels."""
    bars = np.vstack(diagrams)
    side = max(bars[:, 0].max(), np.ptp(bars, axis=1).max())
    sigma = {"sigma": (side / 10) ** 2}
    return PersistenceImager((0, side), (0, side), side / 10, kernel_params=sigma).transform


def compare(diagrams):
    """Yield a row of milliseconds for each feature."""
    persim = {"image": persim_image(diagrams), "entropy": persistent_entropy}
    for feature, peer in gudhi_peers().items():
        ours = DiagramFeatures(feature, homology_dimensions=1)
        ours.fit_transform(diagrams[:20])
        other = best_time(lambda: persim[feature](diagrams), 0.2)[0] if feature in persim else None  # noqa: B023
        row = [feature]
        for method in ("fit_transform", "transform"):
            mine, theirs = (
                best_time(lambda: getattr(side, method)(diagrams), 0.2)[0]  # noqa: B023
                for side in (ours, peer)
            )
            ratio = min(theirs, other or theirs) / mine
            row += [f"{mine * 1e3:.2f}", f"{theirs * 1e3:.1f}", f"{ratio:.1f}x"]
        yield [*row, f"{other * 1e3:.1f}" if other else "none"]


def main():
    rng = np.random.default_rng(0)
    header = ["Feature", "fit_transform", "gudhi", "Lead", "transform", "gudhi", "Lead", "persim"]
    for n_points in (60, 1000):
        clouds = rng.random((1000, n_points, 2))
        diagrams = [d[1].copy() for d in PersistenceDiagrams(cache=False).fit_transform(clouds)]
        print(f"1,000 H1 diagrams of {np.mean([len(d) for d in diagrams]):.0f} bars (ms)\n")
        print(rst_table(header, compare(diagrams)))


if __name__ == "__main__":
    main()
