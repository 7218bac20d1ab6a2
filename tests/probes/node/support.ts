// Runs a program under the probe alone, with a stand-in for chaos-edge that relays each redirected connection.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import net from "node:net";
import { relative } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { installProbes } from "../../../src/run/probes/install.ts";
import { node } from "../../../src/run/probes/node.ts";
import { probeEvent } from "../../../src/run/probes/protocol.ts";
import { launch } from "../../support/processes.ts";
import { listening } from "../../support/upstreams.ts";

export const PROJECT = fileURLToPath(new URL("project/", import.meta.url));
export const NODES = ["node", ...process.env.CHAOS_TEST_NODES?.split(":") ?? []];

export const withPackages = (...needs) => ({
  needs: ["node", ...needs],
  lacks: existsSync(`${PROJECT}node_modules`) ? [] : ["the packages of tests/probes/node/project"],
});

export const ENV = { AWS_EC2_METADATA_DISABLED: "true", AWS_CONFIG_FILE: "/dev/null", NODE_NO_WARNINGS: "1" };

/** The place of the line that ends in `// mark`. */
export function lineOf(file, mark) {
  const index = readFileSync(PROJECT + file, "utf8").split("\n").findIndex((line) => line.endsWith(`// ${mark}`));
  assert.notEqual(index, -1, `${file} has no line for ${mark}`);
  return `${file}:${index + 1}`;
}

async function startRouter(t) {
  const [questions, relayed] = [[], new Set()];
  const relay = ({ host, port }) =>
    net.createServer((client) => {
      relayed.add(client.remotePort);
      const server = net.connect(port, host).on("error", () => client.destroy());
      client.on("close", () => server.destroy()).pipe(server).pipe(client);
    });
  const router = net.createServer((socket) =>
    socket.once("data", async (line) => {
      const question = JSON.parse(line);
      questions.push(question);
      // Nothing listens on port 2, and a mock's answer is not taken.
      const { port } = question.port === 2 || question.mock ? {} : await listening(t, relay(question));
      socket.end(`${JSON.stringify({ port })}\n`);
    })
  );
  return { questions, relayed, routePort: (await listening(t, router)).port };
}

/** Each call gains its `path`, its `sites` in the project, and whether it `wasRedirected`. */
export async function probed(t, command, { env, proxyUrl = "http://127.0.0.1:3" } = {}) {
  const { questions, relayed, routePort } = await startRouter(t);
  const plan = { events: t.file("events", ""), routePort, root: PROJECT, proxyUrl, cache: t.dir, liftLimits: false };
  const CHAOS_PROBE = t.file("plan.json", JSON.stringify(plan));
  const variables = installProbes({ folder: `${t.dir}/probes`, root: PROJECT }, [node], { CHAOS_PROBE });
  const run = await launch(t, command, { cwd: PROJECT, env: { ...ENV, ...variables, CHAOS_PROBE, ...env } }).exited;
  assert.equal(run.code, 0, run.output);
  const events = readFileSync(plan.events, "utf8").split("\n").slice(0, -1).map((line) =>
    probeEvent.parse(JSON.parse(line))
  );
  const ofType = (wanted) => events.filter(({ type }) => type === wanted);
  assert.deepEqual(ofType("note"), []);
  const calls = ofType("call").map((call) => ({
    ...call,
    path: new URL(call.url).pathname,
    sites: call.frames.filter(({ file }) => !file.includes("node_modules"))
      .map(({ file, line }) => `${relative(PROJECT, file)}:${line}`),
    wasRedirected: relayed.has(call.localPort),
  }));
  return { ...run, ofType, calls, questions, relayed };
}

export function alone(t, command, env) {
  return launch(t, command, { cwd: PROJECT, env: { ...ENV, ...env } }).exited;
}
