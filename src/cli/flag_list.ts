// Every command and every flag. The parser, the type `Flags`, the help and the docs all come from here.
import { PRESETS } from "../rules/config/presets.ts";
import { FAULT_NAMES, SWEEP_FAULTS } from "../sweep/faults/list.ts";
import * as read from "./flag_values.ts";

export const COMMANDS = {
  serve: { usage: "[flags]", summary: "Serve" },
  check: { usage: "check [FILE]", summary: "Validate a config and print it as JSON" },
  run: {
    usage: "run [flags] -- CMD",
    summary: "Serve on a free port, run CMD with CHAOS_URL set, and print the verdict",
  },
  sweep: {
    usage: "sweep [flags] -- CMD",
    summary: "Run CMD's tests with a fault on each call that they make, and report what breaks",
  },
  presets: { usage: "presets", summary: "List the built-in presets" },
};

export type Command = keyof typeof COMMANDS;

export interface Flag<T = unknown> {
  name: string;
  /** What stands for its value in the help. A switch has none. */
  value?: string;
  read: read.Reader<T>;
  /** One text if every command takes the flag, or else a text for each command that does. */
  help: string | Partial<Record<Command, string>>;
}

function flag<T>(usage: string, reader: read.Reader<T>, help: Flag["help"]): Flag<T> {
  const [name, value] = usage.slice("--".length).split(" ");
  return { name, value, read: reader, help };
}

const port = read.whole(0, 65535);
const FROM_THIS_FILE = "answers every host beyond this machine from this HAR file, and calls none";
const ONLY_THIS_TEST = "runs only this test, by its id in a report; repeatable";

/** By their keys in `Flags`. */
export const FLAGS = {
  config: flag("--config FILE", read.text, "YAML or JSON. Default: ./chaos.yaml, or else the built-in demo"),
  target: flag("--target URL", read.text, "The upstream. It overrides the file's, and is enough by itself"),
  intercept: flag(
    "--intercept HOST",
    read.hostPatterns,
    "Adds a service that intercepts this host, so that the app keeps its URL; repeatable",
  ),
  port: flag("--port N", port, "0 picks a free one. Default: the file's port, then PORT, then 5000"),
  host: flag("--host H", read.address, "The address to listen on. Default: loopback only"),
  presets: flag("--preset NAME", read.someOf(PRESETS.map(({ name }) => name)), "Appends a preset's rules; repeatable"),
  seed: flag("--seed S", read.seed, "Overrides the top-level seed, to replay a run"),
  verbose: flag("--verbose", read.on, "Prints one key=value line for each event"),
  watch: flag("--no-watch", read.off, "Does not reload the config file when it is saved"),
  allowScripts: flag("--allow-scripts", read.on, "Accepts scripts in configs sent over HTTP"),
  noAuth: flag("--no-auth", read.on, "Makes no token beyond loopback; for a private network only"),
  controlPort: flag("--control-port N", port, "Moves the dashboard and the control routes to a port of their own"),
  caDir: flag(
    "--ca-dir DIR",
    read.text,
    "Keeps the CA. Default: the user's data folder; for run and sweep, a new CA in memory",
  ),
  tlsCert: flag(
    "--tls-cert FILE",
    read.text,
    "A PEM certificate for https:// on the proxy's own ports, in place of one from its CA",
  ),
  tlsKey: flag("--tls-key FILE", read.text, "That certificate's key"),
  listener: flag("--listener socket|edge", read.oneOf("socket", "edge"), "Default: socket, and edge on Deno Deploy"),
  store: flag("--store PATH|URL", read.text, "A Deno KV file or KV Connect URL that instances share"),
  workers: flag("--workers N", read.whole(1, 256), "Runs N supervised processes on one port (Linux)"),
  tests: flag("--test ID", read.texts, { run: ONLY_THIS_TEST, sweep: ONLY_THIS_TEST }),
  repeat: flag("--repeat N", read.whole(1, 1000), { run: "runs the last --test N times in one process" }),
  strict: flag("--strict", read.on, {
    run: "exits with 4 if the verdict has warnings, such as a rule that never fired",
    sweep: "exits with 4 if there is advice, or trials that --budget left",
  }),
  junit: flag("--junit FILE", read.text, { run: "writes the verdict as JUnit XML" }),
  har: flag("--har FILE", read.text, { run: "writes the traffic as HAR" }),
  record: flag("--record FILE", read.text, {
    serve: "writes each request and its upstream's whole answer as HAR, for replay",
    run: "writes each call and its whole answer as HAR, for replay. It takes the calls to every remote host too",
    sweep: "writes the first run's calls and their whole answers as HAR, for replay",
  }),
  replay: flag("--replay FILE", read.text, { run: FROM_THIS_FILE, sweep: FROM_THIS_FILE }),
  live: flag("--live HOST", read.hostPatterns, {
    run: "really calls this host, despite --replay; repeatable, and * is a wildcard",
    sweep: "lets the trials reach this host, and repeat its writes; repeatable, and * is a wildcard",
  }),
};

