"""Train RBF SVMs for one gamma and several Cs: a machine for each pair of classes."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from skshape._limits import GIB, require_memory
from skshape._validation import Array
from skshape.kernels._dual import DualSolver, principal_submatrix
from skshape.kernels._growth import Fit, exact_is_cheaper, foreseen_gains, unexplained_shares
from skshape.kernels._primal import PrimalSolver
from skshape.kernels._rows import Table
from skshape.kernels._selection import draw
from skshape.kernels._similarity import Kernel, Similarity
from skshape.kernels._whitening import whitened, whitening_matrix

SMALL = 1000  # a pair of classes with no more rows uses them all
FIRST_LANDMARKS = 128

_MAX_FLOAT32_C = 1000  # past this, the penalty drowns in float32's rounding
_FEATURE_TOLERANCE = 1e-3


class Machines(NamedTuple):
    """Trained machines: their scores are weighted sums of similarities, plus intercepts."""

    similarity: Similarity
    coefficients: Array  # (Cs, pairs, landmarks)
    intercepts: Array  # (Cs, pairs)
    converged: bool
    hit_budget: bool


class _Pair:
    """Two classes, and the state of their machines. The later class is the positive one."""

    def __init__(self, rows: Array, signs: Array, weights: Array, n_Cs: int) -> None:
        self.rows, self.signs, self.weights = rows, signs, weights
        self.pending = list(range(n_Cs))  # the Cs that may want more landmarks
        self.w: dict[int, Array] = {}
        self.fits: dict[int, Fit] = {}
        self.expansions: dict[int, tuple[Array, Array, float]] = {}  # landmarks, theirs, intercept


class Trainer:
    """Trains on distinct rows, sorted by their labels 0, 1, ..., for Cs in rising order."""

    def __init__(
        self,
        X: Table,
        labels: Array,
        weights: Array,
        Cs: Array,
        gamma: float,
        *,
        tol: float,
        memory_budget: float,
        max_memory: float,
        n_threads: int,
        rng: np.random.Generator,
    ) -> None:
        self._X, self._Cs, self._kernel = X, Cs, Kernel("rbf", gamma)
        self._tol, self._n_threads, self._rng = tol, n_threads, rng
        self._budget, self._max_memory = min(memory_budget, max_memory) * GIB, max_memory
        self._weights, self._n_classes = weights, int(labels[-1]) + 1
        needs_float64 = Cs[-1] * weights.mean() > 1.5 * _MAX_FLOAT32_C or tol < 1e-4
        self._dtype = np.dtype(np.float64 if needs_float64 else np.float32)
        self._converged, self._hit_budget = True, False
        n_pairs = self._n_classes * (self._n_classes - 1) // 2
        require_memory(
            8 * n_pairs * len(Cs) * min(len(labels), 10 * self._n_classes),
            max_memory,
            f"A machine for each pair of {self._n_classes} classes",
            "Check that y holds classes and not measurements",
        )
        members = np.split(np.arange(len(labels)), np.flatnonzero(np.diff(labels)) + 1)
        self._pairs = []
        for first, second in combinations(members, 2):
            rows = np.concatenate([first, second])
            signs = np.repeat([-1.0, 1.0], [len(first), len(second)])
            self._pairs.append(_Pair(rows, signs, weights[rows], len(Cs)))

    def on_landmarks(self, landmarks: Array) -> Machines:
        """Train on the given landmarks."""
        self.require_landmarks(len(landmarks))
        Z, whitening = self._features(landmarks)
        for pair in self._pairs:
            self._solve_primal(pair, self._of_pair(Z, pair), whitening, np.arange(len(landmarks)))
        return self._machines(landmarks)

    def on_all_rows(self) -> Machines:
        """Train with every row as a landmark."""
        largest = max(len(pair.rows) for pair in self._pairs)
        self._require(self._exact_bytes(largest), self._X.shape[0])
        self._budget = max(
            self._budget, min(2 * self._exact_bytes(largest), self._max_memory * GIB)
        )
        self._solve_exactly(self._pairs)
        return self._machines(self._X, keep_all=True)

    def grow_to(self, n_landmarks: int) -> Machines:
        """Train on so many rows, each batch drawn from those that the last machines fit worst."""
        self.require_landmarks(n_landmarks)
        chosen = self._first_landmarks(min(FIRST_LANDMARKS, -(-n_landmarks // 2)))
        while True:
            odds = self._train_level(self._pairs, chosen, judge=False)[0]
            if len(chosen) == n_landmarks:
                return self._machines(self._X)
            size = n_landmarks if n_landmarks <= 4 * len(chosen) else 2 * len(chosen)
            chosen = self._extended(chosen, odds, size)

    def grow_while_useful(self) -> Machines:
        """Grow the landmarks until no machine gains by it, or the memory budget is spent."""
        exact: list[_Pair] = []
        growing: list[_Pair] = []
        for pair in self._pairs:
            (exact if len(pair.rows) <= SMALL and self._exact_fits(pair) else growing).append(pair)
        if growing:
            limit = self._affordable_landmarks()
            self.require_landmarks(min(FIRST_LANDMARKS, limit))
            chosen = self._first_landmarks(min(FIRST_LANDMARKS, limit))
        while growing:
            odds, gain = self._train_level(growing, chosen, judge=True)
            size = len(chosen) * (4 if gain > 0.1 else 2)
            spent = limit < 1.25 * len(chosen)
            unfinished, growing = [pair for pair in growing if pair.pending], []
            for pair in unfinished:
                fits = [pair.fits[index] for index in pair.pending]
                cheaper = exact_is_cheaper(fits, len(pair.rows), self._X.shape[1], size)
                (exact if self._exact_fits(pair) and (cheaper or spent) else growing).append(pair)
            if growing and spent:
                self._hit_budget = True
                break
            if growing:
                chosen = self._extended(chosen, odds, min(size, limit))
        self._solve_exactly(exact)
        return self._machines(self._X, keep_all=self._X.shape[0] <= SMALL and not self._hit_budget)

    def _first_landmarks(self, size: int) -> Array:
        """Draw half by weight and half evenly by class, so that a rare class is not missed."""
        odds = self._weights / self._weights.sum()
        for pair in self._pairs[: self._n_classes - 1]:
            members = pair.rows[pair.signs > 0]
            odds[members] += odds[members] / odds[members].sum() / self._n_classes
        members = self._pairs[0].rows[self._pairs[0].signs < 0]
        odds[members] += odds[members] / odds[members].sum() / self._n_classes
        return draw(odds, size, self._rng)

    def _extended(self, chosen: Array, odds: Array, size: int) -> Array:
        others = np.delete(np.arange(len(odds)), chosen)
        return np.concatenate([chosen, others[draw(odds[others], size - len(chosen), self._rng)]])

    def _train_level(self, pairs: list[_Pair], chosen: Array, judge: bool) -> tuple[Array, float]:
        """Train on the chosen rows, and if asked, retire the machines that need no more.

        Return each row's odds of being the next landmark, and the largest foreseen gain.
        """
        Z, whitening = self._features(self._X[chosen])
        unexplained = unexplained_shares(Z)
        odds, largest_gain = np.full(len(Z), 1e-9 / len(Z)), 0.0
        for pair in pairs:
            features = self._of_pair(Z, pair)
            slack = self._solve_primal(pair, features, whitening, chosen)
            losses = slack**2 * pair.weights[:, None]
            if judge:
                wanted, gain = self._judge(pair, features, slack, unexplained[pair.rows])
                losses, largest_gain = losses[:, wanted], max(largest_gain, gain)
            odds[pair.rows] += losses @ (1 / np.maximum(losses.sum(axis=0), 1e-300))
        return odds * (unexplained + 1e-7), largest_gain

    def _judge(
        self, pair: _Pair, Z: Array, slack: Array, unexplained: Array
    ) -> tuple[list[bool], float]:
        mean_weight = pair.weights.mean()
        weights, Cs = pair.weights / mean_weight, self._Cs[pair.pending] * mean_weight
        X, residuals = self._of_pair(self._X, pair), slack * pair.signs[:, None]
        gains = foreseen_gains(
            X, Z, self._kernel, residuals, weights, Cs, self._rng, self._n_threads
        )
        wanted = []
        for index, C, column, gain in zip(pair.pending, Cs, slack.T, gains, strict=True):
            n_inside = np.count_nonzero(column)
            missed = unexplained @ (column > 0) / max(n_inside, 1)
            fit = Fit(C, Z.shape[1], weights @ column**2 / len(Z), int(n_inside), missed)
            earlier, pair.fits[index] = pair.fits.get(index), fit
            wanted.append(
                earlier is None or fit.gained_on(earlier) or fit.would_gain(gain) or fit.is_blind()
            )
        pair.pending = [index for index, more in zip(pair.pending, wanted, strict=True) if more]
        return wanted, gains[wanted].max(initial=0)

    def _features(self, landmarks: Table) -> tuple[Array, Array]:
        similarity = Similarity.to(landmarks, self._kernel)
        whitening = whitening_matrix(similarity.matrix(similarity.landmarks))
        precision = self._precision(similarity, similarity.amplification(whitening))
        Z = whitened(similarity, whitening, self._X, self._dtype, precision, self._n_threads)
        return Z, whitening

    def _solve_primal(self, pair: _Pair, Z: Array, whitening: Array, chosen: Array) -> Array:
        """Train the pending machines, and return their slack: a column each."""
        solver = PrimalSolver(Z, pair.signs, pair.weights)
        slack = np.empty((len(Z), len(pair.pending)), order="F")
        w, scores = np.zeros(Z.shape[1] + 1), np.zeros(len(Z))
        for column, index in enumerate(pair.pending):
            C = self._Cs[index]
            if index in pair.w:  # earlier landmarks keep their features, so start where they ended
                earlier = pair.w[index]
                w = np.concatenate([earlier[:-1], np.zeros(len(w) - len(earlier)), earlier[-1:]])
                scores = Z @ w[:-1].astype(Z.dtype) + w[-1:]
            self._converged &= solver.solve(C, w, scores, self._tol / 100)
            pair.w[index] = w.copy()
            pair.expansions[index] = chosen, whitening @ w[:-1], w[-1]
            slack[:, column] = np.maximum(1 - pair.signs * scores, 0)
        return slack

    def _solve_exactly(self, pairs: list[_Pair]) -> None:
        n_rows = self._X.shape[0]
        shared = None
        if n_rows**2 < sum(len(pair.rows) ** 2 for pair in pairs) and (
            2 * self._exact_bytes(n_rows) <= self._budget
        ):
            shared = self._kernel_matrix(self._X)
        for pair in pairs:
            self._solve_dual(pair, shared)

    def _solve_dual(self, pair: _Pair, shared: Array | None) -> None:
        size = len(pair.rows)
        if shared is None:
            K = self._kernel_matrix(self._of_pair(self._X, pair))
        else:
            K = principal_submatrix(shared, pair.rows, np.empty((size, size), self._dtype))
        spare = self._budget - K.nbytes - (0 if shared is None else shared.nbytes)
        solver = DualSolver(K, pair.signs, pair.weights, spare)
        for index in pair.pending:
            self._converged &= solver.solve(self._Cs[index], self._tol)
            support = np.flatnonzero(solver.beta)
            pair.expansions[index] = pair.rows[support], solver.beta[support], solver.intercept

    def _kernel_matrix(self, X: Table) -> Array:
        similarity = Similarity.to(X, self._kernel)
        return similarity.matrix(X, self._dtype, self._precision(similarity), self._n_threads)

    def _precision(self, similarity: Similarity, amplification: float | None = None) -> np.dtype:
        enough = similarity.precision(_FEATURE_TOLERANCE, amplification)
        return np.promote_types(self._dtype, enough)

    def _of_pair(self, table: Table, pair: _Pair) -> Table:
        return table if self._n_classes == 2 else table[pair.rows]

    def _machines(self, candidates: Table, keep_all: bool = False) -> Machines:
        """Gather all machines over the candidates: all, or those that any of them uses."""
        is_used = np.full(candidates.shape[0], keep_all)
        for pair in self._pairs:
            for rows, _, _ in pair.expansions.values():
                is_used[rows] = True
        used, position = np.flatnonzero(is_used), np.cumsum(is_used) - 1
        shape = (len(self._Cs), len(self._pairs))
        self._require(8 * len(used) * (shape[0] * shape[1] + 3 * candidates.shape[1]), len(used))
        coefficients, intercepts = np.zeros((*shape, len(used))), np.zeros(shape)
        for column, pair in enumerate(self._pairs):
            for index, (rows, values, intercept) in pair.expansions.items():
                coefficients[index, column, position[rows]] = values
                intercepts[index, column] = intercept
        similarity = Similarity.to(candidates[used], self._kernel)
        return Machines(similarity, coefficients, intercepts, self._converged, self._hit_budget)

    def _landmark_bytes(self, n_landmarks: int) -> float:
        """Count the features, one pair's copy of them, the square matrices and the landmarks."""
        n_rows, n_columns = self._X.shape
        copied = max(len(pair.rows) for pair in self._pairs) if self._n_classes > 2 else 0
        features = (n_rows + copied) * self._dtype.itemsize
        return n_landmarks * (features + 32 * n_landmarks + 24 * n_columns)

    def _exact_bytes(self, n_rows: int) -> float:
        """Count the kernel matrix, room for the part near the margin, and the landmarks."""
        return n_rows * (1.25 * n_rows * self._dtype.itemsize + 24 * self._X.shape[1])

    def _exact_fits(self, pair: _Pair) -> bool:
        return self._exact_bytes(len(pair.rows)) <= self._budget

    def _affordable_landmarks(self) -> int:
        sizes = np.arange(1, min(self._X.shape[0], 2**16) + 1)
        return max(int(np.count_nonzero(self._landmark_bytes(sizes) <= self._budget)), 16)

    def require_landmarks(self, n_landmarks: int) -> None:
        """Refuse a number of landmarks whose features cannot fit."""
        self._require(self._landmark_bytes(n_landmarks), n_landmarks)

    def _require(self, n_bytes: float, n_landmarks: int) -> None:
        require_memory(
            n_bytes,
            self._max_memory,
            f"Training on {self._X.shape[0]} rows with {n_landmarks} landmarks",
            "Use n_landmarks='auto' or fewer landmarks",
        )
