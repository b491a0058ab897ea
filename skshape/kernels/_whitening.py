"""The Nystroem map: similarities to landmarks, whitened by a triangular matrix."""

import numpy as np
from scipy.linalg import get_lapack_funcs

from skshape._validation import Array
from skshape.kernels._rows import Table
from skshape.kernels._similarity import Similarity
from skshape.kernels._threads import serial_blas

_JITTER = 1e-12
_PANEL = 64


def damped_cholesky(matrix: Array, damping: float) -> Array:
    """Return the lower Cholesky factor, after raising the diagonal in place by this share.

    The share grows until it outweighs the rounding errors that make the matrix indefinite.
    """
    diagonal = np.maximum(matrix.diagonal(), np.finfo(matrix.dtype).tiny)
    while True:
        np.fill_diagonal(matrix, diagonal * (1 + damping))
        try:
            return np.linalg.cholesky(matrix)
        except np.linalg.LinAlgError:
            if damping > 1:
                raise
            damping = max(10 * damping, float(np.finfo(matrix.dtype).eps))


def whitening_matrix(gram: Array) -> Array:
    """Return the upper triangular W for which ``W @ W.T`` inverts the landmarks' kernel.

    Its leading block is the W of the leading landmarks. ``gram`` is overwritten.
    """
    blank = gram.diagonal() == 0  # the origin, under the linear kernel
    gram[blank, blank] = 1
    with serial_blas():  # NumPy and SciPy each bring a pool of threads, and the two would compete
        upper = damped_cholesky(gram, _JITTER).T
        return get_lapack_funcs("trtri", (upper,))(upper, overwrite_c=True)[0]


def whiten(
    similarity: Similarity,
    whitening: Array,
    X: Table,
    out: Array,
    precision: type,
    n_threads: int,
) -> None:
    """Write ``similarity.matrix(X) @ whitening`` to ``out``, skipping the triangle of zeros."""
    evaluate = similarity.evaluator(precision)
    whitening = whitening.astype(precision, copy=False)
    n_landmarks = len(whitening)

    def fill(rows: slice) -> None:
        values = evaluate(X[rows])
        for start in range(0, n_landmarks, _PANEL):
            stop = min(start + _PANEL, n_landmarks)
            np.matmul(values[:, :stop], whitening[:stop, start:stop], out=out[rows, start:stop])

    similarity.for_blocks(fill, len(out), n_threads)
