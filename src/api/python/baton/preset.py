"""A chain with its values, as baton's window saves it."""

import weakref
from ctypes import c_char_p, c_void_p
from pathlib import Path

from . import _c


class Preset:
    """Comes from `load`, `parse` or `Pipeline.preset`. `str` gives its TOML."""

    def __init__(self, handle: c_void_p) -> None:
        self._handle = handle
        weakref.finalize(self, _c.destroy_preset, handle)

    @classmethod
    def load(cls, name_or_path: _c.StrPath, *, allow_native: bool = False) -> "Preset":
        """A file, or a built-in look such as "noir". Only with `allow_native` may it name kernel files and plug-ins."""
        return cls(_c.ask("preset_load_trusted" if allow_native else "preset_load", c_void_p, _c.encoded(name_or_path)))

    @classmethod
    def parse(cls, text: str, origin: _c.StrPath = "preset") -> "Preset":
        """Errors name `origin`, and relative paths start beside it."""
        return cls(_c.ask("preset_parse", c_void_p, _c.encoded(text), _c.encoded(origin)))

    def save(self, path: _c.StrPath) -> None:
        """The paths in it are written relative to the file."""
        Path(path).write_bytes(self._text(path))

    def __str__(self) -> str:
        return _c.decoded(self._text(""))

    def __reduce__(self) -> tuple[object, ...]:
        return Preset.parse, (str(self),)

    def _text(self, destination: _c.StrPath) -> bytes:
        return bytes(_c.ask("preset_text", c_char_p, self._handle, _c.encoded(destination)).value)
