"""Results that stay in OpenGL."""

import subprocess
import sys
from pathlib import Path

import moderngl
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pictures import noise, slid

import baton


def read(context, texture, kind="f1", dtype="uint8"):
    data = context.external_texture(texture.name, texture[1:], 4, 0, kind).read()
    return np.frombuffer(data, dtype).reshape(texture.height, texture.width, 4)[::-1]


@pytest.fixture
def context():
    made = moderngl.create_context(450, standalone=True)
    yield made
    made.release()


def test_every_mode_fills_the_texture(slide, context):
    picture = noise((7, 37, 3), "uint8")
    with slide() as pipeline:
        pipeline.to_texture(picture)
        modes = [mode for mode in pipeline.modes() if not mode.obstacle]
    assert {"gl", "opencl"} <= {mode.backend for mode in modes}
    for mode in modes:
        with slide(backend=mode.backend, route=mode.route, sync=mode.sync) as pipeline:
            for each in (picture, picture[::-1], picture[1:]):
                assert_array_equal(read(context, pipeline.to_texture(each))[..., :3], slid(each), str(mode))
            assert pipeline.mode == mode


def test_floats_presenting_and_going_back_to_arrays(slide, context):
    picture, target = noise((7, 9, 4)), context.simple_framebuffer((9, 7), dtype="f4")
    with slide() as pipeline:
        pipeline.set("slide", gain=2)
        doubled = slid(picture) * np.float32([2, 2, 2, 1])
        assert_array_equal(read(context, pipeline.to_texture(picture, dtype="float32"), "f4", "float32"), doubled)
        pipeline.present(target.glo)
        assert_allclose(np.frombuffer(target.read(dtype="f4"), "float32").reshape(7, 9, 3)[::-1], doubled[..., :3])
        assert_array_equal(pipeline.process(picture), doubled)


def test_a_texture_needs_a_context(slide):
    pipeline, picture = slide(), noise((5, 6, 3))
    with pytest.raises(baton.UnavailableError, match="no OpenGL context"):
        pipeline.to_texture(picture)
    assert_array_equal(pipeline.process(picture), slid(picture))


def test_the_example_runs():
    example = Path(__file__).parents[3] / "docs/examples/viewer.py"
    assert " to OpenGL by " in subprocess.check_output([sys.executable, example, "3"], text=True)
