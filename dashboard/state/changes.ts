// Every way in which the page changes the running rules. Each one names the version that it follows.
import { batch, signal } from "@preact/signals";
import type { CurrentConfig, Reloaded } from "../../src/api.ts";
import { withSetting } from "../config/edits.ts";
import { ApiError, json, messageOf, statusOf } from "./api.ts";
import { refresh } from "./connection.ts";
import { type Draft, draft, isBehind, isReviewing, setDraft, startingPoint } from "./draft.ts";
import { attempt, notice } from "./notice.ts";
import { lane } from "./place.ts";
import { running, stats } from "./proxy.ts";

export const changesUnderWay = signal(0);

let queue: Promise<unknown> = Promise.resolve();

/** One at a time, so that a quick second click builds on the first and does not conflict with it. */
function inTurn(work: (from: CurrentConfig, id: string) => Promise<void>): Promise<void> {
  const id = lane.value;
  changesUnderWay.value++;
  const result = queue.then(() => {
    if (id !== lane.value || !running.value) throw new Error("nothing was changed, since the lane is no longer open");
    return work(running.value, id);
  }).finally(() => changesUnderWay.value--);
  queue = result.catch(() => {});
  return result;
}

function send(id: string, yaml: string, ifMatch: number): Promise<Reloaded> {
  return json(id ? `lanes/${id}` : "reload", { method: id ? "PUT" : "POST", yaml, ifMatch });
}

async function announce(id: string, what: string, { version, warnings }: Reloaded): Promise<void> {
  await refresh(running, stats);
  const undo = (): Promise<void> => inTurn(() => restoreOver(id, version - 1, version));
  notice.value = { text: [`${what}. This is version ${version}.`, ...warnings].join(" "), undo };
}

function isConflict(error: unknown): boolean {
  return statusOf(error) === 409 || statusOf(error) === 412;
}

/** Applies an edit at once. If that fails it becomes the draft, so that it is not lost. */
async function applyOrKeep(id: string, edit: Draft, from: CurrentConfig, what: string): Promise<void> {
  try {
    if (edit.base !== from.yaml) throw new ApiError(412, "the rules have changed");
    await announce(id, what, await send(id, edit.text, from.version));
  } catch (error) {
    await refresh(running);
    setDraft(edit, id);
    if (isConflict(error) || statusOf(error) === 400) isReviewing.value = id === lane.value;
    else throw new Error(`${messageOf(error)}. Your change is kept as a draft.`);
  }
}

/** An edit made with one click. It joins the draft if there is one, and otherwise takes effect at once. */
export function quickEdit(what: string, edit: (text: string) => string): Promise<void> {
  return attempt(() =>
    inTurn(async (from, id) => {
      const { text, base } = startingPoint();
      const next = { text: edit(text), base };
      if (draft.value) setDraft(next);
      else if (next.text !== text) await applyOrKeep(id, next, from, what);
    })
  );
}

export function applyEdit(what: string, edit: Draft): Promise<void> {
  return attempt(() => inTurn((from, id) => applyOrKeep(id, edit, from, what)));
}

/** Applies the draft over `seen`, the version that the user compared it with. */
export function applyDraft(seen: number): Promise<void> {
  return inTurn(async (_, id) => {
    if (!draft.value) return;
    try {
      await announce(id, "Draft applied", await send(id, draft.value.text, seen));
    } catch (error) {
      await refresh(running);
      if (isConflict(error) && isBehind.value) return;
      throw error;
    }
    batch(() => {
      setDraft(undefined, id);
      isReviewing.value = false;
    });
  });
}

/** Acts on the running rules whatever the draft holds, and even if they have just changed: it is the emergency stop. */
export function switchChaos(on: boolean): Promise<void> {
  const flip = (text: string): string => withSetting(text, "enabled", on ? undefined : false);
  const apply = async ({ yaml, version }: CurrentConfig, id: string): Promise<void> => {
    const base = flip(yaml);
    await announce(id, on ? "Chaos is on" : "Chaos is off", await send(id, base, version));
    if (id !== lane.value || draft.value?.base !== yaml) return;
    try {
      setDraft({ text: flip(draft.value.text), base });
    } catch {
      // A draft that does not parse stays as it is, and its review offers the merge.
    }
  };
  return attempt(() =>
    inTurn((from, id) =>
      apply(from, id).catch(async (error) => {
        if (!isConflict(error)) throw error;
        await running.refresh();
        if (id === lane.value && running.value) await apply(running.value, id);
      })
    )
  );
}

export function restore(version: number): Promise<void> {
  return attempt(() => inTurn((from, id) => restoreOver(id, version, from.version)));
}

async function restoreOver(id: string, version: number, ifMatch: number): Promise<void> {
  const result = await json<Reloaded>(`versions/${version}/restore`, { method: "POST", query: { lane: id }, ifMatch })
    .catch((error) => {
      throw isConflict(error) ? new Error("Someone else has changed the rules since, so nothing was restored.") : error;
    });
  await announce(id, `Version ${version} restored`, result);
}
