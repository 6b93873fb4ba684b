"""An array as pixels that kernels can read: its format, its packing and its address."""

import functools
from typing import Any, NamedTuple

from . import _c
from ._frameworks import Framework, Memory, framework_of
from .errors import UsageError
from .image import Meaning

_BYTES = {"uint8": 1, "uint16": 2, "float16": 2, "float32": 4, "int32": 4, "uint32": 4}
_COLOURS = ("uint8", "uint16", "float16", "float32")
# A layer of these holds whole numbers, such as ids, of which kernels see 32 bits.
INTS = {"int8": "int32", "int16": "int32", "int32": "int32", "uint32": "uint32", "int64": "int32", "uint64": "int32"}
# Kernels work on these as float32.
_OTHER_FLOATS = ("float64", "bfloat16")


class Layout(NamedTuple):
    """What kernels are compiled for."""

    dtype: str
    channels: int
    planar: bool

    def for_c(self, meaning: Meaning, alpha: int = 0) -> _c.Image:
        return _c.Image(
            format=_c.FORMATS[self.dtype],
            space=_c.encoded(meaning.space or ""),
            alpha=alpha,
            packing=_c.Packing() if meaning.ycbcr else _c.Packing(self.channels, self.planar),
            top_row_first=True,
            bits=meaning.bits,
            ycbcr=meaning.ycbcr._for_c() if meaning.ycbcr else _c.YCbCr(),
        )


class Pixels(NamedTuple):
    memory: Memory
    layout: Layout
    width: int
    height: int

    @property
    def end(self) -> int:
        return self.memory.pointer + self.width * self.height * self.layout.channels * _BYTES[self.layout.dtype]

    def overlaps(self, other: "Pixels") -> bool:
        return self.memory.pointer < other.end and other.memory.pointer < self.end


def stored_as(dtype: str, what: str) -> str:
    if dtype not in _COLOURS and dtype not in _OTHER_FLOATS:
        raise TypeError(f"{what} is {dtype}; baton takes floats, which are linear, or uint8 or uint16, which are sRGB")
    return dtype if dtype in _BYTES else "float32"


def has_channels_first(shape: tuple[int, ...], asked: bool | None) -> bool:
    """Of a frame. Where either end could be the channels, the last one is."""
    if len(shape) == 2:
        return False
    if len(shape) == 3:
        for counts in ((3, 4), (1,)):
            for first in (False, True) if asked is None else (asked,):
                if shape[0 if first else 2] in counts:
                    return first
    forms = {False: "(height, width, 1, 3 or 4)", True: "(1, 3 or 4, height, width)"}
    expected = " or ".join(forms.values()) if asked is None else forms[asked]
    raise UsageError(f"the frame's shape is {shape}, not (height, width) or {expected}")


@functools.lru_cache
def _arrangement(
    shape: tuple[int, ...], strides: tuple[float, ...] | None, dtype: str, channels_first: bool
) -> tuple[Layout, int, int] | None:
    order = (0, 1) if len(shape) == 2 else (1, 2, 0) if channels_first else (0, 1, 2)
    height, width, channels = (*(shape[axis] for axis in order), 1)[:3]
    for planar in (channels_first and channels > 1, not channels_first and channels > 1):
        wanted = (width, 1, height * width) if planar else (width * channels, channels, 1)
        if strides is None or all(
            shape[axis] == 1 or strides[axis] == stride for axis, stride in zip(order, wanted, strict=False)
        ):
            return Layout(dtype, channels, planar), width, height
    return None


def in_place(framework: Framework, array: Any, channels_first: bool, cuda: bool) -> Pixels | None:
    """None if kernels cannot work on the array's own memory."""
    memory, dtype = framework.memory(array, cuda), framework.dtype_name(array.dtype)
    arrangement = _arrangement(tuple(array.shape), memory.strides, dtype, channels_first)
    if arrangement is None:
        return None
    is_one_load = cuda and arrangement[0].channels == 4 and not arrangement[0].planar
    return None if memory.pointer % (_BYTES[dtype] * (4 if is_one_load else 1)) else Pixels(memory, *arrangement)


def readable(framework: Framework, array: Any, dtype: str, channels_first: bool, cuda: bool, what: str) -> Pixels:
    """The array's own memory, or else that of a copy on the same device."""
    if 0 in array.shape:
        raise UsageError(f"{what} has no pixels: its shape is {tuple(array.shape)}")
    if dtype != framework.dtype_name(array.dtype):
        array = framework.cast(array, dtype)
    pixels = in_place(framework, array, channels_first, cuda) or in_place(
        framework, framework.compact_copy(array), channels_first, cuda
    )
    assert pixels
    return pixels


def readable_layer(
    name: str, given: Any, frames: Framework, frame_has_channels_first: bool, device: int | None
) -> Pixels:
    what, framework = f"the layer '{name}'", framework_of(given)
    array = framework.plain(given)
    shape, dtype = tuple(array.shape), framework.dtype_name(array.dtype)
    if framework.cuda_device(array) != device:
        raise UsageError(f"{what} must be on the frame's device")
    if device is not None and framework.module is not frames.module:
        raise UsageError(f"{what} must be of the frame's library, whose stream orders the work")
    if len(shape) != 2 and (len(shape) != 3 or min(shape[0], shape[2]) > 4):
        raise UsageError(f"the shape of {what} is {shape}, not (height, width) with up to 4 channels")
    first = len(shape) == 3 and shape[0] <= 4 and (frame_has_channels_first or shape[2] > 4)
    dtype = "float32" if dtype == "bool" else INTS.get(dtype) or stored_as(dtype, what)
    if name == "depth":
        if not dtype.startswith("float"):
            raise TypeError(f"{what} is {dtype}; it must be floats, in the scene's units")
        if len(shape) == 3:
            array, first = array[0, :, :] if first else array[:, :, 0], False
        dtype = "float32"
    return readable(framework, array, dtype, first, device is not None, what)
