import { signal } from "@preact/signals";
import type { Issue } from "../state/api.ts";
import { isReviewing } from "../state/draft.ts";
import { go } from "../state/place.ts";

/** Where the cursor should go once the editor is there. */
export const wantedIssue = signal<Issue>();

export function jumpTo(issue: Issue): void {
  isReviewing.value = false;
  wantedIssue.value = issue;
  go("yaml");
}
