// Rules that were running until a save of the file, a restart or a lane's end took them away.
import { computed, effect, signal, untracked } from "@preact/signals";
import type { CurrentConfig, Version } from "../../src/base/api.ts";
import { merge } from "../config/merge.ts";
import { changesInWords } from "../config/summary.ts";
import type { Draft } from "./draft.ts";
import { lane } from "./place.ts";
import { file, history, lanes, running } from "./proxy.ts";
import { store, stored } from "./storage.ts";

/** The rules that were lost, and as `base` the file's rules that they were made from. */
export interface Loss extends Draft {
  cause: "file" | "restart";
}

/** A lane's rules as this page last saw them run. */
interface Seen extends Draft {
  epoch: string;
  loss?: Loss;
  /** The last version that the user was told a save had replaced. */
  told?: number;
}

const KEY = "chaos-edge-seen";

const seen = signal<ReadonlyMap<string, Seen>>(stored(KEY));

export const lastSeenText = computed(() => seen.value.get(lane.value)?.text);
export const loss = computed(() => running.value && seen.value.get(lane.value)?.loss);

/** Lanes that this page has shown, and that have since expired or were lost in a restart, with their last rules. */
export const goneLanes = computed(() =>
  [...seen.value].filter(([id]) => id && lanes.value?.lanes.every((other) => other.id !== id))
    .map(([id, { text }]) => ({ id, text }))
);

export function forgetLane(id: string): void {
  seen.value = new Map([...seen.value].filter(([other]) => other !== id));
}

export function forgetLoss(): void {
  const last = seen.value.get("");
  if (last) seen.value = new Map(seen.value).set("", { ...last, loss: undefined });
}

export function watchForLosses(): void {
  effect(() => {
    const [current, versions, status] = [running.value, history.value?.versions, file.value];
    if (!current) return;
    untracked(() => {
      const { epoch, yaml: text } = current;
      const newest = versions?.at(-1);
      const isWhole = status && newest?.version === current.version && newest.yaml === text;
      const next = lane.value
        ? { epoch, text, base: text }
        : follow(seen.value.get(""), current, isWhole ? versions! : [], status?.savedVersion);
      seen.value = new Map(seen.value).set(lane.value, next);
    });
  });
  effect(() => void store(KEY, seen.value));
}

function follow(last: Seen | undefined, current: CurrentConfig, versions: Version[], saved?: number | null): Seen {
  const { epoch, yaml: text } = current;
  const isOperators = ({ source, version }: Pick<Version, "source" | "version">): boolean =>
    source === "file" || source === "library" || version === saved;
  const baseOf = (version: number): string | undefined =>
    versions.findLast((other) => other.version <= version && isOperators(other))?.yaml;
  const base = isOperators(current) ? text : baseOf(current.version) ?? last?.base ?? "";
  const next: Seen = { ...last, epoch, text, base };

  if (last && last.epoch !== epoch) {
    next.told = undefined;
    if (last.text !== last.base) next.loss = { cause: "restart", text: last.text, base: last.base };
  }
  const replaced = current.source === "file" ? versions.findLast(({ source }) => source !== "file") : undefined;
  if (replaced && !isOperators(replaced) && replaced.version !== next.told) {
    next.told = replaced.version;
    next.loss = { cause: "file", text: replaced.yaml, base: baseOf(replaced.version) ?? "" };
  }
  if (next.loss && (next.loss !== last?.loss || text !== last.text) && isIn(text, next.loss)) next.loss = undefined;
  return next;
}

function isIn(text: string, lost: Draft): boolean {
  const merged = merge(lost.base, lost.text, text).text;
  return merged !== undefined && changesInWords(text, merged).length === 0;
}
