import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { FILES } from "../../dashboard/bundle.generated.ts";
import { buildDashboard, BUNDLE_PATH } from "../../scripts/build_dashboard.ts";
import { createApp } from "../../src/mod.ts";

// esbuild's own process ends a moment after it is told to.
Deno.test("the committed bundle is current", { sanitizeOps: false, sanitizeResources: false }, async () => {
  const committed = (await Deno.readTextFile(BUNDLE_PATH)).replaceAll("\r\n", "\n");
  assert.ok(committed === await buildDashboard(), "the dashboard's bundle is stale: run `deno task dashboard`");
  assert.doesNotMatch(committed, /node_modules/);
});

Deno.test("all but the editor and the licences is under 100 KB gzipped", () => {
  const first = Object.entries(FILES).filter(([path]) => !/editor\.js$|licenses\.txt$/.test(path));
  const bytes = first.reduce((sum, [, text]) => sum + gzipSync(text).length, 0);
  assert.ok(bytes < 100_000, `${bytes} bytes`);
});

Deno.test("the page and its files need no token, and come with a strict policy", async () => {
  const app = createApp({ target: "demo" }, { token: "sesame" });
  const get = (path, headers = {}) => app(new Request(`http://localhost/_chaos/${path}`, { headers }));
  try {
    const page = await get("");
    assert.equal(page.headers.get("content-type"), "text/html; charset=utf-8");
    assert.equal(page.headers.get("cache-control"), "no-store");
    assert.match(page.headers.get("content-security-policy"), /default-src 'none'.*frame-ancestors 'none'/);
    assert.doesNotMatch(page.headers.get("content-security-policy"), /unsafe|\*/);
    const script = /src="(.*?)"/.exec(await page.text())[1];

    const packed = await get(script, { "accept-encoding": "br, gzip" });
    assert.equal(packed.headers.get("content-encoding"), "gzip");
    assert.match(packed.headers.get("cache-control"), /immutable/);
    assert.equal(await new Response(packed.body.pipeThrough(new DecompressionStream("gzip"))).text(), FILES[script]);
    for (const refusal of ["identity", "gzip;q=0"]) {
      assert.equal(await (await get(script, { "accept-encoding": refusal })).text(), FILES[script], refusal);
    }
    for (const path of ["assets/", "assets/none.js", "assets/..%2findex.html"]) {
      assert.equal((await get(path)).status, 404, path);
    }
    assert.equal((await get("config")).status, 401);
  } finally {
    await app.close();
  }
});
