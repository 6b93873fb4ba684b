"""Takes a batch through a pipeline, one picture at a time."""

from collections.abc import Callable, Mapping
from typing import Any

from ._frameworks import framework_of
from .errors import UsageError


def process_batch(process: Callable[..., Any], batch: Any, layers: Mapping[str, Any], out: Any) -> Any:
    """A layer with four axes has a picture for each of the batch's. Any other serves them all."""
    count = batch.shape[0]
    if count == 0:
        raise UsageError(f"the batch has no pictures: its shape is {tuple(batch.shape)}")
    own = {name: each for name, each in layers.items() if _is_batch(each, batch)}
    for name, each in {**own, **({} if out is None else {"out": out})}.items():
        if each.shape[0] != count:
            raise UsageError(f"the batch has {count} pictures, and '{name}' has {each.shape[0]}")
    results = [
        process(
            batch[i], {**layers, **{name: each[i] for name, each in own.items()}}, out=None if out is None else out[i]
        )
        for i in range(count)
    ]
    return framework_of(batch).stack(results) if out is None else out


def _is_batch(layer: Any, batch: Any) -> bool:
    """Three axes are a batch of grey pictures if they are those of the batch without its channels."""
    shape, whole = tuple(getattr(layer, "shape", ())), tuple(batch.shape)
    return len(shape) == 4 or shape in (whole[:3], whole[:1] + whole[2:])
