"""Video inference with GStreamer on edge accelerators.

for frame in gst_npu.Pipeline("v4l2src ! npudetect model=yolov8n.onnx ! appsink"):
    for found in frame.results.objects:
        print(found.label, found.score, found.box)
"""

from . import _gst_npu, _onnxruntime
from ._decoders import DecodeOptions, register_decoder
from ._errors import Error, ErrorKind
from ._images import Frame
from ._network import Network
from ._pipeline import Pipeline
from ._results import (
    Attribute,
    Box,
    Classification,
    Embedding,
    Event,
    Histogram,
    Object,
    Results,
    Segmentation,
    Size,
    SourceFrame,
    StageReport,
    Stay,
    Zone,
)
from ._tensors import Outputs, Tensor

__all__ = [
    "Attribute",
    "Box",
    "Classification",
    "DecodeOptions",
    "Embedding",
    "Error",
    "ErrorKind",
    "Event",
    "Frame",
    "Histogram",
    "Network",
    "Object",
    "Outputs",
    "Pipeline",
    "Results",
    "Segmentation",
    "Size",
    "SourceFrame",
    "StageReport",
    "Stay",
    "Tensor",
    "Zone",
    "register_decoder",
]
__version__ = _gst_npu.version()

_onnxruntime.offer_to_backend()
_gst_npu.load_plugin()
