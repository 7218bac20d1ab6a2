// Each lane's unapplied edit, which the rule cards and the YAML editor both show.
import { computed, effect, signal } from "@preact/signals";
import type { CurrentConfig } from "../../src/base/api.ts";
import { merge } from "../config/merge.ts";
import { lane } from "./place.ts";
import { running } from "./proxy.ts";
import { store, stored } from "./storage.ts";

export interface Draft {
  text: string;
  /** The config that it was made from. Version numbers begin again after a restart, so they cannot stand for it. */
  base: string;
}

const KEY = "chaos-edge-drafts";

const drafts = signal<ReadonlyMap<string, Draft>>(stored(KEY));

export const draftedLanes = computed(() => [...drafts.value.keys()]);

export const draft = computed(() => drafts.value.get(lane.value));
/** The config that the user sees: the draft, or else the running one. */
export const shownText = computed(() => draft.value?.text ?? running.value?.yaml ?? "");
/** Whether the rules have changed since the draft began. */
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

/** Joins an edit with the draft, which may have begun meanwhile. Gives false, and leaves the draft, if they clash. */
export function keepAsDraft(edit: Draft, inLane: string): boolean {
  const other = drafts.value.get(inLane) ?? edit;
  const { text } = merge(edit.base, edit.text, other.text);
  if (text !== undefined) setDraft({ text, base: other.base }, inLane);
  return text !== undefined;
}

/** What has changed the rules since the draft began. It could have been this user, so it names nobody. */
export function whyBehind({ version, source }: CurrentConfig): string {
  if (version === 1) return lane.value ? "The lane has since been made anew." : "The proxy has since restarted.";
  if (source === "file") return `The config file has since been saved, and is version ${version}.`;
  return source === "restore"
    ? `A restore has since made version ${version}.`
    : `Version ${version} has since been applied.`;
}

export function guardDrafts(): void {
  effect(() => store(KEY, drafts.value));
  // The storage ends with the tab, and a page is not told whether it is being closed or reloaded.
  addEventListener("beforeunload", (event) => drafts.value.size > 0 && event.preventDefault());
  // The running config has become the draft: an answer was lost, or someone made the same change.
  effect(() => {
    if (draft.value && draft.value.text === running.value?.yaml) setDraft(undefined);
  });
}
