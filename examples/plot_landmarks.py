"""
Landmarks: similarities as features
===================================

Make every training row a landmark, and replace each row by its similarities to them. The original
columns are dropped, and a linear model does what a kernel SVM does.
"""

import matplotlib.pyplot as plt
from sklearn.datasets import load_iris, make_moons
from sklearn.metrics import ConfusionMatrixDisplay, classification_report
from sklearn.model_selection import cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC

from skshape import LandmarkRBFFeatures
from skshape.plot import BoundaryDisplay

# %%
# A frame with string labels
# --------------------------
# Fisher's 150 irises become 150 rows of similarities, one column for each distinct flower.

iris = load_iris(as_frame=True)
X, y = iris.data, iris.target.map(dict(enumerate(iris.target_names)))
similarities = LandmarkRBFFeatures(landmarks="all", whiten=False).set_output(transform="pandas")
print(similarities.fit_transform(X).iloc[[0, 50, 100], [0, 50, 100]].round(2))

# %%
# Three kernels, in 5-fold cross-validation
# -----------------------------------------

print(f"{'RBF SVC':<20}{cross_val_score(SVC(), X, y).mean():.3f}")
for kernel in ["linear", "poly", "rbf"]:
    features = LandmarkRBFFeatures(landmarks="all", kernel=kernel)
    model = make_pipeline(StandardScaler(), features, LinearSVC(max_iter=100_000))
    print(f"{kernel + ' landmarks':<20}{cross_val_score(model, X, y).mean():.3f}")

predicted = cross_val_predict(model, X, y)
print(classification_report(y, predicted))
fig, ax = plt.subplots(figsize=(5, 4.2), layout="constrained")
ConfusionMatrixDisplay.from_predictions(y, predicted, ax=ax, cmap="Blues", colorbar=False)
ax.set_title("Gaussian landmarks + LinearSVC")

# %%
# Too narrow a kernel overfits
# ----------------------------
# With ``gamma = 1 / (2 * sigma**2)``, a small sigma makes each landmark similar only to itself.

X, y = make_moons(120, noise=0.25, random_state=0)
X_fresh, y_fresh = make_moons(2000, noise=0.25, random_state=1)

fig, axes = plt.subplots(1, 3, figsize=(12, 3.8), layout="constrained")
for ax, sigma in zip(axes, [5, 0.5, 0.05], strict=True):
    features = LandmarkRBFFeatures(landmarks="all", gamma=1 / (2 * sigma**2))
    model = make_pipeline(features, LinearSVC()).fit(X, y)
    BoundaryDisplay.from_estimator(model, X, y, ax=ax, margins=False, support=False, legend=False)
    scores = f"training {model.score(X, y):.2f}, fresh {model.score(X_fresh, y_fresh):.2f}"
    ax.set_title(f"sigma = {sigma}\n{scores}")
# sphinx_gallery_thumbnail_number = 2
plt.show()
