"""What baton needs of each array library: its memory, its allocator and its stream."""

import ctypes
import functools
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

import numpy as np

from . import _cuda
from .errors import UnavailableError

_DLPACK_CUDA = (2, 13)  # Device memory, and managed memory.
_DLPACK_HOST = (1, 3, 11)  # Ordinary memory, and memory that CUDA or ROCm has pinned.
_DLPACK_ROCM = 10
_ON_ROCM = (
    "the array is in the memory of an AMD GPU (ROCm), and baton reads only CUDA's and the host's; "
    "copy it to the host first, as with .cpu() or .get(), and the effects still run on the GPU"
)


class Memory(NamedTuple):
    pointer: int
    strides: tuple[float, ...] | None  # In elements. None if it is in C's order, with no gaps.
    owner: object


class Compact(NamedTuple):
    """An array in C's order with no gaps."""

    kind: object  # Equal for two arrays of one library, shape, type and device.
    pointer: int


class _DLTensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_size_t),
        ("device", ctypes.c_int32 * 2),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


_open_capsule = ctypes.PYFUNCTYPE(ctypes.POINTER(_DLTensor), ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Framework:
    """Any library of the array API standard, such as JAX. Those show no stream, so baton waits."""

    def __init__(self, module: Any) -> None:
        self.module = module
        self.dtype_name: Callable[[Any], str] = functools.cache(self._spell)

    def plain(self, array: Any) -> Any:
        """The same values, in a form that can be exported."""
        return array

    def _spell(self, dtype: Any) -> str:
        if isinstance(dtype, str):
            return dtype
        return dtype.__name__ if isinstance(dtype, type) else str(dtype).rpartition(".")[2]

    def cast(self, array: Any, dtype: str) -> Any:
        return self.module.astype(array, getattr(self.module, dtype))

    def compact_copy(self, array: Any) -> Any:
        flat = self.module.asarray(self.module.reshape(array, (-1,)), copy=True)
        return self.module.reshape(flat, array.shape)

    def stack(self, arrays: list[Any]) -> Any:
        return self.module.stack(arrays)

    def empty(self, shape: tuple[int, ...], dtype: str, like: Any) -> Any:
        return self.module.empty(shape, dtype=getattr(self.module, dtype), device=like.device)

    def compact(self, array: Any) -> Compact | None:
        """None if the array is not so, or if the library has no quick way to tell."""
        return None

    def empty_twin(self, array: Any) -> tuple[Any, int]:
        """A new array like one that is `compact`, and its address."""
        raise NotImplementedError

    def is_writable(self, array: Any) -> bool:
        """True if kernels may write to it behind the library's back."""
        return False

    def cuda_device(self, array: Any) -> int | None:
        kind, index = array.__dlpack_device__()
        if kind == _DLPACK_ROCM:
            raise UnavailableError(_ON_ROCM)
        if kind not in _DLPACK_CUDA + _DLPACK_HOST:
            raise UnavailableError(f"the array is on {array.device}; baton reads the host's memory, and CUDA's")
        return int(index) if kind in _DLPACK_CUDA else None

    def on_device(self, index: int) -> AbstractContextManager[object]:
        return nullcontext()

    def stream(self, device: int) -> int:
        return _cuda.LEGACY_STREAM

    def after_cuda_work(self) -> None:
        _cuda.wait_for_legacy_stream()

    def export(self, array: Any, cuda: bool) -> object:
        """A DLPack capsule, whose memory is ready for work on `stream`."""
        return array.__dlpack__(stream=_cuda.LEGACY_STREAM) if cuda else array.__dlpack__()

    def memory(self, array: Any, cuda: bool) -> Memory:
        # The capsule is not consumed, so it keeps the tensor while it lives.
        capsule = self.export(array, cuda)
        tensor = _open_capsule(capsule, b"dltensor").contents
        strides = tuple(strides[: tensor.ndim]) if (strides := tensor.strides) else None
        return Memory(tensor.data + tensor.byte_offset, strides, capsule)


class NumPy(Framework):
    def plain(self, array: Any) -> Any:
        array = self.module.asarray(array)
        return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))

    def _spell(self, dtype: Any) -> str:
        return str(np.dtype(dtype).name)

    def cast(self, array: Any, dtype: str) -> Any:
        with np.errstate(over="ignore"):
            return array.astype(dtype)

    def compact_copy(self, array: Any) -> Any:
        return array.copy(order="C")

    def empty(self, shape: tuple[int, ...], dtype: str, like: Any) -> Any:
        return self.module.empty(shape, dtype)

    def compact(self, array: Any) -> Compact | None:
        is_compact = type(array) is np.ndarray and array.flags.c_contiguous
        return Compact((array.shape, array.dtype), array.ctypes.data) if is_compact else None

    def empty_twin(self, array: Any) -> tuple[Any, int]:
        twin = np.empty_like(array)
        return twin, twin.ctypes.data

    def is_writable(self, array: Any) -> bool:
        return bool(array.flags.writeable and array.dtype.isnative)

    def cuda_device(self, array: Any) -> int | None:
        return None

    def memory(self, array: Any, cuda: bool) -> Memory:
        strides = None if array.flags.c_contiguous else tuple(each / array.itemsize for each in array.strides)
        return Memory(array.ctypes.data, strides, array)


