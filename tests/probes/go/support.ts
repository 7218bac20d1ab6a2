import { cpSync, mkdirSync, readFileSync, realpathSync } from "node:fs";
import net from "node:net";
import { join } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { go } from "../../../src/run/probes/go.ts";
import { probeEvent } from "../../../src/run/probes/protocol.ts";
import { launch } from "../../support/processes.ts";
import { listening } from "../../support/upstreams.ts";

export const HERE = fileURLToPath(new URL("./", import.meta.url));

export const NEEDS_GO = { needs: ["go"] };

/** A copy of the fixture project, whose path has a space. */
export function shopIn(t) {
  const root = join(realpathSync(t.dir), "the shop");
  cpSync(join(HERE, "shop"), root, { recursive: true });
  return root;
}

/** The line of a project's file that has the comment `site: NAME`, as a frame has it. */
export function marked(root, name, site) {
  const file = join(root, name);
  return {
    file,
    line: readFileSync(file, "utf8").split("\n").findIndex((text) => text.endsWith(`// site: ${site}`)) + 1,
  };
}

let runs = 0;

/** Runs a command with the probe, and with a proxy that redirects nothing. Gives all that the probe said. */
export async function probed(t, root, command, { plan, env, cwd = root } = {}) {
  const folder = join(t.dir, `probes ${++runs}`);
  mkdirSync(folder);
  const [questions, notes] = [[], []];
  const routes = net.createServer((socket) =>
    socket.once("data", (line) => (questions.push(JSON.parse(line)), socket.end("{}\n")))
  );
  const { port: routePort } = await listening(t, routes);
  const file = t.file(`events-${runs}`, "");
  const whole = { events: file, routePort, root, caFile: "", proxyUrl: "", cache: folder, liftLimits: false, ...plan };
  const variables = go({ folder, root, note: (note) => notes.push(note) }, { ...process.env, ...env });
  const CHAOS_PROBE = t.file(`plan-${runs}.json`, JSON.stringify(whole));
  const { code, output } = await launch(t, command, { cwd, env: { ...env, ...variables, CHAOS_PROBE } }).exited;
  const events = readFileSync(file, "utf8").split("\n").filter(Boolean).map((line) =>
    probeEvent.parse(JSON.parse(line))
  );
  const of = (type) => events.filter((event) => event.type === type);
  const calls = (path) => of("call").filter(({ url }) => new URL(url).pathname === path);
  const results = Object.fromEntries(of("test-end").map(({ test, result }) => [test, result]));
  return { code, output, events, questions, notes, variables, of, calls, results };
}
