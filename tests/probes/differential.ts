// Checks that a probe changes nothing: under each of the sweep's faults, a client makes the same attempts, and ends with the
// same result or error, through `chaos-edge run` as it does alone against a server that really fails that way.
//
//   test("a probe is invisible to requests", (t) =>
//     assertSameThroughProbe(t, { command: [PYTHON, PROGRAM], clients: ["requests", "requests-retry"] }));
//
// The program is run three times: alone, under `discover: true`, and with its servers named as intercepted hosts.
// - `CASES` holds a JSON list of `{ id, client, method, url, warmUpUrl? }`. The methods are GET and POST; send a POST a body.
// - It makes each case's call with a client and a pool of that case's own, and reads the whole body. It runs the cases side
//   by side where it can, since a hang lasts until the client's time limit, which is to be `TIMEOUT_MS`.
// - With a `warmUpUrl`, it first GETs that with the same client, so that the call goes over a connection that is reused.
// - For each case it prints one line of JSON: the `id`, and whatever is to be compared, such as `status`, `body`, and an
//   error's type, message and causes. Ports and addresses are masked. Lines that do not start with `{` are ignored.
// - `CA_FILE` names the CA of the https servers, for a client that takes its roots as an option. The usual variables do too.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import net from "node:net";
import { createAuthority, signerOf } from "../../src/net/tls/authority.ts";
import { launch } from "../support/processes.ts";
import { listening } from "../support/upstreams.ts";
import { FAULTS, RULES, startFailingServer } from "./failing_server.ts";

const CA_VARIABLES = [
  "CA_FILE",
  "SSL_CERT_FILE",
  "REQUESTS_CA_BUNDLE",
  "AWS_CA_BUNDLE",
  "NODE_EXTRA_CA_CERTS",
  "DENO_CERT",
];

/**
 * `warmUp` adds each case again on a reused connection. `timeoutMs` must outlast all the healthy calls at once on a busy
 * machine. `mask` rewrites a line of output, for what else differs from run to run.
 */
export async function assertSameThroughProbe(t, options) {
  const { modes = ["discover", "named"], env, ...rest } = options;
  assert.deepEqual(FAULTS, Object.keys(RULES), "the failing server must know each of the sweep's faults");
  const ca = await createAuthority();
  const caFile = t.file("differential-ca.pem", ca.cert);
  const setup = {
    schemes: ["http", "https"],
    timeoutMs: 4000,
    mask: (line) => line,
    ...rest,
    identity: await (await signerOf(ca))(["localhost"]),
    env: { ...Object.fromEntries(CA_VARIABLES.map((name) => [name, caFile])), ...env },
  };
  const alone = await observe(t, setup, "alone");
  for (const [id, { attempts, result }] of Object.entries(alone)) {
    assert.ok(attempts > 0 || id.includes("/refused/"), `${id} did not reach its server: ${JSON.stringify(result)}`);
  }
  for (const mode of modes) {
    const probed = await observe(t, setup, mode);
    const differences = Object.keys(alone).filter((id) => JSON.stringify(alone[id]) !== JSON.stringify(probed[id]))
      .map((id) => `${id}\n  alone: ${JSON.stringify(alone[id])}\n  ${mode}: ${JSON.stringify(probed[id])}`);
    assert.ok(differences.length === 0, `${differences.length} cases differ:\n${differences.join("\n")}`);
  }
  return alone;
}

/** Runs the program once, and gives each case's `attempts` and `result`, by id. */
async function observe(t, setup, mode) {
  const servers = {};
  for (const scheme of setup.schemes) {
    servers[scheme] = await startFailingServer(t, scheme === "https" && setup.identity, mode !== "alone");
  }
  const cases = casesOf(setup, servers, await closedPort(t));
  const env = { ...setup.env, CASES: JSON.stringify(cases), TIMEOUT_MS: String(setup.timeoutMs) };
  const { run, requests } = mode === "alone"
    ? await runAlone(t, setup, env, servers)
    : await runThroughProxy(t, setup, env, configOf(mode, servers));
  const results = run.stdout.split("\n").filter((line) => line.startsWith("{"))
    .map((line) => JSON.parse(setup.mask(masked(line))));
  return Object.fromEntries(cases.map(({ id, url }) => {
    const result = results.find((result) => result.id === id);
    assert.ok(result, `the program printed nothing for ${id} (${mode}):\n${run.output}`);
    // A refused call has no attempts to count, even if the proxy notes it.
    const attempts = id.includes("/refused/") ? 0 : requests.filter((path) => path === new URL(url).pathname).length;
    return [id, { attempts, result }];
  }));
}

/** A case's id is its path, as in `/reset/requests/POST/https/new`. */
function casesOf({ clients, warmUp }, servers, refusingPort) {
  const cases = [];
  for (const [scheme, server] of Object.entries(servers)) {
    for (const fault of ["none", "refused", ...FAULTS]) {
      const origin = `${scheme}://localhost:${fault === "refused" ? refusingPort : server.port}`;
      for (const client of clients) {
        for (const method of ["GET", "POST"]) {
          const path = `/${fault}/${client}/${method}/${scheme}`;
          cases.push({ id: `${path}/new`, client, method, url: `${origin}${path}/new` });
          if (!warmUp || fault === "refused") continue;
          const warmUpUrl = `${origin}/warm-up`;
          cases.push({ id: `${path}/reused`, client, method, url: `${origin}${path}/reused`, warmUpUrl });
        }
      }
    }
  }
  return cases;
}

/** A client's end of a connection: nothing listens there, and while it is open no other test's server can. */
async function closedPort(t) {
  const { port } = await listening(t, net.createServer());
  const socket = net.connect({ port, host: "127.0.0.1", localAddress: "127.0.0.1" }).on("error", () => {});
  t.defer(() => socket.destroy());
  await once(socket, "connect");
  return socket.localPort;
}

async function runAlone(t, { command, cwd }, env, servers) {
  const run = await launch(t, command, { cwd, env }).exited;
  return { run, requests: Object.values(servers).flatMap(({ paths }) => paths) };
}

async function runThroughProxy(t, { command, cwd }, env, config) {
  const [file, har] = [t.file("differential.json", JSON.stringify(config)), t.file("differential.har", "")];
  const run = await t.cli(["run", "--config", file, "--har", har, "--", ...command], { cwd, env });
  const text = readFileSync(har, "utf8");
  assert.ok(text, `chaos-edge run wrote no HAR:\n${run.output}`);
  return { run, requests: JSON.parse(text).log.entries.map(({ request }) => new URL(request.url).pathname) };
}

function configOf(mode, servers) {
  const routes = Object.fromEntries(FAULTS.map((fault) => {
    const when = RULES[fault].lasts ? undefined : { first: 1, per: "url" };
    return [`/${fault}/*`, [{ when, ...RULES[fault].rule }]];
  }));
  if (mode === "discover") return { discover: true, routes };
  const named = Object.entries(servers).map(([scheme, { port }]) => [scheme, { host: `localhost:${port}` }]);
  return { services: Object.fromEntries(named), routes };
}

/** Ports and objects' addresses differ from run to run. A host does not, so an error must still name the right one. */
function masked(line) {
  return line
    .replace(/(localhost|127\.0\.0\.1|::1\]?)(:|', )\d+/g, "$1$2PORT")
    .replace(/(port[=: ]+)\d+/gi, "$1PORT")
    .replace(/(port": ?)\d+/gi, '$1"PORT"')
    .replace(/0x[0-9a-f]{6,}/g, "ADDRESS");
}
