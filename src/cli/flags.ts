import { parseArgs } from "node:util";
import { commaList } from "../base/comma_list.ts";
import { PRESETS } from "../rules/config/presets.ts";
import { isHostPattern } from "../rules/schema/host_pattern.ts";
import { nearest, show } from "../rules/schema/issue.ts";
import { readBoolean, READERS } from "../rules/schema/spellings.ts";
import { MAX_TIME_MS } from "../rules/schema/values.ts";
import { FAULT_NAMES, type FaultName, SWEEP_FAULTS } from "../sweep/faults.ts";
import { commandOf, type FlagName, FLAGS } from "./flag_list.ts";

/** The command line or the environment is wrong. The message has the remedy. */
export class UsageError extends Error {}

export type Environment = Record<string, string | undefined>;

export interface CommandLine {
  command: "serve" | "check" | "run" | "sweep" | "presets" | "help" | "version";
  /** What `run` or `sweep` runs. */
  child: string[];
  flags: Flags;
}

export interface Flags {
  config?: string;
  target?: string;
  intercept: string[];
  port?: number;
  /** From `PORT`, which ranks below the file's port. */
  fallbackPort?: number;
  host?: string;
  presets: string[];
  seed?: string | number;
  verbose: boolean;
  watch: boolean;
  allowScripts: boolean;
  noAuth: boolean;
  controlPort?: number;
  caDir?: string;
  tlsCert?: string;
  tlsKey?: string;
  listener?: "socket" | "edge";
  store?: string;
  workers?: number;
  strict: boolean;
  junit?: string;
  har?: string;
  sweep: {
    faults: FaultName[];
    only: string[];
    groups: string[];
    calls: number;
    depth: number;
    random: number;
    timeoutMs?: number;
    jobs: number;
    budgetMs?: number;
    accept?: string;
    updateAccept: boolean;
    acceptNoRetry: boolean;
    report: string;
  };
  token?: string;
  allowedTargets: string[];
  onDeploy: boolean;
}

function twinOf(flag: string): string {
  return `CHAOS_${flag.toUpperCase().replaceAll("-", "_")}`;
}

export function parseCommandLine(args: string[], env: Environment): CommandLine {
  const { given, words, child } = tokenize(args);
  const isAsked = (name: "help" | "version"): boolean => given.has(name) || words[0] === name;
  if (isAsked("help") || isAsked("version")) {
    return { command: isAsked("help") ? "help" : "version", child, flags: readFlags(new Map(), {}) };
  }
  const [word = "serve", ...rest] = words;
  const commands = ["serve", "check", "run", "sweep", "presets"] as const;
  const command = commands.find((name) => name === word);
  if (!command) {
    const guess = /\.(ya?ml|json)$/.test(word) ? `--config ${word}` : nearest(word, commands);
    throw new UsageError(`unknown command ${show(word)}. ${guess ? `Did you mean ${guess}?` : "See --help"}`);
  }
  if (command === "check" && rest.length > 0) given.set("config", [rest.shift()!]);
  const takesChild = command === "run" || command === "sweep";
  if (takesChild && (!child[0] || rest.length > 0)) {
    throw new UsageError(`${command} needs a command after --, as in: ${command} -- npm test`);
  }
  const [extra] = takesChild ? [] : [...rest, ...child];
  if (extra !== undefined) throw new UsageError(`unexpected argument ${show(extra)}. See --help`);
  const stray = [...given.keys()].find((name) => (commandOf(name) ?? command) !== command);
  if (stray) throw new UsageError(`--${stray} is a flag of ${commandOf(stray)}, and would do nothing here`);
  // A variable may be meant for another command.
  const ownEnv = { ...env };
  for (const name of Object.keys(FLAGS) as FlagName[]) {
    if ((commandOf(name) ?? command) !== command) delete ownEnv[twinOf(name)];
  }
  return { command, child, flags: readFlags(given, ownEnv) };
}

function tokenize(args: string[]): { given: Map<FlagName, string[]>; words: string[]; child: string[] } {
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  const options = Object.fromEntries(
    Object.entries(FLAGS).map(([name, [value]]) => [name, { type: value ? "string" : "boolean" } as const]),
  );
  const { tokens, positionals } = parseArgs({ args: args.slice(0, end), options, strict: false, tokens: true });
  const given = new Map<FlagName, string[]>();
  for (const token of tokens) {
    if (token.kind !== "option") continue;
    const name = (token.name === "h" ? "help" : token.name) as FlagName;
    if (!Object.hasOwn(FLAGS, name)) {
      const guess = nearest(name, Object.keys(FLAGS));
      throw new UsageError(`unknown flag ${token.rawName}. ${guess ? `Did you mean --${guess}?` : "See --help"}`);
    }
    const [value] = FLAGS[name];
    if (value && (!token.value || token.value.startsWith("--"))) {
      throw new UsageError(`--${name} needs a value: ${value}`);
    }
    given.set(name, [...given.get(name) ?? [], token.value ?? "true"]);
  }
  return { given, words: positionals, child: args.slice(end + 1) };
}

