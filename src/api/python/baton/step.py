"""A Python function, or a network, as a step of a chain."""

import re
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

from .errors import UsageError

_FORMATS = {"uint8": "rgba8", "float16": "rgba16f", "float32": "rgba32f"}
_DATA_CHANNELS = {"depth": 1, "motion": 2, "normal": 3}


@dataclass(frozen=True)
class Step:
    """Says what `function` takes and returns. The top row is first.

    `layout` is the order of the axes, of which N has the length 1. `channels` is by default the frame's; with 3,
    alpha goes round the function. `space` is by default linear for floats, and sRGB for uint8. The result is `scale`
    times as wide and high. Each of `layers` comes as a keyword argument. `library` is by default the frame's, or
    PyTorch for a module. `keys` are those of any step, as in "mix=0.5:mask=sky", and `name` is for `Pipeline.set`.
    """

    function: Callable[..., Any]
    _: KW_ONLY
    layout: Literal["HWC", "CHW", "NHWC", "NCHW"] = "HWC"
    dtype: Literal["float32", "float16", "uint8"] = "float32"
    channels: Literal[3, 4] | None = None
    space: Literal["linear", "srgb"] | None = None
    scale: float = 1
    layers: Sequence[str] = ()
    library: Literal["numpy", "torch", "cupy"] | None = None
    keys: str = ""
    name: str | None = None

    def __post_init__(self) -> None:
        for field, allowed in (
            ("layout", ("HWC", "CHW", "NHWC", "NCHW")),
            ("dtype", tuple(_FORMATS)),
            ("channels", (None, 3, 4)),
            ("space", (None, "srgb") if self.dtype == "uint8" else (None, "linear", "srgb")),
            ("library", (None, "numpy", "torch", "cupy")),
        ):
            if (given := getattr(self, field)) not in allowed:
                raise UsageError(f"a step's {field} is one of {allowed}, not {given!r}")
        if not callable(self.function):
            raise TypeError(f"a step is an effect's name, a file or a function, not {self.function!r}")
        if not 1 / 64 <= self.scale <= 64:
            raise UsageError(f"a step's scale is from 1/64 to 64, not {self.scale}")
        if isinstance(self.layers, str):
            raise TypeError(f"a step's layers are a list of names, as in [{self.layers!r}]")
        for name in (*self.layers, *([] if self.name is None else [self.name])):
            if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
                raise UsageError(f"{name!r} is no name of letters, digits and underscores")

    def _declaration(self, frame_channels: int) -> str:
        """Its call has the frame, the result, and then the layers."""

        def stored(channels: int, dtype: str = self.dtype) -> str:
            planar = " planar" if self.layout.endswith("CHW") and channels > 1 else ""
            return f"format={_FORMATS[dtype]} channels={channels}{planar} top_row_first"

        channels = self.channels or frame_channels
        scale = float(self.scale)
        size = "" if scale == 1 else f" size={{round(@src.xres * {scale}f), round(@src.yres * {scale}f)}}"
        keeps_alpha = channels < frame_channels
        result = "py_result" if keeps_alpha else "dst"
        lines = [f"#bind layer src {stored(channels)}", f"#bind layer !&{result} {stored(channels)}{size}"]
        lines += [f"#bind layer {name} {stored(_DATA_CHANNELS.get(name, 4), 'float32')}" for name in self.layers]
        if self.space == "srgb" or self.dtype == "uint8":
            lines.append("#space display")
        if keeps_alpha:
            lines.append(f"#bind layer !&dst{size}")
        lines.append(f"#call function({', '.join(['src', result, *self.layers])})")
        if keeps_alpha:
            lines.append("@KERNEL alpha { @dst.set((float4)(@py_result.xyz, @src.w)); }")
        return "\n".join(lines) + "\n"
