// Each lane's unapplied edit, which the rule cards and the YAML editor both show.
import { computed, effect, signal } from "@preact/signals";
import { hasToken } from "./api.ts";
import { lane } from "./place.ts";
import { running } from "./proxy.ts";

export interface Draft {
  text: string;
  /** The config that it was made from. Version numbers begin again after a restart, so they cannot stand for it. */
  base: string;
}

const KEY = "chaos-edge-drafts";

const drafts = signal<ReadonlyMap<string, Draft>>(stored());

export const draft = computed(() => drafts.value.get(lane.value));
/** The config that the user sees: the draft, or else the running one. */
export const shownText = computed(() => draft.value?.text ?? running.value?.yaml ?? "");
/** Whether someone else has changed the rules since the draft began. */
export const isBehind = computed(() => !!draft.value && !!running.value && draft.value.base !== running.value.yaml);
export const isReviewing = signal(false);

export function setDraft(next: Draft | undefined, inLane = lane.value): void {
  const all = new Map(drafts.value);
  if (next && next.text !== next.base) all.set(inLane, next);
  else all.delete(inLane);
  drafts.value = all;
}

/** What an edit that begins now starts from. */
export function startingPoint(): Draft {
  return draft.value ?? { text: shownText.value, base: shownText.value };
}

function stored(): Map<string, Draft> {
  try {
    return new Map(JSON.parse(sessionStorage.getItem(KEY) ?? "[]"));
  } catch {
    return new Map();
  }
}

/** A config behind a token stays out of storage, which pages browsed through the proxy can read. */
function store(all: ReadonlyMap<string, Draft>): boolean {
  try {
    sessionStorage.removeItem(KEY);
    if (all.size > 0 && !hasToken()) sessionStorage.setItem(KEY, JSON.stringify([...all]));
    return all.size === 0 || !hasToken();
  } catch {
    return all.size === 0;
  }
}

export function guardDrafts(): void {
  let isSafe = true;
  effect(() => void (isSafe = store(drafts.value)));
  addEventListener("beforeunload", (event) => isSafe || event.preventDefault());
  // The running config has become the draft: an answer was lost, or someone made the same change.
  effect(() => {
    if (draft.value && draft.value.text === running.value?.yaml) setDraft(undefined);
  });
}