function readFlags(given: Map<FlagName, string[]>, env: Environment): Flags {
  const text = (name: FlagName): string | undefined => given.get(name)?.at(-1) ?? (env[twinOf(name)] || undefined);
  const refuse = (name: FlagName, expected: string, value = text(name)): never => {
    throw new UsageError(
      `${given.has(name) ? `--${name}` : twinOf(name)}: expected ${expected}; received ${show(value)}`,
    );
  };
  const on = (name: FlagName): boolean => {
    const value = text(name) ?? "0";
    const read = value === "0" ? false : value === "1" ? true : readBoolean(value);
    return typeof read === "boolean" ? read : refuse(name, "true or false");
  };
  const whole = (name: FlagName, min: number, max: number): number | undefined => {
    const value = text(name);
    if (value === undefined) return undefined;
    return isWhole(value, min, max) ? Number(value) : refuse(name, `a whole number from ${min} to ${max}`);
  };
  const time = (name: FlagName): number | undefined => {
    const value = text(name);
    if (value === undefined) return undefined;
    // Few would mean 30 ms by 30.
    const ms = /^[\d.\s]+$/.test(value) && Number(value) < 1000 ? undefined : READERS.time(value);
    return typeof ms === "number" && ms > 0 && ms <= MAX_TIME_MS
      ? ms
      : refuse(name, "a time with its unit, such as 30s or 5m");
  };
  const all = (name: FlagName): string[] => given.get(name) ?? [text(name) ?? []].flat();
  const among = (name: FlagName, known: readonly string[], aliases?: Map<string, string>): string[] => {
    const chosen = [...new Set(commaList(all(name).join(",")).map((item) => aliases?.get(item) ?? item))];
    for (const item of chosen) if (!known.includes(item)) refuse(name, `one of ${known.join(", ")}`, item);
    return chosen;
  };
  const presets = among("preset", PRESETS.map(({ name }) => name));
  const byHeading = new Map<string, string>(FAULT_NAMES.map((name) => [SWEEP_FAULTS[name].heading, name]));
  const faults = among("faults", FAULT_NAMES, byHeading);
  const intercept = [...new Set(commaList(all("intercept").join(",")).map((host) => String(READERS.host(host))))];
  for (const host of intercept) {
    if (!isHostPattern(host)) {
      refuse("intercept", 'a host with no path, such as api.example.com or "*.example.com"', host);
    }
  }
  const [listener, seed] = [text("listener"), text("seed")];
  if (listener !== undefined && listener !== "socket" && listener !== "edge") {
    return refuse("listener", "socket or edge");
  }
  const port = whole("port", 0, 65535);
  if (port === undefined && env.PORT && !isWhole(env.PORT, 0, 65535)) {
    throw new UsageError(
      `PORT: expected a whole number from 0 to 65535; received ${show(env.PORT)}. Fix it, or use --port`,
    );
  }
  const allowedTargets = commaList(env.CHAOS_ALLOWED_TARGETS);
  const bad = allowedTargets.find((entry) =>
    entry !== "*" && (entry.includes("*") || !URL.canParse(entry.includes("://") ? entry : `http://${entry}`))
  );
  if (bad) {
    throw new UsageError(`CHAOS_ALLOWED_TARGETS: expected origins with commas between, or *; received ${show(bad)}`);
  }
  return {
    config: text("config"),
    target: text("target"),
    intercept,
    port,
    fallbackPort: env.PORT ? Number(env.PORT) : undefined,
    host: text("host")?.replace(/^\[(.*)\]$/, "$1"),
    presets,
    seed: seed !== undefined && /^(0|-?[1-9]\d{0,14})$/.test(seed) ? Number(seed) : seed,
    verbose: on("verbose"),
    watch: !on("no-watch"),
    allowScripts: on("allow-scripts"),
    noAuth: on("no-auth"),
    controlPort: whole("control-port", 0, 65535),
    caDir: text("ca-dir"),
    tlsCert: text("tls-cert"),
    tlsKey: text("tls-key"),
    listener,
    store: text("store"),
    workers: whole("workers", 1, 256),
    strict: on("strict"),
    junit: text("junit"),
    har: text("har"),
    sweep: {
      faults: FAULT_NAMES.filter((name) => faults.length === 0 || faults.includes(name)),
      only: all("only"),
      groups: all("group"),
      calls: whole("calls", 1, 1000) ?? 1,
      depth: whole("depth", 1, 8) ?? 2,
      random: whole("random", 0, 10_000) ?? 0,
      timeoutMs: time("timeout"),
      jobs: whole("jobs", 1, 64) ?? 1,
      budgetMs: time("budget"),
      accept: text("accept"),
      updateAccept: on("update-accept"),
      acceptNoRetry: on("accept-no-retry"),
      report: text("report") ?? "chaos-report",
    },
    token: env.CHAOS_TOKEN?.trim() || undefined,
    allowedTargets,
    onDeploy: !/^(|0|false)$/i.test(env.DENO_DEPLOY ?? ""),
  };
}

function isWhole(text: string, min: number, max: number): boolean {
  return /^\d+$/.test(text) && Number(text) >= min && Number(text) <= max;
}
