import assert from "node:assert/strict";
import { launch as launchBrowser } from "../dashboard/browser.ts";
import { pattern } from "../support/clients.ts";
import { launch } from "../support/processes.ts";
import { test } from "../support/world.ts";

const routes = {
  "/drop": ["dropConnection"],
  "/cut/bytes": [{ truncate: { bytes: 10 } }],
  "/leave": ["goaway"],
  "/slow": [{ latency: 300 }],
};

test("curl speaks HTTP/2 by prior knowledge and by ALPN, and notices a stream that is reset", async (t) => {
  const p = await t.proxy({ routes });
  const ca = t.file("ca.pem", (await p.send("/_chaos/ca.pem")).text);
  const upload = t.file("upload", pattern(3e6));
  for (const [base, ...how] of [[p.url, "--http2-prior-knowledge"], [`https://localhost:${p.port}`, "--cacert", ca]]) {
    const curl = async (path, ...flags) => {
      const report = ["-s", "-o", "body", "-w", "%{http_version} %{response_code} %{size_download}"];
      const { code, stdout } = await launch(t, ["curl", "--noproxy", "*", ...report, ...how, ...flags, base + path])
        .exited;
      return code === 0 ? stdout : "failed";
    };
    assert.equal(await curl("/bytes?n=3000000", "-T", upload, "-H", "Expect: 100-continue"), "2 200 3000000");
    assert.ok(p.up.seen.at(-1).body.equals(pattern(3e6)));
    assert.equal(await curl("/bytes?n=9", "-I"), "2 200 0");
    assert.match(await curl("/leave"), /^2 200/);
    assert.deepEqual([await curl("/drop"), await curl("/cut/bytes?n=99")], ["failed", "failed"]);
  }
}, { needs: ["curl"] });

test("Chromium's requests share one connection, on which a fault spares the others", async (t) => {
  const p = await t.proxy({ routes });
  await using browser = await launchBrowser();
  const page = await browser.newPage({ ignoreHTTPSErrors: true });
  await page.goto(`https://localhost:${p.port}/`);
  const fetched = (paths) =>
    page.evaluate(
      (paths) => Promise.all(paths.map((path) => fetch(path).then((r) => r.text()).then(() => "ok", () => "failed"))),
      paths,
    );
  assert.deepEqual(await fetched(["/slow", "/drop", "/cut/bytes?n=99", "/leave"]), ["ok", "failed", "failed", "ok"]);
  assert.deepEqual(await fetched(["/after"]), ["ok"]);
  assert.deepEqual([...new Set((await p.entries()).map(({ protocol }) => protocol))], ["HTTP/2"]);
  const echoed = await page.evaluate(() =>
    new Promise((done) => {
      const socket = new WebSocket(`wss://${location.host}/ws`);
      Object.assign(socket, { onopen: () => socket.send("hi"), onmessage: ({ data }) => done(data), onerror: done });
    })
  );
  assert.equal(echoed, "hi");
}, { needs: ["chromium"] });
