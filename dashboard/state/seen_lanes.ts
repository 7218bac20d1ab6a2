// Each lane's rules as this page last saw them run, which outlast the lane.
import { computed, effect, signal, untracked } from "@preact/signals";
import { lane } from "./place.ts";
import { lanes, running } from "./proxy.ts";
import { store, stored } from "./storage.ts";

const KEY = "chaos-edge-seen";

const seen = signal<ReadonlyMap<string, { text: string }>>(stored(KEY));

export const lastSeenText = computed(() => seen.value.get(lane.value)?.text);

/** Lanes that this page has shown, and that have since expired or were lost in a restart, with their last rules. */
export const goneLanes = computed(() =>
  [...seen.value].filter(([id]) => id && lanes.value?.lanes.every((other) => other.id !== id))
    .map(([id, { text }]) => ({ id, text }))
);

export function forgetLane(id: string): void {
  seen.value = new Map([...seen.value].filter(([other]) => other !== id));
}

export function rememberLanes(): void {
  effect(() => {
    const text = running.value?.yaml;
    untracked(() => {
      if (text !== undefined && lane.value) seen.value = new Map(seen.value).set(lane.value, { text });
    });
  });
  effect(() => void store(KEY, seen.value));
}
