// How a form that edits the config begins and ends.
import { applyEdit } from "../state/changes.ts";
import { type Draft, setDraft, startingPoint } from "../state/draft.ts";
import { notice } from "../state/notice.ts";
import { lane } from "../state/place.ts";
import { ensureCatalog } from "../state/proxy.ts";
import { changeDraft } from "../state/undo.ts";

export interface FormStart {
  /** The config as it was when the form opened, so that a change made meanwhile is noticed. */
  from: Draft;
  lane: string;
}

export async function beginForm(): Promise<FormStart> {
  await ensureCatalog();
  return { from: startingPoint(), lane: lane.value };
}

export async function finishForm(start: FormStart, what: string, text: string, asDraft: boolean): Promise<void> {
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
