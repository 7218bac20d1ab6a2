import type { Context } from "hono";
import * as z from "zod";
import type { Refusal } from "../src/api.ts";
import { ConfigError } from "../src/config/error.ts";
import { reason } from "../src/http/failures.ts";
import { queryOf } from "../src/http/request_target.ts";
import type { Instance } from "../src/instance.ts";
import type { Bindings } from "../src/listeners/link.ts";
import type { Log } from "../src/log.ts";
import { Refused } from "../src/refused.ts";
import { show, unknownName } from "../src/schema/issue.ts";
import { DEFAULT_LANE, type Snapshot } from "../src/store/snapshot.ts";
import { StoreDown, Unreadable } from "../src/store/store.ts";

export interface Env {
  Bindings: Bindings;
  Variables: {
    /** Where this client should send its traffic. */
    proxyUrl: string;
  };
}

export type Ctx = Context<Env>;

const LANE_RULE = "a lane id is 1 to 64 of A-Z, a-z, 0-9, dot, underscore and dash";

export const laneId = z.string().regex(/^[\w.-]{1,64}$/, LANE_RULE);
export const laneQuery = z.object({ lane: laneId.optional().describe("A lane's id. Without it, the default rules") });

/** The one shape in which every control route refuses. */
export function refusal(c: Ctx, error: unknown, log: Log, more?: Partial<Refusal>): Response {
  const status = error instanceof Refused
    ? error.status
    : error instanceof ConfigError
    ? 400
    : error instanceof StoreDown || error instanceof Unreadable
    ? 503
    : 500;
  if (status === 500) log.warn(`a request failed inside the proxy, which is a bug: ${(error as Error).stack ?? error}`);
  const issues = error instanceof ConfigError ? error.issues : [];
  return c.json({ ok: false, error: reason(error), issues, ...more } satisfies Refusal, status);
}

/** A misspelt filter is refused, since ignoring it would give a wrong answer that looks right. */
export function readQuery<Schema extends z.ZodObject>(c: Ctx, schema: Schema): z.output<Schema> {
  const known = Object.keys(schema.shape);
  const given = new Map<string, string>();
  for (const [name, value] of new URLSearchParams(queryOf(c.env.link.target))) {
    if (!known.includes(name)) throw new Refused(400, unknownName("query parameter", name, known));
    if (given.has(name)) throw new Refused(400, `the query parameter ${name} is given twice`);
    given.set(name, value);
  }
  const result = schema.safeParse(Object.fromEntries(given));
  if (result.success) return result.data;
  const { path: [name], message } = result.error.issues[0];
  throw new Refused(400, `${String(name)}: ${message}; received ${show(given.get(String(name)))}`);
}

export function readLaneId(text: string): string {
  if (!laneId.safeParse(text).success) throw new Refused(400, `${LANE_RULE}; received ${show(text)}`);
  return text;
}

export function noSuchLane(lane: string): Refused {
  return new Refused(404, `there is no lane ${show(lane)}: it was never made, was deleted or has expired`);
}

export function snapshotOf({ rules }: Instance, lane = DEFAULT_LANE): Snapshot {
  const snapshot = rules.find(lane);
  if (!snapshot) throw noSuchLane(lane);
  return snapshot;
}

export function instant(ms: number): string {
  return new Date(ms).toISOString();
}
