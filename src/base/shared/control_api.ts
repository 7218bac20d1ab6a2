// Every route of the control API as a typed method. The public client and the dashboard both call the API through this,
// and differ only in how a request is carried.
import type * as api from "../api.ts";

export interface ControlRequest {
  method: string;
  headers: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
}

/** Carries a request to a route under `/_chaos/`, and rejects if it is refused. */
export type Carrier = (route: string, request: ControlRequest) => Promise<Response>;

export interface JournalFilter {
  /** The `cursor` of an earlier page. */
  after?: string;
  limit?: number;
  faulted?: boolean;
  host?: string;
  service?: string;
}

/** With none, or an empty one, the default rules. */
type Lane = string | undefined;

/** As an object, or as YAML. */
type Config = object | string;

interface Options {
  query?: object;
  body?: Config;
  /** The version that a change must follow. */
  ifVersion?: number;
  signal?: AbortSignal;
}

export class ControlApi {
  readonly #carry: Carrier;

  constructor(carry: Carrier) {
    this.#carry = carry;
  }

  health(): Promise<api.Health> {
    return this.#json("GET", "health");
  }

  catalog(): Promise<api.Catalog> {
    return this.#json("GET", "faults");
  }

  presets(): Promise<{ presets: api.Preset[] }> {
    return this.#json("GET", "presets");
  }

  caCertificate(): Promise<Response> {
    return this.#send("GET", "ca.pem");
  }

  config(lane: Lane): Promise<api.CurrentConfig> {
    return this.#json("GET", "config", { query: { lane } });
  }

  validate(lane: Lane, body: Config): Promise<api.Validated> {
    return this.#json("POST", "validate", { query: { lane }, body });
  }

  reload(lane: Lane, body: Config, ifVersion?: number): Promise<api.Reloaded> {
    return this.#json("POST", "reload", { query: { lane }, body, ifVersion });
  }

  versions(lane: Lane): Promise<{ versions: api.Version[] }> {
    return this.#json("GET", "versions", { query: { lane } });
  }

  restore(lane: Lane, version: number, ifVersion?: number): Promise<api.Reloaded> {
    return this.#json("POST", `versions/${version}/restore`, { query: { lane }, ifVersion });
  }

  file(query?: { texts: true }): Promise<api.FileStatus> {
    return this.#json("GET", "file", { query });
  }

  save(ifVersion?: number): Promise<api.Saved> {
    return this.#json("POST", "save", { ifVersion });
  }

  lost(): Promise<api.Lost> {
    return this.#json("GET", "lost");
  }

  reportLost(losses: api.Loss[]): Promise<void> {
    return this.#done("POST", "lost", { body: { losses } });
  }

  dismissLoss(id: string): Promise<void> {
    return this.#done("DELETE", `lost/${encodeURIComponent(id)}`);
  }

  lanes(): Promise<{ lanes: api.LaneSummary[] }> {
    return this.#json("GET", "lanes");
  }

  putLane(id: string, body: Config, ifVersion?: number): Promise<api.Reloaded> {
    return this.#json("PUT", `lanes/${encodeURIComponent(id)}`, { body, ifVersion });
  }

  deleteLane(id: string): Promise<void> {
    return this.#done("DELETE", `lanes/${encodeURIComponent(id)}`);
  }

  journal(lane: Lane, filter?: JournalFilter & { last?: number }, signal?: AbortSignal): Promise<api.JournalPage> {
    return this.#json("GET", "journal", { query: { ...filter, lane }, signal });
  }

  har(lane: Lane): Promise<Response> {
    return this.#send("GET", "journal.har", { query: { lane, bodies: true } });
  }

  entry(lane: Lane, id: number): Promise<api.EntryDetail> {
    return this.#json("GET", `journal/${id}`, { query: { lane } });
  }

  resend(lane: Lane, id: number): Promise<void> {
    return this.#done("POST", `journal/${id}/resend`, { query: { lane } });
  }

  clearJournal(lane: Lane): Promise<void> {
    return this.#done("DELETE", "journal", { query: { lane } });
  }

  events(lane: Lane, after: string | undefined, signal: AbortSignal): Promise<Response> {
    return this.#send("GET", "events", { query: { lane, after }, signal });
  }

  open(lane: Lane): Promise<api.OpenPage> {
    return this.#json("GET", "open", { query: { lane } });
  }

  openEntry(id: number): Promise<api.OpenDetail> {
    return this.#json("GET", `open/${id}`);
  }

  release(id: number, fault: object): Promise<void> {
    return this.#done("POST", `open/${id}/release`, { body: fault });
  }

  sendByHand(lane: Lane, body: { method: string; path: string; service?: string }): Promise<void> {
    return this.#done("POST", "send", { query: { lane }, body });
  }

  stats(lane: Lane): Promise<api.Stats> {
    return this.#json("GET", "stats", { query: { lane } });
  }

  verdict(lane: Lane): Promise<api.Verdict> {
    return this.#json("GET", "verdict", { query: { lane } });
  }

  junit(lane: Lane): Promise<Response> {
    return this.#send("GET", "verdict", { query: { lane, format: "junit" } });
  }

  reset(lane: Lane): Promise<void> {
    return this.#done("POST", "reset", { query: { lane } });
  }

  async #json<Body>(method: string, path: string, options?: Options): Promise<Body> {
    return await (await this.#send(method, path, options)).json();
  }

  async #done(method: string, path: string, options?: Options): Promise<void> {
    await (await this.#send(method, path, options)).text();
  }

  #send(method: string, path: string, { query = {}, body, ifVersion, signal }: Options = {}): Promise<Response> {
    const given = Object.entries(query).filter(([name, value]) => name === "lane" ? value : value !== undefined);
    const search = String(new URLSearchParams(given));
    const headers: Record<string, string> = {};
    if (body !== undefined) {
      headers["content-type"] = typeof body === "string" ? "application/yaml" : "application/json";
    }
    if (ifVersion !== undefined) headers["if-match"] = `"${ifVersion}"`;
    const text = body === undefined || typeof body === "string" ? body : asJson(body);
    return this.#carry(search ? `${path}?${search}` : path, { method, headers, body: text, signal });
  }
}

/** A function goes as its source, for the proxy to accept or refuse; JSON would leave it out in silence. */
function asJson(given: object): string {
  return JSON.stringify(given, (_, value) => typeof value === "function" ? `${value}` : value);
}
