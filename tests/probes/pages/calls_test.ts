import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { makerOf } from "../../../src/sweep/plan/sightings.ts";
import { launch } from "../../support/processes.ts";
import { respond } from "../../support/upstreams.ts";
import { test } from "../../support/world.ts";
import { OLDEST } from "../runners/project.ts";
import { COMMAND, createProject, NEEDS } from "./support.ts";

const [PAGE, WORKER] = ["index.html", "worker.js"]
  .map((name) => readFileSync(new URL(`plain/${name}`, import.meta.url), "utf8"));
const CORS = { "access-control-allow-origin": "*", "access-control-allow-methods": "*" };

const RULES = `
routes:
  "POST /orders": [{ when: { first: 1 }, dropConnection: { phase: response } }]
  "GET /": [{ when: { test: "*document" }, fail: { status: 503, body: down } }]
  "GET /charges": [{ when: { first: 1 }, fail: { status: 503, body: down } }]
  "GET /once": [{ when: { first: 1 }, fail: { status: 503, body: down } }]
  "GET /proxied": [{ fail: { status: 503, body: down } }]
  "GET /elsewhere": [{ when: { test: "*", site: "*" }, fail: { status: 503, body: down } }]
  "GET /slow": [hang]
`;

test("a page's calls meet their faults wherever they go, and are otherwise as they were", async (t) => {
  const site = await t.upstream((response, { url }) =>
    url === "/worker.js"
      ? respond({ "content-type": "text/javascript" }, WORKER)(response)
      : (url.endsWith("/") ? respond({ "content-type": "text/html" }, PAGE) : respond(CORS, "ok"))(response)
  );
  const variables = { SITE: site.url, OTHER: `http://localhost:${site.port}` };
  const project = createProject(t, "plain", variables, OLDEST.modules);
  const sent = () => site.seen.splice(0).map(({ method, url, rawHeaders }) => [method, url, rawHeaders]);

  const alone = await launch(t, [...COMMAND, "-g", "as it is"], { cwd: project.root, env: project.env }).exited;
  assert.equal(alone.code, 0, alone.output);
  const usual = sent();
  assert.deepEqual(usual.map(([method]) => method), ["GET", "GET", "OPTIONS", "PUT"]);

  const watching = { quietMs: 0, limitMs: 30_000, stuckMs: 2000, endsOpenCalls: true };
  const run = await project.run(`services: { pay: { host: pay.test, target: "${site.url}" } }${RULES}`, { watching });
  assert.deepEqual(run.tests.map(({ result }) => result), [...Array(8).fill("passed"), "failed"], run.output);
  const probed = sent();
  assert.deepEqual(probed.slice(0, usual.length), usual);
  assert.equal(probed.filter(([, url]) => url === "/orders").length, 2);
  assert.deepEqual(run.gaps.map(({ route }) => route), ["POST /charges"]);

  const line = `index.html:${PAGE.split("\n").findIndex((text) => text.includes("await fetch")) + 1}`;
  const [own, others] = [true, false].map((is) => run.records.filter((record) => (makerOf(record) === "app") === is));
  const sites = [...new Set(own.map(({ origin }) => origin.sites[0]))];
  assert.deepEqual([sites[0], sites[1], sites[3], sites.length], [line, "worker.js:1", "worker.js:5", 4]);
  assert.deepEqual(others.map((record) => [record.url, makerOf(record)]), [["/", "test"]]);
  assert.deepEqual(own.filter(({ origin }) => origin.isMocked).map(({ url }) => url), ["/once", "/once", "/always"]);
  assert.deepEqual(run.unswept.map(({ what, why }) => [what.split("/").at(-1), why]), [
    ["seen", "it is a beacon, whose page does not wait for an answer"],
    ["refused", "its mock answers with an error on purpose"],
    ["aborted", "a route of the test's aborts it"],
    ["feed", "it is a page's WebSocket"],
    ["proxied", "its browser has a proxy of its own"],
    ["cached", "a service worker answers it"],
  ]);

  const { texts, states } = run.pages.at(-2).view;
  const shown = texts.map(({ text }) => text).filter((text) => text !== "Ready");
  assert.deepEqual([shown, states], [["Behind a backdrop", "Loading failed"], []]);

  // A test that would wait for ever is ended, and its page's own timeout is found without waiting for it.
  assert.match(run.tests.at(-1).error.message, /still waiting for its page/);
  assert.deepEqual(run.pages.at(-1).view.states, [{ name: '"Loading…"', goneAfterMs: 120_000 }]);
}, { ...NEEDS, lacks: [...NEEDS.lacks, ...OLDEST.lacks] });
