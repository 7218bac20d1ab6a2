import { keepShape } from "../../base/runtime/keep_shape.ts";
import type { Notices } from "../../base/notices.ts";
import { wallClock } from "../../base/wall_clock.ts";
import { BodyWatcher } from "../../rules/calls/body_watcher.ts";
import { type Call, describeCall } from "../../rules/calls/call.ts";
import type { Step } from "../../rules/faults/fault.ts";
import { ClientLeft, type TurnedDown } from "../../net/http/failures.ts";
import { HeaderList } from "../../net/http/header_list.ts";
import type { Addressee, ProxiedRequest, Reply } from "../../net/http/message.ts";
import type { OwnAddresses } from "../../net/http/own_addresses.ts";
import type { Target } from "../../net/http/target.ts";
import type { Flow } from "../journal/flow.ts";
import type { Observed, Observer } from "../journal/observer.ts";
import type { FaultResult, SocketRecord } from "../journal/record.ts";
import type { Lanes } from "../lanes/lanes.ts";
import { type Ending, inviteBody, type Link, type Watcher } from "../../net/listeners/link.ts";
import type { Upstream } from "../../rules/rule_set/upstream.ts";
import type { VerdictRules } from "../../rules/rule_set/verdict_rules.ts";
import type { Ports } from "../ports.ts";
import type { Snapshot } from "../snapshot.ts";
import type { Tracer } from "../telemetry/tracer.ts";
import type { Caller } from "../../net/upstream/transport.ts";
import type { Gap } from "../transports/dead_end.ts";
import type { Tape } from "../transports/recorded.ts";
import type { RemoteHosts } from "../transports/remote_hosts.ts";
import type { Transports } from "../transports/list.ts";
import type { Delivery } from "./addressee.ts";
import type { FailureHold } from "./failure_hold.ts";
import type { LaneChoice } from "./lane_choice.ts";
import { type Metered, meterReply, meterRequest } from "./meters.ts";
import type { OtherHosts } from "./other_hosts.ts";
import { IncomingRequest } from "./request.ts";
import { RequestBody } from "./request_body.ts";
import { closingOf, type Recordable, recordOf } from "./to_record.ts";
import { Waits } from "./waits.ts";
import { isLocal } from "../../net/http/loopback.ts";
import type { Origin } from "../../base/origin.ts";
import type { HttpProxy } from "../../net/upstream/http_proxy.ts";
import type { Line } from "../../net/upstream/line.ts";
import type { MatchedRule } from "../../rules/rule_set/compile.ts";
import { TCP } from "../../base/shared/tcp_url.ts";

/** What the path of a proxied request needs from its instance. */
export interface ProxyParts {
  readonly lanes: Lanes;
  readonly transports: Transports;
  readonly observers: readonly Observer<Exchange>[];
  readonly failureHold: FailureHold;
  readonly ports: Pick<Ports, "main" | "services">;
  readonly addresses: OwnAddresses;
  readonly otherHosts: OtherHosts;
  readonly notices: Notices;
  /** Work that outlives its request, which shutdown gives a moment to finish. */
  readonly detached: Set<Promise<unknown>>;
  /** How much of each body is captured in a lane. */
  bodyBytesFor(snapshot: Snapshot): number;
  now(): number;
  /** Only where probes are at work. It is asked once for each request. */
  readonly originOf?: (link: Link, to: Addressee) => Origin;
  /** Only where probes are at work. It is asked before `originOf`. */
  readonly setAside?: (link: Link, to: Addressee) => Aside | undefined;
  /** Only where this proxy has taken the place of the user's own: the one that their environment has for a site. */
  readonly ownProxyFor?: (site: Target) => HttpProxy | undefined;
  /** Only where a command's calls to all hosts beyond this machine are taken, named or not. */
  readonly remote?: RemoteHosts;
  /** Only while recording. */
  readonly tape?: Tape;
  readonly onGap?: (gap: Gap) => void;
}

/** What becomes of a request that is not watched, such as a page's asset. It meets no rule and no observer. */
export type Aside = "pass" | "cut";

/** A fault that a person has picked for one request. */
export interface ChosenFault {
  name: string;
  step: Step;
}

export interface Pause {
  /** The upstream's, if the pause comes after that. */
  readonly reply: Reply | undefined;
  release(chosen?: ChosenFault): void;
}

let lastId = 0;

