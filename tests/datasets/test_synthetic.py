import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from skshape.datasets import make_blob_and_ring, make_disk_and_ring, make_orbits, make_two_disks

MAKERS = [make_disk_and_ring, make_blob_and_ring, make_two_disks, make_orbits]


def test_disk_and_ring_follows_its_parameters():
    X, y = make_disk_and_ring(4000, 3000, r_inside=2, r_ring=5, ring_noise=0.3, random_state=0)
    radii = np.hypot(*X.T)
    assert_array_equal(y, [0] * 4000 + [1] * 3000)
    assert_allclose(np.quantile(radii[y == 0], [0.25, 1]), [1, 2], atol=0.03)
    assert_allclose([radii[y == 1].mean(), radii[y == 1].std()], [5, 0.3], atol=0.02)


def test_blob_and_ring_share_a_centre():
    X, y = make_blob_and_ring(4000, 3000, random_state=0)
    assert_allclose(X[y == 0].mean(axis=0), 0.5, atol=0.01)
    assert_allclose(X[y == 0].std(axis=0), 0.2, atol=0.01)
    radii = np.hypot(*(X[y == 1] - 0.5).T)
    assert_allclose(np.quantile(radii, [0, 0.5, 1]), [0.4, 0.5, 0.6], atol=0.005)


def test_two_disks_are_labelled_by_distance():
    X, y = make_two_disks(5000, random_state=0)
    nearest = np.minimum(np.hypot(*(X - [0.7, 0]).T), np.hypot(*(X + np.array([0.7, 0])).T))
    assert_array_equal(y, np.where(nearest <= 0.7, -1, 1))
    assert_allclose([X.mean(axis=0), X.std(axis=0)], [[-0.5, 0], [1, 3**-0.5]], atol=0.04)


def test_orbits_follow_the_linked_twist_map():
    clouds, labels = make_orbits(2, 50, rates=[2.5, 4.3], random_state=0)
    assert_array_equal(labels, [0, 0, 1, 1])
    for cloud, r in zip(clouds, [2.5, 2.5, 4.3, 4.3], strict=True):
        x, y = cloud[0]
        for point in cloud[1:]:
            x = (x + r * y * (1 - y)) % 1
            y = (y + r * x * (1 - x)) % 1
            assert_array_equal(point, [x, y])


@pytest.mark.parametrize("make", MAKERS)
@pytest.mark.parametrize("seed", [int, np.random.default_rng, np.random.RandomState])
def test_a_seed_fixes_the_draw(make, seed):
    first, again, other = (make(3, random_state=seed(number))[0] for number in (1, 1, 2))
    assert_array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(
    ("make", "name", "value"),
    [
        (make_disk_and_ring, "n_inside", -1),
        (make_disk_and_ring, "r_ring", 0),
        (make_disk_and_ring, "ring_noise", np.nan),
        (make_blob_and_ring, "n_ring", 2.5),
        (make_two_disks, "random_state", "seven"),
        (make_orbits, "n_points", 0),
        (make_orbits, "rates", []),
        (make_orbits, "rates", [np.inf]),
    ],
)
def test_a_bad_parameter_is_named(make, name, value):
    with pytest.raises(ValueError, match=name):
        make(**{name: value})
