import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Baseline } from "../../../src/sweep/checks/baseline.ts";
import { brokenPage } from "../../../src/sweep/checks/broken_page.ts";
import { outage } from "../../../src/sweep/faults/outage.ts";
import { focus } from "../../../src/sweep/observation.ts";
import { Endpoints } from "../../../src/sweep/plan/endpoints.ts";
import { WITH_NO_FAULT } from "../../../src/sweep/trials/page_time.ts";
import { respond, trickle } from "../../support/upstreams.ts";
import { test } from "../../support/world.ts";
import { createProject, NEEDS } from "./support.ts";

const CORS = { "access-control-allow-origin": "*", "access-control-allow-headers": "*" };
const ITEMS = '["Tea","Cake"]';

async function createApp(t) {
  const api = await t.upstream((response, { method, url }) =>
    method === "GET" && url === "/api/vue/fallback"
      ? trickle({ ...CORS, "content-type": "text/event-stream" }, [`data: ${ITEMS}\n\n`], { open: true })(response)
      : respond({ ...CORS, "content-type": "application/json" }, ITEMS)(response)
  );
  using free = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  return createProject(t, "app", { PORT: String(free.addr.port), VITE_API: api.url });
}

/** One run has all the screens, where a sweep would start a browser for each. */
async function judgeScreens(t) {
  const app = await createApp(t);
  const clean = await app.run("", { watching: WITH_NO_FAULT, isClean: true });
  const watching = { quietMs: 1500, limitMs: 30_000, stuckMs: 3000, endsOpenCalls: true };
  const faulted = await app.run('global: [{ when: { test: "*" }, fail: { status: 502, body: Bad } }]', { watching });
  // No asset is a call, and nor is the dev server's copy of one. Strict mode has React make each twice.
  const seen = clean.records.filter(({ origin }) => origin.test).map((
    { origin, url },
  ) => [origin.page, url.split("/")[2]]);
  assert.deepEqual(seen.sort(), [...Array(10).fill(["call", "react"]), ...Array(5).fill(["call", "vue"])]);
  const endpoints = new Endpoints();
  endpoints.learn([clean.records, clean.records]);
  return Object.fromEntries(clean.tests.map(({ id, result }) => {
    assert.equal(result, "passed", clean.output);
    const [usual, run] = [focus(clean, id), focus(faulted, id, faulted.exitCode)];
    const [record] = run.records;
    for (const { pages } of [usual, run]) assert.equal(atob(pages[0].view.screenshot).slice(6, 10), "JFIF");
    const hits = [{ record, call: { endpoint: endpoints.of(record) }, fault: outage, form: { words: "it fails" } }];
    const [sign] = brokenPage({ trial: { faults: hits }, hits, run, baseline: new Baseline([usual], endpoints) });
    const verdict = sign ? [sign.level, /leaves the page (.*?),? when/.exec(sign.headline)?.[1], sign.errorSite] : [];
    return [id.split(" > ").slice(1).join(" "), [record.origin.sites[0], run.result, ...verdict].filter(Boolean)];
  }));
}

test("each kind of screen is judged for what it shows, in React and in Vue", async (t) => {
  const lineOf = (file, text) => {
    const lines = readFileSync(new URL(`app/${file}`, import.meta.url), "utf8").split("\n");
    return `${file}:${lines.findIndex((line) => line.includes(text)) + 1}`;
  };
  const [fetches, sends] = ["await fetch(", "xhr.send("].map((text) => lineOf("src/api.js", text));
  const parses = lineOf("src/react.jsx", "/api/react/uncaught");
  assert.deepEqual(await judgeScreens(t), {
    "react honest": [fetches, "failed"],
    "react spinner": [fetches, "failed", "bug", "loading"],
    "react blank": [fetches, "passed", "bug", "blank"],
    "react uncaught": [parses, "failed", "bug", "blank, with an uncaught error"],
    "react fallback": [fetches, "passed"],
    "vue honest": [sends, "failed"],
    "vue spinner": [sends, "failed", "bug", "loading"],
    "vue blank": [sends, "passed", "bug", "blank"],
    "vue uncaught": [sends, "failed", "bug", "with an uncaught error", lineOf("src/api.js", "new Error(`status")],
    // Chromium gives no stack for an EventSource.
    "vue fallback": ["passed"],
  });
}, NEEDS);
