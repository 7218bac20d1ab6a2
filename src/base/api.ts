// The shapes of the control API. The OpenAPI document, the typed client and the dashboard all take theirs from here.
import * as z from "zod";

const instant = z.string().meta({ format: "date-time" });
const lane = z.string().nullable().describe("The lane's id; null for the default rules");
const seed = z.union([z.string(), z.number()]);
const headers = z.record(z.string(), z.union([z.string(), z.array(z.string())]));
const approximated = z.array(z.object({ rule: z.string(), fault: z.string() }))
  .describe("Faults that the edge listener can only approximate");

const issue = z.object({
  path: z.string(),
  message: z.string(),
  line: z.int().optional(),
  column: z.int().optional(),
});

const timing = { version: z.int(), reloadMs: z.number(), reload_ms: z.number() };

export const refusal = z.object({ ok: z.literal(false), error: z.string(), issues: z.array(issue) })
  .extend(z.object(timing).partial().shape);

export const reloaded = z.object({
  ok: z.literal(true),
  ...timing,
  warnings: z.array(z.string()),
  url: z.string().optional().describe("A lane's base URL"),
});

const ruleSummary = z.object({
  id: z.string(),
  route: z.string().nullable().describe("The route's key; null for a global rule"),
  index: z.int().describe("Its place in that list"),
  enabled: z.boolean(),
  faults: z.array(z.string()),
  sentence: z.string(),
});

export const validated = reloaded.extend({ rules: z.array(ruleSummary) });

export const health = z.object({
  ok: z.boolean().describe("False while this instance may be serving outdated rules"),
  version: z.int(),
  instance: z.string(),
  listener: z.enum(["socket", "edge"]),
  store: z.enum(["memory", "kv", "down"]),
  proxyUrl: z.string().describe("Where traffic goes"),
  approximated,
  problems: z.array(z.string()),
  services: z.array(z.object({
    name: z.string(),
    host: z.string().nullable().describe("The host that is intercepted"),
    url: z.string().nullable().describe("Its own port's; null if it is intercepted, or has none until a restart"),
  })).describe("Empty without the token, if there is one"),
  notices: z.array(z.string()).describe("What clients did wrong in the last 5 min, such as reject the certificate"),
});

const source = z.enum(["file", "library", "http", "restore"]);

export const currentConfig = z.object({
  version: z.int(),
  epoch: z.string().describe("Differs whenever versions begin at 1 again: after a restart, or in a lane made anew"),
  source,
  seed,
  config: z.record(z.string(), z.unknown()).describe("The config in its one spelling"),
  yaml: z.string().describe("The config as it was written"),
  target: z.string().nullable()
    .describe("The upstream in force, which a lane may take from the default rules; null with only services"),
  approximated,
});

export const version = z.object({
  version: z.int(),
  at: instant,
  source,
  yaml: z.string(),
});

export const versions = z.object({ versions: z.array(version).describe("Oldest first") });

export const fileStatus = z.object({
  path: z.string().nullable(),
  state: z.enum(["none", "same", "differs", "changed", "broken"]).describe(
    "There is no file; it has the running rules; it has others; it has an edit that was not loaded; it cannot be loaded",
  ),
  issues: z.array(issue).describe("Why it cannot be loaded"),
  savedVersion: z.int().nullable().describe("The last version that was saved to it since start-up"),
  text: z.string().optional(),
  toSave: z.string().optional(),
});

const loss = z.object({
  id: z.string().regex(/^[\w-]{1,64}$/),
  cause: z.enum(["file", "restart"]),
  yaml: z.string().describe("The default rules as they ran"),
  base: z.string().nullable().describe("The file's rules that they were made from; null if those are no longer known"),
});

export const losses = z.object({ losses: z.array(loss).describe("Oldest first") });

export const lost = losses.extend({
  instance: z.string(),
  epoch: z.string(),
  version: z.int().describe("The newest version that was looked at"),
  atRisk: loss.nullable().describe("What a restart would take now, unless there is a store"),
});

export const saved = z.object({
  ok: z.literal(true),
  version: z.int(),
  path: z.string(),
  warnings: z.array(z.string()),
});

const laneSummary = z.object({
  id: z.string(),
  version: z.int(),
  enabled: z.boolean().describe("False while its rules are switched off"),
  expiresAt: instant,
  url: z.string(),
  warnings: z.array(z.string()).optional().describe("Its rules that name a service which the default rules lack"),
});
export const lanes = z.object({ lanes: z.array(laneSummary) });
export const laneDetail = laneSummary.extend(currentConfig.shape);

const transfer = z.object({
  bytes: z.int(),
  events: z.int().optional().describe("Of server-sent events or NDJSON"),
  messages: z.int().optional().describe("Of a WebSocket"),
});

