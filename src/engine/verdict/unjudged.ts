export const UNJUDGED_REASONS = ["unread", "evicted", "missed", "crowded"] as const;

/** Requests that could not be judged, by the reason. */
export type Unjudged = Record<typeof UNJUDGED_REASONS[number], number>;

export function noneUnjudged(): Unjudged {
  return { unread: 0, evicted: 0, missed: 0, crowded: 0 };
}
