// Every way in which the page changes the running rules. Each one names the version that it follows.
import { batch, signal } from "@preact/signals";
import type { CurrentConfig, Reloaded, Version } from "../../src/base/api.ts";
import { withSetting } from "../config/edits.ts";
import { api, ApiError, messageOf, statusOf } from "./api.ts";
import { refresh } from "./connection.ts";
import { type Draft, draft, isBehind, isReviewing, keepAsDraft, setDraft, startingPoint } from "./draft.ts";
import { attempt, notice } from "./notice.ts";
import { lane } from "./place.ts";
import { lanes, running, stats } from "./proxy.ts";
import { changeDraft, remember } from "./undo.ts";

export const changesUnderWay = signal(0);

let queue: Promise<unknown> = Promise.resolve();

/** One at a time, so that a quick second click builds on the first and does not conflict with it. */
function inTurn<Result>(work: (from: CurrentConfig, id: string) => Promise<Result>): Promise<Result> {
  const id = lane.value;
  changesUnderWay.value++;
  const result = queue.then(() => {
    if (id !== lane.value || !running.value) throw new Error("nothing was changed, since the lane is no longer open");
    return work(running.value, id);
  }).finally(() => changesUnderWay.value--);
  queue = result.catch(() => {});
  return result;
}

/** The page may not have heard yet that the lane has gone, or that the proxy has restarted and counts from 1 again. */
async function send(id: string, yaml: string, from: CurrentConfig): Promise<Reloaded> {
  const { epoch } = await api.config(id);
  if (epoch !== from.epoch) throw new ApiError(412, "the rules have changed");
  const result = await api.reload(id, yaml, from.version);
  await refresh(running, stats);
  return result;
}

function announce(id: string, what: string, before: string, { version, warnings }: Reloaded): void {
  const after = running.value?.version === version ? running.value.yaml : undefined;
  const canUndo = (): boolean => after !== undefined && running.value?.yaml === after;
  const undo = (): Promise<string> =>
    inTurn(async (from) => {
      if (!canUndo()) throw overtaken("undone");
      const result = await send(id, before, from).catch(explainConflict("undone"));
      return `This is version ${result.version}.`;
    });
  const sentences = [`${what}. This is version ${version}.`, ...warnings.map((text) => `Warning: ${text}.`)];
  notice.value = { text: sentences.join(" "), step: remember(id, { what, canUndo, undo }) };
}

function isConflict(error: unknown): boolean {
  return statusOf(error) === 409 || statusOf(error) === 412;
}

export function overtaken(verb: string): Error {
  return new Error(`The rules have just changed, so nothing was ${verb}.`);
}

function explainConflict(verb: string): (error: unknown) => never {
  return (error) => {
    throw isConflict(error) ? overtaken(verb) : error;
  };
}

async function apply(id: string, what: string, edit: Draft, from: CurrentConfig): Promise<void> {
  if (edit.base !== from.yaml) throw new ApiError(412, "the rules have changed");
  announce(id, what, from.yaml, await send(id, edit.text, from));
}

/** An edit that could not be applied becomes the draft, so that it is not lost. */
async function keep(id: string, edit: Draft, error: unknown): Promise<void> {
  await refresh(running);
  if (!keepAsDraft(edit, id)) {
    throw new Error(`${messageOf(error)}. The change does not fit your draft, so make it again.`);
  }
  if (isConflict(error) || statusOf(error) === 400) isReviewing.value = id === lane.value;
  else throw new Error(`${messageOf(error)}. Your change is kept as a draft.`);
}

/** An edit made with one click. It joins the draft if there is one, and otherwise takes effect at once. */
export function quickEdit(what: string, edit: (text: string) => string): Promise<void> {
  return attempt(() =>
    inTurn(async (from, id) => {
      const { text, base } = startingPoint();
      const next = { text: edit(text), base };
      if (next.text === text) return;
      if (draft.value) notice.value = { text: `In your draft: ${what}.`, step: changeDraft(what, next) };
      else await apply(id, what, next, from).catch((error) => keep(id, next, error));
    })
  );
}

export function applyEdit(what: string, edit: Draft): Promise<void> {
  const id = lane.value;
  return attempt(() => inTurn((from) => apply(id, what, edit, from)).catch((error) => keep(id, edit, error)));
}

/** Applies the draft over `seen`, the version that the user compared it with. */
export function applyDraft(seen: CurrentConfig): Promise<void> {
  return inTurn(async (_, id) => {
    if (!draft.value) return;
    try {
      await apply(id, "Draft applied", draft.value, seen);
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
  const flipOver = async (from: CurrentConfig, id: string): Promise<void> => {
    if (on === (from.config.enabled !== false)) return;
    const text = flip(from.yaml);
    await apply(id, on ? "Chaos is on" : "Chaos is off", { text, base: from.yaml }, from);
    if (id !== lane.value || draft.value?.base !== from.yaml) return;
    try {
      setDraft({ text: flip(draft.value.text), base: text });
    } catch {
      // A draft that does not parse stays as it is, and its review offers the merge.
    }
  };
  return attempt(() =>
    inTurn((from, id) =>
      flipOver(from, id).catch(async (error) => {
        if (!isConflict(error)) throw error;
        await running.refresh();
        if (id === lane.value && running.value) await flipOver(running.value, id);
      })
    )
  );
}

export function restore({ version, yaml }: Version): Promise<void> {
  return attempt(() =>
    inTurn(async (from, id) => {
      if (from.yaml === yaml) return;
      const result = await api.restore(id, version, from.version).catch(explainConflict("restored"));
      await refresh(running, stats);
      announce(id, `Version ${version} restored`, from.yaml, result);
    })
  );
}

/** Rejects with a 412 if the lane exists: only one that does not is at version 0. */
export async function makeLane(id: string, yaml: string): Promise<void> {
  await api.putLane(id, yaml, 0);
  await refresh(lanes);
}

/** A lane's life begins again with each version. */
export function renewLane(id: string): Promise<void> {
  return attempt(async () => {
    const current = await api.config(id);
    const { version } = await send(id, current.yaml, current).catch(explainConflict("renewed"));
    await refresh(lanes);
    notice.value = { text: `Lane ${id} renewed. This is its version ${version}, so its counts start afresh.` };
  });
}
