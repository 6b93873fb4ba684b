"""Runs a chain of effects on arrays and tensors."""

import functools
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from ctypes import POINTER, byref, c_double, c_float, c_int, c_size_t, c_uint, c_void_p
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _c, _cuda, _pixels
from ._batches import process_batch
from ._callbacks import Callbacks, Caller
from ._frameworks import Framework, framework_of
from ._handle import Form, Handle, LayerForm, Options
from ._pixels import Layout, Pixels
from .errors import UsageError
from .image import Meaning, Space, YCbCr
from .preset import Preset
from .reflection import Effect, Mode, ask_for_effects, mode_of
from .step import Step
from .texture import Texture, texture_name

Array = TypeVar("Array")


@dataclass(frozen=True)
class Camera:
    """4 by 4 matrices that multiply a column: `projection @ view @ point`. It looks along -z, and y is up."""

    view: ArrayLike
    projection: ArrayLike
    jitter: tuple[float, float] = (0, 0)  # How far the picture was moved, in pixels.
    zero_to_one: bool = False  # Clip space's z starts at 0, not at -1.

    def _for_c(self) -> _c.Camera:
        def columns(matrix: ArrayLike) -> Any:
            numbers = _numbers(matrix)
            if numbers.shape != (4, 4):
                raise UsageError(f"a camera's matrix is 4 by 4, not {numbers.shape}")
            return (c_float * 16)(*numbers.T.flat)

        clip = 2 if self.zero_to_one else 1
        return _c.Camera(
            view=columns(self.view), projection=columns(self.projection), jitter=tuple(self.jitter), clip=clip
        )


class _Frame(NamedTuple):
    framework: Framework
    array: Any
    pixels: Pixels
    layers: dict[str, Pixels]
    channels_first: bool
    cuda_device: int | None
    meaning: Meaning


class _Habit(NamedTuple):
    """A call whose result was like its frame. Another with the same arguments needs no checks."""

    kind: object
    options: tuple[object, ...]
    size: tuple[int, int]
    cuda_device: int | None


