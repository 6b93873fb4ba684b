"""Real-time post-processing of NumPy arrays and CUDA tensors.

pipeline = baton.Pipeline(["bloom", "tonemap"])
picture = pipeline.process(light, dtype="uint8")
"""

from .errors import DriverError, Error, InputError, UnavailableError, UsageError
from .image import YCbCr
from .pipeline import Camera, Pipeline, Texture
from .preset import Preset
from .reflection import Effect, Mode, Parameter, describe, effects

__all__ = [
    "Camera",
    "DriverError",
    "Effect",
    "Error",
    "InputError",
    "Mode",
    "Parameter",
    "Pipeline",
    "Preset",
    "Texture",
    "UnavailableError",
    "UsageError",
    "YCbCr",
    "describe",
    "effects",
]
