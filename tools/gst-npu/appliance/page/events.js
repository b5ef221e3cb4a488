// The list of recent events, and the window that plays their clips.

import { element, pipelinePath } from "./api.js";

const ALARMS = {
  covered: "The camera is covered",
  blinded: "The camera is blinded",
  frozen: "The picture is frozen",
  restored: "The picture is back",
};
const VERBS = { enter: "entered", leave: "left", cross: "crossed", loiter: "lingers in" };

function describe(event) {
  if (event.zone === undefined) return ALARMS[event.type] || event.type;
  const who = event.label || `class ${event.class_id}`;
  const way = event.direction ? `, going ${event.direction}` : "";
  const stay = event.dwell_ns === undefined ? "" : ` after ${Math.round(event.dwell_ns / 1e9)} s`;
  return `${who} ${VERBS[event.type] || event.type} ${event.zone}${way}${stay}`;
}

/** A clip has the name of its first event's time. A later event is as much further into it. */
function secondsInto(clip, time) {
  const fields = clip.match(/^(....)(..)(..)-(..)(..)(..)-(...)/);
  const [year, month, ...rest] = fields.slice(1).map(Number);
  return Math.max(0, time - Date.UTC(year, month - 1, ...rest)) / 1000;
}

export class EventList {
  constructor() {
    this.rows = new Map();
    this.player = document.getElementById("player");
    this.video = this.player.querySelector("video");
    this.player.querySelector("button").onclick = () => this.player.close();
    this.player.onclose = () => this.video.pause();
    this.video.onerror = () => {
      this.player.querySelector(".problem").textContent =
        "The clip has been removed, or this browser cannot play it. Try Download.";
    };
  }

  open(title, path, isClip) {
    const picture = this.player.querySelector("img");
    this.player.querySelector("h2").textContent = title;
    this.player.querySelector(".problem").textContent = "";
    this.player.querySelector("a").href = path;
    Object.assign(isClip ? this.video : picture, { src: path, hidden: false, autoplay: true });
    (isClip ? picture : this.video).hidden = true;
    this.player.showModal();
  }

  rowFor({ pipeline, unix_ms: time, events: [event] }) {
    const title = describe(event);
    const pathOf = (name) => pipelinePath(pipeline, `files/${name}`);
    const where = `${pipeline}, ${new Date(time).toLocaleString()}`;
    const when = element("p", { className: "quiet" }, where);
    const row = element("li", {}, element("div", {}, title, when));
    if (event.snapshot) {
      const onclick = () => this.open(title, pathOf(event.snapshot), false);
      const picture = element("img", { alt: "Snapshot", loading: "lazy", onclick });
      picture.onerror = () => picture.remove();
      picture.src = pathOf(event.snapshot);
      row.prepend(picture);
    }
    if (event.clip) {
      const path = `${pathOf(event.clip)}#t=${secondsInto(event.clip, time)}`;
      const onclick = () => this.open(title, path, true);
      row.append(element("button", { onclick }, "Play"));
    }
    return row;
  }

  /** Rows stay in place, so that their pictures load once and no click is lost. */
  show(lines) {
    const list = document.getElementById("events");
    const earlier = this.rows;
    this.rows = new Map();
    for (const line of lines) {
      const key = JSON.stringify(line);
      this.rows.set(key, earlier.get(key) || this.rowFor(line));
    }
    for (const [key, row] of earlier) if (!this.rows.has(key)) row.remove();
    [...this.rows.values()].forEach((row, index) => {
      if (list.children[index] !== row) list.insertBefore(row, list.children[index] || null);
    });
  }
}
