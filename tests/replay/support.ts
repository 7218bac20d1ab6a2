import { readFileSync } from "node:fs";

const pairs = (headers) => Object.entries(headers).map(([name, value]) => ({ name, value }));

/** A HAR entry for a line such as "GET /a". `json` is the request's body, and `more` adds to the response. */
export function entry(line, text, { json, headers = {}, sent = {}, at, chaos, ...more } = {}) {
  const [method, path] = line.split(" ");
  const postData = json && { mimeType: "application/json", text: JSON.stringify(json) };
  return {
    startedDateTime: at,
    request: { method, url: path[0] === "/" ? `https://api.test${path}` : path, postData, ...sent },
    response: { status: 200, headers: pairs(headers), content: { mimeType: "text/plain", text }, ...more },
    _chaos: chaos,
  };
}

export const harOf = (entries) => JSON.stringify({ log: { entries } });

export const replaying = (t, entries, config = {}) =>
  t.proxy({ target: undefined, replay: t.file("api.har", harOf(entries)), ...config });

export const entriesIn = (path) => JSON.parse(readFileSync(path, "utf8")).log.entries;

/** The body of each answer, or the proxy's own error's code. A request is a path, or a path and its options. */
export async function answersTo(p, ...requests) {
  const all = [];
  for (const request of requests) {
    const { text, headers } = await p.send(...[request].flat());
    all.push(headers["x-chaos-error"] ?? text);
  }
  return all;
}