/** One proxied request from arrival to end. Whatever it holds open is released by `end`, however that comes. */
export class Exchange implements Observed, Watcher, Caller, Metered, Recordable {
  readonly id: number = ++lastId;
  readonly parts: ProxyParts;
  readonly link: Link;
  /** Captured once, so a reload never changes a request in flight. */
  readonly snapshot: Snapshot;
  readonly request: ProxiedRequest;
  /** Its head and its addressee as the client sent it, whatever rules do to it. */
  readonly received: IncomingRequest;
  /** By `performance.now()`. */
  readonly arrived: number;
  readonly basePath: string;
  readonly body: RequestBody | null;
  /** Where it was bound when it came. A rule may give it another `target`. */
  readonly delivery: Delivery;
  target: Target;
  readonly upstream: Upstream | undefined;
  readonly tracer: Tracer | undefined;
  readonly verdictRules: VerdictRules;
  readonly bodyBytes: number;
  requestFlow: Flow | undefined;
  responseFlow: Flow | undefined;
  pause: Pause | undefined;
  /** Its place among the open ones, for `OpenRequests` to keep. */
  openAt = 0;

  ended = false;
  /** One for each fault that ran, in order. */
  results: FaultResult[] | undefined;
  /** The reply whose head was handed to the client. */
  sent: Reply | undefined;
  /** By `performance.now()`. */
  sentAt = 0;
  reachedUpstream = false;
  /** Whether it has been handed to a transport. */
  isForwarded = false;
  readsOn = false;
  upstreamMs: number | null = null;
  upstreamStatus: number | undefined;
  /** Whether a fault has made the reply useless, and whether one is set to. */
  spoiled = false;
  mayBeSpoiled = false;
  /** The hash of the key by which a fault told this client from others; 0 if none did. */
  client = 0;
  /** Whether a count had to be made without the shared store. */
  countedLocally = false;
  /** The number that its random draws derive from, once it has made one. */
  seed: number | undefined;

  readonly #line: Line | undefined;
  #releases: (() => void)[] | undefined;
  #socket: SocketRecord | undefined;
  #waits: Waits | undefined;

