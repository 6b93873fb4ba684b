"""Test pictures, and what the effects should make of them."""

import numpy as np

# It has neighbours, so that a wrong stride or row order shows.
SLIDE = """#bind layer src
#bind layer !&dst
#bind parm gain float val=1
@KERNEL { @dst.set((float4)(@src.bufferIndex(@ixy + (int2)(1, 1)).xyz * @gain, @src.w)); }
"""


def noise(shape, dtype="float32"):
    values = np.random.default_rng(1).random(shape)
    return (values * (np.iinfo(dtype).max if dtype.startswith("uint") else 1)).astype(dtype)


def slid(picture):
    """SLIDE at a gain of 1. Its y is up, and the array's first row is the top."""
    result = picture.copy()
    result[..., :3] = np.pad(picture[..., :3], ((1, 0), (0, 1), (0, 0)), "edge")[:-1, 1:]
    return result


def decoded(encoded):
    return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)
