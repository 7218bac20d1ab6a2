// What the proxy last said about itself and the chosen lane.
import { computed, type Signal, signal } from "@preact/signals";
import type {
  Catalog,
  CurrentConfig,
  FileStatus,
  Health,
  LaneSummary,
  Stats,
  Verdict,
  Version,
} from "../../src/base/api.ts";
import type { Preset } from "../../src/base/api.ts";
import { json } from "./api.ts";
import { lane } from "./place.ts";

export interface Remote<Value> {
  readonly value: Value | undefined;
  /** Resolves once `value` is at least as new as this call. */
  refresh(): Promise<void>;
  forget(): void;
}

function remote<Value>(route: string, { perLane = false } = {}): Remote<Value> {
  const held: Signal<Value | undefined> = signal();
  let text = "";
  let asked = 0;
  let shown = 0;
  return {
    get value() {
      return held.value;
    },
    async refresh() {
      const turn = ++asked;
      const body = await json<Value>(route, { query: { lane: perLane ? lane.peek() : undefined } });
      // Answers can overtake each other, or belong to a lane that has been left.
      if (turn < shown) return;
      shown = turn;
      const next = JSON.stringify(body);
      if (next !== text) [text, held.value] = [next, body];
    },
    forget() {
      shown = ++asked;
      [text, held.value] = ["", undefined];
    },
  };
}

export const health = remote<Health>("health");
export const catalog = remote<Catalog>("faults");
export const presets = remote<{ presets: Preset[] }>("presets");
export const lanes = remote<{ lanes: LaneSummary[] }>("lanes");
export const file = remote<FileStatus>("file");
export const running = remote<CurrentConfig>("config", { perLane: true });
export const stats = remote<Stats>("stats", { perLane: true });
export const verdict = remote<Verdict>("verdict", { perLane: true });
export const history = remote<{ versions: Version[] }>("versions", { perLane: true });

export const proxyUrl = computed(() => health.value?.proxyUrl ?? location.origin);
/** Where the chosen lane's traffic goes. */
export const baseUrl = computed(() => proxyUrl.value + (lane.value && `/_chaos/via/${lane.value}`));
export const chaosIsOn = computed(() => running.value?.config.enabled !== false);

export async function ensureCatalog(): Promise<void> {
  if (!catalog.value) await catalog.refresh();
}
