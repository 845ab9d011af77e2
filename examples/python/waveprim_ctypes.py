"""Calls waveprim's C library through ctypes, on copies of NumPy arrays."""

from __future__ import annotations

import ctypes
import weakref
from ctypes import POINTER, c_double, c_int, c_int32, c_int64, c_size_t, c_uint32, c_void_p
from typing import Any, Sequence

import numpy as np
from numpy.typing import DTypeLike, NDArray

SUM, PRODUCT, MIN, MAX, MEAN, ANY, ALL = range(7)
DESCENDING, EXCLUSIVE, REVERSE, SMALLEST = 1, 2, 4, 8

DEVICE_TYPES = {"hip": 10, "cuda": 2}
DTYPE_CODES = {"i": 0, "u": 1, "f": 2, "b": 6}
TO_DEVICE, TO_HOST = 1, 2


class DLTensor(ctypes.Structure):
    """DLPack's struct, with those inside it spelled out."""

    _fields_ = [
        ("data", c_void_p),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", ctypes.c_uint64),
    ]


TENSOR = POINTER(DLTensor)
# What each function takes between the context and the options.
PARAMETERS: dict[str, list[Any]] = {
    "reduce_axis": [TENSOR, TENSOR, c_int64, c_int32],
    "arg_reduce_axis": [TENSOR, TENSOR, c_int64, c_int32],
    "scan_axis": [TENSOR, TENSOR, c_int64, c_int32],
    "sort_axis": [TENSOR, TENSOR, TENSOR, c_int64],
    "argsort_axis": [TENSOR, TENSOR, c_int64],
    "top_k_axis": [TENSOR, TENSOR, TENSOR, c_int64, c_int64],
    "sort_by_key": [TENSOR] * 4,
    "select": [TENSOR] * 4,
    "unique": [TENSOR] * 3,
    "histogram_even": [TENSOR, TENSOR, c_double, c_double],
}


class Refusal(Exception):
    """A call's status and message."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Context:
    """The library, and a context on device 0's default stream."""

    def __init__(self, path: str = "libwaveprim.so.0") -> None:
        self.library = ctypes.CDLL(path)
        self.library.waveprim_message.restype = ctypes.c_char_p
        for name, parameters in PARAMETERS.items():
            self.function(name).argtypes = [c_void_p, *parameters, c_uint32]
        # The library's handle also finds the functions of the runtime that it links.
        self.vendor = "hip" if hasattr(self.library, "hipMalloc") else "cuda"
        self.handle = c_void_p()
        self.check(self.library.waveprim_context_create(ctypes.byref(self.handle), None))
        weakref.finalize(self, self.library.waveprim_context_destroy, self.handle)

    def function(self, name: str) -> Any:
        return getattr(self.library, f"waveprim_{name}")

    def check(self, status: int) -> None:
        if status != 0:
            raise Refusal(status, self.library.waveprim_message().decode())

    def call(self, name: str, *arguments: object, options: int = 0) -> None:
        plain = [each.tensor if isinstance(each, Array) else each for each in arguments]
        self.check(self.function(name)(self.handle, *plain, options))

    def runtime(self, name: str, *arguments: object) -> None:
        error = getattr(self.library, self.vendor + name)(*arguments)
        if error != 0:
            raise RuntimeError(f"{self.vendor}{name} failed with error {error}")

    def upload(self, items: NDArray[Any]) -> Array:
        array = Array(self, items.shape, items.dtype)
        packed = np.ascontiguousarray(items, array.dtype)
        array.copy(array.address, packed.ctypes.data_as(c_void_p), TO_DEVICE)
        return array


class Array:
    """A contiguous array in the GPU's memory."""

    def __init__(self, context: Context, shape: Sequence[int], dtype: DTypeLike) -> None:
        self.context = context
        self.shape = tuple(shape)
        self.dtype = np.dtype(dtype).newbyteorder("=")
        self.bytes = int(np.prod(self.shape)) * self.dtype.itemsize
        self.address = c_void_p()
        context.runtime("Malloc", ctypes.byref(self.address), c_size_t(self.bytes))
        weakref.finalize(self, context.runtime, "Free", self.address)
        self.tensor = DLTensor(
            data=self.address,
            device_type=DEVICE_TYPES[context.vendor],
            ndim=len(self.shape),
            code=DTYPE_CODES[self.dtype.kind],
            bits=8 * self.dtype.itemsize,
            lanes=1,
            shape=(c_int64 * len(self.shape))(*self.shape),
        )

    def copy(self, target: c_void_p, source: c_void_p, direction: int) -> None:
        self.context.runtime("Memcpy", target, source, c_size_t(self.bytes), c_int(direction))

    def download(self) -> NDArray[Any]:
        """Waits for the default stream, as any copy to the host does."""
        items = np.empty(self.shape, self.dtype)
        self.copy(items.ctypes.data_as(c_void_p), self.address, TO_HOST)
        return items
