"""
Polynomial and Gaussian lifts
=============================

A kernel is a lift that is never written down. Here are two of them written down, each beside the
``SVC`` that it imitates.
"""

import matplotlib.pyplot as plt
from sklearn.datasets import load_iris, make_circles
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC

from skshape import LandmarkRBFFeatures, RadialLift
from skshape.plot import BoundaryDisplay, LiftDisplay

# %%
# A Gaussian bump
# ---------------
# Appending ``exp(-r**2)`` raises the inner cluster above the outer one.

X, y = make_circles(100, factor=0.1, noise=0.1, random_state=0)
bump = make_pipeline(RadialLift("origin", profile="gaussian", gamma=1), LinearSVC()).fit(X, y)
rbf = SVC().fit(X, y)

fig = plt.figure(figsize=(10, 4.8), layout="constrained")
left, right = fig.add_subplot(1, 2, 1, projection="3d"), fig.add_subplot(1, 2, 2)
LiftDisplay.from_estimator(bump, X, y, ax=left)
BoundaryDisplay.from_estimator(rbf, X, y, ax=right)
left.set_title(f"One bump and a plane: {bump.score(X, y):.2f}")
right.set_title(f"RBF SVC: {rbf.score(X, y):.2f}")

# %%
# A cubic kernel
# --------------
# Three species of Fisher's irises, from two measurements. In two columns the kernel
# ``(gamma * a @ b + coef0) ** 3`` spans ten polynomials, so ten landmarks reproduce it exactly.

iris = load_iris(as_frame=True)
X, y = iris.data[["sepal length (cm)", "petal width (cm)"]], iris.target_names[iris.target]
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, random_state=42)

cubic = {"kernel": "poly", "degree": 3, "gamma": 0.1, "coef0": 1}
features = LandmarkRBFFeatures(n_landmarks=10, landmarks="pivoted", random_state=0, **cubic)
models = {"SVC": SVC(**cubic), "Landmarks + LinearSVC": make_pipeline(features, LinearSVC())}

fig, axes = plt.subplots(1, 2, figsize=(10, 4.8), layout="constrained")
for ax, (name, model) in zip(axes, models.items(), strict=True):
    BoundaryDisplay.from_estimator(model.fit(X_train, y_train), X, y, ax=ax)
    ax.set_title(f"{name}: {model.score(X_test, y_test):.2f} on held-out flowers")
plt.show()
