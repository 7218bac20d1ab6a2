import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { Certificates } from "../../src/net/tls/certificates.ts";
import { until } from "../support/clients.ts";
import { certificate } from "../support/upstreams.ts";
import { test } from "../support/world.ts";
import { HOST, secure } from "./support.ts";

test("a real host's certificate is verified, even where the target's need not be", async (t) => {
  const up = await t.upstream(undefined, await certificate(t, "real", "DNS:localhost"));
  const host = `localhost:${up.port}`;
  const p = await t.proxy({ upstream: { insecure: true }, services: { real: { host } } }, { up });
  const call = () => p.send(`https://${host}/x`, { headers: { host } });
  assert.match((await call()).text, /certificate/);
  await p.reload({ services: { real: { host, upstream: { insecure: true } } } });
  assert.deepEqual([(await call()).status, up.seen.length], [200, 1]);
}, { needs: ["openssl"] });

test("serving keeps one CA, whose key only its owner can read and nothing gives out", async (t) => {
  const args = ["--intercept", HOST, "--verbose", "--store", `${t.dir}/kv.db`];
  const [a, b] = await Promise.all([t.serve(args), t.serve(args.slice(0, 2))]);
  const folder = `${t.dir}/chaos-edge`;
  const ca = readFileSync(`${folder}/chaos-edge-clients/ca.pem`, "utf8");
  for (const p of [a, b]) assert.equal((await p.send("/_chaos/ca.pem")).text, ca);
  await until(() => a.run.stdout.includes(`export HTTPS_PROXY=${a.url}\n`));
  const key = "chaos-edge/chaos-edge-ca-key.pem";
  const secret = readFileSync(`${t.dir}/${key}`, "utf8").split("\n")[2];
  const holders = readdirSync(t.dir, { recursive: true }).filter((name) =>
    statSync(`${t.dir}/${name}`).isFile() && readFileSync(`${t.dir}/${name}`, "latin1").includes(secret)
  );
  assert.deepEqual([holders, statSync(`${t.dir}/${key}`).mode & 0o777], [[key], 0o600]);
  assert.ok(!a.run.output.includes(secret));
});

test("a CA that cannot be kept or read is named, and never replaced", async (t) => {
  await assert.rejects(new Certificates({ folder: t.file("file", "") }).ca(), /cannot keep a CA in .*--ca-dir/);
  const made = await new Certificates({ folder: t.dir }).ca();
  const path = `${t.dir}/chaos-edge-ca-key.pem`;
  writeFileSync(path, readFileSync(path, "utf8").replaceAll("\n", "\r\n"));
  assert.equal(await new Certificates({ folder: t.dir }).ca(), made);
  writeFileSync(path, made);
  await assert.rejects(new Certificates({ folder: t.dir }).ca(), /no usable CA: it holds no private key; move it/);
  assert.equal(readFileSync(path, "utf8"), made);
});

test("--tls-cert is shown for the proxy's own name, and the CA's leaf for an intercepted one", async (t) => {
  const { cert, key } = await certificate(t, "own", "IP:127.0.0.1");
  t.file("both", `\ufeffBag Attributes\n${key}${cert}`.replaceAll("\n", " \r\n"));
  await certificate(t, "other", "IP:127.0.0.1");
  const p = await t.serve(["--intercept", HOST, "--tls-cert", "both", "--tls-key", "both"]);
  await secure(t, p.port, { direct: true, ca: cert });
  await secure(t, p.port, { ca: (await p.send("/_chaos/ca.pem")).text });
  await assert.rejects(secure(t, p.port, { direct: true }));
  await until(() => p.run.output.includes("it has to trust the one given by --tls-cert"));
  const refusals = [
    [["--tls-cert", "own.pem"], /go together/],
    [["--tls-cert", "own.key", "--tls-key", "own.key"], /--tls-cert: own.key is not a certificate/],
    [["--tls-cert", "own.pem", "--tls-key", "other.key"], /own.pem with the key in other.key: the key is another's/],
  ];
  await Promise.all(refusals.map(async ([args, message]) => assert.match((await t.cli(args)).output, message)));
}, { needs: ["openssl"] });