const FAULT_ALIASES = new Map(SWEEP_FAULTS.map(({ heading, name }) => [heading, name]));

/** The config may add faults, so the names are checked once it has been read. */
const faultChoice: read.Reader<(known: readonly string[]) => string[]> = (given) => (known) =>
  read.someOf(known, new Map([...FAULT_ALIASES].filter(([alias]) => !known.includes(alias))))(given);

/** By their keys in `Flags["sweep"]`. */
export const SWEEP_FLAGS = {
  since: flag("--since REF", read.gitRef, {
    sweep: "sweeps only the tests and calls that reach files changed since this git ref",
  }),
  shard: flag("--shard I/N", read.shard, { sweep: "runs only part I of N of the trials, such as 2/4" }),
  faults: flag("--faults A,B", faultChoice, { sweep: `tries only these of ${FAULT_NAMES.join(", ")}, and your own` }),
  check: flag("--check CMD", read.text, {
    sweep: "a shell command that has to succeed after every trial, as it does with no fault",
  }),
  only: flag("--only ROUTE", read.texts, {
    sweep: "tries only the endpoints on this route, or the one with this id; repeatable",
  }),
  groups: flag("--group ROUTE", read.texts, {
    sweep: "counts the paths on this route as one endpoint, such as /stock/:sku; repeatable",
  }),
  calls: flag("--calls N", read.withDefault(read.whole(1, 1000), 1), {
    sweep: "tries each fault on the first N different calls to an endpoint. Default: 1",
  }),
  depth: flag("--depth N", read.withDefault(read.whole(1, 8), 2), {
    sweep: "stacks up to N faults to reach fallbacks. Default: 2",
  }),
  random: flag("--random N", read.withDefault(read.whole(0, 10_000), 0), {
    sweep: "adds N seeded trials of several faults at once",
  }),
  timeoutMs: flag("--timeout TIME", read.time, {
    sweep: "when a run is hung. Default: 3 clean runs plus 15s, or more while it progresses",
  }),
  jobs: flag("--jobs N", read.whole(1, 64), {
    sweep: "runs at most N trials side by side. Default: as many as share nothing",
  }),
  budgetMs: flag("--budget TIME", read.time, { sweep: "starts no trial after this long; writes go first" }),
  accept: flag("--accept FILE", read.text, { sweep: "the ids of bugs that are known, and do not count" }),
  updateAccept: flag("--update-accept", read.on, { sweep: "writes this sweep's bugs to that file" }),
  acceptNoRetry: flag("--accept-no-retry", read.on, { sweep: "accepts the advice that a call is not retried" }),
  report: flag("--report DIR", read.withDefault(read.text, "chaos-report"), {
    sweep: "where the report goes. Default: chaos-report",
  }),
};

export const ALL_FLAGS: readonly Flag[] = [
  ...Object.values(FLAGS),
  ...Object.values(SWEEP_FLAGS),
  flag("--help", read.on, "Prints this help"),
  flag("--version", read.on, "Prints the version"),
];

export function isFlagOf({ help }: Flag, command: Command): boolean {
  return typeof help === "string" || command in help;
}

/** The flags that only `command` has, or with no command, those that all share. For the help and the docs. */
export function flagRows(command?: Command): [usage: string, help: string][] {
  return ALL_FLAGS.flatMap(({ name, value = "", help }) => {
    const text = typeof help === "string" ? !command && help : command && help[command];
    return text ? [[`--${name} ${value}`.trim(), text[0].toUpperCase() + text.slice(1)]] : [];
  });
}
