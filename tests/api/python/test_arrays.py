"""Types, layouts and libraries of arrays in the host's memory."""

import array_api_strict as strict
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pictures import decoded, noise, slid
from PIL import Image

import baton


@pytest.mark.parametrize("backend", ["opencl", "gl"])
@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float16", "float32"])
def test_every_packing_comes_back_exactly(slide, backend, dtype):
    pipeline = slide(backend=backend)
    for channels in (3, 4):
        picture = noise((7, 37, channels), dtype)
        result = pipeline.process(picture)
        assert result.dtype == dtype
        assert_array_equal(result, slid(picture))
    planes = np.ascontiguousarray(picture[..., :3].transpose(2, 0, 1))
    assert_array_equal(pipeline.process(planes), slid(picture)[..., :3].transpose(2, 0, 1))
    assert pipeline.mode.backend == backend


def test_any_strides_give_the_same_picture(slide):
    pipeline, big = slide(), noise((24, 40, 6))
    unaligned = np.zeros(5 * 6 * 3 * 4 + 1, np.uint8)[1:].view(np.float32).reshape(5, 6, 3)
    unaligned[...] = big[:5, :6, :3]
    for view in (
        big[::2, ::3, :3],
        big[::-1, ::-1, 2::-1],
        big[:, :, ::2],
        big[:1, :1, :3],
        big[:, :1, :3],
        np.asfortranarray(big[..., :3]),
        np.ascontiguousarray(big[..., :3].transpose(2, 0, 1)).transpose(1, 2, 0),
        np.broadcast_to(big[:1, :, :3], (9, 40, 3)),
        big[..., :3].astype(">f4"),
        big[..., :3].astype(np.float64),
        unaligned,
        np.ones((5, 6, 3), "f4,u1")["f0"],
    ):
        before = view.copy()
        result = pipeline.process(view)
        assert result.dtype.name == view.dtype.name
        assert_array_equal(result, slid(before))
        assert_array_equal(view, before)


def test_integers_are_srgb_and_floats_linear():
    pipeline, ramp = baton.Pipeline(), np.arange(256, dtype=np.uint8).repeat(3).reshape(16, 16, 3)
    light = pipeline.process(ramp, dtype=np.float32)
    assert_allclose(light, decoded(ramp / 255), atol=1e-5)
    assert_array_equal(pipeline.process(light, dtype="uint8"), ramp)
    assert_allclose(pipeline.process(light, dtype="uint16"), ramp.astype(int) * 257, atol=1)


def test_out_may_be_strided_or_the_frame_itself(slide):
    pipeline, picture = slide(), noise((6, 9, 3))
    for out in (np.zeros_like(picture), np.zeros((6, 18, 3), np.float32)[:, ::2], np.zeros(picture.shape)):
        assert pipeline.process(picture, out=out) is out
        assert_array_equal(out, slid(picture))
    own = picture.copy()
    pipeline.process(own, out=own)
    assert_array_equal(own, slid(picture))
    with pytest.raises(baton.UsageError, match=r"out is \(6, 8, 3\)"):
        pipeline.process(picture, out=picture[:, 1:])
    with pytest.raises(ValueError, match="read-only"):
        pipeline.process(picture, out=np.broadcast_to(own, own.shape))


def test_an_ambiguous_shape_has_its_channels_last_unless_told(slide):
    pipeline, picture = slide(), noise((3, 5, 3))
    assert_array_equal(pipeline.process(picture), slid(picture))
    assert_array_equal(
        pipeline.process(picture, channels_first=True), slid(picture.transpose(1, 2, 0)).transpose(2, 0, 1)
    )


def test_other_libraries_go_through_dlpack_or_numpy(slide):
    pipeline, picture = slide(), noise((6, 18, 3), "uint8")
    for columns in (slice(None), slice(1, None, 2)):
        result = pipeline.process(strict.asarray(picture)[:, columns, :])
        assert result.dtype == strict.uint8
        assert_array_equal(np.from_dlpack(result), slid(picture[:, columns]))
    assert_array_equal(pipeline.process(Image.fromarray(picture)), slid(picture))


@pytest.mark.parametrize(
    ("array", "error", "cause"),
    [
        (np.zeros((8, 8, 2), np.float32), baton.UsageError, r"shape is \(8, 8, 2\)"),
        (np.zeros((8, 8, 5), np.float32), baton.UsageError, "3 or 4"),
        (np.zeros((0, 3, 8, 8), np.float32), baton.UsageError, "no pictures"),
        (np.zeros((0, 8, 3), np.float32), baton.UsageError, "no pixels"),
        (np.zeros((8, 8, 3), np.int64), TypeError, "int64"),
        (np.zeros((1, 70000, 3), np.float32), baton.InputError, "too large"),
    ],
)
def test_a_bad_array_is_named_and_does_no_harm(slide, array, error, cause):
    pipeline, picture = slide(), noise((5, 6, 3))
    with pytest.raises(error, match=cause):
        pipeline.process(array)
    assert_array_equal(pipeline.process(picture), slid(picture))


def show_layer(name):
    text = f"#bind layer {name} float4\n#bind layer !&dst\n@KERNEL {{ @dst.set(@{name}); }}"
    return baton.Pipeline("show", sources={"show": text})


def test_colour_layers_are_decoded_and_data_is_not():
    frame, layer = np.zeros((5, 6, 3), np.float32), noise((5, 6, 3), "uint8")
    pipeline = show_layer("other")
    assert_allclose(pipeline.process(frame, {"other": layer}), decoded(layer / 255), atol=1e-5)
    assert_allclose(pipeline.process(frame, {"other": layer[..., 0]})[..., 2], layer[..., 0] / 255, atol=1e-6)
    pair = noise((2, 5, 6), "float16")
    assert_array_equal(pipeline.process(frame, {"other": pair}), np.dstack([*pair, frame[..., 0]]))
    assert_array_equal(pipeline.process(frame, {"other": np.ones((2, 2), bool)}), frame + 1)
    assert_allclose(show_layer("normal").process(frame, {"normal": layer}), layer / 255, atol=1e-6)


def test_depth_is_floats_and_must_be_given():
    frame, depth, pipeline = np.zeros((5, 6, 3), np.float32), 1e5 * noise((5, 6), "float64"), show_layer("depth")
    for form in (depth, depth[..., None]):
        assert_allclose(pipeline.process(frame, layers={"depth": form})[..., 0], depth, rtol=1e-6)
    for camera in (None, baton.Camera(np.eye(4), np.eye(4))):
        with pytest.raises(baton.Error, match="depth"):
            pipeline.process(frame, camera=camera)
    with pytest.raises(TypeError, match="scene's units"):
        pipeline.process(frame, {"depth": np.zeros((5, 6), np.uint16)})


def test_an_array_on_an_amd_gpu_gets_its_own_message(slide):
    class OnRocm:
        shape, ndim, dtype = (5, 6, 3), 3, strict.float32

        def __array_namespace__(self):
            return strict

        def __dlpack__(self, **options):
            raise AssertionError("its memory must not be read")

        def __dlpack_device__(self):
            return 10, 0

    with pytest.raises(baton.UnavailableError, match=r"ROCm.*\.cpu\(\)"):
        slide().process(OnRocm())
