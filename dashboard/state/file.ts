// The proxy's config file.
import { computed, effect, untracked } from "@preact/signals";
import { api, statusOf } from "./api.ts";
import { overtaken } from "./changes.ts";
import { now } from "./clock.ts";
import { connection, refresh } from "./connection.ts";
import { draft } from "./draft.ts";
import { attempt, notice } from "./notice.ts";
import { file, running } from "./proxy.ts";

export const fileName = computed(() => file.value?.path?.split(/[\\/]/).at(-1) ?? "the config file");

export function followFile(): void {
  effect(() => {
    now.value, running.value;
    if (connection.value === "live") untracked(() => void refresh(file));
  });
}

/** Saves `seen`, the version that the user was looking at. */
export function saveToFile(seen: number): Promise<void> {
  return attempt(async () => {
    const { version, warnings } = await api.save(seen).catch((error) => {
      throw statusOf(error) === 412 ? overtaken("saved") : error;
    }).finally(() => refresh(file));
    const notes = warnings.map((warning) => ` But ${warning}.`).join("");
    const rest = draft.value ? " Your draft is not, since it has not been applied." : "";
    notice.value = { text: `Version ${version} is saved in ${fileName.value}.${rest}${notes}` };
  });
}
