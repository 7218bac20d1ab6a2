// Reads the command line and the environment into a command and its flags.
import { parseArgs } from "node:util";
import { commaList } from "../base/comma_list.ts";
import { nearest, show } from "../rules/schema/issue.ts";
import type { Environment } from "../run/probes/language.ts";
import { ALL_FLAGS, type Command, COMMANDS, type Flag, FLAGS, isFlagOf, SWEEP_FLAGS } from "./flag_list.ts";
import { type Given, isWhole } from "./flag_values.ts";
import { UsageError } from "./usage_error.ts";

export interface CommandLine {
  command: Command | "help" | "version";
  /** The command whose help is asked for. */
  topic?: Command;
  /** What `run` or `sweep` runs. */
  child: string[];
  flags: Flags;
}

type Values<Declared> = { [Key in keyof Declared]: Declared[Key] extends Flag<infer Value> ? Value : never };

export interface Flags extends Values<typeof FLAGS> {
  sweep: Values<typeof SWEEP_FLAGS>;
  /** From `PORT`, which ranks below the file's port. */
  fallbackPort?: number;
  token?: string;
  allowedTargets: string[];
  onDeploy: boolean;
}

/** The values on the command line, by their flag's name. */
type Typed = Map<string, string[]>;

const COMMAND_NAMES = Object.keys(COMMANDS) as Command[];

export function parseCommandLine(args: string[], env: Environment): CommandLine {
  const { typed, words, child } = tokenize(args);
  const asked = (["help", "version"] as const).find((name) => typed.has(name) || words[0] === name);
  if (asked) {
    const topic = COMMAND_NAMES.find((name) => name === words[words[0] === "help" ? 1 : 0]);
    return { command: asked, topic, child, flags: readFlags("serve", new Map(), {}) };
  }
  const [word = "serve", ...rest] = words;
  const command = COMMAND_NAMES.find((name) => name === word);
  if (!command) {
    const guess = /\.(ya?ml|json)$/.test(word) ? `--config ${word}` : nearest(word, COMMAND_NAMES);
    throw new UsageError(`unknown command ${show(word)}. ${guess ? `Did you mean ${guess}?` : "See --help"}`);
  }
  if (command === "check" && rest.length > 0) typed.set("config", [rest.shift()!]);
  const takesChild = command === "run" || command === "sweep";
  if (takesChild && (!child[0] || rest.length > 0)) {
    throw new UsageError(`${command} needs a command after --, as in: ${command} -- npm test`);
  }
  const [extra] = takesChild ? [] : [...rest, ...child];
  if (extra !== undefined) throw new UsageError(`unexpected argument ${show(extra)}. See --help`);
  const stray = ALL_FLAGS.find((flag) => typed.has(flag.name) && !isFlagOf(flag, command));
  if (stray) {
    const owners = Object.keys(stray.help).join(" and ");
    throw new UsageError(`--${stray.name} is a flag of ${owners}, and would do nothing here`);
  }
  return { command, child, flags: readFlags(command, typed, env) };
}

function tokenize(args: string[]): { typed: Typed; words: string[]; child: string[] } {
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  const options = Object.fromEntries(
    ALL_FLAGS.map(({ name, value }) => [name, { type: value ? "string" : "boolean" } as const]),
  );
  const { tokens, positionals } = parseArgs({ args: args.slice(0, end), options, strict: false, tokens: true });
  const typed: Typed = new Map();
  for (const token of tokens) {
    if (token.kind !== "option") continue;
    const name = token.name === "h" ? "help" : token.name;
    const flag = ALL_FLAGS.find((flag) => flag.name === name);
    if (!flag) {
      const guess = nearest(name, Object.keys(options));
      throw new UsageError(`unknown flag ${token.rawName}. ${guess ? `Did you mean --${guess}?` : "See --help"}`);
    }
    if (flag.value && (!token.value || token.value.startsWith("--"))) {
      throw new UsageError(`--${name} needs a value: ${flag.value}`);
    }
    typed.set(name, [...typed.get(name) ?? [], token.value ?? "true"]);
  }
  return { typed, words: positionals, child: args.slice(end + 1) };
}

function readFlags(command: Command, typed: Typed, env: Environment): Flags {
  const valuesOf = <Declared extends Record<string, Flag>>(declared: Declared): Values<Declared> =>
    Object.fromEntries(
      // A variable may be meant for another command.
      Object.entries(declared)
        .map(([key, flag]) => [key, flag.read(givenFor(flag, typed, isFlagOf(flag, command) ? env : {}))]),
    ) as Values<Declared>;
  const shared = valuesOf(FLAGS);
  if (shared.port === undefined && env.PORT && !isWhole(env.PORT, 0, 65535)) {
    throw new UsageError(
      `PORT: expected a whole number from 0 to 65535; received ${show(env.PORT)}. Fix it, or use --port`,
    );
  }
  return {
    ...shared,
    sweep: valuesOf(SWEEP_FLAGS),
    fallbackPort: env.PORT ? Number(env.PORT) : undefined,
    token: env.CHAOS_TOKEN?.trim() || undefined,
    allowedTargets: allowedTargets(env),
    onDeploy: !/^(|0|false)$/i.test(env.DENO_DEPLOY ?? ""),
  };
}

function givenFor({ name }: Flag, typed: Typed, env: Environment): Given {
  const twin = `CHAOS_${name.toUpperCase().replaceAll("-", "_")}`;
  const all = typed.get(name) ?? (env[twin] ? [env[twin]] : []);
  const last = all.at(-1);
  return {
    all,
    last,
    refuse(expected, received = last): never {
      const source = typed.has(name) ? `--${name}` : twin;
      throw new UsageError(`${source}: expected ${expected}; received ${show(received)}`);
    },
  };
}

function allowedTargets(env: Environment): string[] {
  const entries = commaList(env.CHAOS_ALLOWED_TARGETS);
  const bad = entries.find((entry) =>
    entry !== "*" && (entry.includes("*") || !URL.canParse(entry.includes("://") ? entry : `http://${entry}`))
  );
  if (bad) {
    throw new UsageError(`CHAOS_ALLOWED_TARGETS: expected origins with commas between, or *; received ${show(bad)}`);
  }
  return entries;
}
