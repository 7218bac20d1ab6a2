import type { Finding, Stats } from "../base/api.ts";
import { holdsGeneratedId } from "../base/shared/path_segments.ts";
import type { Instance } from "../instance.ts";
import type { LaneLog } from "../engine/journal/journal.ts";
import type { Observer } from "../engine/journal/observer.ts";
import { isFaulted, type TrafficRecord, weigh } from "../engine/journal/record.ts";
import { redactUrl } from "../base/redact/redact.ts";
import type { Exchange } from "../engine/proxy/exchange.ts";
import { statsOf } from "../rules/rule_set/stats.ts";
import type { Snapshot } from "../engine/snapshot.ts";
import { DEFAULT_LANE } from "../base/default_lane.ts";
import { Findings } from "../engine/verdict/findings.ts";
import type { Judge } from "../engine/verdict/judge.ts";
import { noneUnjudged, type Unjudged, UNJUDGED_REASONS } from "../engine/verdict/unjudged.ts";
import { ruleWarnings, trafficWarnings, unjudgedWarnings } from "../engine/verdict/warnings.ts";
import { idleServices } from "./advice.ts";

/** The most that is kept of a run's records, when they are asked for. */
const RECORD_BYTES = 128 * 1024 * 1024;

export interface LaneReport {
  lane: string;
  seed: string | number;
  /** Over all its versions; `stats` are of the last. */
  requests: number;
  /** Those that reached the upstream or met a fault. */
  tested: number;
  /** Those on which a fault fired. */
  faulted: number;
  stats: Stats;
  findings: Finding[];
  warnings: string[];
  /** A request whose random draws another run will not repeat, because its URL holds a generated id. */
  unrepeatable?: string;
  /** Whether what fires depends on when requests arrive. */
  isTimed: boolean;
}

export interface LaneRecord {
  lane: string;
  record: TrafficRecord;
}

interface LaneState extends Pick<LaneReport, "requests" | "tested" | "faulted" | "unrepeatable"> {
  snapshot: Snapshot;
  /** The tallies of this version from before each reset. */
  earlier: Float64Array[];
  findings: Findings;
  unjudged: Unjudged;
}

/** Remembers a whole run. Tests clear journals, reset and delete lanes as they go, and what those saw counts too. */
export class LaneReports implements Observer<Exchange> {
  /** In order of completion. */
  readonly records: LaneRecord[] = [];
  /** How many more there were. */
  recordsLeftOut = 0;
  readonly #instance: Instance;
  readonly #live = new Map<LaneLog, LaneState>();
  readonly #ended: LaneReport[] = [];
  readonly #called = new Set<string | null>();
  /** A WebSocket is recorded when it opens, and its faults may fire later or never. */
  readonly #unfaultedSockets = new WeakSet<Exchange>();
  #recordBytes: number;

  constructor(instance: Instance, { keepRecords = false }) {
    this.#instance = instance;
    this.#recordBytes = keepRecords ? RECORD_BYTES : 0;
    instance.observers.push(this);
    instance.lanes.onSwap.push((snapshot) => this.#swapped(snapshot));
    instance.verdicts.onRetire = (judge, isEnd) => this.#retire(judge, isEnd);
  }

  onFault(exchange: Exchange): void {
    const state = this.#live.get(exchange.snapshot.log);
    if (state && this.#unfaultedSockets.delete(exchange)) state.faulted++;
  }

  onEnd(exchange: Exchange, record: TrafficRecord): void {
    const { snapshot, lane, seed } = exchange;
    if ((this.#recordBytes -= weigh(record)) > 0) this.records.push({ lane, record });
    else this.recordsLeftOut++;
    this.#called.add(record.service);
    const state = this.#live.get(snapshot.log);
    if (!state) return;
    state.requests++;
    if (isFaulted(record)) state.faulted++;
    else if (record.socket) this.#unfaultedSockets.add(exchange);
    state.tested += Number(isFaulted(record) || record.reachedUpstream);
    if (seed !== undefined && !state.unrepeatable && holdsGeneratedId(record.url)) {
      state.unrepeatable = `${record.method} ${redactUrl(record.url).slice(0, 200)}`;
    }
  }

  /** Call it once. The default rules come first. */
  finish(): LaneReport[] {
    const [main, ...named] = this.#live.keys();
    // The default rules come last, since they need no traffic of their own where lanes have had some.
    for (const log of [...named, main]) this.#retire(this.#instance.verdicts.judgeOf(log), true);
    return [this.#ended.pop()!, ...this.#ended];
  }

  #swapped(snapshot: Snapshot): void {
    const state = this.#live.get(snapshot.log);
    if (!state) {
      const counts = { requests: 0, tested: 0, faulted: 0, unjudged: noneUnjudged() };
      return void this.#live.set(snapshot.log, { snapshot, earlier: [], findings: new Findings(), ...counts });
    }
    const isReset = state.snapshot.info.version === snapshot.info.version;
    state.earlier = isReset ? [...state.earlier, state.snapshot.tallies.counts] : [];
    state.snapshot = snapshot;
  }

  #retire(judge: Judge, isEnd: boolean): void {
    const state = this.#live.get(judge.log);
    if (!state) return;
    for (const found of this.#instance.verdicts.settle(judge)) state.findings.add(found);
    for (const reason of UNJUDGED_REASONS) state.unjudged[reason] += judge.unjudged[reason];
    if (!isEnd) return;
    this.#live.delete(judge.log);
    this.#ended.push(this.#report(state, judge));
  }

  #report({ snapshot, earlier, findings, unjudged, ...totals }: LaneState, judge: Judge): LaneReport {
    const { info: { lane, seed, version }, ruleSet, tallies } = snapshot;
    const counts = tallies.counts.map((count, i) => earlier.reduce((sum, before) => sum + before[i], count));
    const needsNoTraffic = lane === DEFAULT_LANE && totals.requests === 0 && this.#ended.length > 0;
    return {
      ...totals,
      lane,
      seed,
      stats: statsOf(version, ruleSet, counts),
      findings: this.#instance.verdicts.reported(lane, findings),
      warnings: [
        ...needsNoTraffic ? [] : trafficWarnings(totals, lane),
        ...lane === DEFAULT_LANE ? idleServices(snapshot.config, this.#called) : [],
        ...unjudgedWarnings(unjudged),
        ...ruleWarnings(snapshot, counts, judge),
      ],
      isTimed: ruleSet.rules.some(({ rule }) => (rule.when?.afterMs ?? rule.when?.forMs) !== undefined),
    };
  }
}
