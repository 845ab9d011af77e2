"""Sorts, scans and reduces a tensor along every axis, and compares each result with NumPy's.

    python3 beside_numpy.py [PATH/libwaveprim.so.0]
"""

import sys
from typing import Any, Iterator

import numpy as np
import waveprim_ctypes as wp
from numpy.typing import NDArray

Result = tuple[str, NDArray[Any], NDArray[Any]]


def results(context: wp.Context, items: NDArray[Any], axis: int) -> Iterator[Result]:
    """Yields each call's name, its result and NumPy's."""
    x = context.upload(items)

    def compare(name: str, expected: NDArray[Any], call: str, *operands: object) -> Result:
        y = wp.Array(context, expected.shape, expected.dtype)
        context.call(call, x, y, *operands)
        return name, y.download(), expected

    yield compare("sort", np.sort(items, axis), "sort_axis", None, axis)
    yield compare("argsort", np.argsort(items, axis, kind="stable"), "argsort_axis", axis)
    yield compare("cumsum", np.cumsum(items, axis), "scan_axis", axis, wp.SUM)
    for name, call, operation in [
        ("sum", "reduce_axis", wp.SUM),
        ("prod", "reduce_axis", wp.PRODUCT),
        ("mean", "reduce_axis", wp.MEAN),
        ("min", "reduce_axis", wp.MIN),
        ("max", "reduce_axis", wp.MAX),
        ("any", "reduce_axis", wp.ANY),
        ("all", "reduce_axis", wp.ALL),
        ("argmin", "arg_reduce_axis", wp.MIN),
        ("argmax", "arg_reduce_axis", wp.MAX),
    ]:
        yield compare(name, getattr(np, name)(items, axis, keepdims=True), call, axis, operation)


def main() -> int:
    context = wp.Context(*sys.argv[1:2])
    # Halves of small numbers tie often, and include zeros.
    items = np.random.default_rng(1).integers(-5, 6, (7, 33, 20)).astype(np.float32) / 2
    differences = 0
    for axis in range(items.ndim):
        agreeing = []
        for name, ours, expected in results(context, items, axis):
            if np.allclose(ours, expected, rtol=1e-5, atol=0):
                agreeing.append(name)
            else:
                print(f"axis {axis}: {name} differs from NumPy's")
                differences += 1
        print(f"axis {axis} agrees with NumPy: {' '.join(agreeing)}")
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
