import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { launch, ROOT } from "../../support/processes.ts";
import { test } from "../../support/world.ts";
import { assertSameThroughProbe } from "../differential.ts";
import { rulesFor } from "../failing_server.ts";
import { HERE, marked, NEEDS_GO } from "./support.ts";

const NAMED_HOST = "api.pay.example";

/** Runs `go test` under `chaos-edge run`, and gives the URLs of the requests that came through the proxy. */
async function throughProxy(t, cwd, config, flags = []) {
  const services = { pay: { host: NAMED_HOST, target: (await t.upstream()).url } };
  const [file, har] = [
    t.file("chaos.json", JSON.stringify({ discover: true, services, ...config })),
    join(t.dir, "run.har"),
  ];
  const { output } = await t.cli(["run", "--config", file, "--har", har, "--", "go", "test", ...flags], {
    cwd,
    env: { NAMED_HOST },
  });
  assert.match(output, /^PASS$/m);
  return { output, urls: JSON.parse(readFileSync(har, "utf8")).log.entries.map(({ request }) => new URL(request.url)) };
}

test("net/http makes the same attempts and meets the same errors through the probe", async (t) => {
  const options = { command: ["go", "run", "."], cwd: join(HERE, "client"), clients: ["default", "own"], warmUp: true };
  const alone = await assertSameThroughProbe(t, options);
  const attempts = (method, connection) => alone[`/lost-answer/default/${method}/http/${connection}`].attempts;
  assert.deepEqual([attempts("GET", "new"), attempts("GET", "reused"), attempts("POST", "reused")], [1, 2, 1]);
}, NEEDS_GO);

test("a client's roots, pins, dialer, guard, traces and proxy work as they do alone", async (t) => {
  const cwd = join(HERE, "invisible");
  assert.match((await launch(t, ["go", "test"], { cwd }).exited).output, /^PASS$/m);
  const { urls } = await throughProxy(t, cwd, {});
  const carried = ["h2", "pinned", "pinned", "dialer", "trace", "named", "named"].map((name) => `/carried/${name}`);
  assert.deepEqual(urls.map(({ pathname }) => pathname), carried);
}, NEEDS_GO);

test("grpc-go and x/net/http2 are reached with their sites, and end as they do alone", async (t) => {
  const cwd = join(t.dir, "grpc");
  cpSync(join(HERE, "grpc"), cwd, { recursive: true });
  for (const name of ["go.mod", "go.sum"]) cpSync(join(ROOT, "tests/clients/grpc", name), join(cwd, name));
  const flags = ["-parallel=16", "-vet=off"];
  const casesIn = ({ output }) => output.match(/^case .*/gm)?.sort() ?? assert.fail(output);
  const alone = casesIn(await launch(t, ["go", "test", ...flags], { cwd, env: { FAILS: "1" } }).exited);
  assert.ok(
    alone.includes("case https outage Unavailable 3") && alone.includes("case http reset OK 2"),
    alone.join("\n"),
  );

  const sample = {
    method: "POST",
    url: "/a.B/C",
    status: 200,
    requestHeaders: ["content-type", "application/grpc"],
    responseHeaders: [],
  };
  const site = (name) => `calls.go:${marked(cwd, "calls.go", name).line}`;
  const global = Object.entries(rulesFor(sample)).map(([fault, { lasts, rule }]) => {
    const when = {
      site: site("grpc"),
      test: `calls_test.go > TestGRPC/*-${fault}`,
      ...!lasts && { first: 1, per: "url" },
    };
    return { when, ...rule };
  });
  const routes = {
    "/x-net/*": [{ when: { site: site("http2") }, fail: { status: 418 } }],
    "/test.named/*": [{ when: { site: site("grpc") }, grpc: { status: "NOT_FOUND" } }],
  };
  const probed = await throughProxy(t, cwd, { global, routes }, flags);
  assert.deepEqual(casesIn(probed), alone.map((line) => line.replace("404 Not Found", "418 I'm a teapot")));
  assert.match(probed.output, /^named NotFound$/m);
}, NEEDS_GO);
