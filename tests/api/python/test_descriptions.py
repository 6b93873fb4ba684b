"""Arrays whose numbers are in another colour space, depth or layout."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import baton

GREY = np.full((4, 6, 3), 0.5, np.float32)


def test_floats_may_be_srgb_on_the_pipeline_or_the_call():
    plain = baton.Pipeline("exposure:stops=1")
    assert_allclose(plain.process(GREY), 1, atol=1e-4)
    assert_allclose(plain.process(GREY, space="srgb"), 0.68584, atol=5e-4)
    assert_allclose(plain.process(GREY), 1, atol=1e-4)
    encoded = baton.Pipeline("exposure:stops=1", space="srgb")
    assert_allclose(encoded.process(GREY), 0.68584, atol=5e-4)
    assert_allclose(encoded.process(GREY, out_space="linear"), 0.42808, atol=5e-4)


def test_ten_bits_of_pq():
    white = np.full((4, 6, 3), 594, np.uint16)
    linear = baton.Pipeline().process(white, space="pq", bits=10, out_space="linear", dtype="float32")
    assert_allclose(linear, 1, atol=5e-3)


def test_planar_ycbcr_gives_rgb():
    planes = np.array([63] * 16 + [102] * 4 + [240] * 4, np.uint8).reshape(6, 4)
    rgb = baton.Pipeline().process(planes, ycbcr=baton.YCbCr())
    assert rgb.shape == (4, 4, 3)
    assert_array_equal(rgb > 127, np.broadcast_to([True, False, False], rgb.shape))
    assert_allclose(rgb[2, 2], [255, 0, 0], atol=1)


def test_a_wrong_description_is_refused_by_name():
    with pytest.raises(baton.UsageError, match="sRBG"):
        baton.Pipeline().process(GREY, space="sRBG")
    with pytest.raises(baton.UsageError, match="whole planes"):
        baton.Pipeline().process(np.zeros((5, 4), np.uint8), ycbcr=baton.YCbCr())
