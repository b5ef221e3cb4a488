"""Usage: seeds.py FOLDER. Writes small valid inputs for each target into FOLDER/TARGET."""

import importlib
import io
import json
import random
import struct
import sys
import tempfile
from pathlib import Path

import numpy as np

SOURCE = Path(__file__).resolve().parents[2]
sys.path += [str(SOURCE / "tests/pipelines/support"), str(SOURCE / "tools/dpu")]
dnndk, onnx, wk, xmodel = map(importlib.import_module, ["dnndk", "tiny_onnx", "wk_files", "xmodel"])

CUT = "\n--8<--\n"
NAMES = "{0: 'a', 1: \"b's\", 2: '\\u4eba\\x41\\n'}"


def files(*patterns):
    return [path.read_bytes() for pattern in patterns for path in sorted(SOURCE.glob(pattern))]


def wk_files(path):
    middle = wk.Node("middle", (8, 4, 4))
    heads = [wk.Node(f"head{side}", (255, side, side)) for side in (8, 4, 2)]
    vector = wk.Node("vector", (10, 1, 1), is_vector=True)
    for segments in (
        [wk.Segment([wk.Node("data", (3, 64, 64), wk.U8)], heads)],
        [
            wk.Segment([wk.Node("data", (3, 32, 32), wk.YVU420)], [middle]),
            wk.Segment([middle], [vector]),
        ],
    ):
        yield wk.write_wk(path, segments, weights_size=16).read_bytes()


def dpu_graph(ending=None):
    graph = xmodel.Graph()
    picture = graph.upload(graph.input("in", (1, 32, 32, 3), 6))
    weights = graph.constant("w", np.int8([1, 2]), 0)
    first = graph.add("conv2d-fix", "first", [picture], (1, 4, 4, 8), 2, weights=weights)
    last = graph.add("pool-fix", "last", [first], (1, 4, 4, 144), 2, kernel=[1, 1], gain=[0.5])
    result = graph.download(last)
    if ending:
        graph.add(ending, "end", [graph.to_float(result)], last.shape, None, axis=-1, eps=0.5)
    return graph


def elf_files():
    for abi, bits in ((dnndk.ABI_2_1, 64), (dnndk.ABI_1_6, 32), (dnndk.ABI_1_0, 32)):
        sections = dnndk.kernel_sections("net", dpu_graph(), abi, mean=(bits - 32, 0, 0))
        del sections[".deephi.code.net"]
        yield dnndk.elf(sections | {".deephi.configurable.net": dnndk.words(*[8] * 21)}, bits)


def onnx_files(path):
    numbers = [onnx.constant("s", np.float32(0.5)), onnx.constant("z", np.int8(-3))]
    nodes = [
        onnx.node("DequantizeLinear", ["x", "s", "z"], "a"),
        onnx.node("QLinearConv", ["a", *"szzszsz"], "b"),
        onnx.node("QuantizeLinear", ["b", "s", "z"], "y"),
    ]
    metadata = {"names": NAMES, "stride": "32", "task": "detect", "imgsz": "[32, 32]"}
    for picture, result in (([1, 3, 32, 32], [1, 7, 21]), ([2, "h", "w", 3], [2, 7, 4, 4])):
        ends = [onnx.value("x", "int8", picture)], [onnx.value("y", "int8", result)]
        yield onnx.write(path, nodes, *ends, numbers, metadata).read_bytes()


def npy_files():
    for array in (
        np.ones((2, 3), "f4"),
        np.ones((2, 1, 3), "i2", order="F"),
        np.ones((3, 0), "u1"),
    ):
        file = io.BytesIO()
        np.save(file, array)
        yield file.getvalue()


