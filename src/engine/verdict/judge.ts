import type { LRUCache } from "lru-cache";
import type { LaneLog } from "../journal/journal.ts";
import { type FaultResult, isFaulted, type TrafficRecord } from "../journal/record.ts";
import type { VerdictRules } from "../../rules/rule_set/verdict_rules.ts";
import { isFromClient, isSuspect, toAttempt, waitedTooLong } from "./attempt.ts";
import { CallHistory, type Charge, findingsOf } from "./call_history.ts";
import { CHECKS } from "./checks/list.ts";
import { callNameOf, Findings, firstEntries, type KeptFinding } from "./findings.ts";
import { noneUnjudged, type Unjudged } from "./unjudged.ts";

/** How many calls' last requests are remembered, at least, and how far back a call's healthy ones matter. */
const RECENT_CALLS = 2000;
const LOOK_BACK = { requests: 64, ms: 1000 };

const MAX_SAMPLES = 500;

/** Every lane's open calls, within one budget. Each is kept with its judge, which is told if it is evicted. */
export type OpenCalls = LRUCache<CallHistory, Judge>;

/** Judges one lane's requests as they end, until its journal is cleared. */
export class Judge {
  readonly log: LaneLog;
  version = 0;
  requests = 0;
  /** Those that reached the upstream or met a fault. */
  tested = 0;
  readonly unjudged: Unjudged = noneUnjudged();
  /** By rule, in the newest version that has had traffic: the last fault that could not act. */
  readonly skipped = new Map<string, FaultResult>();
  /** With a shared store: it has seen every record from this id on. */
  seenFrom = 0;
  /** With a shared store: whether it is keeping up with the journal for the sake of a failure that it served. */
  isFollowing = false;
  readonly since: number;
  readonly #budget: OpenCalls;
  readonly #currentRules: () => VerdictRules | undefined;
  #rules?: VerdictRules;
  readonly #open = new Map<number, CallHistory>();
  /** The open calls that have changed since they were last judged, and what was found on the others. */
  readonly #changed = new Set<CallHistory>();
  readonly #provisional = new Map<CallHistory, { findings: KeptFinding[]; samples: Charge[] }>();
  readonly #inDoubt = new WeakSet<CallHistory>();
  readonly #settled = new Findings();
  readonly #samples: Charge[] = [];
  /** The id of each call's last record: two maps, so that the older can be dropped whole. */
  #recent = [new Map<number, number>(), new Map<number, number>()];
  #now = 0;
  #gap = 0;

  /** Requests that arrived before `since` are left out. `currentRules` gives nothing once the lane has gone. */
  constructor(log: LaneLog, since: number, budget: OpenCalls, currentRules: () => VerdictRules | undefined) {
    this.log = log;
    this.since = since;
    this.#budget = budget;
    this.#currentRules = currentRules;
  }

  add(record: TrafficRecord): void {
    if (record.sharedNoFindings) this.unjudged.missed += this.#gap;
    this.#gap = 0;
    if (record.start < this.since) return;
    this.#count(record);
    const rules = this.#rules = this.#currentRules() ?? this.#rules;
    const { callId } = record;
    const history = callId === null ? undefined : this.#open.get(callId);
    if (callId !== null) this.#remember(record, callId);
    if (!rules || !history && !isSuspect(record, rules.expect) || !isFromClient(record)) return;
    if (callId === null) return this.#addUnread(record, rules);
    this.#extend(history ?? this.#begin(record, callId, rules), record, rules);
  }

  skip(count: number): void {
    if (this.isFollowing) this.unjudged.missed += count;
    else this.#gap += count;
    this.seenFrom = this.log.last + count + 1;
  }

