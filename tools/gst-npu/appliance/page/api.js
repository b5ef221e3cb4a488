// Talking to the service, and making elements. Names and labels enter the page only as text.

const PATIENCE_MS = 10000;

export function pipelinePath(name, rest) {
  return `api/pipelines/${encodeURIComponent(name)}/${rest}`;
}

/** Throws the service's own words if it refuses. */
export async function request(path, options = {}) {
  // A login in the page's address would make fetch() refuse a relative one.
  const url = new URL(path, location.origin + location.pathname);
  const stop = new AbortController();
  setTimeout(() => stop.abort(), PATIENCE_MS);
  const response = await fetch(url, { ...options, signal: stop.signal });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export async function getJson(path, options) {
  return (await request(path, options)).json();
}

/** The pictures later than `after`: each a line of JSON, and then as many bytes as that says. */
export async function getPictures(after) {
  let bytes = new Uint8Array(await (await request(`api/live?after=${after}`)).arrayBuffer());
  const pictures = [];
  while (bytes.length > 0) {
    const start = bytes.indexOf(10) + 1;
    const head = JSON.parse(new TextDecoder().decode(bytes.subarray(0, start)));
    const jpeg = new Blob([bytes.subarray(start, start + head.bytes)], { type: "image/jpeg" });
    pictures.push(createImageBitmap(jpeg).then((bitmap) => ({ ...head, bitmap })));
    bytes = bytes.subarray(start + head.bytes);
  }
  return Promise.all(pictures);
}

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
