import numpy as np
import pytest
from scipy import sparse
from skimage.feature import fisher_vector
from sklearn.decomposition import PCA
from sklearn.mixture import GaussianMixture

from viewcurve.models import fisher
from viewcurve.models.fisher import Bags, Mixture


def bags_of(tracks):
    return Bags.joined([Bags(t, sparse.csr_array(np.ones((1, len(t))) / len(t))) for t in tracks])


@pytest.fixture(params=[0.5, 5], ids=["overlapping", "apart"])
def fitted(request):
    """Tracks of any length, scikit-learn's mixture of their rows, and the same as ours."""
    random = np.random.default_rng(0)
    centres = random.normal(0, request.param, (5, 7))
    tracks = [
        (centres[random.integers(5, size=rows)] + random.normal(size=(rows, 7))).astype(np.float32)
        for rows in [1, 200, *random.integers(2, 12, 30)]
    ]
    gmm = GaussianMixture(5, covariance_type="diag", random_state=0)
    gmm.fit(np.vstack(tracks).astype(float))
    return tracks, gmm, Mixture(gmm.weights_, gmm.means_, gmm.covariances_)


def test_fisher_vectors_agree_with_scikit_images(fitted):
    tracks, gmm, mixture = fitted
    # Theirs start with a term for each Gaussian's weight, which the paper's do not have.
    theirs = np.array([fisher_vector(t.astype(float), gmm, improved=True)[5:] for t in tracks])

    ours = fisher.vectors(mixture, bags_of(tracks))

    np.testing.assert_allclose(ours, theirs / np.linalg.norm(theirs, axis=1)[:, None], atol=2e-4)


def test_the_pca_by_parts_is_the_pca_of_the_whole_vectors(fitted):
    tracks, _, mixture = fitted
    old, new = bags_of(tracks[:25]), bags_of(tracks[25:])
    whole = PCA(4, svd_solver="full").fit(fisher.vectors(mixture, old))

    axes = fisher.principal_axes(mixture, old, 4)

    ours = fisher.project(mixture, new, axes) - fisher.project(mixture, old, axes).mean(axis=0)
    theirs = whole.transform(fisher.vectors(mixture, new))
    np.testing.assert_allclose(np.abs(ours[:, ::-1]), np.abs(theirs), atol=1e-3)


def test_a_bag_with_no_rows_is_zero(fitted):
    tracks, _, mixture = fitted

    assert not fisher.vectors(mixture, Bags(tracks[1], sparse.csr_array((2, 200)))).any()


def test_a_long_bag_is_thinned_evenly():
    bags = bags_of([np.arange(3.0)[:, None], np.arange(10.0)[:, None], np.ones((1, 1))])

    thinned = bags.take(np.array([0, 1]), most_rows=4)

    assert thinned.rows.ravel().tolist() == [0, 1, 2, 0, 3, 6, 9]
    np.testing.assert_allclose(thinned.shares @ thinned.rows, [[1], [4.5]])
