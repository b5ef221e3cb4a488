// One camera's card: its picture, its state, its rates and its counts.

import { element } from "./api.js";
import { Painter } from "./drawing.js";
import { Editor } from "./editor.js";

const STATES = {
  starting: "Starting",
  flowing: "Live",
  waiting: "No video",
  failed: "Failed",
  finished: "Ended",
};
// Rates are means over so many reports.
const REPORTS_KEPT = 5;

function describeStage(stage, earlier, seconds) {
  const since = (key) => stage[key] - (earlier ? earlier[key] : 0);
  const runs = since("inferred");
  const time = (step) => `${step} ${(since(`${step}_ns`) / runs / 1e6).toFixed(1)} ms`;
  const parts = [`${(runs / seconds).toFixed(1)} runs/s`];
  if (since("rested") > 0) parts.push("resting");
  if (runs > 0) parts.push(...["preprocess", "infer", "decode"].map(time));
  return `${stage.name}: ${parts.join(", ")}`;
}

function describeRates(now, before) {
  const seconds = (now.unix_ms - before.unix_ms) / 1000;
  if (seconds <= 0 || now.frames < before.frames) return "";
  const earlier = ({ name }) => before.stages.find((stage) => stage.name === name);
  return [
    `${((now.frames - before.frames) / seconds).toFixed(1)} fps, ${now.reconnects} reconnects`,
    ...now.stages.map((stage) => describeStage(stage, earlier(stage), seconds)),
  ].join("\n");
}

function chipFor(zone) {
  const inside = zone.inside === undefined ? "" : `${zone.inside} inside, `;
  return element("li", {}, element("b", {}, zone.name), ` ${inside}${zone.in} in, ${zone.out} out`);
}

export class Camera {
  constructor(name) {
    this.card = document.getElementById("camera").content.firstElementChild.cloneNode(true);
    this.card.querySelector("h2").textContent = name;
    this.canvas = this.card.querySelector("canvas");
    this.editor = new Editor(this.card, name, () => this.paint());
    this.reports = [];
    this.picture = null;
  }

  showState(text, isLive) {
    this.card.classList.toggle("live", isLive);
    this.card.querySelector(".state").textContent = text;
  }

  showReport(report) {
    this.reports = [...this.reports.slice(1 - REPORTS_KEPT), report];
    const isLive = report.state === "flowing";
    this.showState(STATES[report.state], isLive);
    this.card.querySelector(".edit").hidden = !report.has_zones_file;
    this.card.querySelector(".rates").textContent = isLive
      ? describeRates(report, this.reports[0])
      : report.status;
    this.card.querySelector(".zones").replaceChildren(...report.zones.map(chipFor));
  }

  /** A picture comes with its own results, so the two cannot drift apart. */
  showPicture(picture) {
    if (this.picture) this.picture.bitmap.close();
    this.picture = picture;
    this.paint();
  }

  paint() {
    const { canvas } = this;
    if (!this.picture) {
      canvas.getContext("2d").clearRect(0, 0, canvas.width, canvas.height);
      if (this.editor.isOpen) this.editor.paint();
      return;
    }
    const { bitmap, results, drawn } = this.picture;
    canvas.style.setProperty("--shape", bitmap.width / bitmap.height);
    // At the screen's own resolution, for sharp text.
    canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
    canvas.height = Math.round((canvas.width * bitmap.height) / bitmap.width);
    const painter = new Painter(canvas, results);
    painter.context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
    if (!drawn) painter.findings(results);
    if (this.editor.isOpen) this.editor.paint();
    else if (!drawn) (results.zones || []).forEach((zone) => painter.zone(zone));
  }
}
