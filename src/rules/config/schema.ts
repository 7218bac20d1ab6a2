import * as z from "zod";
import type { Fault } from "../faults/fault.ts";
import { allFaults } from "../faults/list.ts";
import { MAX_BODY_BYTES } from "../../base/max_body_bytes.ts";
import { headerMap, httpUrl, seed, size, time, whole } from "../schema/values.ts";
import { type When, whenSchema } from "../conditions/list.ts";
import { answerKeys } from "./answer_keys.ts";
import { servicesSchema } from "./service_schema.ts";
import { upstreamSchema } from "./upstream_schema.ts";
import { verdictSchema } from "./verdict_schema.ts";

export const DEFAULT_LANE_TTL_MS = 60 * 60 * 1000;

const otel = z.object({
  serviceName: z.string().min(1).describe("The spans' `service.name`"),
  endpoint: httpUrl().describe("An OTLP/HTTP collector; spans go to its `/v1/traces`"),
  flushIntervalMs: time(1).default(5000).describe("The longest that a span waits to be sent"),
  maxBatchSize: whole(1).default(100).describe("Spans in one export"),
  maxQueueSize: whole(1).default(1000).describe("Spans that may wait; more are dropped"),
  headers: headerMap([]).optional().describe("Headers for the collector"),
});

export const captureSchema = z.object({
  bodyBytes: size().max(MAX_BODY_BYTES, "expected 1 MiB at most").optional()
    .describe("How much of each body is kept. By default 32 KiB on loopback with no token and no store, else 0"),
});

const settings = {
  target: httpUrl({ allowDemo: true }).optional()
    .describe(
      "The upstream, which may hold a base path; `demo` is a built-in API. Needed unless something else answers",
    ),
  services: servicesSchema.optional().describe("More upstreams, by name: each on a port of its own, or intercepted"),
  ...answerKeys,
  discover: z.boolean().optional()
    .describe("Under `run` and `sweep`, also takes the command's HTTP calls to any server on this machine"),
  port: whole(0, 65535).optional().describe("The port to listen on; 0 picks a free one"),
  seed: seed().optional().describe("Replays every random draw. Without it, one is drawn for each version"),
  enabled: z.boolean().optional().describe("`false` switches every rule off"),
  matching: z.enum(["all", "most-specific"]).default("all")
    .describe("Runs every matching route in order, or only the best one, as the Go chaos-proxy does"),
  upstream: upstreamSchema.optional().describe("How the upstream is called"),
  verdict: verdictSchema.optional().describe("How the client is judged. A lane with none takes the default rules'"),
  capture: captureSchema.optional().describe(
    "What the journal keeps of bodies. A lane with none takes the default rules'",
  ),
  otel: otel.optional().describe("Exports a span for each request"),
};

/** A rule: its faults by name, in the order that they run, beside these three keys. */
export interface Rule {
  name?: string;
  when?: When;
  enabled?: boolean;
  [fault: string]: unknown;
}

export type UpstreamOptions = z.output<typeof upstreamSchema>;
export type OtelOptions = z.output<typeof otel>;

/** A validated config, in its one spelling. Only a lane's may have `ttlMs`, and it has no `services`. */
export interface Config extends z.output<z.ZodObject<typeof settings>> {
  ttlMs?: number;
  global: Rule[];
  routes: Record<string, Rule[]>;
  sweep?: { faults: Record<string, Rule> };
}

export interface Schemas {
  rule: z.ZodType<Rule>;
  config: z.ZodType<Config>;
  lane: z.ZodType<Config>;
}

const built = new WeakMap<object, Schemas>();

/** The schemas for the faults that are registered now. */
export function schemas(): Schemas {
  const faults = allFaults();
  if (!built.has(faults)) built.set(faults, build([...faults.values()]));
  return built.get(faults)!;
}

/** With fewer rules than this, building a schema takes longer than it saves. */
const MANY_RULES = 100;

let narrowed: { faults: Fault[]; schemas: Schemas } | undefined;

/** Schemas that judge these rules as the whole ones do. zod visits each key of a schema, so unused faults are left out. */
export function schemasFor(rules: readonly object[]): Schemas {
  if (rules.length < MANY_RULES) return schemas();
  const keys = new Set<string>();
  for (const rule of rules) for (const key in rule) keys.add(key);
  const faults = [...allFaults().values()].filter(({ name }) => keys.has(name));
  if (!narrowed || !faults.every((fault) => narrowed!.faults.includes(fault))) {
    narrowed = { faults, schemas: build(faults) };
  }
  return narrowed.schemas;
}

function build(faults: readonly Fault[]): Schemas {
  const rule = z.object({
    name: z.string().trim().min(1, "expected a name").max(200).optional().describe("Its id; it must be unique"),
    when: whenSchema.optional().describe("Conditions, which must all hold"),
    enabled: z.boolean().optional().describe("`false` switches the rule off"),
    ...Object.fromEntries(faults.map((fault) => [fault.name, fault.options.optional().describe(fault.description)])),
  }).meta({ "x-noun": "fault" });
  const rules = z.array(rule, "expected a list of rules, each after a dash");
  const config = z.object({
    ...settings,
    global: rules.default(() => []).describe("Rules for every request, in order"),
    routes: z.record(z.string(), rules, 'expected a map from routes, such as "GET /users/:id", to lists of rules')
      .default(() => ({})).describe("Rules for the requests that match `PATH` or `METHOD PATH`"),
    sweep: z.object({
      faults: z.record(z.string(), rule, "expected a map from names to rules").default(() => ({}))
        .describe("Faults of your own that a sweep tries on each call, by name. Each is a rule"),
    }).optional().describe("What `sweep` tries besides its own faults"),
  }, "expected a map with a target");
  const annotations = { "x-noun": "key", "x-ignores": "^(\\$schema$|x-)" };
  const lane = config.extend({
    target: settings.target.describe("The upstream. Without it, the lane follows the default rules' target"),
    services: z.never("lanes share the default rules' services, so leave this key out").optional(),
    discover: z.never("lanes share what the default rules discover, so leave this key out").optional(),
    sweep: z.never("a sweep reads only the config file, so leave this key out").optional(),
    ttlMs: time(1).optional().describe("How long the lane lives after each change. By default 1 h"),
  });
  return { rule, config: config.meta(annotations), lane: lane.meta(annotations) };
}
