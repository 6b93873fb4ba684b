"""OpenGL's textures, as frames and as results."""

from typing import Any, NamedTuple


class Texture(NamedTuple):
    """An RGBA texture of the current GL context, bottom row first. A result is good until the next frame."""

    name: int
    width: int
    height: int


def texture_name(given: Any) -> int | None:
    """Of a `Texture`, or of one of moderngl's. None for anything else."""
    name: int | None = given.name if isinstance(given, Texture) else getattr(given, "glo", None)
    return name