export const entry = z.object({
  id: z.int().describe("Its number in the lane"),
  at: instant.describe("When it arrived"),
  lane,
  version: z.int().describe("Of the rules that it met"),
  host: z.string().nullable().describe("The host that the request was for"),
  service: z.string().nullable().describe("The service that it was for; null for the config's `target`"),
  scheme: z.string().describe("`http` or `https`, as the client asked, or `tcp`"),
  intercepted: z.boolean().describe("Whether the client asked for `host` by its own name, through the proxy"),
  protocol: z.string().nullable().describe(
    "What the client spoke, such as `HTTP/1.1`, or `TCP`; null on the edge listener",
  ),
  method: z.string().describe("As the client sent it"),
  path: z.string().describe("As the client sent it, without a lane's prefix"),
  query: z.string().describe("Without its ?"),
  operation: z.string().nullable().describe("Its GraphQL, JSON-RPC, AWS, SOAP or gRPC operation"),
  bodyHash: z.string().nullable().describe("SHA-256 of the request's body; null if it was not read to its end"),
  status: z.int().nullable().describe("null when none was sent"),
  grpcStatus: z.int().nullable().describe("The status that ended a gRPC call; null when none was sent"),
  durationMs: z.number().describe("From its arrival to its end"),
  upstreamMs: z.number().nullable().describe("Until the upstream's response head"),
  injectedMs: z.number().describe("Spent in the waits of faults"),
  headMs: z.number().optional()
    .describe("Of a live stream or a WebSocket: until the client got the head. A shared journal does not have it"),
  held: z.string().optional().describe("How long an injected failure was held back, and why"),
  byHand: z.literal(true).optional().describe("A person had the proxy send it, so the verdict does not judge it"),
  reachedUpstream: z.boolean().describe("Whether the upstream may have seen it"),
  outcome: z.enum(["forwarded", "injected", "dropped", "upstream-error", "client-left"]).describe(
    "`forwarded`, `injected` (a fault answered), `dropped` (a fault broke it off), `upstream-error` or `client-left`",
  ),
  spoiled: z.boolean().describe("Whether a fault kept the client from a usable answer"),
  faults: z.array(z.object({
    rule: z.string(),
    fault: z.string(),
    detail: z.string(),
    skipped: z.literal(true).optional().describe("It did not fire, and detail says why"),
  })).describe("Each `{rule, fault, detail}` in order, with `skipped: true` on one that did not fire"),
  requestHeaders: headers.describe("As the client sent them, without the lane's header or cookie"),
  responseHeaders: headers.describe("As the client got them, with a failed gRPC call's trailers"),
  requestBytes: z.int().nullable().describe("How much of the body was read; null in an entry of an older release"),
  responseBytes: z.int().nullable().describe("How much of the body was sent, compressed if it was"),
  websocket: z.object({
    open: z.boolean(),
    closedBy: z.enum(["client", "upstream", "fault", "proxy"]).optional().describe("Who began to close it"),
    closeCode: z.int().optional().describe(
      "Of that close frame: 1005 if it had no code, and 1006 if there was no frame",
    ),
    fromClient: transfer,
    toClient: transfer,
  }).optional()
    .describe("What has followed an upgrade: `open`, `closedBy`, `closeCode`, and what has passed each way"),
  tcp: z.object({
    connection: z.int().describe("The same for the exchanges of one connection"),
    error: z.string().optional().describe("Why the upstream failed"),
  }).optional().describe("Of an exchange with a TCP service, whose method is `SEND`, or `PUSH` if the server began it"),
});

const capturedBody = z.object({
  text: z.string().optional(),
  base64: z.string().optional().describe("In place of `text`, for a body that is not text"),
  size: z.int().describe("Of the whole body, in bytes. One that is `truncated` is measured as it was sent"),
  truncated: z.boolean(),
  note: z.string().optional().describe("What is wrong with it, or why it is not all here"),
}).nullable().describe("Decompressed and redacted; null if there is none, or bodies are not captured");

const bodies = z.object({ requestBody: capturedBody, responseBody: capturedBody });

export const entryDetail = entry.extend(bodies.shape);

const openEntry = entry.pick({
  at: true,
  lane: true,
  version: true,
  host: true,
  service: true,
  scheme: true,
  intercepted: true,
  protocol: true,
  method: true,
  path: true,
  query: true,
  operation: true,
  status: true,
  faults: true,
  tcp: true,
}).extend({
  id: z.int().describe("Its own, and not the one that it will have in the journal"),
  state: z.enum(["paused", "held", "upstream", "streaming", "silenced"]).describe(
    "It waits for a person, in the fault `heldBy`, or for the upstream; is sending its body; or a rule lets nothing pass",
  ),
  ageMs: z.number(),
  heldBy: z.object({ rule: z.string(), fault: z.string() }).nullable(),
  fromClient: transfer,
  toClient: transfer,
});

