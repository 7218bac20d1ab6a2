// The proxy says what a save of the file has replaced. It cannot remember over a restart, so the page holds its last
// answer, and hands that back.
import { computed, effect, untracked } from "@preact/signals";
import type { Loss, Lost } from "../../src/base/api.ts";
import { merge } from "../config/merge.ts";
import { api } from "./api.ts";
import { now } from "./clock.ts";
import { connection, refresh } from "./connection.ts";
import { lane } from "./place.ts";
import { file, health, lost, running } from "./proxy.ts";
import { store, stored } from "./storage.ts";

const KEY = "chaos-edge-lost";

/** The proxy's answers by instance, until it has taken what they hold. */
const held = stored<Lost>(KEY);

export const losses = computed(() => {
  const current = lane.value ? undefined : running.value;
  return current ? lost.value?.losses.filter((loss) => !isIn(current.yaml, loss)) ?? [] : [];
});

export async function dismiss({ id }: Loss): Promise<void> {
  await api.dismissLoss(id);
  await lost.refresh();
}

export function watchForLosses(): void {
  effect(() => {
    running.value, file.value, health.value;
    // Another tab may deal with one, and a handover may have to be tried again.
    if (lost.value?.losses.length || held.size > 1) now.value;
    if (connection.value === "live") untracked(() => void refresh(lost).then(handOver).catch(() => {}));
  });
  effect(() => {
    if (!lost.value) return;
    held.set(lost.value.instance, lost.value);
    store(KEY, held);
  });
  // One that the rules have caught up with would otherwise be offered again when they next change.
  effect(() => {
    if (lane.value || !running.value || running.value.epoch !== lost.value?.epoch) return;
    // The page may still be showing the very rules that were lost.
    if (running.value.version !== lost.value.version) return;
    for (const loss of lost.value.losses) if (!losses.value.includes(loss)) dismiss(loss).catch(() => {});
  });
}

async function handOver(): Promise<void> {
  const current = lost.value;
  for (const { instance, epoch, losses, atRisk } of [...held.values()]) {
    if (!current || instance === current.instance) continue;
    // With a store the epoch goes on, and so do the rules.
    const gone = atRisk && epoch !== current.epoch ? [...losses, atRisk] : losses;
    if (gone.length > 0) await api.reportLost(gone);
    await lost.refresh();
    held.delete(instance);
    store(KEY, held);
  }
}

function isIn(text: string, { base, yaml }: Loss): boolean {
  return yaml === text || base !== null && merge(base, yaml, text).text === text;
}
