"""
Two touching disks: one lift is not enough
==========================================

With a squared distance appended, a linear model can cut out one circle. A second squared distance
adds nothing, since it is the first plus a linear function of the original columns. Gaussian bumps
are independent of each other, so two of them cut out two disks.
"""

import matplotlib.pyplot as plt
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC

from skshape import RadialLift
from skshape.datasets import make_two_disks
from skshape.plot import BoundaryDisplay

X, y = make_two_disks(random_state=0)
X_fresh, y_fresh = make_two_disks(5000, random_state=1)
centers = [[-0.7, 0], [0.7, 0]]

models = {
    "linear": LinearSVC(),
    "one squared distance": make_pipeline(RadialLift(centers[0]), LinearSVC()),
    "two squared distances": make_pipeline(RadialLift(centers), LinearSVC()),
    "two Gaussian bumps": make_pipeline(
        RadialLift(centers, profile="gaussian", gamma=4), LinearSVC(C=10)
    ),
    "tuned RBF SVC": GridSearchCV(SVC(), {"gamma": [0.3, 1, 3, 10], "C": [1, 10, 100]}),
}
scores = {name: model.fit(X, y).score(X_fresh, y_fresh) for name, model in models.items()}
for name, score in scores.items():
    print(f"{name:<24}{score:.3f}")

# %%
# The true circles over the fitted boundary
# -----------------------------------------
# The dotted circles are the truth, and the black line is the fit.
# The bumps need to be told the centres; the RBF kernel puts a
# bump on every support vector, and finds them itself.

fig, axes = plt.subplots(2, 2, figsize=(11, 6), layout="constrained")
shown = ["linear", "two squared distances", "two Gaussian bumps", "tuned RBF SVC"]
for ax, name in zip(axes.flat, shown, strict=True):
    BoundaryDisplay.from_estimator(
        models[name], X, y, ax=ax, margins=False, support=False, legend=False
    )
    for center in centers:
        ax.add_patch(plt.Circle(center, 0.7, fill=False, color="#D55E00", ls=":", lw=2.5, zorder=5))
    ax.set(aspect="equal", xlim=(-3, 2), title=f"{name}: {scores[name]:.2f} on fresh data")
plt.show()
