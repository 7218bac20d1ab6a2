import type { Entry } from "../api.ts";
import type { UpstreamOptions } from "../config/schema.ts";
import { ClientLeft } from "../http/failures.ts";
import { HeaderList } from "../http/header_list.ts";
import { isLive } from "../http/media_type.ts";
import type { ProxiedRequest, Reply } from "../http/message.ts";
import type { Note, TrafficRecord } from "../journal/record.ts";
import { type Ending, inviteBody, type Link, type Watcher } from "../listeners/link.ts";
import type { Snapshot } from "../store/snapshot.ts";
import type { Caller, Target } from "../upstream/call.ts";
import type { LaneChoice } from "./lane_choice.ts";
import { EMPTY_BODY_HASH, RequestBody } from "./request_body.ts";
import type { Services } from "./services.ts";
import { after } from "./timer.ts";
import { wallClock } from "./wall_clock.ts";

/** A pause in a live stream that is longer than this is a stall. */
const STALL_MS = 500;

const NONE: readonly never[] = [];

/** One proxied request from arrival to end. Whatever it holds open is released by `end`, however that comes. */
export class Exchange implements Watcher, Caller {
  readonly services: Services;
  readonly link: Link;
  /** Captured once, so a reload never changes a request in flight. */
  readonly snapshot: Snapshot;
  readonly request: ProxiedRequest;
  /** By `performance.now()`. */
  readonly arrived: number;
  readonly basePath: string;
  readonly body: RequestBody | null;
  target: Target;
  readonly upstream: UpstreamOptions | undefined;

  ended = false;
  /** A note for each fault that ran, in order. */
  notes: Note[] | undefined;
  /** The reply whose head was handed to the client. */
  sent: Reply | undefined;
  reachedUpstream = false;
  readsOn = false;
  upstreamMs: number | null = null;
  /** Whether a fault has made the reply useless, and whether one is set to. */
  spoiled = false;
  mayBeSpoiled = false;
  /** The hash of the key by which a fault told this client from others; 0 if none did. */
  client = 0;
  /** Whether a count had to be made without the shared store. */
  countedLocally = false;
  endSpan: ((record: TrafficRecord) => void) | undefined;

  readonly #received: readonly string[];
  #releases: (() => void)[] | undefined;
  /** The waits under way, and how long each is. */
  #sleeping: Map<() => void, number> | undefined;
  #injectedMs = 0;
  #recorded = false;

  constructor(services: Services, link: Link, choice: LaneChoice, snapshot: Snapshot, arrived: number) {
    const { method, headers, ip, websocket } = link;
    const body = link.takeBody();
    // A lane with no target of its own follows the default's, and the options for reaching it.
    const addressed = snapshot.target ? snapshot : services.rules.current;
    this.services = services;
    this.link = link;
    this.snapshot = snapshot;
    this.body = body && new RequestBody(body, () => inviteBody(link));
    this.request = { method, url: choice.url, headers, body: this.body, ip, websocket };
    this.basePath = choice.basePath;
    this.target = addressed.target!;
    this.upstream = snapshot.config.upstream ?? addressed.config.upstream;
    this.arrived = arrived;
    this.#received = headers.raw;
  }

  /** A header as the client sent it. */
  received(name: string): string | undefined {
    return new HeaderList(this.#received).get(name);
  }

  sleep(ms: number): Promise<void> {
    if (this.ended) return Promise.reject(new ClientLeft());
    const sleeping = this.#sleeping ??= new Map();
    const start = performance.now();
    return new Promise((resolve, reject) => {
      const wake = (): void => {
        cancel?.();
        sleeping.delete(wake);
        this.#injectedMs += performance.now() - start;
        if (this.ended) reject(new ClientLeft());
        else resolve();
      };
      const cancel = ms === Infinity ? undefined : after(ms, wake);
      sleeping.set(wake, ms);
    });
  }

  onEnd(release: () => void): void {
    if (this.ended) release();
    else if (this.#releases) this.#releases.push(release);
    else this.#releases = [release];
  }

  inform(status: number, headers: readonly string[]): void {
    // The client has had its 100, and an early hint would be a byte of response ahead of a fault that promises none.
    if (status !== 100 && !this.ended && !this.notes?.some(({ state }) => state === "waiting")) {
      this.link.inform(status, headers);
    }
  }

  trailers(): readonly string[] {
    return this.link.trailers();
  }

  discardBody(): void {
    this.body?.discard(Infinity).catch(() => {});
  }

  upgraded(): void {
    this.#record("complete");
  }

  end(ending: Ending): void {
    if (this.ended) return;
    this.ended = true;
    this.readsOn = ending === "complete" && this.sent?.source === "upstream";
    if (ending === "cut" || ending === "left" && this.#wasHeld()) this.spoiled = true;
    this.#sleeping?.forEach((_, wake) => wake());
    for (const release of this.#releases ?? []) release();
    for (const note of this.notes ?? []) settle(note, ending);
    this.#record(ending);
  }

  /** Whether a client that has left was kept waiting by a fault, and not by the upstream or by a stream's own pace. */
  #wasHeld(): boolean {
    const waitMs = Math.max(0, ...this.#sleeping?.values() ?? []);
    if (this.sent) return waitMs > (isLive(this.sent.headers) ? STALL_MS : 0);
    return waitMs > 0 || this.#injectedMs > (performance.now() - this.arrived) / 2;
  }

  #record(ending: Ending): void {
    if (this.#recorded) return;
    this.#recorded = true;
    const { sent } = this;
    const now = performance.now();
    const record: TrafficRecord = {
      id: 0,
      start: wallClock(this.arrived, now),
      durationMs: now - this.arrived,
      upstreamMs: this.upstreamMs,
      injectedMs: this.#injectedMs,
      version: this.snapshot.head.version,
      method: this.request.method,
      url: this.request.url,
      requestHeaders: this.#received,
      responseHeaders: sent?.headers.raw ?? NONE,
      bodyHash: this.body ? this.body.hash : EMPTY_BODY_HASH,
      status: sent?.status ?? null,
      outcome: outcomeOf(ending, sent),
      reachedUpstream: this.reachedUpstream,
      spoiled: this.spoiled || this.reachedUpstream && sent?.source === "fault" && sent.status >= 400,
      notes: this.notes ?? NONE,
      client: this.client,
    };
    this.services.record(this.snapshot, record);
    this.endSpan?.(record);
  }
}

function outcomeOf(ending: Ending, sent: Reply | undefined): Entry["outcome"] {
  if (ending === "left") return "client-left";
  if (ending === "cut") return "dropped";
  if (ending === "broken" || sent?.source === "proxy") return "upstream-error";
  return sent?.source === "fault" ? "injected" : "forwarded";
}

/** A fault that was still to act never will, and says why. */
function settle(note: Note, ending: Ending): void {
  if (note.state !== "waiting" && note.state !== "armed") return;
  if (note.state === "waiting") note.reason = "the request ended before its turn";
  else note.reason = ending === "complete" || note.reason ? note.reason ?? note.detail : "the connection ended first";
  note.state = "skipped";
}
