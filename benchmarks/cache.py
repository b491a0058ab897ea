"""What a search of 12 candidates and 5 folds spends on diagrams: ``python -m benchmarks.cache``."""

from time import perf_counter
from unittest.mock import patch

from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks.timing import best_time, rst_table
from skshape import PersistenceFeatures
from skshape.datasets import make_orbits
from skshape.features import _diagram_source, diagram_cache


def seconds_on_diagrams(job):
    """Run ``job``; return its time in getting diagrams (hashing and copying too), and in all."""
    spent, get_diagrams = [], _diagram_source.collection_diagrams

    def timed(*args):
        start = perf_counter()
        result = get_diagrams(*args)
        spent.append(perf_counter() - start)
        return result

    diagram_cache.clear()
    with patch.object(_diagram_source, "collection_diagrams", timed):
        total, _ = best_time(job, 0)
    return sum(spent), total


def main():
    X, y = make_orbits(100, random_state=2)
    model = make_pipeline(PersistenceFeatures(), StandardScaler(), SVC())
    grid = {"svc__C": [0.1, 1, 10, 100], "svc__gamma": [1e-3, 3e-3, 1e-2]}
    model.fit(X[::20], y[::20])
    plain, search = PersistenceFeatures(cache=False), GridSearchCV(model, grid, cv=5)
    passes, searches = [], []
    for _ in range(3):
        passes.append(seconds_on_diagrams(lambda: plain.fit(X)))
        searches.append(seconds_on_diagrams(lambda: search.fit(X, y)))
    (one_pass, _), (spent, total) = min(passes), min(searches)
    header = ["One pass (s)", "Search, diagrams (s)", "Ratio", "Computed", "Search, all (s)"]
    times = [f"{value:.2f}" for value in (one_pass, spent, spent / one_pass)]
    print(rst_table(header, [[*times, diagram_cache.info()["misses"], f"{total:.1f}"]]))


if __name__ == "__main__":
    main()
