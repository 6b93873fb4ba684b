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


def test_a_grey_picture_comes_back_grey():
    grey = np.arange(30, dtype=np.uint8).reshape(5, 6) * 8
    pipeline = baton.Pipeline("exposure:stops=-1")
    wanted = pipeline.process(np.stack([grey] * 3, axis=-1))[..., 0]
    for shape in ((5, 6), (5, 6, 1), (1, 5, 6)):
        assert_array_equal(pipeline.process(grey.reshape(shape)), wanted.reshape(shape))
    green = "#bind layer src\n#bind layer !&dst\n@KERNEL { @dst.set(@src * (float4)(0, 1, 0, 1)); }"
    tinted = baton.Pipeline("green", sources={"green": green}).process(np.ones((2, 2), np.float32))
    assert abs(tinted - 0.7152).max() < 1e-4


def test_a_batch_is_its_pictures_in_order():
    random = np.random.default_rng(1)
    batch, depth = random.random((3, 5, 6, 3), np.float32), 1 + 9 * random.random((3, 5, 6), np.float32)
    pipeline = baton.Pipeline(["fog", "vignette"])
    wanted = np.stack([pipeline.process(*each) for each in zip(batch, ({"depth": z} for z in depth), strict=True)])
    assert_array_equal(pipeline.process(batch, {"depth": depth}), wanted)
    first = np.ascontiguousarray(batch.transpose(0, 3, 1, 2))
    assert pipeline.process(first, {"depth": depth[:, None]}, out=first) is first
    assert_array_equal(first.transpose(0, 2, 3, 1), wanted)
    assert_array_equal(pipeline.process(batch, {"depth": depth[0]})[0], wanted[0])
    with pytest.raises(baton.UsageError, match="3 pictures, and 'depth' has 2"):
        pipeline.process(batch, {"depth": depth[:2, ..., None]})


def test_a_table_of_another_format_needs_no_program(tmp_path):
    entries = "".join(f"{i % 2 * 4095} {i // 2 % 2 * 4095} {i // 4 * 4095}\n" for i in range(8))
    (tmp_path / "swap.3dl").write_text(entries)
    swapped = baton.Pipeline(f"lut:file={tmp_path}/swap.3dl").process(np.full((2, 2, 3), (200, 90, 40), np.uint8))
    assert_array_equal(swapped[0, 0], (40, 90, 200))
