import { FAULT_NAMES } from "../sweep/faults.ts";

type Flag = readonly [value: string, help: string, command?: "run" | "sweep"];

/** Each flag's value, if it takes one, its line in the help, and the one command that it is for, if it is not for all. */
export const FLAGS = {
  config: ["FILE", "YAML or JSON. Default: ./chaos.yaml, or else the built-in demo"],
  target: ["URL", "The upstream. It overrides the file's, and is enough by itself"],
  intercept: ["HOST", "Adds a service that intercepts this host, so that the app keeps its URL; repeatable"],
  port: ["N", "0 picks a free one. Default: the file's port, then PORT, then 5000"],
  host: ["H", "The address to listen on. Default: loopback only"],
  preset: ["NAME", "Appends a preset's rules; repeatable"],
  seed: ["S", "Overrides the top-level seed, to replay a run"],
  verbose: ["", "Prints one key=value line for each event"],
  "no-watch": ["", "Does not reload the config file when it is saved"],
  "allow-scripts": ["", "Accepts scripts in configs sent over HTTP"],
  "no-auth": ["", "Makes no token beyond loopback; for a private network only"],
  "control-port": ["N", "Moves the dashboard and the control routes to a port of their own"],
  "ca-dir": ["DIR", "Keeps the CA. Default: the user's data folder; for run and sweep, a new CA in memory"],
  "tls-cert": ["FILE", "A PEM certificate for https:// on the proxy's own ports, in place of one from its CA"],
  "tls-key": ["FILE", "That certificate's key"],
  listener: ["socket|edge", "Default: socket, and edge on Deno Deploy"],
  store: ["PATH|URL", "A Deno KV file or KV Connect URL that instances share"],
  workers: ["N", "Runs N supervised processes on one port (Linux)"],
  strict: ["", "exits with 4 if the verdict has warnings, such as a rule that never fired", "run"],
  junit: ["FILE", "writes the verdict as JUnit XML", "run"],
  har: ["FILE", "writes the traffic as HAR", "run"],
  faults: ["A,B", `tries only these of ${FAULT_NAMES.join(", ")}`, "sweep"],
  only: ["ROUTE", "tries only the endpoints on this route, or the one with this id; repeatable", "sweep"],
  group: ["ROUTE", "counts the paths on this route as one endpoint, such as /stock/:sku; repeatable", "sweep"],
  calls: ["N", "tries each fault on the first N different calls to an endpoint. Default: 1", "sweep"],
  depth: ["N", "stacks up to N faults to reach fallbacks. Default: 2", "sweep"],
  random: ["N", "adds N seeded trials of several faults at once", "sweep"],
  timeout: ["TIME", "when a run is hung. Default: 3 clean runs plus 15s, or more while it progresses", "sweep"],
  jobs: ["N", "runs N trials side by side. Default: 1", "sweep"],
  budget: ["TIME", "starts no trial after this long; writes go first", "sweep"],
  accept: ["FILE", "the ids of trials whose problems are known, and do not count", "sweep"],
  "update-accept": ["", "writes this sweep's problems to that file", "sweep"],
  "accept-no-retry": ["", "does not count a call that is given up with no retry", "sweep"],
  report: ["DIR", "where the report goes. Default: chaos-report", "sweep"],
  help: ["", "Prints this help"],
  version: ["", "Prints the version"],
} as const satisfies Record<string, Flag>;

export type FlagName = keyof typeof FLAGS;

export function commandOf(name: FlagName): Flag[2] {
  return (FLAGS[name] as Flag)[2];
}

/** For the help and the docs. */
export function flagRows(): [usage: string, help: string][] {
  return Object.entries<Flag>(FLAGS)
    .map(([name, [value, help, command]]) => [`--${name} ${value}`.trim(), command ? `${command}: ${help}` : help]);
}

export const COMMANDS = {
  "[flags]": "Serve",
  "check [FILE]": "Validate a config and print it as JSON",
  "run [flags] -- CMD": "Serve on a free port, run CMD with CHAOS_URL set, and print the verdict",
  "sweep [flags] -- CMD": "Run CMD under each fault on each endpoint that it calls, and report what breaks",
  presets: "List the built-in presets",
};
