import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { until } from "../support/clients.ts";
import { launch, MAIN, ROOT } from "../support/processes.ts";
import { test } from "../support/world.ts";
import { PYTHON } from "./python.ts";

const PEERS = `${ROOT}tests/clients/grpc`;

/** `probe` succeeds where the library is installed, and downloads nothing. */
const LIBRARIES = {
  "@grpc/grpc-js": { probe: ["node", "-e", "require('@grpc/grpc-js')"], command: () => ["node", `${PEERS}/peer.mjs`] },
  grpcio: { probe: [PYTHON, "-c", "import grpc"], command: () => [PYTHON, `${PEERS}/peer.py`] },
  "grpc-go": {
    probe: ["env", "GOPROXY=off", "go", "list", "-deps"],
    async command(t) {
      const { code, output } = await launch(t, ["go", "build", "-o", `${t.dir}/peer`], { cwd: PEERS }).exited;
      assert.equal(code, 0, output);
      return [`${t.dir}/peer`];
    },
  },
};

const POLICY = JSON.stringify({
  methodConfig: [{
    name: [{ service: "test.Echo" }],
    retryPolicy: {
      maxAttempts: 3,
      initialBackoff: "0.1s",
      maxBackoff: "1s",
      backoffMultiplier: 2,
      retryableStatusCodes: ["UNAVAILABLE"],
    },
  }],
});

const UNTOUCHED = {
  unary: "hi",
  error: "status 5 50% déjà error",
  large: "5000000",
  compressed: "100000",
  deadline: "status 4",
  list: "abcde",
  cut: "abcde",
  join: "abc",
  chat: "ab",
  cancel: "ab status 1",
  retry: "hi",
  pushback: "hi",
  "stream-drop": "hi",
  "connection-drop": "hi",
  goaway: "hi",
  after: "hi",
};

const on = (name, first, fault) => ({ when: { header: { "x-case": name }, first }, ...fault });

const RULES = [
  on("cut", 1, { grpc: { status: "DATA_LOSS", afterMessages: 3 } }),
  on("retry", 2, { grpc: {} }),
  on("pushback", 1, { grpc: { retryPushbackMs: 600 } }),
  on("stream-drop", 1, { dropConnection: {} }),
  on("connection-drop", 1, { dropConnection: { scope: "connection", mode: "reset" } }),
  on("goaway", 1, { goaway: {} }),
];

const FAULTED = { ...UNTOUCHED, cut: "abc status 15", "stream-drop": "status 13" };

function assertCases({ code, stdout, output }, expected) {
  const lines = stdout.split("\n").map((line) => /^(\S*) ?(.*)/.exec(line).slice(1));
  assert.deepEqual(Object.fromEntries(lines.filter(([name]) => name in expected)), expected, output);
  assert.equal(code, 0, output);
}

for (const [library, { probe: [program, ...args], command }] of Object.entries(LIBRARIES)) {
  test(`${library} behaves as it does direct, and meets faults as it would a server's`, async (t) => {
    const peer = await command(t);
    const server = launch(t, peer);
    const port = parseInt(await until(() => server.stdout));
    const up = { url: `http://127.0.0.1:${port}` };
    const play = (port, security, env) => launch(t, [...peer, `127.0.0.1:${port}`, security, POLICY], { env }).exited;
    assertCases(await play(port, "plain"), UNTOUCHED);
    assertCases(await play((await t.proxy({}, { up })).port, "plain"), UNTOUCHED);

    const p = await t.proxy({ global: RULES }, { up });
    assertCases(await play(p.port, "plain"), FAULTED);
    const attempts = Object.groupBy(await p.entries(), ({ requestHeaders }) => requestHeaders["x-case"]);
    const statuses = ["retry", "pushback", "connection-drop"].map((name) => attempts[name].map((e) => e.grpcStatus));
    assert.deepEqual(statuses, [[14, 14, 0], [14, 0], [null, 0]]);
    assert.deepEqual((await p.api("verdict")).findings, []);

    // Through a tunnel and TLS, with nothing but the variables that `run` sets.
    t.file("chaos.yaml", JSON.stringify({ services: { echo: { host: "echo.test", target: up.url } }, global: RULES }));
    assertCases(await launch(t, [...MAIN, "run", "--", ...peer, "echo.test:443", "tls", POLICY]).exited, FAULTED);
  }, { lacks: spawnSync(program, args, { cwd: PEERS }).status === 0 ? [] : [library] });
}