class CuPy(NumPy):
    cuda_device = Framework.cuda_device
    memory = Framework.memory

    def export(self, array: Any, cuda: bool) -> object:
        return array.__dlpack__(stream=-1)

    def is_writable(self, array: Any) -> bool:
        return True

    def on_device(self, index: int) -> AbstractContextManager[object]:
        guard: AbstractContextManager[object] = self.module.cuda.Device(index)
        return guard

    def stream(self, device: int) -> int:
        return int(self.module.cuda.get_current_stream().ptr)

    def after_cuda_work(self) -> None:
        pass


class PyTorch(Framework):
    """A frame can take less time than some of PyTorch's calls, so these are its quick ones."""

    def plain(self, array: Any) -> Any:
        return array.detach().resolve_neg() if array.requires_grad or array.is_neg() else array

    def export(self, array: Any, cuda: bool) -> object:
        return self.module.utils.dlpack.to_dlpack(array)

    def cuda_device(self, array: Any) -> int | None:
        if not array.is_cuda:
            return super().cuda_device(array)
        # PyTorch for ROCm calls its devices "cuda" too.
        if self.module.version.hip:
            raise UnavailableError(_ON_ROCM)
        return int(array.get_device())

    def cast(self, array: Any, dtype: str) -> Any:
        return array.to(getattr(self.module, dtype))

    def compact_copy(self, array: Any) -> Any:
        return array.clone(memory_format=self.module.contiguous_format)

    def compact(self, array: Any) -> Compact | None:
        if array.requires_grad or array.is_neg() or not array.is_contiguous():
            return None
        return Compact((array.device, array.shape, array.dtype), array.data_ptr())

    def empty_twin(self, array: Any) -> tuple[Any, int]:
        twin = self.module.empty_like(array)
        return twin, twin.data_ptr()

    def is_writable(self, array: Any) -> bool:
        return not array.requires_grad

    def stream(self, device: int) -> int:
        return int(self.module.cuda.current_stream(device).cuda_stream)

    def after_cuda_work(self) -> None:
        pass


@functools.cache
def _known(kind: type) -> Framework | None:
    for name, array_class, framework in (
        ("numpy", "ndarray", NumPy),
        ("torch", "Tensor", PyTorch),
        ("cupy", "ndarray", CuPy),
    ):
        if name in sys.modules and issubclass(kind, getattr(sys.modules[name], array_class)):
            return framework(sys.modules[name])
    return None


def framework_of(array: Any) -> Framework:
    """What is no array, such as a Pillow image, is left to NumPy to convert."""
    kind: type = type(array)
    if known := _known(kind):
        return known
    if hasattr(array, "__array_namespace__") and hasattr(array, "__dlpack__"):
        return Framework(array.__array_namespace__())
    return NumPy(np)
