// The traffic that the page holds, and what the user has done to the view of it.
import { batch, computed, effect, signal } from "@preact/signals";
import type { Entry, JournalPage } from "../../src/base/api.ts";
import { Series } from "../charts/series.ts";
import { compileFilter, type Scope, SCOPES, withoutField } from "../traffic/filter.ts";

export const CAPACITY = 10_000;
/** However fast batches come, the page draws no more often than this. */
const DRAW_MS = 100;

const FILTER_KEY = "chaos-edge-filter";

export const series = new Series();
export const entries = signal<readonly Entry[]>([]);
export const received = signal(0);
/** Requests that the proxy evicted before this page could read them. */
export const missed = signal(0);
export const paused = signal<{ entries: readonly Entry[]; received: number }>();
export const filter = signal("");
export const scope = signal<Scope>("all");
/** The entry itself, so that its details outlast its row. */
export const selected = signal<Entry>();

export const listed = computed(() => paused.value?.entries ?? entries.value);
export const compiled = computed(() => compileFilter(filter.value, scope.value));
export const rows = computed(() => compiled.value.test ? listed.value.filter(compiled.value.test) : listed.value);

let waiting: Entry[] = [];
let arrived = 0;

export function addTraffic(page: JournalPage): void {
  if (page.dropped > 0) missed.value += page.dropped;
  if (page.entries.length === 0) return;
  series.add(page.entries);
  if (waiting.length === 0) setTimeout(draw, DRAW_MS);
  arrived += page.entries.length;
  // A hidden tab's timers may be a minute apart.
  waiting = waiting.concat(page.entries).slice(-CAPACITY);
}

function draw(): void {
  batch(() => {
    entries.value = entries.value.concat(waiting).slice(-CAPACITY);
    received.value += arrived;
  });
  [waiting, arrived] = [[], 0];
}

export function resetTraffic(to: Entry[]): void {
  [waiting, arrived] = [[], 0];
  series.clear();
  series.add(to);
  batch(() => {
    entries.value = to;
    received.value = to.length;
    missed.value = 0;
    paused.value = selected.value = undefined;
  });
}

/** A WebSocket's entry changes until it closes, and a TCP exchange's while its answer goes on. */
export function reviseTraffic(revised: readonly Entry[]): void {
  const byId = new Map(revised.map((entry) => [entry.id, entry]));
  draw();
  batch(() => {
    entries.value = entries.value.map((old) => {
      const entry = byId.get(old.id);
      if (entry) series.revise(old, entry);
      return entry ?? old;
    });
    selected.value &&= byId.get(selected.value.id) ?? selected.value;
  });
}

/** The journal was emptied, from this page or any other. */
export function clearTraffic(upTo: number): void {
  resetTraffic([...entries.value, ...waiting].filter(({ id }) => id > upTo));
  forgetIds();
}

/** For when the entries that a filter names by id are gone for good. */
export function forgetIds(): void {
  filter.value = withoutField(filter.value, "id");
}

/** Keeps the filter over a reload of this tab. */
export function keepFilter(): void {
  try {
    const kept = JSON.parse(sessionStorage.getItem(FILTER_KEY) ?? "{}");
    filter.value = String(kept.text ?? "");
    if (Object.hasOwn(SCOPES, kept.scope)) scope.value = kept.scope;
    effect(() => {
      if (filter.value === "" && scope.value === "all") sessionStorage.removeItem(FILTER_KEY);
      else sessionStorage.setItem(FILTER_KEY, JSON.stringify({ text: filter.value, scope: scope.value }));
    });
  } catch {
    // Where storage is blocked, the filter lasts as long as the page.
  }
}

export function togglePause(): void {
  paused.value = paused.value ? undefined : { entries: entries.value, received: received.value };
}

/** Narrows the table to what `text` finds among all the traffic held. */
export function showOnly(text: string, open?: number): void {
  batch(() => {
    paused.value = undefined;
    scope.value = "all";
    filter.value = text;
    selected.value = entries.value.find(({ id }) => id === open);
  });
}
