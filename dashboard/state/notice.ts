import { signal } from "@preact/signals";
import { messageOf } from "./api.ts";

/** Something that the user did, and can take back. */
export interface Step {
  what: string;
  isInDraft?: boolean;
  /** Only while things are as the step left them. */
  canUndo(): boolean;
  /** May give a sentence on where that has led. */
  undo(): void | Promise<string>;
}

export interface Notice {
  text: string;
  isError?: boolean;
  step?: Step;
}

export const notice = signal<Notice>();

/** An error is about what the user last did. */
export function forgetError(): void {
  if (notice.peek()?.isError) notice.value = undefined;
}

/** Runs what a click asked for, and tells the user if it fails. */
export async function attempt(work: () => unknown): Promise<void> {
  forgetError();
  try {
    await work();
  } catch (error) {
    notice.value = { text: messageOf(error), isError: true };
  }
}
