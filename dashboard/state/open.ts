// The requests that have not ended.
import { batch, computed, effect, signal } from "@preact/signals";
import type { OpenEntry, OpenPage } from "../../src/base/api.ts";
import { compiled, entries, selected } from "./journal.ts";

/** Most requests end sooner, and would only make the list flicker. */
const LISTED_AFTER_MS = 400;
const TICK_MS = 200;
const NOTHING: OpenPage = { entries: [], total: 0 };

const page = signal(NOTHING);
const now = signal(performance.now());
/** By this page's clock, since the proxy's may differ. */
const arrivals = new WeakMap<object, number>();

/** As it was last heard of, so that its details outlast it. */
export const selectedOpen = signal<OpenEntry>();

export const pausedRequests = computed(() => page.value.entries.filter(({ state }) => state === "paused"));
export const connections = computed(() => page.value.connections ?? []);
export const unlisted = computed(() => page.value.total - page.value.entries.length);
const lasting = computed(() => page.value.entries.filter((entry) => ageOf(entry) >= LISTED_AFTER_MS));
export const hasOpen = computed(() => pausedRequests.value.length + lasting.value.length > 0);

/** No filter hides one that waits for the user. */
export const openRows = computed(() => {
  const { test } = compiled.value;
  return [
    ...pausedRequests.value,
    ...lasting.value.filter((entry) => entry.state !== "paused" && (!test || test(entry))),
  ];
});

export function ageOf(entry: { ageMs: number }): number {
  return Math.max(entry.ageMs, now.value - arrivals.get(entry)!);
}

export function isOpen({ id }: OpenEntry): boolean {
  return page.value.entries.some((entry) => entry.id === id);
}

export function setOpen(next = NOTHING): void {
  const aging = [...next.entries, ...next.connections?.flatMap(({ listed }) => listed) ?? []];
  for (const entry of aging) arrivals.set(entry, performance.now() - entry.ageMs);
  batch(() => {
    page.value = next;
    selectedOpen.value = next.entries.find(({ id }) => id === selectedOpen.value?.id) ?? selectedOpen.value;
  });
}

export function watchOpen(): void {
  const { title } = document;
  const isAging = (): boolean => [page.value, ...connections.value].some(({ total }) => total > 0);
  setInterval(() => isAging() && (now.value = performance.now()), TICK_MS);
  // The app is in another tab, and would just seem to hang.
  const waiting = computed(() => pausedRequests.value.length);
  effect(() => void (document.title = waiting.value > 0 ? `(${waiting.value} paused) ${title}` : title));
  effect(() => void (selected.value && (selectedOpen.value = undefined)));
  // The details follow a request into the journal, where it has another id.
  effect(() => {
    const open = selectedOpen.value;
    if (!open || isOpen(open)) return;
    const same = entries.value.filter((entry) =>
      entry.at === open.at && entry.method === open.method && entry.path === open.path && entry.query === open.query
    );
    if (same.length === 1) selected.value = same[0];
  });
}
