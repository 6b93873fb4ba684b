"""What an array's numbers mean, beyond its shape and type."""

from typing import Literal, NamedTuple

from . import _c
from .errors import UsageError

Space = Literal["srgb", "linear", "p3", "rec2020", "acescg", "pq", "hlg", "data"]
_MATRICES = {"bt709": 1, "bt601": 6, "bt2020": 9}


class YCbCr(NamedTuple):
    """Planes of Y, Cb and Cr, one after another, in an array of two axes that is as wide as the picture."""

    matrix: Literal["bt709", "bt601", "bt2020"] = "bt709"
    full_range: bool = False
    subsampling: tuple[int, int] = (2, 2)  # The block that shares one Cb and Cr, across and down.
    siting: tuple[float, float] = (0, 0.5)  # Where that sample lies: 0 on the block's first pixel, 1 on its last.

    def height_of(self, shape: tuple[int, ...]) -> int:
        across, down = self.subsampling
        block = across * down
        if len(shape) != 2 or block < 1 or shape[1] % across or shape[0] * block % ((block + 2) * down):
            raise UsageError(f"an array of {shape} does not hold whole planes with a subsampling of {self.subsampling}")
        return shape[0] * block // (block + 2)

    def _for_c(self) -> _c.YCbCr:
        if self.matrix not in _MATRICES:
            raise UsageError(f"the matrix is one of {', '.join(_MATRICES)}, not {self.matrix!r}")
        return _c.YCbCr(_MATRICES[self.matrix], self.full_range, tuple(self.subsampling), tuple(self.siting))


class Meaning(NamedTuple):
    space: Space | None = None
    bits: int = 0
    ycbcr: YCbCr | None = None
