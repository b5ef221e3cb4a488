"""Scores TRUTH and TRACKS, two folders of files in MOTChallenge's format, with `trackers`."""

import json
import sys

from trackers.eval import evaluate_mot_sequences

truth, tracks = sys.argv[1:]
total = evaluate_mot_sequences(truth, tracks, metrics=["HOTA", "CLEAR", "Identity"]).aggregate
shares = {"HOTA": total.HOTA.HOTA, "MOTA": total.CLEAR.MOTA, "IDF1": total.Identity.IDF1}
figures = {name: round(100 * share, 2) for name, share in shares.items()}
print(json.dumps({**figures, "switches": int(total.CLEAR.IDSW)}))
