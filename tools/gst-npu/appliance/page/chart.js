// One zone's counts by hour, as bars.

import { element } from "./api.js";

const HOUR_MS = 3600 * 1000;

const part = (id) => document.getElementById(id);

function barFor(count, most) {
  const bar = element("span");
  bar.style.height = `${(100 * count) / most}%`;
  return bar;
}

function timeOf(ms, withDay) {
  const day = withDay ? { weekday: "short" } : {};
  return new Date(ms).toLocaleString([], { ...day, hour: "2-digit", minute: "2-digit" });
}

export class Chart {
  constructor() {
    this.series = new Map();
    this.now = 0;
    part("chart-zone").onchange = part("chart-span").onchange = () => this.paint();
  }

  /** `now` is the service's time, which a board without a clock may have wrong. */
  show(counts, now) {
    const known = JSON.stringify([...this.series.keys()]);
    this.series = new Map(counts.map((one) => [`${one.pipeline}: ${one.zone}`, one.hours]));
    this.now = now;
    const names = [...this.series.keys()];
    const choice = part("chart-zone");
    choice.hidden = names.length === 0;
    if (JSON.stringify(names) !== known) {
      const chosen = choice.value;
      const optionFor = (name) => new Option(name, name, false, name === chosen);
      choice.replaceChildren(...names.map(optionFor));
    }
    this.paint();
  }

  paint() {
    const span = Number(part("chart-span").value);
    const stored = this.series.get(part("chart-zone").value) || [];
    const first = (Math.floor(this.now / HOUR_MS) - span + 1) * HOUR_MS;
    const hours = Array.from({ length: span }, (_, index) => {
      const start = first + index * HOUR_MS;
      return stored.find(([time]) => time === start) || [start, 0, 0];
    });
    const most = Math.max(...hours.flatMap(([, ...counts]) => counts));
    const columnFor = ([time, ...counts]) => {
      const title = `${timeOf(time, true)}: ${counts[0]} in, ${counts[1]} out`;
      return element("div", { title }, ...counts.map((count) => barFor(count, most || 1)));
    };
    part("chart").replaceChildren(...hours.map(columnFor));

    const marks = hours.filter((_, index) => index % (span / 4) === 0);
    part("chart-hours").replaceChildren(
      ...marks.map(([time]) => element("span", {}, timeOf(time, span > 24))),
    );
    const total = (column) => hours.reduce((sum, hour) => sum + hour[column], 0);
    part("chart-total").replaceChildren(
      element("b", { className: "in" }, `${total(1)} in`),
      ", ",
      element("b", { className: "out" }, `${total(2)} out`),
      `. The tallest bar is ${most}.`,
    );
  }
}