const connections = z.object({
  service: z.string(),
  total: z.int(),
  listed: z.array(z.object({
    id: z.int(),
    ageMs: z.number(),
    exchanges: z.int(),
    fromClient: z.int().describe("Bytes"),
    toClient: z.int(),
    tls: z.boolean(),
    silenced: z.boolean().describe("Whether a hang lets nothing more pass"),
  })).describe("The first 50"),
});

export const openPage = z.object({
  entries: z.array(openEntry),
  total: z.int(),
  connections: z.array(connections).optional().describe("Those that are open to each TCP service, if there is any"),
});
export const openDetail = openEntry.extend({ requestHeaders: headers, responseHeaders: headers, ...bodies.shape });

export const done = z.object({ ok: z.literal(true) });

export const journal = z.object({
  entries: z.array(entry),
  cursor: z.string().describe("Pass it as `after` to get what follows"),
  dropped: z.int().describe("Entries that were evicted before they could be given"),
});

export const stats = z.object({
  version: z.int(),
  requests: z.int(),
  rules: z.array(ruleSummary.extend({
    matched: z.int(),
    fired: z.int(),
    window: z.object({
      open: z.boolean(),
      changesInMs: z.number().nullable().describe("Until it closes or opens; null if it never will"),
    }).optional().describe("Its time window now, if it has one and is switched on"),
  })),
});

export const finding = z.object({
  kind: z.enum([
    "duplicate-write",
    "ignored-retry-after",
    "no-backoff",
    "too-many-attempts",
    "no-timeout",
    "retried-permanent-error",
    "no-jitter",
  ]),
  service: z.string().nullable().describe("The service that was called; null for the config's `target`"),
  message: z.string(),
  site: z.string().optional().describe("Under `run`: the line that made the call, such as `app/billing.py:42`"),
  test: z.string().optional().describe("Under `run`: the test that it was made for"),
  fix: z.string().describe("What to change in the client"),
  count: z.int().describe("How many times it happened"),
  entries: z.array(z.int()).describe("Ids of journal entries: the first 100"),
});

export const verdict = z.object({ ok: z.boolean(), findings: z.array(finding), warnings: z.array(z.string()) });

export const reset = z.object({ ok: z.literal(true), version: z.int() });

const versionEvent = z.object({ lane, version: z.int(), at: instant, seed, target: z.string().nullable() });

export const presets = z.object({
  presets: z.array(z.object({ name: z.string(), description: z.string(), yaml: z.string() })),
});

const jsonSchema = z.record(z.string(), z.unknown());

export const catalog = z.object({
  faults: z.array(z.object({
    name: z.string(),
    description: z.string(),
    example: z.unknown(),
    schema: jsonSchema,
    onTcp: z.object({ without: z.array(z.string()).readonly().optional() }).optional()
      .describe("Set if it applies to a TCP service, without those options"),
  })),
  when: jsonSchema,
  tcpConditions: z.array(z.string()).readonly().describe("The keys of `when` that apply to a TCP service"),
  verdict: jsonSchema,
  services: jsonSchema,
  stubs: jsonSchema,
  capture: jsonSchema,
});

export type Refusal = z.output<typeof refusal>;
export type Reloaded = z.output<typeof reloaded>;
export type Validated = z.output<typeof validated>;
export type RuleSummary = z.output<typeof ruleSummary>;
export type Health = z.output<typeof health>;
export type CurrentConfig = z.output<typeof currentConfig>;
export type Version = z.output<typeof version>;
export type FileStatus = z.output<typeof fileStatus>;
export type Loss = z.output<typeof loss>;
export type Lost = z.output<typeof lost>;
export type Saved = z.output<typeof saved>;
export type LaneSummary = z.output<typeof laneSummary>;
export type Entry = z.output<typeof entry>;
export type Transfer = z.output<typeof transfer>;
export type CapturedBody = NonNullable<z.output<typeof capturedBody>>;
export type EntryBodies = z.output<typeof bodies>;
export type EntryDetail = z.output<typeof entryDetail>;
export type OpenEntry = z.output<typeof openEntry>;
export type OpenPage = z.output<typeof openPage>;
export type OpenDetail = z.output<typeof openDetail>;
export type JournalPage = z.output<typeof journal>;
export type Stats = z.output<typeof stats>;
export type Finding = z.output<typeof finding>;
export type Verdict = z.output<typeof verdict>;
export type VersionEvent = z.output<typeof versionEvent>;
export type Catalog = z.output<typeof catalog>;
export type Preset = z.output<typeof presets>["presets"][number];
