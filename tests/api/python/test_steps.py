"""Functions and networks as steps."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pictures import noise
from test_textures import context, read  # noqa: F401

import baton


@pytest.mark.parametrize("backend", ["opencl", "gl"])
def test_a_function_gets_the_callers_kind_of_array(backend):
    def top_row_dark(frame):
        assert isinstance(frame, np.ndarray)
        frame[0] = 0
        return frame + 1

    pipeline = baton.Pipeline(["exposure:stops=1", top_row_dark, "exposure:stops=1"], backend=backend)
    for shape in ((5, 7, 3), (6, 4, 3), (5, 7, 1)):
        picture = noise(shape)
        wanted = 4 * picture + 2
        wanted[0] = 2
        assert_allclose(pipeline.process(picture), wanted, rtol=1e-5)


def test_a_step_declares_another_form():
    def doubled(frame, depth):
        assert (frame.shape, frame.dtype, depth.shape) == ((1, 3, 5, 7), np.uint8, (1, 1, 5, 7))
        return np.where(depth > 0.5, frame, 0).repeat(2, 2).repeat(2, 3)

    picture, depth = noise((5, 7, 4), "uint8"), noise((5, 7, 1))[..., 0]
    picture[..., 3] = 99
    step = baton.Step(doubled, layout="NCHW", dtype="uint8", channels=3, scale=2, layers=["depth"])
    wanted = np.where(depth[..., None] > 0.5, picture, np.uint8([0, 0, 0, 99])).repeat(2, 0).repeat(2, 1)
    assert_array_equal(baton.Pipeline([step]).process(picture, {"depth": depth}), wanted)


def test_a_step_has_a_space_and_a_mix():
    pipeline = baton.Pipeline(baton.Step(lambda frame: 1 - frame, space="srgb", keys="mix=1", name="invert"))
    picture = noise((5, 7, 3), "uint8")
    assert_array_equal(pipeline.process(picture), 255 - picture)
    pipeline.set("invert", mix=0)
    assert_array_equal(pipeline.process(picture), picture)


def test_an_exception_reaches_the_caller_and_the_pipeline_goes_on():
    outcomes = iter([lambda _: 1 / 0, lambda frame: frame[1:], lambda _: None, np.int32, lambda frame: frame])
    pipeline, picture = baton.Pipeline([lambda frame: next(outcomes)(frame)]), noise((5, 7, 3))
    with pytest.raises(ZeroDivisionError):
        pipeline.process(picture)
    for message in (r"shape \(4, 7, 3\)", "NoneType", "int32"):
        with pytest.raises(baton.UsageError, match=message):
            pipeline.process(picture)
    assert_array_equal(pipeline.process(picture), picture)


def test_a_step_that_makes_no_sense_is_refused():
    for options in ({"layout": "WH"}, {"scale": 0}, {"layers": ["a\n#bind"]}, {"dtype": "uint8", "space": "linear"}):
        with pytest.raises(baton.UsageError):
            baton.Step(abs, **options)
    with pytest.raises(TypeError):
        baton.Pipeline([3])


def test_a_preset_needs_leave_to_name_native_code(tmp_path):
    (tmp_path / "look.toml").write_text('version = 2\n[[effects]]\nname = "mine.cu"\n')
    with pytest.raises(baton.InputError, match="native code"):
        baton.Pipeline(preset=tmp_path / "look.toml")
    assert "mine.cu" in str(baton.Preset.load(tmp_path / "look.toml", allow_native=True))


def test_a_texture_goes_through_a_function_and_back(context):  # noqa: F811
    picture = noise((5, 7, 4))
    texture, mask = (context.texture((7, 5), 4, each[::-1].tobytes(), dtype="f4") for each in (picture, picture**2))
    with baton.Pipeline([baton.Step(lambda frame, extra: frame[::-1] + extra, layers=["extra"])]) as pipeline:
        result = pipeline.to_texture(texture, {"extra": mask}, dtype="float32")
        assert_allclose(read(context, result, "f4", "float32"), picture[::-1] + picture**2, rtol=1e-6)


def test_the_upscaling_example_beats_a_plain_enlargement():
    example = Path(__file__).parents[3] / "docs/examples/upscaler.py"
    lines = subprocess.run([sys.executable, example, "3"], capture_output=True, text=True, check=True).stdout
    network, plain = (float(word) for word in lines.split() if word.replace(".", "", 1).isdigit() and "." in word)
    assert network > plain + 0.5, lines


def test_glare_takes_its_kernel_with_each_frame():
    picture, pipeline = noise((8, 8, 3)), baton.Pipeline("glare:amount=1")
    for shift in (1, 2):
        kernel = np.zeros((9, 9, 3), np.float32)
        kernel[4, 4 + shift] = 1
        assert_allclose(
            pipeline.process(picture, {"kernel": kernel})[:, 2:6], picture[:, 2 - shift : 6 - shift], atol=1e-5
        )
    assert pipeline.process(picture).sum() == pytest.approx(picture.sum(), rel=1e-3)
