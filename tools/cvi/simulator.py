"""Runs a cvimodel on Sophgo's x86 simulator."""

import ctypes
import multiprocessing
import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from importlib.metadata import distribution

import numpy as np

from errors import ConversionError
from preprocessing import Floats

_FP32, _BF16, _INT8 = 0, 3, 6


class Tensor(ctypes.Structure):
    """The runtime's CVI_TENSOR on a 64-bit machine."""

    _fields_ = (
        ("name", ctypes.c_char_p),
        ("dims", ctypes.c_int32 * 6),
        ("rank", ctypes.c_size_t),
        ("format", ctypes.c_int),
        ("count", ctypes.c_size_t),
        ("size", ctypes.c_size_t),
        ("unused", ctypes.c_byte * 20),
        ("qscale", ctypes.c_float),
        ("rest", ctypes.c_byte * 80),
    )


def simulate(model: bytes, make_frame: Callable[[float], bytes] | None) -> dict[str, Floats]:
    """The dequantised outputs by name; without a frame, only their names and shapes count.

    make_frame takes the input's qscale. The runtime logs to stdout and aborts on errors,
    so it gets a process of its own.
    """
    try:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            return pool.submit(_simulate, model, make_frame).result()
    except BrokenProcessPool:
        raise ConversionError(
            "the compiled model crashes Sophgo's simulator; try a smaller input, or use "
            "--work-dir to keep the unchecked network.cvimodel"
        ) from None


def _simulate(model: bytes, make_frame: Callable[[float], bytes] | None) -> dict[str, Floats]:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    runtime = ctypes.CDLL(
        str(distribution("tpu_mlir").locate_file("tpu_mlir/lib/libcviruntime.so"))
    )
    runtime.CVI_NN_TensorPtr.restype = ctypes.c_void_p
    handle = ctypes.c_void_p()
    inputs, outputs = ctypes.POINTER(Tensor)(), ctypes.POINTER(Tensor)()
    input_count, output_count = ctypes.c_int32(), ctypes.c_int32()
    tensors = (inputs, input_count, outputs, output_count)
    if runtime.CVI_NN_RegisterModelFromBuffer(
        model, len(model), ctypes.byref(handle)
    ) or runtime.CVI_NN_GetInputOutputTensors(handle, *map(ctypes.byref, tensors)):
        raise ConversionError("Sophgo's simulator refuses the compiled model")
    if make_frame:
        batch = make_frame(inputs[0].qscale) * inputs[0].dims[0]
        if len(batch) > inputs[0].size:
            raise ConversionError("the compiler made the input too small; try another --input")
        ctypes.memmove(runtime.CVI_NN_TensorPtr(inputs), batch, len(batch))
        runtime.CVI_NN_Forward(handle, *tensors)
    return {
        tensor.name.decode(): _values(tensor, runtime.CVI_NN_TensorPtr(ctypes.byref(tensor)))
        for tensor in outputs[: output_count.value]
    }


def _values(tensor: Tensor, address: int) -> Floats:
    data = ctypes.string_at(address, tensor.size)
    values: Floats
    if tensor.format == _INT8:
        values = np.frombuffer(data, np.int8).astype(np.float32) * tensor.qscale
    elif tensor.format == _BF16:
        values = (np.frombuffer(data, np.uint16).astype(np.uint32) << 16).view(np.float32)
    elif tensor.format == _FP32:
        values = np.frombuffer(data, np.float32)
    else:
        raise ConversionError(f"the output {tensor.name.decode()} is not int8, bf16 or fp32")
    return values.reshape(tensor.dims[: tensor.rank])
