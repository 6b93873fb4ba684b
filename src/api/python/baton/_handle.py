"""A pipeline of the C interface, which follows the form of the arrays that it is given."""

import ctypes
import functools
import logging
import os
import threading
import weakref
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from ctypes import c_void_p
from dataclasses import dataclass
from typing import NamedTuple

from . import _c, _cuda
from ._callbacks import Callbacks, Caller
from ._pixels import INTS, Layout
from .errors import UsageError
from .image import Meaning, Space
from .preset import Preset
from .reflection import ask_for_effects

_DATA_LAYERS = ("depth", "normal", "motion")
_logger = logging.getLogger("baton")


def _to_logging(message: bytes, _: object) -> None:
    text = _c.decoded(message)
    warning = text.removeprefix("warning: ")
    _logger.log(logging.INFO if warning == text else logging.WARNING, "%s", warning)


_log = _c.Log(_to_logging)


class LayerForm(NamedTuple):
    name: str
    layout: Layout
    size: tuple[int, int] = (0, 0)  # Zeros for the frame's own.

    def for_c(self, space: Space | None, alpha: int) -> _c.Input:
        """A layer with three or four channels is colour, with the frame's space and kind of alpha."""
        is_colour = self.layout.channels >= 3 and self.name not in _DATA_LAYERS and self.layout.dtype not in INTS
        usual: Space = "linear" if self.layout.dtype.startswith("float") else "srgb"
        image = self.layout.for_c(Meaning((space or usual) if is_colour else "data"))
        image.alpha = alpha if is_colour and self.layout.channels == 4 else 0
        if self.name == "depth":
            image.format, image.packing = _c.R32F, _c.Packing()
        return _c.Input(
            name=_c.encoded(self.name), width=self.size[0], height=self.size[1], image=ctypes.pointer(image)
        )


class Form(NamedTuple):
    """All of a frame that decides the settings."""

    frame: Layout = Layout("float32", 3, False)
    result: Layout = Layout("float32", 3, False)
    layers: tuple[LayerForm, ...] = ()
    cuda_device: int | None = None
    has_camera: bool = False
    to_texture: bool = False
    meaning: Meaning = Meaning()
    result_meaning: Meaning = Meaning()
    caller: Caller = Caller()


@dataclass(frozen=True)
class Options:
    """The rest of the settings."""

    backend: str
    route: str
    sync: str
    device: str
    alpha: int
    sources: Mapping[str, str]
    search_folders: Sequence[_c.StrPath]
    callbacks: Callbacks

    def settings(self, form: Form, preset: Preset | None, effects: Sequence[_c.StrPath] = ()) -> _c.Settings:
        backend, device = self.backend, self.device
        if form.cuda_device is not None:
            if backend not in ("auto", "fastest", "cuda"):
                raise UsageError(f"the backend '{backend}' cannot read a CUDA tensor; use 'cuda' or 'auto'")
            backend, device = "cuda", device or str(form.cuda_device)
        sources = [_c.Source(name=_c.encoded(name), text=_c.encoded(text)) for name, text in self.sources.items()]
        flags = 0 if form.caller.is_texture else _c.FROM_MEMORY if form.to_texture else _c.HOST_MEMORY
        return _c.Settings(
            effects=_c.texts(effects),
            preset=preset._handle if preset else None,
            flags=flags | (_c.HAS_CAMERA if form.has_camera else 0),
            backend=_c.encoded(backend),
            route=_c.encoded(self.route),
            sync=_c.encoded(self.sync),
            device=_c.encoded(device),
            inputs=_c.pointers(_c.Input, [layer.for_c(form.meaning.space, self.alpha) for layer in form.layers]),
            sources=_c.pointers(_c.Source, sources),
            search_folders=_c.texts(self.search_folders),
            log=_log,
            frame=ctypes.pointer(form.frame.for_c(form.meaning, self.alpha)),
            result=ctypes.pointer(form.result.for_c(form.result_meaning)),
            callbacks=self.callbacks.for_c(form.caller),
        )


class _Process:
    """A child that is forked once drivers have started has none of their threads, and would wait for them."""

    has_drivers = has_lost_threads = False

    @classmethod
    def after_fork(cls) -> None:
        cls.has_lost_threads = cls.has_drivers

    @classmethod
    def use_drivers(cls) -> None:
        if cls.has_lost_threads:
            raise UsageError("drivers do not survive a fork; start this process with the method 'spawn'")
        cls.has_drivers = True


os.register_at_fork(after_in_child=_Process.after_fork)


def _destroy(pointer: c_void_p, lock: AbstractContextManager[object]) -> None:
    if not _Process.has_lost_threads:
        with lock, _cuda.ContextKept():
            _c.destroy(pointer)
            pointer.value = None


class Handle:
    def __init__(self, options: Options, preset: Preset | None, effects: Sequence[_c.StrPath]) -> None:
        # Until a frame comes, every layer that the chain reads is taken to come with it.
        chain = ask_for_effects("describe_chain", ctypes.byref(options.settings(Form(), preset, effects)))
        names = sorted({name for effect in chain for name in effect.layers})
        _Process.use_drivers()
        self.lock = threading.RLock()
        self._options = options
        self._form = Form(layers=tuple(LayerForm(name, Layout("float32", 4, False)) for name in names))
        self._own(_c.ask("create", c_void_p, ctypes.byref(options.settings(self._form, preset, effects))))

    def _own(self, pointer: c_void_p) -> None:
        self._pointer = pointer
        self._destroy = functools.partial(_destroy, pointer, self.lock)
        # Destroying GL's objects needs their context, and the collector may run in any.
        if not self._form.to_texture:
            weakref.finalize(self, self._destroy)

    @property
    def pointer(self) -> c_void_p:
        _Process.use_drivers()
        if not self._pointer:
            raise UsageError("the pipeline is closed")
        return self._pointer

    def run_frame(self, call: str, *arguments: object) -> None:
        self._options.callbacks.call(self._form.caller, call, self.pointer, *arguments)

    def preset(self) -> Preset:
        return Preset(_c.ask("preset_of", c_void_p, self.pointer))

    def follow(self, form: Form) -> None:
        """If it raises, the pipeline is as it was."""
        if form == self._form:
            return
        preset = self.preset()
        settings = ctypes.byref(self._options.settings(form, preset))
        if form.to_texture == self._form.to_texture:
            _c.call("configure", self.pointer, settings)
            self._form = form
        else:
            pointer = _c.ask("create", c_void_p, settings)
            self.close()
            self._form = form
            self._own(pointer)

    def close(self) -> None:
        self._destroy()
