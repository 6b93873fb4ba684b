"""Effects, their parameters and the modes, as plain values."""

from ctypes import POINTER
from dataclasses import dataclass
from typing import Any, Literal

from . import _c

Kind = Literal["number", "choice", "ramp", "lut", "buffer"]
_KINDS: tuple[Kind, ...] = ("number", "choice", "ramp", "lut", "buffer")
# A number, a vector, a choice's name, a ramp's keys, or a buffer's elements. A LUT has None.
Value = float | str | tuple[float, ...] | tuple[tuple[float, ...], ...] | None


@dataclass(frozen=True)
class Parameter:
    name: str
    tooltip: str
    kind: Kind
    type: str  # As the file has it: "float", "int2", "mat3".
    default: Value
    value: Value  # As the step had it when this was made.
    min: float | None  # An integer's limits, or the ends of a float's slider.
    max: float | None
    choices: tuple[str, ...]
    ui: str


@dataclass(frozen=True)
class Effect:
    name: str
    step: str | None  # In a pipeline, what `Pipeline.set` takes: "bloom", or "blur#2".
    description: str
    parameters: dict[str, Parameter]
    layers: tuple[str, ...]  # Those that it reads from outside.
    reads_camera: bool


@dataclass(frozen=True)
class Mode:
    backend: str
    route: str
    sync: str
    obstacle: str  # Why it is unavailable, with the cure; empty if it is not.
    zero_copy: bool


def _strings(items: Any) -> tuple[str, ...]:
    return tuple(map(_c.decoded, _c.until_null(items)))


def _parameter(given: _c.Parameter) -> Parameter:
    kind, choices = _KINDS[given.kind], _strings(given.choices)

    def value(numbers: list[float]) -> Value:
        if kind == "lut":
            return None
        if kind == "choice":
            return choices[int(numbers[0])]
        if kind == "ramp":
            each = given.components + 1
            return tuple(tuple(numbers[i : i + each]) for i in range(0, len(numbers), each))
        parts = tuple(map(int if given.integer else float, numbers))
        if kind == "buffer" and (each := given.components) > 1:
            return tuple(parts[i : i + each] for i in range(0, len(parts), each))
        return parts[0] if len(parts) == 1 and kind != "buffer" else parts

    return Parameter(
        name=_c.decoded(given.name),
        tooltip=_c.decoded(given.tooltip),
        kind=kind,
        type=_c.decoded(given.type),
        default=value(given.initial[: given.initial_count]),
        value=value(given.value[: given.value_count]),
        min=given.min if given.has_min else None,
        max=given.max if given.has_max else None,
        choices=choices,
        ui=_c.decoded(given.ui),
    )


def _effect(given: _c.Effect) -> Effect:
    parameters = [_parameter(each.contents) for each in _c.until_null(given.parameters)]
    return Effect(
        name=_c.decoded(given.name),
        step=None if given.step is None else _c.decoded(given.step),
        description=_c.decoded(given.description),
        parameters={each.name: each for each in parameters},
        layers=_strings(given.layers),
        reads_camera=bool(given.reads_camera),
    )


def ask_for_effects(function: str, subject: Any) -> list[Effect]:
    return [_effect(each.contents) for each in _c.until_null(_c.ask(function, _c.list_of(_c.Effect), subject))]


def mode_of(given: _c.Mode) -> Mode:
    backend, route, sync, obstacle = map(_c.decoded, (given.backend, given.route, given.sync, given.obstacle))
    return Mode(backend, route, sync, obstacle, bool(given.zero_copy))


def effects() -> dict[str, Effect]:
    """The built-in effects and the user's own. It needs no device."""
    return {each.name: each for each in ask_for_effects("effects", None)}


def describe(name_or_path: _c.StrPath) -> Effect:
    """It needs no device."""
    return _effect(_c.ask("describe", POINTER(_c.Effect), None, _c.encoded(name_or_path)).contents)
