"""Takes an ONNX model to a cvimodel and its .modelinfo."""

import sys
import tempfile
from argparse import Namespace
from collections.abc import Collection, Mapping
from functools import partial
from pathlib import Path

import numpy as np

import heads
import modelinfo
import options
from compiler import Compiler, Target
from description import DETECTORS, Description, assume_defaults, describe, preprocessing_of
from errors import ConversionError, say
from frames import frame
from onnx_network import Network
from preprocessing import Floats, Preprocessing, list_pictures, read_picture
from simulator import simulate

POOR_COSINE = 0.9


def shape_network(network: Network, description: Description, args: Namespace) -> heads.Shapes:
    """Gives the network its final input size and outputs."""
    width, height = args.size or (network.shape[3], network.shape[2])
    if not width or not height:
        raise ConversionError("the model's input size is dynamic; give --size")
    ranks = network.declared_ranks()
    network.fix_shape(width, height)
    may_detect = description.family in (None, *DETECTORS)
    if args.outputs:
        network.cut(args.outputs.split(","))
        # What the description says about scores is true of the old outputs only.
        description.model.pop("scores", None)
        if all(network.producers()[name].op_type == "Conv" for name in network.outputs):
            description.model["scores"] = "logits"
        if args.scores:
            description.model["scores"] = args.scores
    elif may_detect and not args.no_cut and any(map(heads.is_decoded, ranks.values())):
        heads.cut_at_heads(network, ranks, description)
        say(f"cut at the heads: {', '.join(network.outputs)}")
    shapes = network.infer_shapes()
    if may_detect and args.precision == "int8" and any(len(s) == 3 for s in shapes.values()):
        say("warning: in INT8, an output that mixes boxes and scores loses its scores")
    return shapes


def choose_target(args: Namespace, shape: tuple[int, ...], raw_heads: bool) -> Target:
    _, channels, height, width = shape
    form = args.input or ("rgb-packed" if channels == 3 else "gray")
    output = args.output_type or ("int8" if raw_heads and args.precision == "int8" else "fp32")
    yuv = form in ("nv12", "nv21")
    target = Target(args.chip, args.precision, form, args.aligned or yuv, output)
    for option, kind in (("--input", form), ("--output-type", output)):
        if kind in ("int8", "bf16") and kind != target.precision:
            raise ConversionError(f"{option} {kind} needs --precision {kind}")
    if target.aligned and not target.fused:
        raise ConversionError(f"--aligned needs a pixel format as --input, not {form}")
    if target.fused and (form == "gray") != (channels == 1):
        raise ConversionError(f"--input {form} does not suit a model with {channels} channel(s)")
    if yuv and (width % 2 or height % 2):
        raise ConversionError(f"--input {form} needs an even size, not {width}x{height}")
    if target.input_is_short(width, height):
        raise ConversionError(
            f"the compiler reserves too little memory for an aligned {form} input of "
            f"{width}x{height}; drop --aligned, or use --input rgb-planar"
        )
    return target


def compiled_name(name: str, compiled: Collection[str]) -> str:
    """The compiler appends the operator, and sometimes the type, to a tensor's name."""
    matches = [other for other in compiled if f"{other}_".startswith(f"{name}_")]
    if not matches and len(compiled) > 1:
        raise ConversionError(f"the output {name} is not among the compiled {', '.join(compiled)}")
    return min(matches or compiled, key=len)


def report_agreement(expected: Mapping[str, Floats], actual: Mapping[str, Floats]) -> None:
    for name, values in expected.items():
        a, b = values.ravel().astype(float), actual[compiled_name(name, actual)].ravel()
        cosine = a @ b / max(float(np.linalg.norm(a) * np.linalg.norm(b)), 1e-30)
        advice = "" if cosine >= POOR_COSINE else "; poor: try another --method or --precision"
        say(f"{name}: cosine {cosine:.4f} between the simulator and ONNX Runtime{advice}")


def sidecar(
    description: Description,
    preprocessing: Preprocessing,
    target: Target,
    roles: Mapping[str, str],
    group: str,
) -> str:
    keys = {"dir": "input", **description.input, "pad-value": str(preprocessing.pad_value)}
    if target.fused:
        keys = {key: keys[key] for key in ("dir", "resize", "pad-value")}
    elif "ranges" not in keys:
        keys["mean"] = ",".join(map(str, preprocessing.mean))
        keys["scale"] = ",".join(map(str, preprocessing.scale))
    model = {"version": "1.0", "group-id": group} | description.model
    outputs = {name: {"dir": "output", "role": role} for name, role in roles.items()}
    return modelinfo.render({"modelinfo": model, "input": keys, **outputs})


def convert(args: Namespace, folder: Path) -> None:
    if args.output.suffix != ".cvimodel" or not args.output.parent.is_dir():
        raise ConversionError(f"{args.output} must end in .cvimodel and lie in an existing folder")
    network = Network(args.model)
    flags = {key.replace("_", "-"): value for key, value in vars(args).items() if value is not None}
    description = describe(args.model, network.input_name, network.metadata, flags)
    shapes = shape_network(network, description, args)
    batch, channels, height, width = network.shape
    for key, value in assume_defaults(description, channels).items():
        say(f"assuming {key}={value}")
    preprocessing = preprocessing_of(description, channels)
    raw_heads = description.family in (None, *DETECTORS) and {*map(len, shapes.values())} == {4}
    target = choose_target(args, network.shape, raw_heads)
    if target.precision == "int8" and not args.pictures:
        raise ConversionError("INT8 needs --pictures FOLDER to calibrate; or use --precision bf16")
    paths = list_pictures(args.pictures, args.count) if args.pictures else []
    pictures = [preprocessing.fit(read_picture(path), width, height) for path in paths]

    compiler = Compiler(folder, args.output.stem)
    compiler.transform(network.serialize(), network.shape, preprocessing)
    if target.precision == "int8":
        say(f"calibrating on {len(pictures)} pictures")
        tensors = (preprocessing.tensor(picture, batch) for picture in pictures)
        compiler.calibrate(tensors, args.method, target.chip)
    say(f"compiling for {target.chip}")
    compiled = compiler.deploy(target)

    make_frame = partial(frame, pictures[0], target, preprocessing) if pictures else None
    results = simulate(compiled, make_frame)
    if pictures:
        report_agreement(network.run(preprocessing.tensor(pictures[0], batch)), results)
    roles = {}
    for name in heads.ambiguous_outputs(shapes, description):
        section = compiled_name(name, results)
        if name in description.roles:
            roles[section] = description.roles[name]
        else:
            say(f"warning: add [{section}] with dir=output and role=boxes or role=scores")

    args.output.write_bytes(compiled)
    text = sidecar(description, preprocessing, target, roles, args.output.stem)
    modelinfo.path_for(args.output).write_text(text, encoding="utf-8")
    say(f"wrote {args.output} and its .modelinfo")


def main() -> int:
    try:
        args = options.parse()
        if args.work_dir:
            args.work_dir.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            convert(args, args.work_dir or Path(scratch))
    except ConversionError as error:
        say(str(error))
        return 1
    except OSError as error:
        say(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