class Pipeline:
    """A compiled chain. Threads may share one; its calls then take turns.

    A step is an effect's name or file, with values: "tonemap:curve=aces". It may also be a function from an
    array to an array, a `torch.nn.Module`, or a `Step` that says more of either. A preset's steps come first.
    `sources` has the text of effects that have no file, by name. With `alpha`, a fourth channel is coverage.
    `space` and `out_space` are the defaults for `process`.
    """

    def __init__(
        self,
        effects: _c.StrPath | Sequence[_c.StrPath | Step | Callable[..., Any]] = (),
        *,
        preset: Preset | _c.StrPath | None = None,
        backend: str = "auto",
        device: int | str = "",
        route: str = "auto",
        sync: str = "auto",
        alpha: Literal["straight", "premultiplied"] | None = None,
        space: Space | None = None,
        out_space: Space | None = None,
        sources: Mapping[str, str] | None = None,
        search_folders: _c.StrPath | Sequence[_c.StrPath] = (),
    ) -> None:
        if alpha not in _c.ALPHAS:
            raise UsageError(f"alpha is 'straight', 'premultiplied' or None, not {alpha!r}")
        if preset is not None and not isinstance(preset, Preset):
            preset = Preset.load(preset)
        folders = _listed(search_folders)
        functions = Callbacks(_listed(effects))
        options = Options(backend, route, sync, str(device), _c.ALPHAS[alpha], dict(sources or {}), folders, functions)
        self._last_time: _c.Time | None = None
        self._habit: _Habit | None = None
        self._space, self._out_space = space, out_space
        with _cuda.ContextKept():
            self._handle = Handle(options, preset, functions.effects)

    def process(
        self,
        array: Array,
        layers: Mapping[str, Any] | None = None,
        *,
        dtype: Any = None,
        out: Array | None = None,
        channels_first: bool | None = None,
        time: float | None = None,
        camera: Camera | None = None,
        space: Space | None = None,
        out_space: Space | None = None,
        bits: int = 0,
        ycbcr: YCbCr | None = None,
    ) -> Array:
        """Gives the processed picture, of the array's library, device, channels and type.

        The top row is first. Floats are linear, and uint8 and uint16 are sRGB, unless `space` says otherwise.
        The result is in `out_space`, or else in `space` too. `bits` says how many low bits of uint16 are used.
        A frame of `ycbcr` gives RGB. A CUDA tensor stays on its device, in order on the current stream.
        `time` is in seconds; without it, a clock runs.
        An array with four axes is a batch, whose pictures go through in order, as they would in a loop.
        """
        is_simple = not layers and dtype is None and out is None and camera is None and ycbcr is None
        simple_options = channels_first, space, out_space, bits
        if is_simple and (again := self._repeat(array, simple_options, time)) is not None:
            return cast(Array, again)
        if len(getattr(array, "shape", ())) == 4:
            options = {"dtype": dtype, "channels_first": channels_first, "time": time, "camera": camera, "bits": bits}
            one = functools.partial(self.process, space=space, out_space=out_space, ycbcr=ycbcr, **options)
            with self._handle.lock:
                batch: Array = process_batch(one, array, layers or {}, out)
            return batch
        with self._frame(array, layers, channels_first, Meaning(space or self._space, bits, ycbcr)) as frame:
            framework, pixels, cuda = frame.framework, frame.pixels, frame.cuda_device is not None
            like: Any = frame.array if out is None else out
            wanted = framework.dtype_name(like.dtype if dtype is None else dtype)
            layout = Layout(_pixels.stored_as(wanted, "the result"), pixels.layout.channels, frame.channels_first)
            self._follow(frame, layout, out_space, camera, to_texture=False)

            plane = self._result_size(pixels.width, pixels.height)[::-1]
            shape: tuple[int, ...] = (layout.channels, *plane) if frame.channels_first else (*plane, layout.channels)
            shape = plane if len(frame.array.shape) == 2 and not ycbcr else shape
            room = None if out is None else _room_in(out, frame, shape, wanted, layout)
            result: Any = out if room else framework.empty(shape, layout.dtype, frame.array)
            room = room or _pixels.in_place(framework, result, frame.channels_first, cuda)
            assert room
            self._run(frame, room.memory.pointer, time)
            if wanted != layout.dtype:
                result = framework.cast(result, wanted)
            if out is not None and result is not out:
                out[...] = result  # type: ignore[index]
            own = framework.compact(array) if is_simple else None
            if own and own.pointer == pixels.memory.pointer and shape == frame.array.shape and layout == pixels.layout:
                self._habit = _Habit(own.kind, simple_options, (pixels.width, pixels.height), frame.cuda_device)
            picture: Array = result if out is None else out
            return picture

    def to_texture(
        self,
        array: object,
        layers: Mapping[str, Any] | None = None,
        *,
        dtype: Any = "uint8",
        channels_first: bool | None = None,
        time: float | None = None,
        camera: Camera | None = None,
        space: Space | None = None,
        out_space: Space | None = None,
        bits: int = 0,
        ycbcr: YCbCr | None = None,
    ) -> Texture:
        """As `process`, into a texture of the current OpenGL 4.5 context: uint8, float16 or float32.

        The frame may be a texture too, a `Texture` or one of moderngl's, and its layers then are as well. With a
        camera, "depth" is the depth buffer. From then on, `close` needs that context too.
        """
        name = framework_of(array).dtype_name(dtype)
        if name not in ("uint8", "float16", "float32"):
            raise TypeError(f"a texture is uint8, float16 or float32, not {name}")
        layout, meaning = Layout(name, 4, False), Meaning(space or self._space, bits, ycbcr)
        with self._handle.lock:
            if texture_name(array) is None:
                with self._frame(array, layers, channels_first, meaning) as frame:
                    self._follow(frame, layout, out_space, camera, to_texture=True)
                    self._run(frame, None, time)
            else:
                made = Meaning(out_space or self._out_space or meaning.space)
                form = Form(result=layout, meaning=meaning, result_meaning=made, has_camera=camera is not None)
                self._run_on_textures(array, layers or {}, form, camera, time)
            result = _c.ask("last_result", POINTER(_c.Result), self._handle.pointer).contents
            return Texture(result.texture, result.width, result.height)

    def present(self, framebuffer: int = 0, viewport: tuple[int, int, int, int] = (0, 0, 0, 0)) -> None:
        """Draws the last texture at x, y, width and height; by default at its own size."""
        with self._turn() as pipeline:
            _c.call("present", pipeline, c_uint(framebuffer), *map(c_int, viewport))

    def set(self, step: str, /, **values: _c.StrPath | ArrayLike) -> None:
        """`set("bloom", amount=0.1)`. The second of two steps is "blur#2". Text is written as in a step."""
        with self._turn() as pipeline:
            for name, value in values.items():
                where = pipeline, _c.encoded(step), _c.encoded(name)
                if isinstance(value, str | os.PathLike):
                    _c.call("set_text", *where, _c.encoded(value))
                elif (numbers := _numbers(value)).ndim == 0:
                    _c.call("set_float", *where, c_double(float(numbers)))
                else:
                    numbers = numbers.ravel()
                    _c.call("set_doubles", *where, c_void_p(numbers.ctypes.data), c_size_t(numbers.size))

    @property
    def steps(self) -> dict[str, Effect]:
        """The chain, with its values as they are now, by the names that `set` takes."""
        with self._turn() as pipeline:
            return {str(each.step): each for each in ask_for_effects("steps", pipeline)}

    @property
    def preset(self) -> Preset:
        with self._turn():
            return self._handle.preset()

    @property
    def mode(self) -> Mode:
        """What ran the last frame; never "auto"."""
        with self._turn() as pipeline:
            return mode_of(_c.ask("get_state", POINTER(_c.State), pipeline).contents.mode.contents)

    @property
    def device(self) -> str:
        with self._turn() as pipeline:
            return _c.decoded(_c.ask("get_state", POINTER(_c.State), pipeline).contents.device)

    def modes(self) -> list[Mode]:
        """Tries each one."""
        with self._turn() as pipeline:
            found = _c.ask("modes", _c.list_of(_c.Mode), pipeline, 1)
            return [mode_of(each.contents) for each in _c.until_null(found)]

    def reload(self) -> bool:
        """Reads the files that have changed on disk, and says whether there were any."""
        with self._turn() as pipeline:
            return bool(_c.ask("reload", c_int, pipeline))

    def restart(self) -> None:
        """Starts the effects' state afresh. Call it when time jumps, or the camera cuts."""
        with self._turn() as pipeline:
            _c.call("restart", pipeline)
            self._last_time = None

    def close(self) -> None:
        self._handle.close()

    def __enter__(self) -> "Pipeline":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _repeat(self, array: Any, options: tuple[object, ...], seconds: float | None) -> Any:
        """None unless the call is like the last one."""
        with self._handle.lock:
            if (habit := self._habit) is None or habit.options != options:
                return None
            framework = framework_of(array)
            own = framework.compact(array)
            if not own or own.kind != habit.kind or own.pointer % 16 or self._result_size(*habit.size) != habit.size:
                return None
            result, out = framework.empty_twin(array)
            with _cuda.ContextKept():
                self._launch(framework, habit.cuda_device, own.pointer, out, habit.size, seconds)
            return result

    def _result_size(self, frame_width: int, frame_height: int) -> tuple[int, int]:
        width, height = c_int(), c_int()
        _c.call("result_size", self._handle.pointer, frame_width, frame_height, byref(width), byref(height))
        return width.value, height.value

    @contextmanager
    def _turn(self) -> Iterator[c_void_p]:
        with self._handle.lock, _cuda.ContextKept():
            yield self._handle.pointer

    @contextmanager
    def _frame(
        self, given: Any, layers: Mapping[str, Any] | None, channels_first: bool | None, meaning: Meaning
    ) -> Iterator[_Frame]:
        framework = framework_of(given)
        array = framework.plain(given)
        dtype = _pixels.stored_as(framework.dtype_name(array.dtype), "the frame")
        shape, planes = tuple(array.shape), meaning.ycbcr
        height = planes.height_of(shape) if planes else 0
        first = bool(channels_first) if planes else _pixels.has_channels_first(shape, channels_first)
        device = framework.cuda_device(array)
        with self._handle.lock, _cuda.ContextKept(), nullcontext() if device is None else framework.on_device(device):
            pixels = _pixels.readable(framework, array, dtype, first, device is not None, "the frame")
            if planes:
                pixels = pixels._replace(layout=Layout(dtype, 3, True), height=height)
            read = {
                name: _pixels.readable_layer(name, each, framework, first, device)
                for name, each in (layers or {}).items()
            }
            yield _Frame(framework, array, pixels, read, first, device, meaning)

    def _follow(
        self, frame: _Frame, result: Layout, space: Space | None, camera: Camera | None, to_texture: bool
    ) -> None:
        own = frame.pixels.width, frame.pixels.height
        layers = tuple(
            LayerForm(name, each.layout, (0, 0) if (each.width, each.height) == own else (each.width, each.height))
            for name, each in sorted(frame.layers.items())
        )
        made = Meaning(space or self._out_space or frame.meaning.space, frame.meaning.bits * (result.dtype == "uint16"))
        layout, cuda = frame.pixels.layout, frame.cuda_device
        caller = Caller(frame.framework.module.__name__, layout.channels, cuda is not None)
        self._configure(
            Form(layout, result, layers, cuda, camera is not None, to_texture, frame.meaning, made, caller), camera
        )

    def _configure(self, form: Form, camera: Camera | None) -> None:
        self._habit = None
        self._handle.follow(form)
        if camera is not None:
            _c.call("set_camera", self._handle.pointer, byref(camera._for_c()))

    def _time_at(self, seconds: float | None) -> _c.Time | None:
        if seconds is None:
            return None
        last = self._last_time
        step, number = (seconds - last.seconds, last.frame + 1) if last else (0, 0)
        return _c.Time(seconds=seconds, step=step, frame=number)

    def _run(self, frame: _Frame, out: int | None, seconds: float | None) -> None:
        pipeline, packed = self._handle.pointer, c_size_t(0)
        try:
            for name, layer in frame.layers.items():
                _c.call("set_input_memory", pipeline, _c.encoded(name), c_void_p(layer.memory.pointer), packed)
            size = frame.pixels.width, frame.pixels.height
            self._launch(frame.framework, frame.cuda_device, frame.pixels.memory.pointer, out, size, seconds)
        finally:
            # The library would keep the addresses.
            for name in frame.layers:
                _c.call("set_input_memory", pipeline, _c.encoded(name), None, packed)

    def _launch(
        self,
        framework: Framework,
        device: int | None,
        pixels: int,
        out: int | None,
        size: tuple[int, int],
        seconds: float | None,
    ) -> None:
        time = byref(now) if (now := self._time_at(seconds)) else None
        if device is None:
            packed = c_size_t(0)
            self._handle.run_frame("process_memory", c_void_p(pixels), packed, c_void_p(out), packed, *size, time)
        else:
            stream = c_void_p(framework.stream(device))
            self._handle.run_frame("process_cuda", c_void_p(pixels), c_void_p(out), *size, stream, time)
            framework.after_cuda_work()
        self._last_time = now

    def _run_on_textures(
        self, frame: Any, layers: Mapping[str, Any], form: Form, camera: Camera | None, seconds: float | None
    ) -> None:
        names = {name: texture_name(each) for name, each in layers.items()}
        if None in names.values():
            raise UsageError("the frame is a texture, so each layer must be one too")
        depth = names.pop("depth", 0) if camera else 0
        own = frame.width, frame.height
        sizes = {name: (layers[name].width, layers[name].height) for name in sorted(names)}
        floats = Layout("float32", 4, False)
        with _cuda.ContextKept():
            self._configure(
                form._replace(
                    frame=Layout(
                        {"f1": "uint8", "f4": "float32"}.get(getattr(frame, "dtype", ""), "float16"), 4, False
                    ),
                    layers=tuple(
                        LayerForm(name, floats, (0, 0) if size == own else size) for name, size in sizes.items()
                    ),
                    to_texture=True,
                    caller=Caller(channels=4, is_texture=True),
                ),
                camera,
            )
            for name, texture in names.items():
                _c.call("set_input_texture", self._handle.pointer, _c.encoded(name), texture)
            time = byref(now) if (now := self._time_at(seconds)) else None
            self._handle.run_frame("process", texture_name(frame), depth, time, None)
            self._last_time = now


def _numbers(value: Any) -> NDArray[Any]:
    """A tensor on a GPU gives its values only as a list."""
    return np.array(value.tolist() if hasattr(value, "tolist") else value, np.float64)


def _listed(items: Any) -> list[Any]:
    return [items] if isinstance(items, str | os.PathLike | Step) or callable(items) else list(items)


def _room_in(out: Any, frame: _Frame, shape: tuple[int, ...], dtype: str, layout: Layout) -> Pixels | None:
    """None if the result has to be made elsewhere, and copied."""
    framework = frame.framework
    if type(framework_of(out)) is not type(framework) or framework.cuda_device(out) != frame.cuda_device:
        raise UsageError("out must be of the frame's library, and on its device")
    if tuple(out.shape) != shape or framework.dtype_name(out.dtype) != dtype:
        raise UsageError(f"out is {tuple(out.shape)} {out.dtype}, and the result is {shape} {dtype}")
    if dtype != layout.dtype or not framework.is_writable(out):
        return None
    room = _pixels.in_place(framework, out, frame.channels_first, frame.cuda_device is not None)
    if not room or room.layout != layout or any(map(room.overlaps, (frame.pixels, *frame.layers.values()))):
        return None
    return room