  /** Judges the calls that have changed, and yields after each. */
  *catchUp(): Generator<void> {
    for (const history of [...this.#changed]) {
      if (this.#changed.delete(history)) yield this.#judge(history);
    }
  }

  /** As of the last `catchUp`. */
  findings(): Findings {
    const open = [...this.#provisional.values()];
    const all = new Findings(this.#settled, open.flatMap(({ findings }) => findings));
    const samples = this.#samples.concat(open.flatMap((one) => one.samples)).slice(0, MAX_SAMPLES);
    for (const check of CHECKS) {
      const found = check.across?.(samples.filter((sample) => sample.check === check));
      if (!found) continue;
      const entries = firstEntries(found.guilty.flatMap(({ attempts }) => attempts.map(({ id }) => id)));
      all.add({ kind: check.kind, call: found.guilty[0].call, what: found.what, count: found.guilty.length, entries });
    }
    return all;
  }

  /** Judges a call for good, to make room for others. */
  evict(history: CallHistory): void {
    if (history.awaitsRetry(this.#now)) this.unjudged.evicted++;
    this.#settle(history.charges());
    this.#noteDoubt(history);
    this.#open.delete(history.call.id);
    this.#changed.delete(history);
    this.#provisional.delete(history);
  }

  /** Gives its share of the budget back. */
  close(): void {
    for (const history of this.#open.values()) this.#budget.delete(history);
  }

  #count(record: TrafficRecord): void {
    this.requests++;
    this.#now = record.start + record.durationMs;
    if (record.reachedUpstream || isFaulted(record)) this.tested++;
    if (record.version > this.version) this.skipped.clear();
    this.version = Math.max(this.version, record.version);
    for (const result of record.version === this.version ? record.results : []) {
      if (result.state !== "idle" && result.state !== "fired") this.skipped.set(result.rule, result);
    }
  }

  #remember(record: TrafficRecord, callId: number): void {
    const [newer, older] = this.#recent;
    record.earlier = newer.get(callId) ?? older.get(callId) ?? 0;
    if (newer.set(callId, record.id).size > RECENT_CALLS) this.#recent = [new Map(), newer];
  }

  /** The healthy requests just before a call's first failure show how many callers it has. */
  #begin(record: TrafficRecord, callId: number, rules: VerdictRules): CallHistory {
    const history = new CallHistory(callNameOf(record, callId), rules);
    let before = this.log.get(record.earlier);
    for (let n = 0; before && n < LOOK_BACK.requests; n++, before = this.log.get(before.earlier)) {
      if (before.start + before.durationMs < record.start - LOOK_BACK.ms) break;
      if (!isSuspect(before, rules.expect) && isFromClient(before)) history.add(toAttempt(before));
    }
    this.#open.set(callId, history);
    return history;
  }

  #extend(history: CallHistory, record: TrafficRecord, rules: VerdictRules): void {
    history.rules = rules;
    history.add(toAttempt(record));
    if (history.isFull) {
      this.#settle(history.trim());
      // Its provisional findings may now be settled, and must not count twice.
      if (this.#provisional.has(history)) this.#judge(history);
    }
    this.#changed.add(history);
    this.#budget.delete(history);
    this.#budget.set(history, this, { size: history.size });
  }

  /** With no way to find its retry, a request can only be judged by itself. */
  #addUnread(record: TrafficRecord, rules: VerdictRules): void {
    const isAbandoned = record.bodyHash === null && record.outcome === "client-left";
    if (toAttempt(record).failed && !isAbandoned) this.unjudged.unread++;
    if (!waitedTooLong(record.waitedMs, rules.expect)) return;
    const history = new CallHistory(callNameOf(record, -record.id), rules);
    history.add(toAttempt(record));
    this.#settle(history.charges());
  }

  #judge(history: CallHistory): void {
    const charges = history.charges();
    this.#noteDoubt(history);
    const samples = charges.filter(({ check }) => check.across);
    const findings = findingsOf(charges.filter(({ check }) => !check.across));
    if (charges.length > 0) this.#provisional.set(history, { findings, samples });
    else this.#provisional.delete(history);
  }

  #noteDoubt(history: CallHistory): void {
    if (!history.isInDoubt || this.#inDoubt.has(history)) return;
    this.#inDoubt.add(history);
    this.unjudged.crowded++;
  }

  #settle(charges: readonly Charge[]): void {
    for (const found of findingsOf(charges.filter(({ check }) => !check.across))) this.#settled.add(found);
    this.#samples.push(...charges.filter(({ check }) => check.across).slice(0, MAX_SAMPLES - this.#samples.length));
  }
}
