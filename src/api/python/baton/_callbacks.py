"""Calls the functions of a chain from the library, with its memory as their arrays."""

import ctypes
import functools
import importlib
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from . import _c
from .errors import UsageError
from .step import Step

_DTYPES = {_c.FORMATS[name]: np.dtype(name) for name in ("uint8", "float16", "float32")}
_FAILED = ctypes.create_string_buffer(b"the function raised an exception")


class Caller(NamedTuple):
    """What the caller's frame is like."""

    library: str = "numpy"  # The name of its module.
    channels: int = 3
    is_cuda: bool = False
    is_texture: bool = False


@functools.lru_cache(64)
def _view(library: str, is_cuda: bool, address: int, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Any:
    """It owns nothing, so an old one serves again if its memory does."""
    interface = {"shape": shape, "typestr": dtype.str, "data": (address, False), "version": 3}
    module = importlib.import_module(library)
    if is_cuda:
        memory = SimpleNamespace(__cuda_array_interface__=interface)
        return module.as_tensor(memory, device="cuda") if library == "torch" else module.asarray(memory)
    array = np.asarray(SimpleNamespace(__array_interface__=interface))
    return module.from_numpy(array) if library == "torch" else array


@functools.lru_cache(64)
def _stream(library: str, queue: int) -> Any:
    cuda = sys.modules[library].cuda
    if library == "cupy" and hasattr(cuda.Stream, "from_external"):
        return cuda.Stream.from_external(SimpleNamespace(__cuda_stream__=lambda: (0, queue)))
    return cuda.ExternalStream(queue)


class _Callback:
    def __init__(self, step: Step, name: str) -> None:
        self.step, self.name = step, name
        self.exception: BaseException | None = None
        self.caller = Caller()
        self._entry = _c.Run(self._guarded)

    def _place(self, caller: Caller) -> tuple[str, bool]:
        """The library of its arrays, and whether they are on the GPU."""
        torch, function = sys.modules.get("torch"), self.step.function
        weights = None
        if is_module := torch is not None and isinstance(function, torch.nn.Module):
            weights = next(function.parameters(), None)
        library = self.step.library or ("torch" if is_module else caller.library)
        if library != "torch":
            return library, library == "cupy"
        torch = importlib.import_module(library)
        can_use_cuda = caller.is_cuda or (caller.is_texture and torch.cuda.is_available())
        return library, bool(can_use_cuda if weights is None else weights.is_cuda) and not torch.version.hip

    def for_c(self, caller: Caller) -> _c.Step:
        return _c.Step(
            name=_c.encoded(self.name),
            declaration=_c.encoded(self.step._declaration(caller.channels)),
            backends=b"cuda" if self._place(caller)[1] else b"host",
            run=self._entry,
        )

    def _guarded(self, _: object, frame: Any) -> int | None:
        try:
            self._run(frame.contents)
        except BaseException as exception:
            self.exception = exception
            return ctypes.addressof(_FAILED)
        return None

    def _array(self, layer: _c.NativeLayer, library: str, is_cuda: bool) -> Any:
        axes = {"N": 1, "H": layer.height, "W": layer.width, "C": layer.packing.channels}
        shape = tuple(axes[axis] for axis in self.step.layout)
        return _view(library, is_cuda, layer.memory, shape, _DTYPES[layer.format])

    def _run(self, frame: _c.NativeFrame) -> None:
        device = frame.device.contents
        library, is_cuda = self._place(self.caller)[0], device.backend == b"cuda"
        module = importlib.import_module(library)
        with ExitStack() as scope:
            if library == "torch":
                scope.enter_context(module.no_grad())
            if is_cuda:
                scope.enter_context(self._on_queue(library, device.queue))
            given, result, *others = (
                self._array(each.contents, library, is_cuda) for each in _c.until_null(frame.layers)
            )
            # A view of its own, since the function may reshape it in place.
            given, *others = (module.asarray(each[...]) for each in (given, *others))
            made = self.step.function(given, **dict(zip(self.step.layers, others, strict=True)))
            if (shape := getattr(made, "shape", None)) is None or tuple(shape) != tuple(result.shape):
                what = type(made).__name__ if shape is None else f"the shape {tuple(shape)}"
                raise UsageError(
                    f"{self.name} returned {what}, and the shape {tuple(result.shape)} is expected; "
                    "baton.Step declares another scale, layout or number of channels"
                )
            if ("float" in str(made.dtype)) != ("float" in self.step.dtype):
                raise UsageError(f"{self.name} returned {made.dtype}, and its step's dtype is {self.step.dtype}")
            result[...] = module.as_tensor(made) if library == "torch" else made

    @contextmanager
    def _on_queue(self, library: str, queue: int) -> Iterator[None]:
        cuda, stream = sys.modules[library].cuda, _stream(library, queue)
        callers = cuda.current_stream() if library == "torch" else cuda.get_current_stream()

        def order(first: Any, second: Any) -> None:
            # With a CUDA frame, the library has done this already.
            if not self.caller.is_cuda:
                second.wait_event(first.record_event() if library == "torch" else first.record())

        order(callers, stream)
        with cuda.stream(stream) if library == "torch" else stream:
            yield
        order(stream, callers)


class Callbacks:
    """The functions among a chain's steps. `effects` is the chain with a name in the place of each."""

    def __init__(self, steps: Sequence[object]) -> None:
        self._all: dict[str, _Callback] = {}
        self.effects = [each if isinstance(each, str | os.PathLike) else self._add(each) for each in steps]

    def _add(self, given: Any) -> str:
        step = given if isinstance(given, Step) else Step(given)
        own = getattr(step.function, "__name__", type(step.function).__name__)
        name = step.name or "py_" + re.sub(r"\W", "", own, flags=re.ASCII)
        if name in self._all:
            name += f"_{len(self._all) + 1}"
        self._all[name] = _Callback(step, name)
        return f"{name}:{step.keys}" if step.keys else name

    def for_c(self, caller: Caller) -> Any:
        return _c.pointers(_c.Step, [each.for_c(caller) for each in self._all.values()])

    def call(self, caller: Caller, name: str, *arguments: Any) -> None:
        """As `_c.call`, for a frame. It raises what a function has raised, in place of the library's error."""
        for each in self._all.values():
            each.caller = caller
        try:
            _c.call(name, *arguments)
        finally:
            for each in self._all.values():
                if exception := each.exception:
                    each.exception = None
                    raise exception from exception.__cause__
