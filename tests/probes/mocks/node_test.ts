import assert from "node:assert/strict";
import { cpSync, existsSync, symlinkSync } from "node:fs";
import { cli } from "../../clients/support.ts";
import { ROOT } from "../../support/processes.ts";
import { test } from "../../support/world.ts";
import { resultsOf } from "../../sweep/support.ts";
import { NODES, PROJECT, withPackages } from "../node/support.ts";
import { endingsUnder, FAULTS } from "./support.ts";

const FOLDER = `${ROOT}tests/probes/mocks/`;
const NEWEST = `${FOLDER}newest/`;

const MOCKS = [
  [PROJECT, "nock13", "http", "axios"],
  [PROJECT, "nock", "http", "axios", "fetch", "form"],
  [PROJECT, "msw", "http", "axios", "fetch"],
  [PROJECT, "undici", "request", "fetch"],
  [PROJECT, "undici7", "request"],
  [NEWEST, "nock", "http", "axios", "fetch"],
  [NEWEST, "msw", "http", "axios", "fetch"],
  [NEWEST, "undici", "request"],
];

/** How each client ends against a server that fails in that way. */
const ENDINGS = {
  reset: { http: "read ECONNRESET", axios: "read ECONNRESET", fetch: "fetch failed", request: "read ECONNRESET" },
  cut: { http: "aborted", axios: "stream has been aborted", fetch: "terminated", request: "other side closed" },
};

for (const [folder, mock, ...clients] of MOCKS) {
  const isNewest = folder === NEWEST;
  const lacks = [
    ...existsSync(`${folder}node_modules`) ? [] : [`the packages of ${folder}`],
    ...isNewest && NODES.length === 1 ? ["a newer Node in CHAOS_TEST_NODES"] : [],
  ];
  test(
    `real clients meet faults in front of ${isNewest ? "the newest " : ""}${mock}, which is asked once`,
    async (t) => {
      symlinkSync(`${folder}node_modules`, `${t.dir}/node_modules`);
      cpSync(`${FOLDER}answers.mjs`, `${t.dir}/answers.mjs`);
      for (const [fault, byClient] of Object.entries(ENDINGS)) {
        const command = [NODES.at(isNewest ? -1 : 0), "answers.mjs", mock, ...clients];
        const expected = clients.map((client) => [client, `${byClient[client === "form" ? "fetch" : client]} o1`]);
        assert.deepEqual(await endingsUnder(t, FAULTS[fault], command), Object.fromEntries(expected));
      }
    },
    { needs: ["node"], lacks },
  );
}

test(
  "a sweep in Jest's sandbox finds the bug behind a mock, and blames nobody for a refusal or fake timers",
  async (t) => {
    symlinkSync(`${PROJECT}node_modules`, `${t.dir}/node_modules`);
    cpSync(`${FOLDER}jest`, t.dir, { recursive: true });
    const { output } = await cli(t, ["sweep", "--faults", "lost-answer", "--", "node", "node_modules/.bin/jest"]);
    const { bugs, report } = resultsOf(t);
    assert.deepEqual(bugs, ["duplicate-write shop.js:4"], output);
    assert.deepEqual(report.trials.map(({ id, outcome }) => `${id} ${outcome}`).sort(), [
      "GET /prices lost-answer failed",
      "POST /payments lost-answer finding",
    ]);
    assert.match(output, /the test's timers are fake:\n +GET https:\/\/api.test\/stock/);
  },
  withPackages(),
);

test("a client that gives up by a timer of its own gets the same answer for its retry", async (t) => {
  symlinkSync(`${PROJECT}node_modules`, `${t.dir}/node_modules`);
  cpSync(`${FOLDER}answers.mjs`, `${t.dir}/answers.mjs`);
  const command = ["node", "answers.mjs", "nock", "axios", "racing"];
  assert.deepEqual(await endingsUnder(t, { hang: {} }, command, { LIMIT_MS: "2000" }), {
    axios: "timeout of 2000ms exceeded o1",
    racing: "late o1",
  });
}, withPackages());

test("a mocked XMLHttpRequest is listed at its line, and the way round it that the report gives works", async (t) => {
  symlinkSync(`${PROJECT}node_modules`, `${t.dir}/node_modules`);
  cpSync(`${FOLDER}unreached`, t.dir, { recursive: true });
  const { output } = await cli(t, ["sweep", "--faults", "error", "--", "node", "node_modules/.bin/vitest", "run"]);
  const { report: { notSwept, trials } } = resultsOf(t);
  assert.deepEqual(notSwept?.map(({ what, site }) => `${what} ${site}`), ["XMLHttpRequest prices.mjs:3"], output);
  assert.deepEqual(trials.map(({ test, outcome }) => `${test}: ${outcome}`), ["xhr.test.mjs > by http: failed"]);
}, withPackages());

for (const [runtime, declare] of [["bun", 'import { test } from "bun:test"'], ["deno", "const { test } = Deno"]]) {
  test(`a suite that only mocks ${runtime}'s fetch is told so`, async (t) => {
    t.file(
      "a.test.js",
      `${declare};
      globalThis.fetch = () => Promise.resolve(new Response("1"));
      test("prices", () => fetch("https://api.test/prices").then((response) => response.text()).then(() => {}));`,
    );
    const { code, output } = await cli(t, ["sweep", "--", runtime, "test", ...runtime === "deno" ? ["-A"] : []]);
    assert.equal(code, 2, output);
    assert.match(output, /a mock stands in for it, which is followed only on Node:\n +fetch/);
  }, { needs: [runtime] });
}
