import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { ask as askOn, intercepting, statusOf } from "../services/support.ts";
import { ask, http2Upstream, session } from "../support/http2.ts";
import { startHttpProxy } from "../support/http_proxy.ts";
import { certificate, identity } from "../support/upstreams.ts";
import { test } from "../support/world.ts";

const NEEDS = { needs: ["openssl"] };

/** A server's options that insist on the certificate of `shop`, and the paths that a config needs for it. */
async function mutual(t, name = "127.0.0.1") {
  const { ca, ...own } = await identity(name);
  const shop = await certificate(t, "shop", "DNS:shop");
  const files = { ca: t.file("ca.pem", ca), cert: `${t.dir}/shop.pem`, key: `${t.dir}/shop.key` };
  return { tls: { ...own, ca: shop.cert, requestCert: true, rejectUnauthorized: true }, files, shop };
}

const whoCalls = (res) => res.end(res.socket.getPeerCertificate().subject?.CN ?? "nobody");

test(
  "an upstream gets the client certificate on HTTP/1.1 and HTTP/2, and one that lacks it is told what to set",
  async (t) => {
    const { tls, files, shop } = await mutual(t);
    const p = await t.proxy({ upstream: files }, { up: await t.upstream(whoCalls, tls) });
    assert.equal((await p.send("/")).text, "shop");

    // The connection that showed the certificate is still open, and is not for rules that name none.
    await p.reload({ upstream: { ca: files.ca } });
    for (const { status, text } of [await p.send("/"), await ask(session(t, p.url), "/")]) {
      assert.equal(status, 502);
      assert.match(text, /wants a client certificate: set upstream\.cert/);
      assert.doesNotMatch(text, /insecure/);
    }

    const up = await http2Upstream(t, undefined, { tls });
    const both = t.file("both.pem", `${shop.key}${shop.cert}`.replaceAll("\n", "\r\n"));
    const second = await t.proxy({ upstream: { ca: files.ca, cert: both, http2: true } }, { up });
    assert.equal((await second.send("/")).status, 200);
    await second.reload({ upstream: { ca: files.ca, http2: true } });
    assert.match((await second.send("/")).text, /wants a client certificate: set upstream\.cert/);
  },
  NEEDS,
);

test("a reload reads the files again, and a certificate that the upstream rejects is blamed", async (t) => {
  const { tls, files } = await mutual(t);
  const p = await t.proxy({ upstream: files }, { up: await t.upstream(whoCalls, tls) });
  assert.equal((await p.send("/")).text, "shop");
  const other = await identity("stranger.test");
  t.file("shop.pem", other.cert);
  t.file("shop.key", other.key);
  assert.equal((await p.send("/")).text, "shop");
  assert.equal((await p.reload({ upstream: files })).status, 200);
  const { status, text } = await p.send("/");
  assert.equal(status, 502);
  assert.doesNotMatch(text, /insecure|wants a client/);
}, NEEDS);

test("a real host is not shown the top-level certificate", async (t) => {
  const { tls, files } = await mutual(t, "localhost");
  const real = await t.upstream(whoCalls, { ...tls, rejectUnauthorized: false });
  const authority = `localhost:${real.port}`;
  const p = await intercepting(t, { upstream: files, services: { real: { host: authority } } });
  assert.match(await askOn(await p.open({ authority }), "GET /"), /nobody$/);
}, NEEDS);

test("upstream.ca trusts one more root, and names are still checked", async (t) => {
  const { ca, ...tls } = await identity("localhost");
  const up = await t.upstream(undefined, tls);
  const p = await t.proxy({ upstream: { ca: t.file("ca.pem", ca) } }, { up });
  assert.match((await p.send("/")).text, /call it by a name that is in its certificate/);
  const target = `https://localhost:${up.port}`;
  await p.reload({ target, upstream: { ca: `${t.dir}/ca.pem` } });
  assert.equal((await p.send("/")).status, 200);
  await p.reload({ target });
  assert.match((await p.send("/")).text, /trust it with upstream\.ca/);
});

test("a host name may end in a dot, at either end", async (t) => {
  const { ca, ...tls } = await identity("real.test");
  const real = await t.upstream((res) => res.end(res.socket.servername), tls);
  const upstream = { ca: t.file("ca.pem", ca), proxy: (await startHttpProxy(t)).url };
  const p = await intercepting(t, { upstream, services: { real: { host: "real.test" } } });
  for (const servername of ["real.test", "real.test."]) {
    const text = await askOn(await p.open({ authority: `real.test.:${real.port}`, servername }), "GET /");
    assert.equal(statusOf(text), 200, text);
    assert.match(text, /real\.test$/);
  }
});

test("a file that cannot serve is refused with its key, and is never quoted", async (t) => {
  const [one, two] = [await identity("one.test"), await identity("two.test")];
  const privateKeyEncoding = { type: "pkcs8", format: "pem" };
  const pair = { namedCurve: "P-256", privateKeyEncoding, publicKeyEncoding: { type: "spki", format: "pem" } };
  const cert = t.file("one.pem", one.cert);
  const cases = [
    [{ ca: `${t.dir}/none.pem` }, /upstream\.ca.*there is no file/],
    [{ ca: t.dir }, /upstream\.ca.*not a file/],
    [{ ca: t.file("text.pem", "hunter2") }, /upstream\.ca.*holds no certificate/],
    [{ ca: t.file("cut.pem", two.ca.replace(/\n.*\n/, "\n")) }, /upstream\.ca.*damaged/],
    [{ cert }, /upstream\.cert.*no private key.*name its file in key/],
    [{ key: cert }, /upstream\.key.*needs its certificate/],
    [{ cert, key: t.file("other.key", generateKeyPairSync("ec", pair).privateKey) }, /upstream\.key.*not that of/],
    [{ cert, key: t.file("locked.key", one.key.replaceAll("PRIVATE", "ENCRYPTED PRIVATE")) }, /passphrase/],
    [{ cert: one.cert }, /upstream\.cert.*expected the path/],
  ];
  for (const [upstream, expected] of cases) {
    const error = await t.library({ target: "demo", upstream }, { up: {} }).catch((error) => error);
    assert.match(error.message, expected);
    assert.doesNotMatch(error.message, /hunter2/);
  }
});

test("a posted config or lane reads only the files that the config file names, with a token or without", async (t) => {
  const { ca } = await identity("localhost");
  const p = await t.proxy({ upstream: { ca: t.file("ca.pem", ca) } });
  assert.equal((await p.lane("a", { upstream: { ca: `${t.dir}/ca.pem` } })).status, 200);
  for (const path of [t.file("other.pem", ca), `${t.dir}/none.pem`]) {
    const replies = [
      await p.reload({ upstream: { ca: path } }),
      await p.reload({ services: { a: { target: p.up.url, upstream: { cert: `${t.dir}/ca.pem`, key: path } } } }),
      await p.lane("b", { upstream: { cert: path } }),
    ];
    for (const { status, text } of replies) {
      assert.equal(status, 400);
      assert.match(text, /only the files that the config file names/);
      assert.doesNotMatch(text, /no file|holds no/);
    }
  }
});
