/** What went wrong, in words, whatever was thrown. */
export function reason(thrown: unknown): string {
  if (thrown instanceof AggregateError && thrown.errors.length > 0) return reason(thrown.errors[0]);
  if (!(thrown instanceof Error)) return String(thrown);
  const cause = thrown.cause instanceof Error ? reason(thrown.cause) : "";
  return thrown.message.includes(cause) ? thrown.message : `${thrown.message}: ${cause}`;
}
