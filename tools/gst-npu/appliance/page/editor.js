// Drawing, moving and naming the zones of one camera.

import { getJson, pipelinePath } from "./api.js";
import { Painter } from "./drawing.js";

// In pixels of the page. A finger needs this much.
const REACH = 16;
const NOUNS = { line: "line", area: "area", ignore: "ignored" };
const HINTS = {
  line: "Drag from one end to the other, or tap both. The arrow shows which way is in.",
  polygon: "Tap each corner, and then the first one again.",
  idle: "Add a zone, or tap one to change it. Drag a zone or a corner to move it.",
};

function distance(a, b) {
  return Math.hypot(a[0] - b[0], a[1] - b[1]);
}

function distanceToEdge(point, a, b) {
  const [dx, dy] = [b[0] - a[0], b[1] - a[1]];
  const along = ((point[0] - a[0]) * dx + (point[1] - a[1]) * dy) / (dx * dx + dy * dy || 1);
  const share = Math.max(0, Math.min(1, along));
  return distance(point, [a[0] + share * dx, a[1] + share * dy]);
}

function edgesOf(points) {
  return points.map((point, index) => [point, points[(index + 1) % points.length]]);
}

function encloses(points, [x, y]) {
  const isLeftOfEdge = ([a, b]) =>
    a[1] > y !== b[1] > y && x < a[0] + ((y - a[1]) * (b[0] - a[0])) / (b[1] - a[1]);
  return edgesOf(points).filter(isLeftOfEdge).length % 2 === 1;
}

export class Editor {
  constructor(card, name, repaint) {
    this.card = card;
    this.path = pipelinePath(name, "zones");
    this.repaint = repaint;
    this.canvas = this.part("canvas");
    this.file = null; // The zones and their picture's size, while they are being edited.
    this.selected = null;
    this.isAdding = false; // The selected zone still lacks points.
    this.drag = null;

    const on = (selector, action) => {
      this.part(selector).onclick = () => this.attempt(action);
    };
    on(".edit", () => this.open());
    on(".save", () => this.save());
    on(".cancel", () => this.close());
    on(".delete", () => this.remove());
    on(".reverse", () => this.selected.points.reverse());
    for (const type of Object.keys(NOUNS)) on(`[data-adds=${type}]`, () => this.add(type));
    this.part("input").oninput = ({ target }) => {
      this.selected.name = target.value.trim();
      this.repaint();
    };
    this.canvas.onpointerdown = (event) => this.file && this.press(event);
    this.canvas.onpointermove = (event) => this.drag && this.move(event);
    this.canvas.onpointerup = this.canvas.onpointercancel = () => this.drag && this.release();
  }

  get isOpen() {
    return this.file !== null;
  }

  part(selector) {
    return this.card.querySelector(selector);
  }

  async attempt(action) {
    this.part(".problem").textContent = "";
    try {
      await action();
    } catch (error) {
      this.part(".problem").textContent = error.message;
    }
    this.show();
  }

  async open() {
    this.file = await getJson(this.path);
    for (const zone of this.file.zones) zone.was = zone.name;
  }

  async save() {
    if (this.isAdding && this.selected.points.length === 0) this.remove();
    await getJson(this.path, { method: "PUT", body: JSON.stringify(this.file) });
    this.close();
  }

  close() {
    this.file = this.selected = this.drag = null;
    this.isAdding = false;
  }

  add(type) {
    if (this.isAdding && this.selected.points.length < 3) this.remove();
    const nameOf = (number) => `${NOUNS[type]} ${number}`;
    let number = 1;
    while (this.file.zones.some(({ name }) => name === nameOf(number))) number += 1;
    this.selected = { name: nameOf(number), was: "", type, points: [] };
    this.file.zones.push(this.selected);
    this.isAdding = true;
  }

  remove() {
    this.file.zones = this.file.zones.filter((zone) => zone !== this.selected);
    this.selected = null;
    this.isAdding = false;
  }

  /** From the file's points to pixels of the page. */
  onPage([x, y]) {
    const { clientWidth, clientHeight } = this.canvas;
    return [(x * clientWidth) / this.file.width, (y * clientHeight) / this.file.height];
  }

  rounded(point) {
    // A file may count in fractions of the picture.
    return point.map((value) => Number(value.toFixed(this.file.width < 200 ? 4 : 0)));
  }

  pointOf({ clientX, clientY }) {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    const within = (share) => Math.max(0, Math.min(1, share));
    return this.rounded([
      within((clientX - left) / width) * this.file.width,
      within((clientY - top) / height) * this.file.height,
    ]);
  }

  areNear(a, b) {
    return distance(this.onPage(a), this.onPage(b)) < REACH;
  }

  zoneAt(point) {
    const at = this.onPage(point);
    const touches = ({ points }) =>
      edgesOf(points.map((corner) => this.onPage(corner))).some(
        (edge) => distanceToEdge(at, ...edge) < REACH,
      );
    const zones = [this.selected, ...this.file.zones].filter(Boolean);
    return zones.find(touches) || zones.find(({ points }) => encloses(points, point)) || null;
  }

  press(event) {
    const point = this.pointOf(event);
    this.canvas.setPointerCapture(event.pointerId);
    if (this.isAdding) {
      this.extend(point);
    } else {
      this.selected = this.zoneAt(point);
      const points = this.selected ? this.selected.points : null;
      const corner = points ? points.findIndex((other) => this.areNear(other, point)) : -1;
      this.drag = points && { corner, from: point, points: [...points] };
    }
    this.show();
  }

  extend(point) {
    const { type, points } = this.selected;
    if (type === "line") {
      this.selected.points = [points[0] || point, point];
      this.drag = { corner: 1, from: point };
    } else if (points.length >= 3 && this.areNear(points[0], point)) {
      this.isAdding = false;
    } else {
      this.drag = { corner: points.push(point) - 1, from: point };
    }
  }

  move(event) {
    const point = this.pointOf(event);
    const { corner, from, points } = this.drag;
    // A tap that only selects must not shift anything.
    this.drag.hasMoved = this.drag.hasMoved || distance(this.onPage(from), this.onPage(point)) > 3;
    if (!this.drag.hasMoved) return;
    const shifted = ([x, y]) => this.rounded([x + point[0] - from[0], y + point[1] - from[1]]);
    if (corner >= 0) this.selected.points[corner] = point;
    else this.selected.points = points.map(shifted);
    this.repaint();
  }

  release() {
    const { type, points } = this.selected;
    this.drag = null;
    if (this.isAdding && type === "line") {
      this.isAdding = this.areNear(...points);
      if (this.isAdding) points.pop();
    }
    this.show();
  }

  show() {
    const { selected, isAdding } = this;
    const type = selected ? selected.type : null;
    this.card.classList.toggle("editing", this.isOpen);
    this.part(".editor").hidden = !this.isOpen;
    this.part(".edit").disabled = this.isOpen;
    this.part(".selection").hidden = !selected;
    this.part(".reverse").hidden = type !== "line";
    this.part("input").value = selected ? selected.name : "";
    this.part(".hint").textContent = isAdding ? HINTS[type] || HINTS.polygon : HINTS.idle;
    for (const button of this.card.querySelectorAll("[data-adds]")) {
      button.setAttribute("aria-pressed", isAdding && button.dataset.adds === type);
    }
    this.repaint();
  }

  paint() {
    const painter = new Painter(this.canvas, this.file);
    for (const zone of this.file.zones) painter.zone(zone, zone === this.selected);
  }
}
