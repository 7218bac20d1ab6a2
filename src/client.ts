/**
 * A typed client for the control API. It needs only `fetch`, so it loads in Deno, Bun, Node, Playwright and browsers.
 *
 * @module
 */
import type {
  CurrentConfig,
  Entry,
  EntryDetail,
  Finding,
  Health,
  JournalPage,
  OpenEntry,
  OpenPage,
  Refusal,
  Reloaded,
  Saved,
  Stats,
  Verdict,
} from "./base/api.ts";
import type { ConfigInput, RuleInput } from "./rules/config/input.ts";
import { ControlApi, type JournalFilter } from "./base/shared/control_api.ts";

export type {
  ConfigInput,
  CurrentConfig,
  Entry,
  Finding,
  Health,
  JournalPage,
  Reloaded,
  RuleInput,
  Saved,
  Stats,
  Verdict,
};

export type { EntryDetail, JournalFilter, OpenEntry, OpenPage };

/** The default rules or a lane, and their traffic. */
export interface Scope {
  config(): Promise<CurrentConfig>;
  /** Replaces the rules with a config, given as an object or as YAML. */
  reload(config: ConfigInput | string, options?: { ifVersion?: number }): Promise<Reloaded>;
  journal(filter?: JournalFilter): Promise<JournalPage>;
  /** One entry of the journal, with its bodies. */
  entry(id: number): Promise<EntryDetail>;
  /** The requests that have not ended. */
  open(): Promise<OpenPage>;
  /** Lets one that a `pause` holds go on, through one fault if that is given. `id` is from `open`. */
  release(id: number, fault?: RuleInput): Promise<void>;
  clearJournal(): Promise<void>;
  /** Empties the journal and the verdict, and restarts every count, draw and time window. */
  reset(): Promise<void>;
  stats(): Promise<Stats>;
  verdict(): Promise<Verdict>;
  /** Throws a `VerdictError` if there are findings; with `strict`, also for warnings, such as a rule that never fired. */
  assertVerdict(options?: { strict?: boolean }): Promise<Verdict>;
}

export interface Lane extends Scope, AsyncDisposable {
  readonly id: string;
  /** The base URL for the client under test. It has no slash at its end. */
  readonly url: string;
  /** The other way in, for a client whose base URL cannot hold a path. */
  readonly headers: Record<string, string>;
  delete(): Promise<void>;
}

export interface Client extends Scope {
  health(): Promise<Health>;
  /** Writes the default rules to the config file that the proxy was started with. */
  save(): Promise<Saved>;
  /** Makes a lane, with an id of its own unless one is given. */
  lane(config?: ConfigInput | string, options?: { id?: string }): Promise<Lane>;
}

/** The proxy refused a control request. */
export class ControlError extends Error {
  override readonly name = "ControlError";
  readonly status: number;
  readonly issues: Refusal["issues"];

  constructor(status: number, { error, issues }: Omit<Refusal, "ok">) {
    super(`chaos-edge answered ${status}: ${error}`);
    this.status = status;
    this.issues = issues;
  }
}

export class VerdictError extends Error {
  override readonly name = "VerdictError";
  readonly verdict: Verdict;

  constructor(verdict: Verdict) {
    const found = verdict.findings.map(({ kind, message, fix }) => `${kind}: ${message}\n    ${fix}`);
    const lines = [...found, ...verdict.warnings];
    super(["The client failed its chaos verdict:", ...lines].join("\n  "));
    this.verdict = verdict;
  }
}

/** `url` is the proxy's, or its control port's. Nothing is sent until a method is called. */
export function connect(url: string | URL, { token }: { token?: string } = {}): Client {
  if (!/^https?:\/\//.test(String(url))) throw new TypeError(`Expected the proxy's URL, but received ${url}`);
  const base = `${String(url).replace(/\/+$/, "")}/_chaos/`;

  const api = new ControlApi(async (route, request) => {
    if (token) request.headers.authorization = `Bearer ${token}`;
    const response = await fetch(base + route, request);
    const isJson = response.headers.get("content-type")?.startsWith("application/json");
    if (response.ok && (isJson || response.status === 204)) return response;
    const answer = await (isJson ? response.json() : response.text());
    throw new ControlError(
      response.status,
      answer.error ? answer : { error: `${base} is not its control API`, issues: [] },
    );
  });

  return {
    ...scopeOf(api),
    health: () => api.health(),
    save: () => api.save(),
    async lane(config = {}, { id = randomId() } = {}): Promise<Lane> {
      const { url } = await api.putLane(id, config);
      const remove = (): Promise<void> =>
        api.deleteLane(id).catch((error) => {
          if (error.status !== 404) throw error;
        });
      const dispose: typeof Symbol.asyncDispose = Symbol.asyncDispose ?? Symbol.for("Symbol.asyncDispose");
      const headers = { "x-chaos-lane": id };
      return { ...scopeOf(api, id), id, url: url!, headers, delete: remove, [dispose]: remove } as Lane;
    },
  };
}

function scopeOf(api: ControlApi, lane?: string): Scope {
  return {
    config: () => api.config(lane),
    reload: (config, { ifVersion } = {}) =>
      lane === undefined ? api.reload(lane, config, ifVersion) : api.putLane(lane, config, ifVersion),
    journal: (filter) => api.journal(lane, filter),
    entry: (id) => api.entry(lane, id),
    open: () => api.open(lane),
    release: (id, fault = {}) => api.release(id, typeof fault === "string" ? { [fault]: {} } : fault),
    clearJournal: () => api.clearJournal(lane),
    reset: () => api.reset(lane),
    stats: () => api.stats(lane),
    verdict: () => api.verdict(lane),
    async assertVerdict({ strict = false } = {}): Promise<Verdict> {
      const result = await api.verdict(lane);
      if (!result.ok || strict && result.warnings.length > 0) throw new VerdictError(result);
      return result;
    },
  };
}

/** `crypto.randomUUID` is missing on pages that are not served securely. */
function randomId(): string {
  return `lane-${[...crypto.getRandomValues(new Uint32Array(2))].map((part) => part.toString(36)).join("")}`;
}
