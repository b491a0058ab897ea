"""
A blob in a ring: any centre will do
====================================

A lift needs no knowledge of the true centre. Squared distances from two different points differ
only by a linear function of the row, which the classifier's plane absorbs by tilting.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from skshape import RadialLift
from skshape.datasets import make_blob_and_ring
from skshape.plot import BoundaryDisplay, LiftDisplay

names = np.array(["blob", "ring"])
X, y = make_blob_and_ring(random_state=0)
X_fresh, y_fresh = make_blob_and_ring(2000, 2000, random_state=1)
y, y_fresh = names[y], names[y_fresh]

# %%
# Lift about a random training row
# --------------------------------
# The classes overlap, so about 0.9 is as good as it gets.

print(f"no lift: {LinearSVC().fit(X, y).score(X_fresh, y_fresh):.2f}")
for seed in range(4, 0, -1):
    model = make_pipeline(RadialLift(center="random", random_state=seed), LinearSVC(C=10)).fit(X, y)
    center = model[0].centers_[0]
    print(f"about ({center[0]:.2f}, {center[1]:.2f}): {model.score(X_fresh, y_fresh):.2f}")

# %%
# The paraboloid
# --------------
# The rows lie on a bowl whose lowest point is the chosen row. The plane tilts to match.

LiftDisplay.from_estimator(model, X, y)

# %%
# The same bowl from above, and from the side, looking along the plane. The star is the
# chosen row.

lifted = model[0].transform(X)
(*slope, rise), intercept = model[-1].coef_[0], model[-1].intercept_[0]
steepness = np.hypot(*slope)
along = X @ slope / steepness

fig, (above, side) = plt.subplots(1, 2, figsize=(10, 4.2), layout="constrained")
heights = above.scatter(*X.T, c=lifted[:, 2], s=18)
above.scatter(*center, marker="*", s=250, color="white", edgecolors="black")
above.set(aspect="equal", title="From above, coloured by lift", xlabel="x0", ylabel="x1")
fig.colorbar(heights)

for label, color, marker in [("blob", "#0072B2", "o"), ("ring", "#E69F00", "^")]:
    side.scatter(along[y == label], lifted[y == label, 2], s=16, color=color, marker=marker)
ends = np.array([along.min(), along.max()])
side.plot(ends, -(steepness * ends + intercept) / rise, color="#009E73")
side.set(title="From the side", xlabel="position along the plane's slope", ylabel="lift")

# %%
# The cut, back in the plane
# --------------------------
# The tilted plane cuts the paraboloid in a curve whose shadow is a circle about the true centre,
# not about the one that was picked.

display = BoundaryDisplay.from_estimator(model, X, y)
display.ax_.scatter(*center, marker="*", s=250, color="white", edgecolors="black", zorder=5)
display.ax_.set_title("The star is the lift's centre")
plt.show()