def dumps():
    def tensor(role, shape):
        fields = {"name": role, "role": role, "file": "a.npy", "type": "uint8", "shape": shape}
        return fields | {"scale": 0.5, "zero_point": 0}

    for layout, picture, outputs in (
        ("nchw", [1, 3, 32, 32], [[1, 3, 8], [1, 2, 8, 8]]),
        ("nv12", [1, 48, 32], [[1, 3, 4, 4]]),
        ("nhwc", [1, 32, 32, 3], [[1, 5]]),
    ):
        pixels = {"color_order": "rgb", "mean": [0, 0, 0], "scale": [1, 1, 1]}
        index = {
            "version": 1,
            "placement": {"source": [0, 0, 64, 48], "target": [0, 4, 32, 24]},
            "signature": {"layout": layout, "metadata": {"task": "detect"}} | pixels,
            "tensors": [tensor("input", picture), *(tensor("output", size) for size in outputs)],
        }
        yield json.dumps(index, separators=(",", ":")) + CUT + "\2\2\x28\x28\2\0\2\4"


def pictures():
    for order, mark in (("<", b"II"), (">", b"MM")):
        exif = b"Exif\0\0" + mark + struct.pack(f"{order}HIHHHIH2x", 42, 8, 1, 0x112, 3, 1, 6)
        segment = b"\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif
        yield b"\xff\xd8" + segment + files("pipelines/media/codes.jpg")[0][2:700] + b"\xff\xd9"
    yield b"\x89PNG\r\n\x1a\n" + struct.pack(">I4s2I", 13, b"IHDR", 64, 48)


MODELINFOS = [
    """[modelinfo]
version=1.0
family=yolov8
labels=labels.txt
class-count=3
anchors=10,13,16,30
coordinates=normalized
task=detect
keypoints=17x3
program=0
kernel=net
input-node=a
output-nodes=b,c
[images]
dims=1,3,64,64
layout=nchw
mean=1,2,3
scale=1/255
[boxes8]
role=boxes
""",
    "[modelinfo]\ngroup-id=yolox-out\nnames=a;b\\;c;d\n[images]\ndims=1,3,64,64\nranges=-1,1\n",
]
NETWORKS = [
    "[net]\nwidth=64\nheight=64\nchannels=3\nletter_box=1\n[convolutional]\nsize=1 # one\n"
    "[yolo]\nmask=0,1\nanchors=1,2, 3,4\nclasses=2\n",
    'input: "data"\ninput_shape { dim: 1 dim: 3 dim: 8 dim: 8 } # small\n',
]
CREDENTIALS = "[mqtt]\nusername=a\npassword='b #'\nca-file=key.pem\n"
PROPERTIES = [
    "red:170,150,20-10,255,255;'dark blue':110,150,20-130,255,255",
    "door=1,2,30,40; 5 6 7 8",
    "person, 'traffic light';1",
    "[10,13, 16,30]",
    "1/255 0.5 1e-2",
    "YOLO-v8",
    "64x64",
]
DOT = 'digraph g {\nn0 [label="conv/1\\n id: 1  type: 0\\n output size: 1*1*2"];\nn0 -> "n1";\n}\n'
TEXT_DUMPS = [
    ["seg0_layer1_output0_inst.linear.hex", "00001000\r\n0xFFFFF000\r\n", DOT],
    ["conv_1_output0_1_2_caffe.linear.float", "0.5\n-1e3\n", DOT],
]
COCO = {
    "images": [{"id": 1, "file_name": "a.jpg", "width": 64, "height": 48.0}],
    "categories": [{"id": "x", "name": "cat"}, {"id": 2.0}],
    "annotations": [
        {"image_id": 1, "category_id": 2, "bbox": [1, 2, 3.5, 4], "area": 9, "iscrowd": True},
        {"image_id": "1", "category_id": "x", "bbox": [0, 0, 1, 1], "segmentation": [[1, 2]]},
    ],
}
YOLO_ROWS = "0 0.5 0.5 0.2 0.2 # box\n1 0,1 0,1 0,9 0,1 0,5 0,9\n1 .5 .5 .1 .1 .5 .5 2\n"
YAMLS = [
    "path: .\nval: images # here\nnames:\n  0: cat\n  1: 'it''s'\n",
    'val: [val.txt]\nnc: 2\nnames:\n- cat\n- "d\\x6fg"\nkpt_shape: [2, 3]\n',
]
YOLO_SETS = [
    [],
    ["cat\ndog", '# all\n"images\\a.jpg"'],
    *(["", "images/a.jpg", yaml] for yaml in YAMLS),
]
LABELS = ["0: a\r\n1: 'b c'\r\n2: d\r\n", '["a", "b", "c"]', "a\tb\tc\n", '{"1": "b", "0": "a"}']
VVAS_LABELS = '{"model-name": "net", "labels": [{"label": 0, "name": "a"}]}'
PRIORS = (
    "prior_box_param { layer_width: 8 layer_height: 8 min_sizes: 9 aspect_ratios: 2 flip: true }"
)
TF_CONFIG = """ssd { num_classes: 2 post_processing {} box_coder { faster_rcnn_box_coder {} }
anchor_generator { ssd_anchor_generator { aspect_ratios: 1 } } }"""
VENDOR_FILES = [
    *(
        ["xmodel", f"model {{ kernel {{ mean: [1, 2, 3] scale: 0.01 }} {block} }}", VVAS_LABELS]
        for block in (
            'yolo_v3_param { num_classes: 3 biases: [4, 5] layer_name: "boxes" }',
            f"ssd_param {{ conf_threshold: [0, 0.5] {PRIORS} }}",
            f"tfssd_param {{ feature_map_list: [8, 8] }} {TF_CONFIG}",
            "classification_param { preprocess_type: 2 }",
        )
    ),
    [
        "cvimodel",
        "[basic]\nmodel = net.cvimodel\n[extra]\nmodel_type = yolov8\nmean = 0\nlabels = a, b, c",
        '{"classes": ["a", "b", "c"]}',
    ],
]


