import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { reportFile, sweepProcess } from "../sweep/support.ts";
import { test } from "../support/world.ts";
import { HOST } from "./support.ts";

const env = { NO_PROXY: "", no_proxy: "" };

test("run hands over each service, names the idle ones and the other hosts, and leaves no CA behind", async (t) => {
  const [up, other] = [await t.upstream(), await t.upstream()];
  const services = {
    users: { target: up.url, port: other.port, env: "USERS" },
    "e-mail": up.url,
    pay: { host: HOST, target: up.url },
    idle: { host: "idle.test", target: up.url },
  };
  t.file("chaos.yaml", JSON.stringify({ services }));
  const script = `
    const { USERS, CHAOS_URL_E_MAIL, CHAOS_CONTROL_URL, CHAOS_CA_FILE } = Deno.env.toObject();
    for (const url of [USERS, CHAOS_URL_E_MAIL, "https://${HOST}", "${other.url}"]) await fetch(url + "/x");
    console.log("control", (await fetch(CHAOS_CONTROL_URL + "/_chaos/config")).status, CHAOS_CA_FILE);`;
  const args = ["run", "--strict", "--har", "out.har", "--", Deno.execPath(), "eval", script];
  const { code, stdout } = await t.cli(args, { env });
  assert.deepEqual([code, up.seen.length, other.seen.length], [4, 3, 1], stdout);
  assert.deepEqual(stdout.match(/the service \S+ got no request/g), ["the service idle got no request"]);
  assert.match(stdout, new RegExp(`^Other hosts met no fault.*: 127.0.0.1:${other.port}$`, "m"));
  assert.deepEqual([/control 200 (.*)/.exec(stdout)[1], `${t.dir}/chaos-edge`].filter(existsSync), []);
  const urls = JSON.parse(readFileSync(`${t.dir}/out.har`, "utf8")).log.entries.map(({ request }) => request.url);
  assert.deepEqual([urls[0], urls[2]], [`${/service users: (\S+)/.exec(stdout)[1]}/x`, `https://${HOST}/x`]);
});

test("a sweep aims at each service's endpoints apart, and at each steady host of a wildcard", async (t) => {
  const { url: target } = await t.upstream();
  const wide = { cloud: { host: "*.cloud.test", target }, s3: { host: "*.s3.test", target } };
  const services = { pay: { host: HOST, target }, ...wide, users: target };
  const program = `
    const get = async (base) => { if (!(await fetch(base + "/x")).ok) throw new Error(base); };
    for (const base of [process.env.CHAOS_URL, "https://a.cloud.test", "https://" + crypto.randomUUID() + ".s3.test"]) {
      await retry(() => get(base));
    }
    await get("https://b.cloud.test");
    if (!(await fetch("https://${HOST}/x")).ok) throw new Error("no pay");
    await retry(() => get(process.env.CHAOS_URL_USERS));`;
  t.file("known.txt", "pay get /x error\n");
  const flags = ["--faults", "error", "--jobs", "2", "--strict", "--accept", "known.txt"];
  const { code, outcomes, report, output } = await sweepProcess(t, program, flags, { config: { services }, env });
  assert.deepEqual(outcomes, {
    "GET /x error": "survived",
    "a.cloud.test GET /x error": "survived",
    "s3 GET /x error": "survived",
    "b.cloud.test GET /x error": "not-retried",
    "pay GET /x error": "failed",
    "users GET /x error": "survived",
  }, output);
  assert.deepEqual([code, report.trials[4].accepted], [4, true]);
  assert.match(reportFile(t, report.trials[3].config), /service: cloud\n\s+host:\s+- b.cloud.test:80/);
  assert.match(reportFile(t, report.trials[0].config), /service: target\n/);
});

test("with no traffic, run says which clients need a step, and that loopback has several names", async (t) => {
  const { stdout } = await t.cli(["run", "--intercept", "localhost:9", "--", "true"]);
  assert.match(
    stdout,
    /no call to localhost:9.*docs\/clients.md.*three hosts.*Deno's probe needs[^]*nothing was tested/,
  );
});

test("using the port as a proxy, with nothing intercepted, fails no strict run", async (t) => {
  const script =
    `await fetch("http://${HOST}/users", { client: Deno.createHttpClient({ proxy: { url: Deno.env.get("CHAOS_URL") } }) })`;
  const { code, output } = await t.cli(["run", "--strict", "--", Deno.execPath(), "eval", script], { env });
  assert.deepEqual([code, /uses this port as an HTTP proxy/.test(output)], [0, true], output);
});

test("a sweep of a client that rejects the certificate says so", async (t) => {
  const program = `await fetch("https://${HOST}/x")`;
  t.file("client.mjs", program);
  const command = [
    "env",
    "-u",
    "DENO_CERT",
    "-u",
    "NODE_EXTRA_CA_CERTS",
    "-u",
    "SSL_CERT_FILE",
    Deno.execPath(),
    "run",
    "-A",
    "client.mjs",
  ];
  const { code, output } = await t.cli(["sweep", "--intercept", HOST, "--", ...command], { env });
  assert.equal(code, 2);
  assert.match(output.replaceAll("\n", " "), /A client .*api.pay.test.*trust the proxy's CA/);
});
