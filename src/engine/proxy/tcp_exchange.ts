import { Buffer } from "node:buffer";
import type { Reply } from "../../net/http/message.ts";
import type { Ending } from "../../net/listeners/link.ts";
import type { Tally, TcpLink, TcpWatcher } from "../../net/tcp/link.ts";
import type { Call } from "../../rules/calls/call.ts";
import { Content } from "../../rules/calls/content.ts";
import type { MatchedRule } from "../../rules/rule_set/compile.ts";
import { Flow } from "../journal/flow.ts";
import type { FaultResult, TrafficRecord } from "../journal/record.ts";
import type { Delivery } from "./addressee.ts";
import { Exchange, type ProxyParts } from "./exchange.ts";
import { recordOf } from "./to_record.ts";
import type { LaneLog } from "../journal/journal.ts";
import { wallClock } from "../../base/wall_clock.ts";

const NONE: readonly never[] = [];

/** With no parser, nothing tells a read from a write, or a retry from another call. */
const UNKNOWN_CALL: Call = { operation: null, effect: "read", callId: null, keys: NONE };

const NO_LANE = { url: "", basePath: "" };

const UNDER_TLS = "when.body cannot see inside the TLS of this connection";

/** An exchange with a TCP service. Nothing of its bytes is kept, not even a hash, since a log-in is among them. */
export class TcpExchange extends Exchange implements TcpWatcher {
  declare readonly link: TcpLink;
  /** It is made when the answer first pauses, and brought up to date if more comes. */
  #record?: TrafficRecord;
  #cause?: string;
  #isUntouched = false;

  constructor(parts: ProxyParts, link: TcpLink, to: Delivery, arrived: number) {
    super(parts, link, NO_LANE, parts.lanes.default, to, arrived);
    this.request.body = link.message;
    this.requestFlow = new Flow(this.snapshot.log.bodies, 0);
    if (link.message) this.requestFlow.add(link.message);
  }

  get isFaulted(): boolean {
    return this.request.body !== this.link.message || !!this.results?.some(({ state }) => state === "fired");
  }

  get awaitsAnswer(): boolean {
    return !!this.results?.some(({ state }) => state === "waiting");
  }

  /** Whether it is only waiting to see if more comes. */
  get isAnswered(): boolean {
    return this.#record !== undefined && this.link.answer?.pausedAt !== undefined;
  }

  /** For `when.body`, or why that cannot tell. */
  get content(): Content | string {
    const { tcp, lead, message } = this.link;
    if (tcp.hasTls) return UNDER_TLS;
    return new Content(Buffer.concat([lead, message].filter((part) => part instanceof Uint8Array)).toString());
  }

  override get proxy(): undefined {
    return undefined;
  }

  override rules(): readonly MatchedRule[] {
    return this.snapshot.ruleSet.forTcp(this.delivery.service!).rules;
  }

  override describeCall(): Call {
    return UNKNOWN_CALL;
  }

  /** The verdict judges no retries here, so it has no parallel calls to wait for. */
  override hold(): undefined {}

  override sleep(ms: number, by?: FaultResult, onAsleep?: (wake: () => void) => void): Promise<void> {
    const asleep = super.sleep(ms, by, onAsleep);
    if (ms === Infinity && !this.ended) this.link.tcp.silence();
    return asleep;
  }

  override send(reply: Reply): Response {
    if (reply.source === "proxy") {
      this.#cause = new TextDecoder().decode(reply.body as Uint8Array).replace(/^chaos-edge: |\n$/g, "");
      reply.body = null;
    }
    this.#isUntouched = reply.body === this.link.answer;
    return super.send(reply);
  }

  grew(chunk: Uint8Array): void {
    this.requestFlow!.add(chunk);
  }

  answered(): Tally | undefined {
    if (this.ended) return undefined;
    this.record("complete");
    return this.#isUntouched ? tallyOf(this.#record!, this.snapshot.log) : undefined;
  }

  protected override record(ending: Ending): void {
    const earlier = this.#record;
    if (earlier && ending === "complete" && earlier.responseBytes === this.responseFlow!.bytes) {
      // The record shares its results, and a fault that was set to act on more of the answer has now been skipped.
      if (this.ended && this.results?.some(({ state }) => state === "skipped")) this.snapshot.log.revise(earlier);
      return;
    }
    const record = recordOf(this, ending, undefined);
    record.status = record.bodyHash = null;
    record.upstreamStatus = undefined;
    record.responseHeaders = NONE;
    record.cause = this.#cause;
    record.messageBytes = this.link.message?.length;
    if (earlier) {
      return this.snapshot.log.revise(Object.assign(earlier, record, { id: earlier.id, start: earlier.start }));
    }
    this.#record = record;
    for (const observer of this.parts.observers) observer.onEnd?.(this, record);
  }
}

/** An idle connection keeps this, so it holds the record and not the exchange. */
function tallyOf(record: TrafficRecord, log: LaneLog): Tally {
  return (bytes) => {
    record.responseBytes! += bytes;
    record.durationMs = wallClock() - record.start;
    log.revise(record);
  };
}
