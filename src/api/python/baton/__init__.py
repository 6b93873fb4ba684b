"""Real-time post-processing of NumPy arrays and CUDA tensors.

pipeline = baton.Pipeline(["bloom", "tonemap"])
picture = pipeline.process(light, dtype="uint8")
"""

from .errors import DriverError, Error, InputError, UnavailableError, UsageError
from .image import YCbCr
from .pipeline import Camera, Pipeline
from .preset import Preset
from .reflection import Effect, Mode, Parameter, describe, effects
from .step import Step
from .texture import Texture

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
    "Step",
    "Texture",
    "UnavailableError",
    "UsageError",
    "YCbCr",
    "describe",
    "effects",
]
