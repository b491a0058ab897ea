"""
Quick start: a hole, a search and some clouds
=============================================

Three jobs in one script: find the gap between two classes with and without labels, tune gamma and
C on real data, and classify point clouds by their shape. The first run compiles the engines, which
later runs load from disk.
"""

from pathlib import Path

import numpy as np
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC

from skshape import (
    DiskRingGenerator,
    LandmarkRBFFeatures,
    PersistenceFeatures,
    RadialLift,
    persistence,
)
from skshape.datasets import make_orbits
from skshape.plot import TopologyDisplay


def report(what, value):
    print(f"  {what:<44}{value}", flush=True)


# %%
# A disk in a ring
# ----------------
# No line separates the two classes. Persistent homology finds the gap between them without labels.
# An SVM, with labels, puts its boundary in that same gap.

print("1. A disk in a ring (a first run pauses to compile)", flush=True)
X, y = DiskRingGenerator(random_state=7).generate()

diagrams = persistence(X)
for scale in (0.05, 0.15, 0.4, 0.8):
    report(f"components and holes at edge length {scale}", diagrams.betti(scale))
(birth, death), second = diagrams[1][:2]
report(f"longest H1 bar, of {len(diagrams[1])}", f"born {birth:.3f}, dies {death:.3f}")
report("its lifetime, and the next", f"{death - birth:.3f}, {second[1] - second[0]:.3f}")
report("the same loop without the disk", f"dies {persistence(X[y == 1])[1][0, 1]:.3f}")

linear = LinearSVC(max_iter=10000).fit(X, y)
report("LinearSVC, training accuracy", f"{linear.score(X, y):.2f}")
lifted = make_pipeline(RadialLift(center="origin"), LinearSVC(max_iter=10000)).fit(X, y)
weights = "{:.3f}, {:.3f}, {:.2f}".format(*lifted[-1].coef_[0])
report("RadialLift + LinearSVC", f"{lifted.score(X, y):.2f}, coefficients ({weights})")
svc = SVC(C=1, gamma=2).fit(X, y)
supports = "{} and {} support vectors".format(*svc.n_support_)
report("SVC(C=1, gamma=2)", f"{svc.score(X, y):.2f}, with {supports}")
radii, angles = np.linspace(0, 1, 101), np.linspace(0, 2 * np.pi, 24)
rays = [np.outer(radii, [np.cos(angle), np.sin(angle)]) for angle in angles]
crossings = [radii[svc.predict(ray).argmax()] for ray in rays]
report("its boundary", f"a circle of radius {min(crossings):.2f} to {max(crossings):.2f}")

shuffled = np.random.default_rng(0).permutation(y)
report("labels shuffled: the diagram", "unchanged, as it never sees them")
for C, gamma in [(1000, 2000), (1, 2)]:
    accuracy = SVC(C=C, gamma=gamma).fit(X, shuffled).score(X, shuffled)
    report(f"labels shuffled: SVC(C={C}, gamma={gamma})", f"{accuracy:.2f}")

picture = Path("disk_and_ring.png")
names = np.array(["disk", "ring"])[y]
TopologyDisplay.from_estimator(svc.fit(X, names), X, names).figure_.savefig(picture, dpi=100)
report("figure saved as", picture)

# %%
# Gamma and C on real data
# ------------------------
# Landmark features give a linear SVM the reach of an RBF kernel, and are tuned like any other
# step. :class:`~skshape.LandmarkSVCCV` runs such a search in one much faster ``fit``.

print("2. A grid search on the Wisconsin breast cancer data", flush=True)
X, y = load_breast_cancer(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=0)
model = make_pipeline(
    StandardScaler(), LandmarkRBFFeatures(n_landmarks=100, random_state=0), LinearSVC()
)
grid = {"landmarkrbffeatures__gamma": [1e-4, 1e-3, 0.01, 0.1], "linearsvc__C": [1, 10, 100]}
search = GridSearchCV(model, grid, cv=3).fit(X_train, y_train)
for name, value in search.best_params_.items():
    report(f"best {name}", value)
report("test accuracy", f"{search.score(X_test, y_test):.3f}")

# %%
# Clouds, by their topology
# -------------------------
# Each sample is now a whole cloud: an orbit of one of five maps, which leave different holes.

print("3. Orbits: 300 clouds of 1,000 points, in five classes", flush=True)
clouds, y = make_orbits(n_per_class=60, n_points=1000, random_state=0)
train, test, y_train, y_test = train_test_split(clouds, y, stratify=y, random_state=0)
model = make_pipeline(PersistenceFeatures(), StandardScaler(), SVC(C=10)).fit(train, y_train)
report("test accuracy (chance is 0.2)", f"{model.score(test, y_test):.3f}")
