import assert from "node:assert/strict";
import { test } from "../../support/world.ts";
import { assertSameThroughProbe } from "../differential.ts";
import { ENV, NODES, PROJECT, withPackages } from "./support.ts";

/**
 * When a server's session tickets and its reset are both there as a client reads, libuv reports an end and not the reset.
 * That race is any server's, so only the attempts are compared.
 */
function mask(line) {
  const { id, error } = JSON.parse(line);
  return error && /^\/reset\/.*\/https\/new$/.test(id) ? JSON.stringify({ id, error: true }) : line;
}

function compare(t, node, clients, options) {
  const command = [node, "differential.mjs"];
  return assertSameThroughProbe(t, { command, cwd: PROJECT, env: ENV, clients, timeoutMs: 4000, mask, ...options });
}

/** The global `fetch` has one pool for all cases, so which of them get a used connection is left to chance. */
const GROUPS = [
  [["http", "undici", "axios"], { warmUp: true }],
  [["fetch", "ky", "openai", "fetch2", "fetch3"]],
  [["got", "superagent", "stripe", "aws"]],
];

for (const [i, [clients, options]] of GROUPS.entries()) {
  // Each group has another Node, where there are several.
  const node = NODES[i % NODES.length];
  test(
    `on ${node}, a probe is invisible to ${clients.join(", ")}`,
    (t) => compare(t, node, clients, options),
    withPackages(),
  );
}

for (const runtime of [["deno", "run", "-A", "--no-config", "--no-lock", "--node-modules-dir=manual"], ["bun"]]) {
  test(`a probe is invisible to ${runtime[0]}'s own fetch`, (t) => {
    const options = { command: [...runtime, "native.mjs"], cwd: PROJECT, clients: ["fetch"], schemes: ["http"] };
    return assertSameThroughProbe(t, { ...options, timeoutMs: 1500, modes: ["discover"] });
  }, { needs: [runtime[0]] });
}

test("Deno's own fetch reaches a discovered server by its path, and follows a redirect to another", async (t) => {
  const other = await t.upstream();
  const up = await t.upstream((res) => res.writeHead(302, { location: `${other.url}/there` }).end());
  const script = t.file("a.mjs", `console.log("at", (await fetch("${up.url}/here")).url);`);
  const config = t.file(
    "chaos.yaml",
    "{ discover: true, global: [{ headerTransform: { request: { set: { x-seen: 1 } } } }] }",
  );
  const { output } = await t.cli([
    "run",
    "--config",
    config,
    "--",
    Deno.execPath(),
    "run",
    "-A",
    "--no-config",
    script,
  ]);
  assert.ok(output.includes(`at ${other.url}/there`), output);
  assert.deepEqual([up, other].map(({ seen }) => seen.map(({ url }) => url)), [["/here"], ["/there"]]);
  assert.equal(up.seen[0].headers["x-seen"], "1");
});