  constructor(parts: ProxyParts, link: Link, choice: LaneChoice, snapshot: Snapshot, to: Delivery, arrived: number) {
    const body = link.takeBody();
    const origin = link.byHand ? undefined : parts.originOf?.(link, to);
    this.parts = parts;
    this.link = link;
    this.snapshot = snapshot;
    this.received = new IncomingRequest(link, to, choice.url, new HeaderList(link.headers.raw), null, origin);
    this.bodyBytes = link.protocol === TCP ? 0 : parts.bodyBytesFor(snapshot);
    this.body = body &&
      new RequestBody(body, new BodyWatcher(this.received.headers), meterRequest(this), () => this.#invite());
    this.request = new IncomingRequest(link, to, choice.url, link.headers, this.body, origin);
    this.basePath = choice.basePath;
    this.delivery = to;
    this.target = to.target;
    this.#line = to.line;
    this.upstream = to.upstream;
    this.tracer = snapshot.tracer ?? parts.lanes.default.tracer;
    this.verdictRules = parts.lanes.verdictRulesOf(snapshot);
    this.arrived = arrived;
    keepShape(this);
  }

  get lane(): string {
    return this.snapshot.info.lane;
  }

  /** The HTTP proxy through which its target is called. The environment's is not used for a configured target on this machine. */
  get proxy(): HttpProxy | undefined {
    const { upstream, target, parts: { ownProxyFor } } = this;
    if (upstream?.proxy || !ownProxyFor || this.line) return upstream?.proxy;
    const { site, isIntercepted } = this.received.addressee;
    const isAskedFor = isIntercepted && target === site;
    return isAskedFor || !isLocal(target.hostname) ? ownProxyFor(target) : undefined;
  }

  /** The client's own connection to the upstream, unless a rule has sent the request elsewhere. */
  get line(): Line | undefined {
    return this.#line?.server.site === this.target ? this.#line : undefined;
  }

  /** The longest that faults have kept the client in silence: before the response's head, or in one pause after it. */
  get waitedMs(): number {
    return this.#waits?.silenceMs ?? 0;
  }

  get waits(): Pick<Waits, "injectedMs" | "heldMs" | "holder"> | undefined {
    return this.#waits;
  }

  /** In ms since the epoch. */
  get startedAt(): number {
    return wallClock(this.arrived, performance.now());
  }

  /** The rules that it is to pass. Throws a `ProxyError` for a path that is too costly to match. */
  rules(): readonly MatchedRule[] {
    return this.snapshot.ruleSet.match(this.request.method, this.request.url);
  }

  /** By as much of the body as has been read. */
  describeCall(): Call {
    return describeCall(this.received, this.body && this.body.seen, this.client, this.verdictRules);
  }

  start(): void {
    for (const observer of this.parts.observers) observer.onStart?.(this);
    this.#line?.begin(this);
    this.link.watch(this);
  }

  fire(result: FaultResult, detail: string): void {
    const isNews = result.state !== "fired";
    result.state = "fired";
    result.detail = detail;
    if (this.#socket && (isNews || this.spoiled !== this.#socket.spoiled)) {
      this.#socket.spoiled = this.spoiled;
      this.snapshot.log.revise(this.#socket);
    }
    if (!isNews) return;
    for (const observer of this.parts.observers) observer.onFault?.(this, result);
  }

  send(reply: Reply): Response {
    this.sent = reply;
    this.sentAt = performance.now();
    this.#waits?.headSent(this.sentAt);
    for (const observer of this.parts.observers) observer.onHead?.(this, reply);
    meterReply(this, reply);
    return this.link.send(reply);
  }

  /** Holds back a failure that a fault has injected, once, for as long as `FailureHold` says. */
  hold(): Promise<void> | undefined {
    if (this.#waits?.heldMs !== undefined || this.ended) return undefined;
    const waits = this.#waits ??= new Waits(this);
    waits.heldMs = this.parts.failureHold.holdMs(this, this.arrived, this.verdictRules.gatherMs);
    return waits.heldMs > 0 ? waits.sleep(waits.heldMs) : undefined;
  }

  /** `onAsleep` is given the means to end the wait early. */
  sleep(ms: number, by?: FaultResult, onAsleep?: (wake: () => void) => void): Promise<void> {
    return this.ended ? Promise.reject(new ClientLeft()) : (this.#waits ??= new Waits(this)).sleep(ms, by, onAsleep);
  }

  onEnd(release: () => void): void {
    if (this.ended) release();
    else if (this.#releases) this.#releases.push(release);
    else this.#releases = [release];
  }

  inform(status: number, headers: readonly string[]): void {
    if (status === 100 && this.line) return this.link.inform(status, headers);
    // The client has had its 100, and an early hint would be a byte of response ahead of a fault that promises none.
    if (status !== 100 && !this.ended && !this.results?.some(({ state }) => state === "waiting")) {
      this.link.inform(status, headers);
    }
  }

  trailers(): readonly string[] {
    return this.link.trailers();
  }

  discardBody(): void {
    this.body?.discard(Infinity).catch(() => {});
  }

  turnedDown({ message }: TurnedDown): void {
    this.parts.notices.add(`could not pass on an answer from ${this.target.origin}: ${message}`);
  }

  upgraded(): void {
    if (this.ended) return;
    this.#socket = { fromClient: this.requestFlow!, toClient: this.responseFlow!, revision: 0, spoiled: this.spoiled };
    this.record("complete");
  }

  end(ending: Ending): void {
    if (this.ended) return;
    this.ended = true;
    this.readsOn = ending === "complete" && this.sent?.source === "upstream";
    // Leaving is how every WebSocket ends, so that is no sign of a fault's doing.
    if (ending === "cut" || ending === "left" && !this.#socket && this.#waits?.holdsClient) this.spoiled = true;
    this.#waits?.wakeAll();
    for (const release of this.#releases ?? []) release();
    for (const result of this.results ?? []) settle(result, ending);
    if (!this.#socket) return this.record(ending);
    this.#socket.closed = closingOf(this, ending);
    this.snapshot.log.revise(this.#socket);
  }

  /** On a line, it is for the upstream to ask for the body. */
  #invite(): void {
    if (!this.line || !this.isForwarded) inviteBody(this.link);
  }

  protected record(ending: Ending): void {
    const record = recordOf(this, ending, this.#socket);
    for (const observer of this.parts.observers) observer.onEnd?.(this, record);
  }
}

/** A fault that was still to act never will, and says why. */
function settle(result: FaultResult, ending: Ending): void {
  if (result.state !== "waiting" && result.state !== "armed") return;
  if (result.state === "waiting") result.reason = "the request ended before its turn";
  else result.reason ??= ending === "complete" ? result.detail : "the connection ended first";
  result.state = "skipped";
}
