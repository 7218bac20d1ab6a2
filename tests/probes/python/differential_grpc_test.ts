import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { until } from "../../support/clients.ts";
import { launch, ROOT } from "../../support/processes.ts";
import { test } from "../../support/world.ts";
import { ENV, PYTHON, withPython } from "./support.ts";

const PEER = [PYTHON, `${ROOT}tests/clients/grpc/peer.py`];

test("the probe is invisible to grpcio's streams, errors, deadlines and cancellations", async (t) => {
  const server = launch(t, PEER);
  const client = [...PEER, `127.0.0.1:${parseInt(await until(() => server.stdout))}`, "plain", "{}"];
  const alone = await launch(t, client, { env: ENV }).exited;
  assert.match(alone.stdout, /^deadline status 4$/m);
  const [config, har] = [t.file("chaos.yaml", "discover: true"), t.file("calls.har", "")];
  const probed = await t.cli(["run", "--config", config, "--har", har, "--", ...client], { env: ENV });
  assert.ok(probed.stdout.includes(alone.stdout), probed.output);
  const paths = JSON.parse(readFileSync(har, "utf8")).log.entries.map(({ request }) => new URL(request.url).pathname);
  assert.deepEqual([...new Set(paths)], ["Get", "List", "Join", "Chat"].map((method) => `/test.Echo/${method}`));
}, withPython("grpc"));
