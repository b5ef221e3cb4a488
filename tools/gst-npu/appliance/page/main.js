// Keeps the page up to date, for as long as it can be seen.

import { getJson, getPictures } from "./api.js";
import { Camera } from "./camera.js";
import { Chart } from "./chart.js";
import { EventList } from "./events.js";

const REPORT_PERIOD_MS = 1000;
const RETRY_MS = 2000;

const cameras = new Map();
const chart = new Chart();
const events = new EventList();
const trouble = document.getElementById("trouble");
let charted = "";
let lastPicture = 0;

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
// A hidden tab gets none, so it asks for nothing, and the service stops encoding.
const nextRepaint = () => new Promise((resolve) => requestAnimationFrame(resolve));

function showPipelines({ pipelines, unix_ms }) {
  for (const [name, camera] of cameras) {
    if (pipelines.some((pipeline) => pipeline.name === name)) continue;
    camera.card.remove();
    cameras.delete(name);
  }
  for (const pipeline of pipelines) {
    if (!cameras.has(pipeline.name)) {
      cameras.set(pipeline.name, new Camera(pipeline.name));
      document.getElementById("cameras").append(cameras.get(pipeline.name).card);
    }
    cameras.get(pipeline.name).showReport({ ...pipeline, unix_ms });
  }
}

async function report() {
  try {
    const status = await getJson("api/pipelines");
    showPipelines(status);
    const lines = await getJson("api/events");
    events.show(lines);
    // A month of hours is too much to fetch with each report.
    const news = JSON.stringify([lines[0], Math.floor(status.unix_ms / 60000)]);
    if (news !== charted) {
      charted = news;
      chart.show(await getJson("api/counts"), status.unix_ms);
    }
  } catch (error) {
    for (const camera of cameras.values()) camera.showState("Unknown", false);
    throw error;
  }
  await sleep(REPORT_PERIOD_MS);
}

async function watch() {
  for (const picture of await getPictures(lastPicture)) {
    lastPicture = Math.max(lastPicture, picture.number);
    const camera = cameras.get(picture.results.pipeline);
    if (camera) camera.showPicture(picture);
  }
}

async function repeat(step, failure) {
  for (;;) {
    await nextRepaint();
    try {
      await step();
      if (trouble.textContent.startsWith(failure)) trouble.textContent = "";
    } catch (error) {
      lastPicture = 0;
      trouble.textContent = `${failure} ${error.message}`;
      await sleep(RETRY_MS);
    }
  }
}

repeat(report, "The service does not answer.");
repeat(watch, "No video arrives.");
