import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage import data, filters, transform

from tests.rows import lossless, spans, track
from viewcurve.errors import InputError
from viewcurve.features import descriptors
from viewcurve.features.registry import EXTRACTORS
from viewcurve.models.vocabulary import Vocabulary
from viewcurve.pyramids import pyramid
from viewcurve.spans import Spans, Track

NAMES = ["hsv", "lbp", "hog", "gist", "dense_sift", "faces"]


def grey(values):
    return np.repeat(np.asarray(values, np.uint8)[..., None], 3, axis=-1)


def stripes(size, frequency=0.1):
    """Upright ones."""
    return grey(np.tile(128 + 100 * np.sin(2 * np.pi * frequency * np.arange(size)), (size, 1)))


@pytest.mark.parametrize("name", NAMES)
def test_a_descriptor_keeps_its_contract_even_on_black(name):
    photograph = data.astronaut()[:256, 100:356]

    found = track(lossless("a.mkv", [photograph, 0 * photograph, photograph]), name)

    assert found.vectors.shape == (3, EXTRACTORS[name]().width)
    assert spans(found) == [[0, 1], [1, 2], [2, 3]]
    first, black, again = found.vectors
    assert np.array_equal(first, again)
    assert not np.allclose(first, black)


def test_hsv_gives_each_colours_share():
    picture = np.full((4, 4, 3), (255, 0, 0), np.uint8)
    picture[0] = 0, 0, 100

    shares = descriptors.Hsv().describe(picture).reshape(8, 4, 4)

    assert (shares[0, 3, 3], shares[5, 3, 1]) == (0.75, 0.25)


def test_lbp_tells_which_cells_have_texture():
    picture = np.zeros((256, 256), np.uint8)
    picture[:120, :120] = np.random.default_rng(0).integers(0, 255, (120, 120))

    cells = descriptors.Lbp().describe(grey(picture))

    assert (cells.max(1) < 0.9).nonzero()[0].tolist() == [0, 1, 5, 6, 9, 10]


def test_hog_finds_the_direction_of_stripes():
    across, down = (
        descriptors.Hog().describe(picture).reshape(-1, 9).sum(0).argmax()
        for picture in (stripes(128), stripes(128).swapaxes(0, 1))
    )

    assert (across, down) == (0, 4)


def test_gist_is_the_energy_that_scikit_images_gabor_filters_find():
    picture = data.astronaut()[::4, ::4]
    light = np.log1p(picture @ [0.2125, 0.7154, 0.0721])
    detail = light - filters.gaussian(light, 4, mode="reflect")
    even = detail / (0.2 + filters.gaussian(detail**2, 4, mode="reflect") ** 0.5)

    found = descriptors.Gist().describe(picture).reshape(4, 8, 4, 4)

    for scale, angle in [(0, 0), (1, 3), (2, 6)]:
        energy = np.hypot(*filters.gabor(even, 0.3 / 1.75**scale, angle * np.pi / 8))
        expected = transform.downscale_local_mean(energy, 32)
        np.testing.assert_allclose(found[scale, angle], expected, rtol=1e-3)


def test_dense_sift_matches_a_plain_loop_over_one_patch():
    picture = data.camera()[100:236, 200:336]
    down, across = np.gradient(picture / 255)
    top, left, bins = 3 * 8, 5 * 8, np.zeros((4, 4, 8))
    for y, x, row, column in np.ndindex(24, 24, 4, 4):
        at = top + y - 4, left + x - 4
        near = max(1 - abs(y - 5.5 - 4 * row) / 4, 0) * max(1 - abs(x - 5.5 - 4 * column) / 4, 0)
        lower, part = divmod(np.degrees(np.arctan2(down[at], across[at])) / 45, 1)
        for direction, share in ((int(lower), 1 - part), (int(lower) + 1, part)):
            bins[row, column, direction % 8] += near * share * np.hypot(down[at], across[at])
    clipped = np.minimum(bins / np.linalg.norm(bins), 0.2).ravel()

    found = descriptors.DenseSift().describe(grey(picture)).reshape(16, 16, 128)

    np.testing.assert_allclose(found[3, 5], clipped / np.linalg.norm(clipped), atol=1e-6)


def test_faces_are_counted_and_measured_in_a_wide_picture():
    head = data.astronaut()[20:240, 120:340]  # her face is about 90 pixels wide
    frames = np.zeros((3, 270, 640, 3), np.uint8)
    frames[1:, :220, :220] = frames[2, :220, 400:620] = head

    counts, shares = track(lossless("a.mkv", frames), "faces").vectors.T

    assert counts.tolist() == [0, 1, 2]
    np.testing.assert_allclose(np.sqrt(shares * 270 * 640), [0, 90, 90], atol=20)


def test_editing_counts_cuts_apart_from_motion():
    texture = grey(np.random.default_rng(0).integers(0, 60, (8, 8)).repeat(8, 0).repeat(8, 1))
    moving = [np.roll(texture, step, 1) for step in range(10)]
    frames = [*[texture] * 15, *[255 - texture] * 10, *[texture] * 5, *moving, *moving[-1:] * 2]

    found = track(lossless("a.mkv", frames, fps=10), "editing")

    motion, cuts, rate = found.vectors.T
    assert spans(found)[-1] == [4, 5]
    assert (motion > 1).tolist() == [False, False, False, True, False]
    assert cuts.tolist() == [0, 1, 1, 0, 0]
    np.testing.assert_allclose(rate, [0, 1 / 2, 2 / 3, 2 / 4, 2 / 5])


def test_editing_has_a_row_for_each_second_of_a_slide():
    found = track(lossless("a.mkv", grey(np.full((2, 16, 16), [[[0]], [[200]]])), "1/3"), "editing")

    assert found.vectors[:, 1].tolist() == [0, 0, 0, 1, 0, 0]


@given(st.integers(0, 1000), st.sampled_from([4, 8, 12]), st.integers(1, 5))
def test_a_pyramids_cells_are_the_shares_within_them(seed, side, kinds):
    labels = np.random.default_rng(seed).integers(kinds, size=(side, side))

    expected = [
        np.bincount(cell.ravel(), minlength=kinds) / cell.size
        for parts in (1, 2, 4)
        for band in np.split(labels, parts)
        for cell in np.split(band, parts, axis=1)
    ]
    np.testing.assert_allclose(pyramid(labels, kinds), expected)


def of_words(*rows):
    """A track whose descriptors are all one of 128 unit vectors."""
    vectors = np.eye(128, dtype="f")[np.array(rows)].reshape(len(rows), -1)
    return Track(Spans.regular(len(rows)), vectors, np.ones(len(rows), bool))


def test_a_vocabulary_counts_the_words_that_it_learnt():
    vocabulary = Vocabulary.fit([of_words([7] * 16), of_words([9] * 16)], 2, words=2)
    seven = vocabulary.centres[:, 7].argmax()

    (counts,) = vocabulary(of_words([7] * 4 + [9] * 12)).vectors

    assert counts.reshape(21, 2)[:, seven].tolist() == [0.25, 0.5, 0.5, 0, 0, *[1] * 4, *[0] * 12]
    with pytest.raises(InputError, match="16 SIFT descriptors, too few for 17 words"):
        Vocabulary.fit([of_words([7] * 16)], 1, words=17)
