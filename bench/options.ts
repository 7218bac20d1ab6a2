import { parseArgs } from "node:util";
import type { Scenario } from "./lab.ts";
import { SCENARIOS } from "./scenarios/list.ts";
import { projectFile } from "./servers/commands.ts";
import { type Contender, rival, STANDING } from "./servers/contenders.ts";
import { DIALECTS } from "./servers/rules.ts";

export const HELP =
  `Measures chaos-edge beside other proxies, on loopback. Needs Linux, wrk, hey, h2load, nginx, Caddy and Bun.

Usage: deno task bench [flags]

  --quick                         Every scenario at toy size: shows that it works, not how fast
  --only SCENARIOS                Commas. Replaces just these in the folder's results.json
  --contenders NAMES              Commas. Of each scenario's contenders and the rivals, runs just these
  --rival NAME[:DIALECT]=COMMAND  Adds a proxy; repeatable. In COMMAND, {config} is a YAML file with target, port and
                                  rules, {port} the port to listen on, and {target} the upstream's URL. DIALECT is the
                                  chaos-proxy whose rule syntax it reads: node (default), or go, which also gets
                                  the short warm-up of a compiled program
  --out DIR                       For results.json, results.md and the charts. Default: bench/results
  --help                          Prints this help

Scenarios, and their contenders:
${SCENARIOS.map(({ name, contenders }) => `  ${name.padEnd(17)}${contenders.join(", ")}`).join("\n")}

deno and bun are chaos-edge on that runtime; -edge adds --listener edge, and -workers adds --workers.
interception also measures mitmproxy, if its mitmdump is on the PATH.
The exit code is 1 if chaos-edge fails a scenario. A missed target or a failing rival is only recorded.`;

export interface Options {
  help: boolean;
  quick: boolean;
  out: string;
  /** Whether to keep the other scenarios' earlier results. */
  merge: boolean;
  rivals: string[];
  plan: { scenario: Scenario; contenders: Contender[] }[];
}

export function parseOptions(args: string[]): Options {
  const { values } = parseArgs({
    args,
    options: {
      help: { type: "boolean", default: false },
      quick: { type: "boolean", default: false },
      only: { type: "string" },
      contenders: { type: "string" },
      rival: { type: "string", multiple: true, default: [] },
      out: { type: "string", default: projectFile("bench/results") },
    },
  });
  const { help, quick, out, only } = values;
  const rivals = values.rival.map(parseRival);
  const all = [...STANDING, ...rivals];
  const twice = all.find(({ name }, index) => all.findIndex((other) => other.name === name) < index);
  if (twice) throw new Error(`the name ${twice.name} is taken; give the rival another`);

  const chosen = choose(all, values.contenders, "--contenders");
  const plan = choose(SCENARIOS, only, "--only").map((scenario) => ({
    scenario,
    contenders: chosen.filter(({ name, isRival, dialect }) =>
      isRival
        ? scenario.rivals !== "none" && (dialect || scenario.rivals !== "with-rules")
        : (quick && !values.contenders ? scenario.quickContenders : scenario.contenders).includes(name)
    ),
  })).filter(({ contenders }) => contenders.length > 0);
  if (plan.length === 0) throw new Error("none of these contenders takes part in these scenarios");
  return { help, quick, out, merge: only !== undefined, rivals: rivals.map(({ name }) => name), plan };
}

function parseRival(text: string): Contender {
  const [, name, dialect = "node", command] = text.match(/^([\w.-]+)(?::(node|go))?=(.*\{(?:config|port)\}.*)$/) ?? [];
  if (name) return rival(name, DIALECTS[dialect as keyof typeof DIALECTS], command);
  throw new Error(`--rival got "${text}"; expected NAME[:node|:go]=COMMAND, with {config} or {port} in COMMAND`);
}

function choose<T extends { name: string }>(all: readonly T[], list: string | undefined, flag: string): T[] {
  const known = all.map(({ name }) => name);
  const names = list?.split(",").map((name) => name.trim()) ?? known;
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new Error(`${flag} got "${unknown}"; expected some of ${known.join(", ")}`);
  return all.filter(({ name }) => names.includes(name));
}
