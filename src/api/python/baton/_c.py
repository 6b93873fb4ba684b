"""baton/baton.h for ctypes, which releases the GIL during each call."""

import ctypes
import os
from collections.abc import Iterator, Sequence
from ctypes import CFUNCTYPE, POINTER, Structure, c_char_p, c_double, c_float, c_int, c_size_t, c_uint, c_void_p
from pathlib import Path
from typing import Any

from .errors import DriverError, InputError, UnavailableError, UsageError

StrPath = str | os.PathLike[str]

FORMATS = {"uint8": 1, "float16": 2, "float32": 3, "uint16": 6, "int32": 14, "uint32": 14}
R32F = 4
ALPHAS = {None: 0, "straight": 1, "premultiplied": 2}
HAS_CAMERA, HOST_MEMORY, FROM_MEMORY = 1, 2, 256
Log = CFUNCTYPE(None, c_char_p, c_void_p)


def _fields(**types: Any) -> list[tuple[str, Any]]:
    return list(types.items())


def list_of(item: Any) -> Any:
    """The type of a list of pointers that ends with NULL."""
    return POINTER(POINTER(item))


class Sized(Structure):
    """A struct that the caller fills."""

    _fields_ = _fields(struct_size=c_size_t)

    def __init__(self, **members: Any) -> None:
        super().__init__(struct_size=ctypes.sizeof(self), **members)


class Packing(Structure):
    _fields_ = _fields(channels=c_int, planar=c_int)


class YCbCr(Structure):
    _fields_ = _fields(
        matrix=c_int, full_range=c_int, subsampling=c_int * 2, siting=c_float * 2, interlaced=c_int, has_alpha=c_int
    )


class Image(Sized):
    _fields_ = _fields(
        format=c_int, space=c_char_p, alpha=c_int, packing=Packing, top_row_first=c_int, bits=c_int, ycbcr=YCbCr
    )


class Input(Sized):
    _fields_ = _fields(
        name=c_char_p, format=c_int, width=c_int, height=c_int, colour=c_int, packing=Packing, image=POINTER(Image)
    )


class Source(Sized):
    _fields_ = _fields(name=c_char_p, text=c_char_p)


class NativeDevice(Structure):
    _fields_ = _fields(backend=c_char_p, context=c_void_p, queue=c_void_p)


class NativeLayer(Structure):
    _fields_ = _fields(
        name=c_char_p,
        memory=c_void_p,
        is_image=c_int,
        writable=c_int,
        format=c_int,
        packing=Packing,
        top_row_first=c_int,
        width=c_int,
        height=c_int,
    )


class NativeFrame(Structure):
    _fields_ = _fields(call=c_char_p, device=POINTER(NativeDevice), layers=list_of(NativeLayer))


Run = CFUNCTYPE(c_void_p, c_void_p, POINTER(NativeFrame))


class Step(Sized):
    _fields_ = _fields(
        name=c_char_p,
        declaration=c_char_p,
        backends=c_char_p,
        timeless=c_int,
        data=c_void_p,
        set_up=c_void_p,
        run=Run,
        tear_down=c_void_p,
    )


class Settings(Sized):
    _fields_ = _fields(
        effects=POINTER(c_char_p),
        preset=c_void_p,
        flags=c_uint,
        backend=c_char_p,
        route=c_char_p,
        sync=c_char_p,
        device=c_char_p,
        in_flight=c_int,
        format=c_int,
        out_format=c_int,
        inputs=list_of(Input),
        sources=list_of(Source),
        search_folders=POINTER(c_char_p),
        cache_folder=c_char_p,
        gl_loader=c_void_p,
        log=Log,
        log_data=c_void_p,
        alpha=c_int,
        out_alpha=c_int,
        packing=Packing,
        out_packing=Packing,
        frame=POINTER(Image),
        result=POINTER(Image),
        max_width=c_int,
        max_height=c_int,
        callbacks=list_of(Step),
    )


class Camera(Sized):
    _fields_ = _fields(view=POINTER(c_float), projection=POINTER(c_float), jitter=c_float * 2, clip=c_int)


class Time(Sized):
    _fields_ = _fields(seconds=c_double, step=c_double, frame=c_int)


class Result(Structure):
    _fields_ = _fields(texture=c_uint, format=c_int, width=c_int, height=c_int)


class Parameter(Structure):
    _fields_ = _fields(
        name=c_char_p,
        tooltip=c_char_p,
        kind=c_int,
        type=c_char_p,
        components=c_int,
        integer=c_int,
        has_min=c_int,
        has_max=c_int,
        min=c_double,
        max=c_double,
        ui=c_char_p,
        choices=POINTER(c_char_p),
        initial=POINTER(c_double),
        initial_count=c_size_t,
        value=POINTER(c_double),
        value_count=c_size_t,
    )


class Effect(Structure):
    _fields_ = _fields(
        name=c_char_p,
        step=c_char_p,
        description=c_char_p,
        parameters=list_of(Parameter),
        layers=POINTER(c_char_p),
        reads_camera=c_int,
    )


class Mode(Structure):
    _fields_ = _fields(backend=c_char_p, route=c_char_p, sync=c_char_p, obstacle=c_char_p, zero_copy=c_int)


class State(Structure):
    _fields_ = _fields(mode=POINTER(Mode), device=c_char_p)


_library = ctypes.CDLL(str(Path(__file__).with_name("libbaton.so")))
_library.baton_last_error.restype = c_char_p
_library.baton_destroy.restype = _library.baton_preset_destroy.restype = None
destroy, destroy_preset = _library.baton_destroy, _library.baton_preset_destroy
_ERRORS = (InputError, UsageError, UnavailableError, DriverError, MemoryError)


def call(name: str, *arguments: Any) -> None:
    """Calls baton_NAME. Only an int, bytes or None may come without its C type."""
    if status := getattr(_library, "baton_" + name)(*arguments):
        raise _ERRORS[status - 1](decoded(_library.baton_last_error()))


def ask(name: str, kind: Any, *arguments: Any) -> Any:
    """The same for a function whose last argument receives a `kind`."""
    answer = kind()
    call(name, *arguments, ctypes.byref(answer))
    return answer


def encoded(text: StrPath) -> bytes:
    data = os.fspath(text).encode(errors="surrogateescape")
    if b"\0" in data:
        raise InputError(f"the text that starts {text!r:.40} has a NUL character")
    return data


def decoded(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def texts(items: Sequence[StrPath]) -> Any:
    return (c_char_p * (len(items) + 1))(*map(encoded, items))


def pointers(kind: Any, items: Sequence[Structure]) -> Any:
    return (POINTER(kind) * (len(items) + 1))(*map(ctypes.pointer, items))


def until_null(items: Any) -> Iterator[Any]:
    index = 0
    while items[index] or items[index] == b"":
        yield items[index]
        index += 1