def seeds(scratch):
    return {
        "cvimodel": files("tests/data/cvi/*.cvimodel"),
        "wk": wk_files(scratch),
        "dnndk": elf_files(),
        "onnx": onnx_files(scratch),
        "xmodel": [dpu_graph(ending).serialize() for ending in (None, "softmax", "sigmoid")],
        "npy": npy_files(),
        "dump": dumps(),
        "picture": pictures(),
        "decoders": [bytes(200), *(random.Random(seed).randbytes(300) for seed in range(1000))],
        "modelinfo": MODELINFOS + files("pipelines/**/*.modelinfo"),
        "labels": [*LABELS, *YAMLS, NAMES, LABELS[0].encode("utf-16")],
        "metadata": [CUT.join([NAMES, "[64, 64]", task, "32", "[1, 2]"]) for task in ("obb", "")],
        "vendor-files": map(CUT.join, VENDOR_FILES),
        "gallery": [b"gst-npu gallery 1\nff\nnet\n3\n1\nAda\n" + bytes(range(64))],
        "network": NETWORKS,
        "config": files("pipelines/*/*.conf.in"),
        "broker": [url + CUT + CREDENTIALS for url in ("mqtts://[::1]:8883/", "localhost")],
        "zones": [
            *files("pipelines/*/*.ini"),
            "[a]\narea=0 0 300 0 0 300\nanchor=center\nmin-stay=50ms\nloiter=0.1s\n",
            "[a]\nignore=0 0 300 0 0 300\n",
        ],
        "properties": PROPERTIES,
        "text-dump": map(CUT.join, TEXT_DUMPS),
        "coco": [json.dumps(COCO)],
        "yolo": [CUT.join([YOLO_ROWS, *rest]) for rest in YOLO_SETS],
    }


if __name__ == "__main__":
    with tempfile.NamedTemporaryFile() as scratch:
        for target, inputs in seeds(Path(scratch.name)).items():
            folder = Path(sys.argv[1], target)
            folder.mkdir(parents=True, exist_ok=True)
            for number, data in enumerate(inputs):
                content = data.encode() if isinstance(data, str) else data
                (folder / f"seed-{number}").write_bytes(content)
