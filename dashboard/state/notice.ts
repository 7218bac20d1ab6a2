import { signal } from "@preact/signals";
import { messageOf } from "./api.ts";

export interface Notice {
  text: string;
  isError?: boolean;
  undo?(): unknown;
}

export const notice = signal<Notice>();

/** Runs what a click asked for, and tells the user if it fails. */
export async function attempt(work: () => unknown): Promise<void> {
  try {
    await work();
  } catch (error) {
    notice.value = { text: messageOf(error), isError: true };
  }
}
