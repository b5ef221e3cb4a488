// Draws results and zones over a picture.

const ZONE_COLORS = { area: "#ffd23f", line: "#3fe0ff", ignore: "#c9ced6" };
const LEAST_KEYPOINT_SCORE = 0.5;
// COCO's 17 keypoints.
const LIMBS = [
  [0, 1], [0, 2], [1, 3], [2, 4], [5, 6], [5, 7], [7, 9], [6, 8], [8, 10],
  [5, 11], [6, 12], [11, 12], [11, 13], [13, 15], [12, 14], [14, 16],
];

function colorOf(number) {
  return `hsl(${(number * 137.5 + 100) % 360}, 90%, 70%)`;
}

function textOf({ name, value }) {
  return `${name}: ${Array.isArray(value) ? value.slice(0, 4).join(", ") : value}`;
}

export class Painter {
  /** Points are given on a picture of `size`, which fills the canvas. */
  constructor(canvas, size) {
    this.canvas = canvas;
    this.context = canvas.getContext("2d");
    this.scale = [canvas.width / size.width, canvas.height / size.height];
    // One pixel of the page, so that lines and text suit a phone as well.
    this.unit = canvas.width / (canvas.clientWidth || canvas.width);
    this.context.font = `600 ${12 * this.unit}px system-ui, sans-serif`;
    this.context.textBaseline = "middle";
    this.context.lineJoin = "round";
    this.tabs = [];
  }

  place([x, y]) {
    return [x * this.scale[0], y * this.scale[1]];
  }

  trace(points, color, isClosed) {
    const { context } = this;
    context.beginPath();
    for (const point of points) context.lineTo(...this.place(point));
    if (isClosed) context.closePath();
    context.strokeStyle = color;
    context.lineWidth = 2 * this.unit;
    context.stroke();
  }

  dot(point, color, radius) {
    this.context.beginPath();
    this.context.arc(...this.place(point), radius * this.unit, 0, 2 * Math.PI);
    this.context.fillStyle = color;
    this.context.fill();
  }

  /** Above `point`, inside the canvas, and clear of earlier tabs if a near row is free. */
  tab(text, point, color, row = 0) {
    const { context, unit, canvas } = this;
    const [width, height] = [context.measureText(text).width + 8 * unit, 17 * unit];
    const [x, y] = this.place(point);
    const left = Math.max(0, Math.min(x - unit, canvas.width - width));
    const best = Math.max(0, Math.min(y, canvas.height) - height) + row * height;
    const covers = (top, other) =>
      left < other.right && other.left < left + width && Math.abs(top - other.top) < height - 1;
    const isFree = (top) => top >= 0 && !this.tabs.some((other) => covers(top, other));
    const [top = best] = [0, -1, 1, -2].map((step) => best + step * height).filter(isFree);
    this.tabs.push({ left, right: left + width, top });
    context.fillStyle = color;
    context.fillRect(left, top, width, height);
    context.fillStyle = "#10141a";
    context.fillText(text, left + 4 * unit, top + height / 2);
  }

  /** `colorOfId` gives nothing for a class that is not tinted. */
  mask({ width, height, box, runs }, colorOfId) {
    const grid = Object.assign(document.createElement("canvas"), { width, height });
    const cells = grid.getContext("2d");
    for (let index = 0, at = 0; index < runs.length; index += 2) {
      const color = colorOfId(runs[index]);
      const end = at + runs[index + 1];
      if (color) cells.fillStyle = color;
      while (color && at < end) {
        const length = Math.min(end - at, width - (at % width));
        cells.fillRect(at % width, Math.floor(at / width), length, 1);
        at += length;
      }
      at = end;
    }
    const [x1, y1, x2, y2] = [...this.place(box), ...this.place(box.slice(2))];
    this.context.globalAlpha = 0.45;
    this.context.drawImage(grid, x1, y1, x2 - x1, y2 - y1);
    this.context.globalAlpha = 1;
  }

  pose(keypoints, color) {
    const isSeen = (keypoint) => keypoint[2] >= LEAST_KEYPOINT_SCORE;
    for (const limb of keypoints.length === 17 ? LIMBS : []) {
      const ends = limb.map((index) => keypoints[index]);
      if (ends.every(isSeen)) this.trace(ends, color, false);
    }
    for (const keypoint of keypoints.filter(isSeen)) this.dot(keypoint, "#fff", 2.5);
  }

  object(found) {
    const color = colorOf(found.class_id);
    const [x1, y1, x2, y2] = found.box;
    if (found.mask) this.mask(found.mask, (id) => id === 1 && color);
    this.trace(found.corners || [[x1, y1], [x2, y1], [x2, y2], [x1, y2]], color, true);
    this.pose(found.keypoints || [], color);
    const words = [
      found.label || `class ${found.class_id}`,
      found.track_id === undefined ? found.score.toFixed(2) : `#${found.track_id}`,
      ...(found.classes || []).slice(0, 1).map((best) => best.label),
      ...(found.attributes || []).map(textOf),
    ];
    this.tab(words.join(" "), [x1, y1], color);
    for (const inner of found.objects || []) this.object(inner);
  }

  findings({ segmentations = [], objects = [], classes = [], attributes = [] }) {
    for (const { mask, classes: present } of segmentations) {
      const background = present.find(({ label }) => /^_*background_*$/i.test(label));
      this.mask(mask, (id) => !(background && background.class_id === id) && colorOf(id));
    }
    for (const found of objects) this.object(found);
    const notes = classes.map(({ label, score }) => `${label} ${score.toFixed(2)}`);
    notes.push(...attributes.map(textOf));
    notes.forEach((note, row) => this.tab(note, [0, 0], "#fff", row));
  }

  /** Points the way that counts as in. */
  arrow([from, to], color) {
    const [a, b] = [this.place(from), this.place(to)];
    const { context, unit } = this;
    context.save();
    context.translate((a[0] + b[0]) / 2, (a[1] + b[1]) / 2);
    context.rotate(Math.atan2(b[1] - a[1], b[0] - a[0]));
    context.beginPath();
    for (const [x, y] of [[-8, 0], [8, 0], [0, 14]]) context.lineTo(x * unit, y * unit);
    context.fillStyle = color;
    context.fill();
    context.restore();
  }

  zone({ name, type, points }, hasHandles = false) {
    if (points.length === 0) return;
    const color = ZONE_COLORS[type];
    this.trace(points, color, type !== "line");
    if (type !== "line") {
      this.context.fillStyle = type === "ignore" ? "#10141a80" : `${color}26`;
      this.context.fill();
    } else if (points.length === 2) {
      this.arrow(points, color);
    }
    const top = points.reduce((best, point) => (point[1] < best[1] ? point : best));
    if (name) this.tab(name, top, color);
    for (const point of hasHandles ? points : []) {
      this.dot(point, "#10141a", 7);
      this.dot(point, "#fff", 5);
    }
  }
}
