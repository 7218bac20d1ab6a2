// How a form that edits the config begins and ends.
import type { RefObject } from "preact";
import { useState } from "preact/hooks";
import type { Issue } from "../state/api.ts";
import { applyEdit } from "../state/changes.ts";
import { check } from "../state/check.ts";
import { type Draft, setDraft, startingPoint } from "../state/draft.ts";
import { notice } from "../state/notice.ts";
import { lane } from "../state/place.ts";
import { ensureCatalog } from "../state/proxy.ts";
import { changeDraft } from "../state/undo.ts";

export interface FormStart {
  /** The config as it was when the form opened, so that a change made meanwhile is noticed. */
  from: Draft;
  lane: string;
  /** There is a draft, so the edit cannot be applied by itself. */
  joinsDraft: boolean;
}

interface Saving {
  what: string;
  text: string;
  asDraft: boolean;
  /** Whether any of the proxy's objections is to one of the form's own fields. */
  isRefused(issues: Issue[]): boolean;
}

const REPEATED = "[data-repeated=true]";

export async function beginForm(): Promise<FormStart> {
  await ensureCatalog();
  const from = startingPoint();
  return { from, lane: lane.value, joinsDraft: from.text !== from.base };
}

/** Saves an edit and closes the form, or else leads to the field that needs fixing. */
export function useSave(
  start: FormStart,
  form: RefObject<HTMLElement | null>,
  close: () => void,
): [save: (edit: Saving) => Promise<void>, isSaving: boolean] {
  const [isSaving, setSaving] = useState(false);
  const save = async (edit: Saving): Promise<void> => {
    if (isSaving) return;
    // Of two rows with one name only the last is in the text, so the proxy cannot object.
    if (form.current?.querySelector(REPEATED)) return focusIn(form.current, REPEATED);
    setSaving(true);
    // With the proxy out of reach there is no telling; applying then fails, and keeps the edit as a draft.
    if (edit.isRefused((await check(edit.text).catch(() => undefined))?.issues ?? [])) {
      setSaving(false);
      return focusIn(form.current, "[aria-invalid=true]");
    }
    await finishForm(start, edit);
    close();
  };
  return [save, isSaving];
}

async function finishForm(start: FormStart, { what, text, asDraft }: Saving): Promise<void> {
  if (text === start.from.text) return;
  const edit = { text, base: start.from.base };
  if (start.lane !== lane.value) {
    setDraft(edit, start.lane);
    notice.value = { text: `Kept as a draft of ${start.lane ? `the lane ${start.lane}` : "the default rules"}.` };
  } else if (asDraft) changeDraft(what, edit);
  else await applyEdit(what, edit);
}

export function focusIn(form: HTMLElement | null, selector: string): void {
  const control = form?.querySelector<HTMLElement>(selector);
  control?.closest("details")?.setAttribute("open", "");
  control?.focus();
  if (control instanceof HTMLInputElement) control.select();
}
