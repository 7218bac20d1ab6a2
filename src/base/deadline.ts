/** Rejects with `late()` if `work` takes longer than `ms`. The work itself goes on. */
export function within<T>(ms: number, work: Promise<T>, late: () => Error): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(late()), ms);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** Waits for `work` to end in any way, but no longer than `ms`. */
export function atMost(ms: number, work: Promise<unknown>): Promise<void> {
  return within(ms, work, () => new Error("late")).then(() => {}, () => {});
}
