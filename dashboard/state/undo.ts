// What this page has done, so that it can be taken back step by step.
import { computed, signal } from "@preact/signals";
import { type Draft, draft, setDraft } from "./draft.ts";
import { attempt, notice, type Step } from "./notice.ts";
import { lane } from "./place.ts";

const KEPT_STEPS = 50;

const steps = signal<readonly (Step & { lane: string })[]>([]);

/** While there is a draft, the page shows that and not the running rules, so only its steps are offered. */
export const lastStep = computed(() =>
  steps.value.findLast((step) => step.lane === lane.value && step.canUndo() && (step.isInDraft || !draft.value))
);

export function remember(inLane: string, step: Step): Step {
  const kept = { ...step, lane: inLane, canUndo: () => inLane === lane.value && step.canUndo() };
  steps.value = [...steps.value, kept].slice(-KEPT_STEPS);
  return kept;
}

export function undo(step: Step): Promise<void> {
  return attempt(async () => {
    const outcome = await step.undo();
    steps.value = steps.value.filter((other) => other !== step);
    const next = lastStep.value;
    const sentences = [`Undone: ${step.what}.`, outcome, next && `Next to undo: ${next.what}.`];
    notice.value = { text: sentences.filter(Boolean).join(" "), step: next };
  });
}

/** Changes the draft in one step, which can be undone for as long as nothing newer would be lost by that. */
export function changeDraft(what: string, next: Draft | undefined): Step {
  const before = draft.value;
  setDraft(next);
  const after = draft.value?.text;
  return remember(lane.value, {
    what,
    isInDraft: true,
    canUndo: () => draft.value?.text === after,
    undo: () => setDraft(before),
  });
}
