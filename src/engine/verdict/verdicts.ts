import { setImmediate as nextTurn } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import type { Finding, Verdict } from "../../base/api.ts";
import type { Call } from "../../rules/calls/call.ts";
import type { LaneLog } from "../journal/journal.ts";
import type { Observer } from "../journal/observer.ts";
import type { TrafficRecord } from "../journal/record.ts";
import type { VerdictRules } from "../../rules/rule_set/verdict_rules.ts";
import type { InLane } from "../store/recorder.ts";
import type { Snapshot } from "../snapshot.ts";
import type { Traffic } from "../store/store.ts";
import { isFromClient, isSuspect, toAttempt, waitedTooLong } from "./attempt.ts";
import { noTimeout, waitedWords } from "./checks/no_timeout.ts";
import { callNameOf, type Findings, toFinding } from "./findings.ts";
import { Judge, type OpenCalls } from "./judge.ts";
import { Sharing } from "./sharing.ts";
import { lostInstanceWarnings, ruleWarnings, trafficWarnings, unjudgedWarnings } from "./warnings.ts";
import { TCP } from "../../base/shared/tcp_url.ts";

/** How much is kept of calls that have gone wrong, in all lanes: about 20,000 calls, or this many attempts. */
const BUDGET = 120_000;

/** How long judging may go on before traffic gets a turn. */
const SLICE_MS = 2;

interface Judged extends InLane {
  readonly verdictRules: VerdictRules;
  readonly waitedMs: number;
  readonly link: { readonly byHand?: true; readonly protocol: string | null };
  readonly ended: boolean;
  readonly startedAt: number;
  describeCall(): Call;
}

/** The verdicts of one instance's lanes. */
export class Verdicts implements Observer<Judged> {
  /** Called with a judge whose journal has been cleared, or whose lane has ended. */
  onRetire?: (judge: Judge, isLanesEnd: boolean) => void;
  readonly #traffic: Traffic;
  readonly #rulesOf: (lane: string) => VerdictRules | undefined;
  readonly #judges = new WeakMap<LaneLog, Judge>();
  readonly #sharing?: Sharing;
  /** Requests that a fault may be holding. A client with no timeout never lets them end. */
  readonly #held = new Set<Judged>();
  readonly #open: OpenCalls = new LRUCache({
    maxSize: BUDGET,
    disposeAfter: (judge, history, why) => why === "evict" && judge.evict(history),
  });

  constructor(traffic: Traffic, rulesOf: (lane: string) => VerdictRules | undefined) {
    this.#traffic = traffic;
    this.#rulesOf = rulesOf;
    this.#sharing = traffic.findings && new Sharing(traffic, traffic.findings, (log) => this.#caughtUp(log));
  }

  /** Gives a log a judge. It reads the log, and not the exchanges, so that it also sees what other instances served. */
  follow(log: LaneLog, since = 0): void {
    const judge = new Judge(log, since, this.#open, () => this.#rulesOf(log.lane));
    const close = (isLanesEnd = true): void => {
      this.onRetire?.(judge, isLanesEnd);
      judge.close();
    };
    const clear = (at: number): void => {
      close(false);
      this.follow(log, at);
    };
    this.#judges.set(log, judge);
    log.reader = { add: (record) => judge.add(record), skip: (count) => judge.skip(count), clear, close };
    for (const record of log.after()) judge.add(record);
  }

  judgeOf(log: LaneLog): Judge {
    return this.#judges.get(log)!;
  }

  onFault(exchange: Judged): void {
    const mayTimeOut = exchange.verdictRules.expect.timeoutMs !== undefined && !exchange.request.websocket;
    if (mayTimeOut && !exchange.ended && exchange.link.protocol !== TCP) this.#held.add(exchange);
  }

  onEnd(exchange: Judged, record: TrafficRecord): void {
    if (this.#held.size > 0) this.#held.delete(exchange);
    if (this.#sharing && isSuspect(record, exchange.verdictRules.expect)) {
      this.#sharing.follow(exchange.snapshot, toAttempt(record).deadline);
    }
  }

  /** Over all instances. */
  async of(snapshot: Snapshot): Promise<Verdict> {
    const lostAt = await this.#traffic.awaitOthers?.() ?? [];
    await this.#traffic.pull(snapshot);
    const counts = await this.#traffic.counts(snapshot);
    const judge = await this.#caughtUp(snapshot.log);
    const [all, unjudged] = [judge.findings(), { ...judge.unjudged }];
    await this.#sharing?.merge(judge, all, unjudged);
    this.#addStillWaiting(judge, all);
    const findings = this.reported(snapshot.info.lane, all);
    const warnings = [
      ...trafficWarnings(judge, snapshot.info.lane),
      ...unjudgedWarnings(unjudged),
      ...lostInstanceWarnings(lostAt, snapshot),
      ...ruleWarnings(snapshot, counts, judge),
    ];
    return { ok: findings.length === 0, findings, warnings };
  }

  /** This instance's findings, all at once, for a judge that is about to go. */
  settle(judge: Judge): Findings {
    for (const _ of judge.catchUp()) continue;
    const findings = judge.findings();
    this.#addStillWaiting(judge, findings);
    return findings;
  }

  /** In order of time, and without those that the lane's config has come to ignore since. */
  reported(lane: string, findings: Findings): Finding[] {
    const rules = this.#rulesOf(lane);
    return [...findings].filter(({ kind, call }) => !call || !rules?.ignores(kind, call))
      .sort((a, b) => (a.entries[0] ?? Infinity) - (b.entries[0] ?? Infinity)).map(toFinding);
  }

  async close(): Promise<void> {
    await this.#sharing?.close();
  }

  async #caughtUp(log: LaneLog): Promise<Judge> {
    const judge = this.judgeOf(log);
    let sliceStart = performance.now();
    for (const _ of judge.catchUp()) {
      if (performance.now() - sliceStart < SLICE_MS) continue;
      await nextTurn();
      sliceStart = performance.now();
    }
    return judge;
  }

  #addStillWaiting({ log, since }: Judge, findings: Findings): void {
    for (const exchange of this.#held) {
      const { id, snapshot, request: { method, url, headers }, waitedMs, verdictRules: { expect } } = exchange;
      if (snapshot.log !== log || exchange.startedAt < since || !waitedTooLong(waitedMs, expect)) continue;
      if (!isFromClient({ byHand: exchange.link.byHand ?? false, requestHeaders: headers.raw, responseHeaders: [] })) {
        continue;
      }
      const { operation, callId } = exchange.describeCall();
      const { service, site: { host }, isIntercepted: intercepted } = exchange.request.addressee;
      const named = { service, host, intercepted, method, url, operation, requestHeaders: headers.raw };
      const call = callNameOf(named, callId ?? -id);
      const what = `${waitedWords(waitedMs, expect.timeoutMs!)}, and is still waiting`;
      findings.add({ kind: noTimeout.kind, call, what, count: 1, entries: [] });
    }
  }
}
