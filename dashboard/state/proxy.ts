// What the proxy last said about itself and the chosen lane.
import { computed, type Signal, signal } from "@preact/signals";
import { api } from "./api.ts";
import { lane } from "./place.ts";
import { isTcpUrl } from "../../src/base/shared/tcp_url.ts";

export interface Remote<Value> {
  readonly value: Value | undefined;
  /** Resolves once `value` is at least as new as this call. */
  refresh(): Promise<void>;
  forget(): void;
}

function remote<Value>(load: () => Promise<Value>): Remote<Value> {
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
      const body = await load();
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

export const health = remote(() => api.health());
export const catalog = remote(() => api.catalog());
export const presets = remote(() => api.presets());
export const lanes = remote(() => api.lanes());
export const file = remote(() => api.file());
export const lost = remote(() => api.lost());
export const running = remote(() => api.config(lane.peek()));
export const stats = remote(() => api.stats(lane.peek()));
export const verdict = remote(() => api.verdict(lane.peek()));
export const history = remote(() => api.versions(lane.peek()));

export const proxyUrl = computed(() => health.value?.proxyUrl ?? location.origin);
/** Where the chosen lane's traffic goes. */
export const baseUrl = computed(() => proxyUrl.value + (lane.value && `/_chaos/via/${lane.value}`));
export const serviceNames = computed(() => health.value?.services.map(({ name }) => name) ?? []);
/** A service that has no port yet is known only by the default rules' config. */
export const tcpServices = computed(() => {
  const configured = running.value?.config.services as Record<string, { target?: string }> | undefined;
  return health.value?.services.filter(({ name, url }) => isTcpUrl(configured?.[name]?.target ?? url))
    .map(({ name }) => name) ?? [];
});
export const chaosIsOn = computed(() => running.value?.config.enabled !== false);

export async function ensureCatalog(): Promise<void> {
  if (!catalog.value) await catalog.refresh();
}
