"""Scores a model on the COCO photos with pycocotools."""

import numpy as np

from launching import infer
from masks import pixels_of


def mean_average_precision(data, model, kind, jpeg=""):
    """mAP50-95 in points. `kind` is bbox, segm or keypoints."""
    from pycocotools.coco import COCO
    from pycocotools.cocoeval import COCOeval
    from pycocotools.mask import encode

    def shape_of(found, frame):
        if kind == "segm":
            return {"segmentation": encode(np.asfortranarray(pixels_of(found["mask"], frame)))}
        if kind == "keypoints":
            return {"keypoints": np.ravel(found["keypoints"]).tolist()}
        x1, y1, x2, y2 = found["box"]
        return {"bbox": [x1, y1, x2 - x1, y2 - y1]}

    subset = "person_keypoints" if kind == "keypoints" else "instances"
    truth = COCO(data / f"coco/{subset}_val2017_subset.json")
    photos = list(truth.imgs.values())
    categories = [int(id) for id in (data / "labels/coco80_category_ids.txt").read_text().split()]
    run = infer(
        model,
        [data / "coco/val2017" / photo["file_name"] for photo in photos],
        decoder="npuyolodecode score-threshold=0.001 iou-threshold=0.65 max-detections=100",
        publish="masks=true",
        jpeg=jpeg,
    )
    detections = [
        {
            "image_id": photo["id"],
            "category_id": categories[found["class_id"]],
            "score": found["score"],
            **shape_of(found, frame),
        }
        for photo, frame in zip(photos, run.succeeded().frames, strict=True)
        for found in frame["objects"]
    ]
    scorer = COCOeval(truth, truth.loadRes(detections), kind)
    scorer.evaluate()
    scorer.accumulate()
    scorer.summarize()
    return 100 * scorer.stats[0]
