import assert from "node:assert/strict";
import { test } from "../../support/world.ts";
import { lineOf, NODES, probed, withPackages } from "./support.ts";

const PLAIN = "fetch axios got fetch2 fetch3 undici undici7 superagent returned http signal controller http2";
const RETRYING = "axiosRetry gotRetry ky openai superagentRetry aws stripe undiciRetry";

const TIMEOUTS = { fetch: 300_000, axios: 7000, undici: 8000, http: 9000, signal: 6000, stripe: 80_000 };

const inSites = (...marks) => marks.map((mark) => lineOf("sites.mjs", mark));

for (const node of NODES) {
  test(`on ${node}, every attempt of every client is redirected, and has the app's line and its callers`, async (t) => {
    const { calls } = await probed(t, [node, "sites.mjs"]);
    const found = {};
    for (const { path, sites } of calls) {
      const name = path.split("/").filter((part) => !["", "v1", "customers", "models", "x"].includes(part)).join(" ");
      (found[name] ??= []).push([...new Set(sites)]);
    }
    const twice = (name, ...callers) => Array(2).fill([lineOf("app.mjs", name), ...callers]);
    // The function that makes node:http's promise is a caller too.
    const own = (name) => name === "http" ? [lineOf("app.mjs", "its promise")] : [];
    assert.deepEqual(
      found,
      Object.fromEntries([
        ...PLAIN.split(" ").flatMap((name) => [
          [`${name} loop`, twice(name, ...own(name), ...inSites("in loop", "loop", "plain"))],
          [`${name} timer`, twice(name, ...own(name), ...inSites("by timer", "timer", "plain"))],
        ]),
        ...RETRYING.split(" ").map((name) => [name, twice(name, ...inSites("retrying"))]),
      ]),
    );
    assert.deepEqual(calls.filter(({ wasRedirected }) => !wasRedirected), []);
    const timeoutOf = (name) => calls.find(({ path }) => path.split("/").includes(name)).timeoutMs;
    assert.deepEqual(Object.fromEntries(Object.keys(TIMEOUTS).map((name) => [name, timeoutOf(name)])), TIMEOUTS);
    const isLastResort = (name) => calls.find(({ path }) => path.split("/").includes(name)).isLastResort;
    assert.deepEqual(Object.keys(TIMEOUTS).filter(isLastResort), ["fetch"]);
    assert.deepEqual(["controller", "got", "fetch3"].map(timeoutOf), [undefined, undefined, undefined]);
  }, withPackages());

  test(`on ${node}, a call that waits for a connection keeps its own line`, async (t) => {
    const { calls } = await probed(t, [node, "pools.mjs"]);
    const names = ["axios", "fetch", "grpc", "undici"].flatMap((name) => [`${name}1`, `${name}2`]);
    assert.deepEqual(
      calls.map(({ path, sites, wasRedirected }) => [path, sites[0], wasRedirected]).sort(),
      names.map((name) => [`/${name}`, lineOf("pools.mjs", name), true]),
    );
  }, withPackages());
}

const TS_JEST = {
  rootDir: "mapped",
  transform: { ts$: ["ts-jest", { diagnostics: false, tsconfig: "mapped/tsconfig.json" }] },
};
const BABEL_JEST = {
  rootDir: "mapped",
  transform: {
    ts$: ["babel-jest", {
      presets: ["@babel/preset-typescript"],
      plugins: ["@babel/plugin-transform-modules-commonjs"],
    }],
  },
};
const TSC =
  'node_modules/.bin/tsc --noCheck --sourceMap --target es2016 --module commonjs --esModuleInterop --outDir "$0" mapped/main.ts';

const COMPILED = {
  tsx: () => ["node_modules/.bin/tsx", "mapped/main.ts"],
  "ts-node": () => ["node_modules/.bin/ts-node", "--transpile-only", "mapped/main.ts"],
  "--enable-source-maps": (
    t,
  ) => ["sh", "-c", `${TSC} && NODE_PATH=node_modules node --enable-source-maps "$0/main.js"`, t.dir],
  vitest: () => ["node_modules/.bin/vitest", "run", "--globals", "--no-cache", "--root", "mapped"],
  "ts-jest": () => ["node_modules/.bin/jest", "--config", JSON.stringify(TS_JEST)],
  "babel-jest": () => ["node_modules/.bin/jest", "--config", JSON.stringify(BABEL_JEST)],
};

for (const [name, command] of Object.entries(COMPILED)) {
  test(`under ${name}, lines are those of the source`, async (t) => {
    const { calls } = await probed(t, command(t));
    const inApp = (
      ...marks
    ) => [...marks.map((mark) => lineOf("mapped/app.ts", mark)), lineOf("mapped/scenario.ts", "pay")];
    const paying = inApp("axios", "retry", "retried");
    assert.deepEqual(calls.map(({ sites }) => sites.filter((site) => !/main|spec/.test(site))), [
      paying,
      paying,
      inApp("fetch"),
    ]);
    assert.ok(calls.every(({ wasRedirected }) => wasRedirected));
  }, withPackages());
}

test("under ts-node's loader for modules, lines are those of the source", async (t) => {
  const command = ["node", "--loader", "ts-node/esm", "--require", "ts-node/register", "mapped/module.mts"];
  const env = { TS_NODE_TRANSPILE_ONLY: "true", TS_NODE_COMPILER_OPTIONS: '{"module":"esnext","target":"es2022"}' };
  const { calls } = await probed(t, command, { env });
  assert.deepEqual(calls.map(({ sites }) => sites), [[lineOf("mapped/module.mts", "fetch")]]);
}, withPackages());
