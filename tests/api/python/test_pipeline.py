"""Values, presets, reflection, errors and threads."""

import logging
import multiprocessing
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pictures import SLIDE, noise, slid
from PIL import Image

import baton

BLACK = np.zeros((5, 6, 3), np.float32)


def one_line(body, bindings=""):
    return baton.Pipeline("it", sources={"it": f"{bindings}\n#bind layer !&dst\n@KERNEL {{ {body} }}"})


def test_it_matches_the_program(tmp_path):
    picture = noise((48, 64, 3), "uint8")
    Image.fromarray(picture).save(tmp_path / "in.png")
    subprocess.run(
        ["baton", "render", "in.png", "-e", "bloom", "-e", "tonemap", "-o", "out.png"], cwd=tmp_path, check=True
    )
    result = baton.Pipeline(["bloom", "tonemap"], backend="auto").process(picture)
    assert_allclose(result, np.asarray(Image.open(tmp_path / "out.png").convert("RGB"), int), atol=1)
    assert np.abs(result - picture.astype(int)).mean() > 5


def test_values_survive_a_change_of_type(slide):
    pipeline, picture = slide(), noise((5, 6, 3))
    pipeline.set("slide", gain=np.float32(0.5))
    assert_array_equal(pipeline.process(picture), slid(picture) / 2)
    assert_allclose(pipeline.process(picture.astype(np.float16)), slid(picture) / 2, atol=1e-3)
    gain = pipeline.steps["slide"].parameters["gain"]
    assert (gain.default, gain.value) == (1, 0.5)


def test_vectors_choices_and_repeated_steps():
    pipeline = one_line("@dst.set((float4)(@tint, 1));", "#bind parm tint float3 val=0")
    pipeline.set("it", tint=(1, 2, 3))
    assert pipeline.process(BLACK)[0, 0].tolist() == [1, 2, 3]
    pipeline = baton.Pipeline(["tonemap", "tonemap"])
    pipeline.set("tonemap#2", curve="reinhard")
    curves = {name: step.parameters["curve"] for name, step in pipeline.steps.items()}
    assert [curve.value for curve in curves.values()] == [curves["tonemap#2"].default, "reinhard"]


def test_presets_go_round(tmp_path):
    pipeline = baton.Pipeline("exposure")
    pipeline.set("exposure", stops=1)
    pipeline.preset.save(tmp_path / "bright é.toml")
    for preset in (tmp_path / "bright é.toml", pickle.loads(pickle.dumps(pipeline.preset))):
        assert_array_equal(baton.Pipeline("exposure:stops=1", preset=preset).process(BLACK + 1), BLACK + 4)
    assert "[[effects]]" in str(baton.Preset.load("noir"))


def test_reflection_needs_no_pipeline():
    assert "aces" in baton.effects()["tonemap"].parameters["curve"].choices
    assert "depth" in baton.describe("dof").layers


def test_a_resize_changes_the_shape():
    assert baton.Pipeline("resize:width=12:height=4").process(BLACK).shape == (4, 12, 3)


def test_time_and_frames_count_on():
    pipeline = one_line("@dst.set((float4)(@Time, @TimeInc, @Frame, 1));")
    assert [pipeline.process(BLACK, time=t)[0, 0].tolist() for t in (2, 2.5)] == [[2, 0, 0], [2.5, 0.5, 1]]


def test_the_camera_is_as_written():
    pipeline = one_line(
        "@dst.set((float4)(mat4vec3mul(@view, (float3)(0)), 1));",
        '#include "camera.h"\n#bind parm view mat4 name=camera:view',
    )
    view = np.eye(4)
    view[:3, 3] = 1, 2, 3
    assert pipeline.process(BLACK, camera=baton.Camera(view, np.eye(4)))[0, 0].tolist() == [1, 2, 3]


def test_a_saved_file_is_reloaded(tmp_path):
    file = tmp_path / "mine.cl"
    file.write_text(SLIDE)
    pipeline = baton.Pipeline(file)
    assert not pipeline.reload()
    file.write_text(SLIDE.replace("val=1", "val=0.25"))
    assert pipeline.reload()
    assert_array_equal(pipeline.process(BLACK + 1), BLACK + 0.25)


def test_errors_name_their_cause(slide):
    with pytest.raises(baton.InputError, match="did you mean 'bloom'"):
        baton.Pipeline(["blom"])
    with pytest.raises(ValueError, match=r"it.*:3:.*nothing"):
        one_line("@dst.set(nothing);")
    with pytest.raises(baton.UsageError, match="metal"):
        slide(backend="metal")
    with pytest.raises(baton.InputError, match="NUL"):
        baton.Pipeline("bloom\0tonemap")
    with slide() as pipeline, pytest.raises(baton.InputError, match="gain"):
        pipeline.set("slide", gian=2)
    with pytest.raises(baton.UsageError, match="closed"):
        pipeline.process(BLACK)


def test_the_mode_is_logged(slide, caplog):
    with caplog.at_level(logging.INFO, "baton"):
        pipeline = slide()
    assert pipeline.device in caplog.text
    assert pipeline.mode.backend in [mode.backend for mode in pipeline.modes() if not mode.obstacle]


def test_threads_share_a_pipeline(slide):
    pipeline, pictures = slide(), [noise((5 + i, 6, 3)) for i in range(16)]
    with ThreadPoolExecutor(4) as pool:
        for picture, result in zip(pictures, pool.map(pipeline.process, pictures), strict=True):
            assert_array_equal(result, slid(picture))


def test_the_gil_is_released(slide):
    """With no switch on a timer, another thread can see the result half written only if the call let it run."""
    pipeline, picture = slide(backend="opencl"), np.ones((2000, 2000, 3), np.float32)
    out, seen, done = np.zeros_like(picture), set(), threading.Event()
    pipeline.process(picture)

    def watch():
        while not done.wait(1e-5):
            seen.add(out[0, 0, 0] + out[1000, 0, 0] + out[-1, -1, 0])

    watcher, usual = threading.Thread(target=watch), sys.getswitchinterval()
    sys.setswitchinterval(1000)
    watcher.start()
    for _ in range(200):
        out.data.cast("B")[:] = bytes(out.nbytes)
        pipeline.process(picture, out=out)
        if seen & {1, 2}:
            break
    done.set()
    sys.setswitchinterval(usual)
    assert seen & {1, 2}


def test_a_forked_child_is_refused_and_does_not_hang(slide):
    pipeline = slide()

    def in_child():
        for work in (lambda: pipeline.process(BLACK), slide):
            with pytest.raises(baton.UsageError, match="spawn"):
                work()

    child = multiprocessing.get_context("fork").Process(target=in_child, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_a_call_like_the_last_sees_new_values_sizes_and_kinds_of_array():
    pipeline = baton.Pipeline(["exposure:stops=1", "resize"])
    frame = np.full((4, 8, 3), 0.25, np.float32)
    first, second = pipeline.process(frame), pipeline.process(frame * 2)
    assert_allclose([first[0, 0, 0], second[0, 0, 0]], [0.5, 1], rtol=1e-5)
    pipeline.set("exposure", stops=2)
    assert_allclose(pipeline.process(frame), 1, rtol=1e-5)
    assert_allclose(pipeline.process(frame[:, ::-1]), 1, rtol=1e-5)
    assert pipeline.process(frame.astype(np.float16)).dtype == np.float16
    pipeline.set("resize", width=16)
    assert pipeline.process(frame.astype(np.float16)).shape == (8, 16, 3)
