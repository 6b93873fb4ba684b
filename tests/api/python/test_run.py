"""baton run, judged by the pixels on an X display that has no window manager."""

import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageGrab

# What gl_program draws, and the same through SWAP.
RED, BLUE = (200, 40, 20), (20, 60, 220)
DRAWN, SWAPPED = [RED, BLUE], [RED[::-1], BLUE[::-1]]
SWAP = "#bind layer src\n#bind layer !&dst\n@KERNEL { @dst.set(@src.zyxw); }\n"
DEPTH = "#bind layer depth float\n#bind layer !&dst\n@KERNEL { @dst.set((float4)((float3)(@depth / 10), 1)); }\n"
EGL = {"SDL_VIDEO_X11_FORCE_EGL": "1"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("swap.cl").write_text(SWAP)
    Path("depth.cl").write_text(DEPTH)


def need_egl_windows():
    if subprocess.run(["gl_program", "once"], env=os.environ | EGL).returncode == 2:
        pytest.skip("this X server gives no EGL windows")


def until(look, wanted=True):
    """It must also stay so, since a picture that flickers is right now and then."""
    deadline, streak = time.monotonic() + 60, 0
    while streak < 5:
        seen = look()
        streak = streak + 1 if seen == wanted else 0
        assert streak or time.monotonic() < deadline, f"{seen} is not {wanted}; {log()}"
        time.sleep(0.01)


def screen():
    return np.asarray(ImageGrab.grab(xdisplay=os.environ["DISPLAY"]), int)


def halves(x=400, width=200, y=50):
    """Either side of the window's middle, so that a picture of the wrong size shows."""
    return [tuple(pixel) for pixel in screen()[y, [x + width // 2 - 1, x + width // 2]].tolist()]


def save(name, text):
    """All at once, so that a program which follows the file never finds it empty."""
    Path("saving").write_text(text)
    Path("saving").replace(name)


def log():
    return Path("log").read_text()


def xdotool(words):
    return subprocess.check_output(["xdotool", *words.split()], text=True).strip()


@contextmanager
def running(command, environment=None):
    if environment == EGL or "es2gears" in command:
        need_egl_windows()
    probe = ["gl_program", "once", "samples"]
    if "samples" in command and subprocess.run(probe, env=os.environ | (environment or {})).returncode == 2:
        pytest.skip("this X server gives no multisampled windows")
    with open("log", "w") as errors:
        process = subprocess.Popen(command.split(), stderr=errors, env=os.environ | (environment or {}))
    try:
        yield process
    finally:
        process.terminate()
        process.wait(60)
        until(lambda: screen()[:100].any(), False)


def run(*arguments, **options):
    return subprocess.run(["baton", "run", *arguments], capture_output=True, text=True, timeout=120, **options)


@pytest.mark.parametrize("environment", [{}, EGL], ids=["glx", "egl"])
@pytest.mark.parametrize("kind", ["", "core", "core samples", "es"])
def test_each_kind_of_context_is_processed_and_keeps_its_state(kind, environment):
    with running(f"baton run -e swap.cl -- gl_program {kind}", environment) as process:
        until(halves, SWAPPED)
    assert process.returncode == 7
    assert log().startswith("baton: gl/") and log().count("\n") == 1


@pytest.mark.parametrize("environment", [{}, EGL], ids=["glx", "egl"])
def test_two_windows_and_a_resize(environment):
    with running("baton run -e swap.cl -- gl_program two", environment):
        until(lambda: halves() + halves(800), SWAPPED * 2)
        xdotool("search --name ^gl_program$ windowsize %@ 334 251")
        until(lambda: halves(400, 334, 250) + halves(800, 334, 0), SWAPPED * 2)


@pytest.mark.parametrize("kind", ["old", "core", "es", "core renews", "core counts", "core deselects"])
def test_egl_with_no_display_and_a_capable_context_is_borrowed(kind):
    offscreen = os.environ | {"SDL_VIDEODRIVER": "offscreen", "DISPLAY": ""}
    done = run("-e", "swap.cl", "--", "gl_program", "once", "print", *kind.split(), env=offscreen)
    context = "borrowed" if kind in ("core", "core renews") else "untouched"
    assert (done.stdout, done.returncode) == (f"20 40 200 220 60 20 {context}", 7), done.stderr


@pytest.mark.parametrize("kind", ["renews", "counts"])
def test_glx_leaves_a_borrowed_context_in_time(kind):
    done = run("-e", "swap.cl", "--", "gl_program", "once", "core", kind)
    assert done.returncode == 7 and "unprocessed" not in done.stderr, done.stderr


def test_native_code_runs_only_if_it_is_named_or_allowed():
    Path("turn.comp").write_text(
        "#bind layer &src\n#launch main(src, count=src.xres * src.yres)\nlayout(local_size_x = 64) in;\n"
        "buffer Pixels { vec4 src[]; }; uniform int count;\n"
        "void main() { int i = int(gl_GlobalInvocationID.x); if (i < count) src[i] = src[i].bgra; }\n"
    )
    Path("look.toml").write_text('version = 2\n[[effects]]\nname = "turn.comp"\n')
    program = "--", "gl_program", "once", "print", "core"
    turned = run("-e", "turn.comp", *program).stdout
    refused = run("--preset", "look.toml", *program)
    assert "--allow-native" in refused.stderr
    assert refused.stdout != turned
    assert run("--preset", "look.toml", "--allow-native", *program).stdout == turned
    Path("other.cl").write_text(
        "#bind layer &src\n#launch turn(src)\n__kernel void turn(__global float4* p) {\n"
        "const int i = get_global_id(1) * get_global_size(0) + get_global_id(0); p[i] = p[i].zyxw; }\n"
    )
    under_opencl = run("-e", "other.cl", *program)
    assert (under_opencl.stdout, "opencl/" in under_opencl.stderr) == (turned, True)


@pytest.mark.parametrize("backend", ["opencl", "cuda"])
def test_interop_modes(backend):
    if backend == "cuda" and not shutil.which("nvidia-smi"):
        pytest.skip("there is no CUDA device")
    with running(f"baton run -e swap.cl --backend {backend} --in-flight 2 -- gl_program") as process:
        until(halves, SWAPPED)
    assert log().startswith(f"baton: {backend}/") and process.returncode == 7


@pytest.mark.parametrize("backend", ["gl", "opencl", "cuda"])
@pytest.mark.parametrize("kind", ["old", "core"])
def test_a_program_may_exit_with_its_context_alive(backend, kind):
    if backend == "cuda" and not shutil.which("nvidia-smi"):
        pytest.skip("there is no CUDA device")
    done = run("-e", "swap.cl", "--backend", backend, "--", "gl_program", "once", "abandons", kind)
    assert done.returncode == 7 and done.stderr.startswith(f"baton: {backend}/"), done.stderr


@pytest.mark.parametrize("program", ["glxgears", "es2gears_x11"])
def test_gears_lose_their_colour(program):
    def is_lit_and_grey():
        picture = screen()
        return (picture.max(2) > 25).sum() > 10_000 and (picture.max(2) == picture.min(2)).all()

    with running(f"baton run -e grayscale -- {program}") as process:
        until(is_lit_and_grey)
    assert process.returncode == -signal.SIGTERM


def test_a_video_player():
    if not shutil.which("ffplay"):
        pytest.skip("ffplay is not installed")
    Image.fromarray(np.uint8([DRAWN]).repeat(100, 0).repeat(100, 1)).save("still.png")
    command = "ffplay -loglevel error -an -left 400 -top 0 -f image2 -loop 1 still.png"
    with running(f"baton run -e swap.cl -- {command}", {"SDL_RENDER_DRIVER": "opengl"}):
        until(halves, SWAPPED)


@pytest.mark.parametrize(("kind", "environment"), [("", {}), ("samples", {}), ("es", EGL)])
def test_depth_is_linear(kind, environment):
    with running(f"baton run -e depth.cl --near 1 --far 10 -- gl_program {kind}", environment):
        # 0.2 and 0.5, encoded.
        until(lambda: np.allclose(halves(), [[123.6] * 3, [187.5] * 3], atol=1))


def test_files_reload_and_a_mistake_keeps_the_last_good_chain():
    Path("look.toml").write_text('version = 1\n[[effects]]\nname = "swap.cl"\n')
    Path("swap.cl").write_text("@KERNEL { wrong }")
    with running("baton run --preset look.toml -- env -C / gl_program"):
        until(lambda: "swap.cl:1" in log())
        until(halves, DRAWN)
        save("swap.cl", SWAP)
        until(halves, SWAPPED)
        save("swap.cl", SWAP.replace("zyxw", "xxxw"))
        until(halves, [(200,) * 3, (20,) * 3])
        save("swap.cl", SWAP.replace("@src", "@nothing"))
        until(lambda: "nothing" in log())
        assert halves() == [(200,) * 3, (20,) * 3]
        save("look.toml", "version = 1\n")
        until(halves, DRAWN)
    assert log().count("unprocessed") == 1


def test_keys_toggle_and_take_a_screenshot_only_in_its_window():
    with running("baton run -e swap.cl --toggle-key Home -- env -C / gl_program"):
        until(halves, SWAPPED)
        xdotool("mousemove 450 50 key Home")
        until(halves, DRAWN)
        xdotool("key Home key F12")
        until(lambda: "saved" in log())
    [shot] = Path("screenshots").iterdir()
    assert np.array_equal(np.asarray(Image.open(shot))[50, 99:101, :3], SWAPPED)
    with running(f"baton run --preset {shot} -- gl_program"):
        until(halves, SWAPPED)
        root = xdotool("search --maxdepth 0 --name .*")
        xdotool(f"mousemove 900 500 windowfocus --sync {root} key F8")
        time.sleep(1)
        xdotool("mousemove 450 50 key F12")
        until(lambda: "saved" in log())
        assert halves() == SWAPPED


def test_the_panel_edits_the_chain_and_ends_with_the_program():
    with running("baton run -e swap.cl --panel -- gl_program", {"TMPDIR": os.getcwd()}):
        panel = xdotool("search --sync --onlyvisible --name ^baton.-.gl_program")
        xdotool(f"windowmove {panel} 0 0")
        until(halves, SWAPPED)
        until(lambda: screen()[100:150, :380].max() > 200)
        xdotool("mousemove 22 111 sleep 0.5 mousedown 1 sleep 0.2 mouseup 1")
        until(halves, DRAWN)
    until(lambda: list(Path().glob("baton-*")), [])


@pytest.mark.parametrize(
    ("options", "environment", "cause"),
    [
        ("-e blom", {}, "did you mean 'bloom'"),
        ("--preset none.toml", {}, "none.toml"),
        ("-e fog", {}, "--near and --far"),
        ("-e bloom --backend opencl --device nothing-like-it", {}, "nothing-like-it"),
        ("-e bloom", {"MESA_GL_VERSION_OVERRIDE": "3.3"}, "OpenGL 4.5"),
        ("", {}, "nothing to apply"),
    ],
)
def test_after_a_failure_the_program_runs_on_with_one_message(options, environment, cause):
    if environment and shutil.which("nvidia-smi"):
        pytest.skip("only Mesa can pretend to be old")
    with running(f"baton run {options} -- gl_program two", environment) as process:
        until(lambda: halves() + halves(800), DRAWN * 2)
        time.sleep(0.5)
    [line] = log().splitlines()
    assert "unprocessed" in line and cause in line and process.returncode == 7


def test_arguments_streams_signals_and_status_pass_through():
    words = ["", "a b", "[c,d]", "--", "++", "--help", "-e"]
    done = run(
        "-e", "bloom", "--", "sh", "-c", 'cat; printf "<%s>" "$@"; echo e >&2; exit 42', "sh", *words, input="in"
    )
    assert (done.stdout, done.stderr, done.returncode) == ("in" + "".join(f"<{w}>" for w in words), "e\n", 42)
    masks = ["grep", "-E", "^Sig(Blk|Ign)|^Threads", "/proc/self/status"]
    assert run("-e", "bloom", "--", *masks).stdout == subprocess.check_output(masks, text=True)
    assert run("-e", "bloom", "--", "gl_program", "once").returncode == 7
    assert run("-e", "bloom", "--", "gl_program", "once", "fork").returncode == 7
    assert run("-e", "bloom", "--", "no-such-program").returncode == 127


def test_a_child_that_draws_nothing_loads_only_the_small_library():
    def libraries(maps):
        return {Path(line.split()[-1]).name for line in maps.splitlines() if ".so" in line}

    child = ["sh", "-c", "cat /proc/self/maps; true"]
    plain = libraries(subprocess.check_output(child, text=True))
    assert libraries(run("-e", "bloom", "--", *child).stdout) - plain == {"libbaton_preload.so"}


def test_a_program_that_draws_and_never_swaps_gets_one_message():
    [line] = run("-e", "swap.cl", "--", "gl_program", "no_swap").stderr.splitlines()
    assert "never swapped" in line
    assert "never swapped" not in run("-e", "swap.cl", "--", "gl_program", "once").stderr


@pytest.mark.skipif(not shutil.which("mangohud"), reason="MangoHud is not installed")
@pytest.mark.parametrize("command", ["mangohud baton run -e swap.cl --", "baton run -e swap.cl -- mangohud"])
def test_under_and_over_mangohud(command):
    with running(f"{command} glxgears -geometry 300x300+0+0", {"MANGOHUD_CONFIG": "no_display"}):
        # Only the large gear is lit at this place, and it is red unless it is processed.
        until(lambda: bool((screen()[150:250, 50:150, 2] > 150).sum() > 2000))


def test_its_library_is_preloaded_before_any_other():
    preloaded = run("-e", "bloom", "--", "printenv", "LD_PRELOAD", env=os.environ | {"LD_PRELOAD": "libm.so.6"}).stdout
    assert preloaded.index("libbaton_preload.so") < preloaded.index("libm.so.6")


def test_dlsym_finds_no_gl_where_there_is_none():
    ask = "import ctypes; own = ctypes.CDLL(None); print(hasattr(own, 'glXSwapBuffers'), hasattr(own, 'puts'))"
    assert run("-e", "bloom", "--", "python3", "-c", ask).stdout == "False True\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [("-e bloom true", "two dashes"), ("--near 1 -- true", "--far"), ("--toggle-key F99x -- true", "F99x")],
)
def test_a_wrong_command_line_starts_nothing(arguments, cause):
    done = run(*arguments.split())
    assert done.returncode == 2 and cause in done.stderr
