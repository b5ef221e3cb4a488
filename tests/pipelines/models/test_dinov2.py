"""DINOv2 through a pipeline, against PyTorch. The first run downloads both."""

import json
import subprocess

import numpy as np
import pytest

from launching import CODES, SOURCE, infer, need_backend

TOOL = SOURCE / "tools/dinov2/dinov2"


@pytest.mark.long
def test_embeddings_agree_with_pytorch(tmp_path):
    need_backend("onnxruntime")
    model, picture = tmp_path / "dinov2.onnx", sorted(CODES.glob("*.jpg"))[0]
    export = subprocess.run([TOOL, "export", model], capture_output=True, text=True, check=False)
    if "cannot load" in export.stderr:
        pytest.skip(export.stderr.strip())
    assert export.returncode == 0, export.stderr
    reference = json.loads(subprocess.check_output([TOOL, "embed", picture]))["embedding"]

    [frame] = infer(model, [picture], decoder="npuembeddecode normalize=true").succeeded().frames
    assert len(frame["embedding"]) == 384
    assert np.dot(frame["embedding"], reference) / np.linalg.norm(reference) >= 0.99
