// graphql-request in Chromium, on a page whose API is on another origin. The dashboard's browser runs these.
import assert from "node:assert/strict";
import { build, stop } from "esbuild";
import { startServer } from "../../src/mod.ts";
import { remote } from "../dashboard/browser.ts";
import { ROOT } from "../support/processes.ts";
import { respond, startUpstream } from "../support/upstreams.ts";
import { FAULTS, mockApi } from "./api.ts";

const PAGE = `
  import { GraphQLClient } from "graphql-request";
  globalThis.call = async (url, document, { key, obeys = true }) => {
    const client = new GraphQLClient(url);
    const seen = [];
    for (;;) {
      try {
        await client.request(document, key && { idempotencyKey: key });
        return seen;
      } catch (error) {
        if (seen.push(error.response?.status ?? "failed to fetch") === 3) return seen;
        const seconds = obeys && error.response?.headers.get("retry-after");
        await new Promise((go) => setTimeout(go, seconds * 1000 || 200));
      }
    }
  };`;

const [QUERY, PAY] = ["query Cart { ok }", "mutation Pay($idempotencyKey: ID) { ok }"];
const hidden = { "retry-after": 30, "access-control-allow-origin": "*" };

/** The fault, the call, what the page saw fail, the commits, and any finding besides a double write. */
const ROWS = [
  [FAULTS["a lost answer"], [QUERY, {}], "failed to fetch", 0],
  [FAULTS["a lost answer"], [PAY, { key: "a" }], "failed to fetch", 1],
  [FAULTS["a lost answer"], [PAY, {}], "failed to fetch", 2],
  [FAULTS["a late 503"], [PAY, {}], 503, 2],
  [FAULTS["a 503"], [PAY, {}], 503, 1],
  [FAULTS["a 429"], [QUERY, {}], 429, 0],
  [FAULTS["a 429"], [QUERY, { obeys: false }], 429, 0, "ignored-retry-after"],
  [{ failFirstN: { n: 1, status: 429, headers: hidden } }, [QUERY, {}], 429, 0],
  [
    { failFirstN: { n: 1, status: 429, headers: { "retry-after": 30 }, cors: false } },
    [QUERY, {}],
    "failed to fetch",
    0,
  ],
];

export const pageFlows = {
  async "a GraphQL client on another origin reads injected failures, and is judged by what it could know"(
    { stack, open },
  ) {
    const { outputFiles } = await build({ stdin: { contents: PAGE, resolveDir: ROOT }, bundle: true, write: false });
    await stop();
    const site = await startUpstream(
      stack,
      (res, { url }) =>
        (url === "/"
          ? respond({ "content-type": "text/html" }, "<script src=app.js></script>")
          : respond({}, outputFiles[0].text))(res),
    );
    const page = await open(site.url);
    for (const [i, [fault, call, failure, commits, finding]] of ROWS.entries()) {
      const api = mockApi();
      const { url: target } = await startUpstream(stack, api.reply);
      const { url } = stack.use(await startServer({ target, port: 0, global: [fault] }));
      const seen = await page.evaluate((args) => globalThis.call(...args), [`${url}/graphql`, ...call]);
      const found = (await remote(url).api("verdict")).findings.map(({ kind }) => kind);
      // Chromium itself resends a request whose reused connection is dropped, and the page then sees nothing fail.
      const expected = fault.dropConnection && seen.length === 0 ? [] : [failure];
      const truth = api.commits > 1 ? ["duplicate-write"] : finding ? [finding] : [];
      assert.deepEqual([seen, api.commits, found], [expected, commits, truth], `row ${i}`);
    }
  },
};
