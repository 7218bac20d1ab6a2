// What tells a crash from an honest failure, and a long timeout from none.
import process from "node:process";
import { emit, plan } from "./channel.ts";
import { framesOf } from "./frames.ts";
import { guarded, watch, wrap } from "./guard.ts";
import { describeError } from "./runners/test_error.ts";
import { framesAlong, trailHere, trailOf } from "./sites/trail.ts";

/** A shorter timer has fired before a trial is ended, and a longer one stands for no limit. */
const LONG_MS = { from: 3000, to: 24 * 60 * 60 * 1000 };

/** A listener of our own would keep the process alive, so this only overhears. */
export function hookUncaught(): void {
  const told = new Set<unknown>();
  watch(
    process as { emit(name: string, error?: unknown, promise?: unknown): boolean },
    "emit",
    (_, name, error, promise) => {
      if (name !== "unhandledRejection" && name !== "uncaughtExceptionMonitor" || told.has(error)) return;
      told.add(error);
      const trail = name === "unhandledRejection" && trailOf(promise as object);
      emit({ type: "uncaught", error: describeError(error), frames: trail ? framesAlong(trail) : framesOf(error) });
    },
  );
}

/** Most clients end a wait with a timer of their own and a signal, which nothing else can see into. */
export function hookTimers(): void {
  if (!plan!.liftLimits) return;
  const ids = new WeakMap<object, number>();
  let lastId = 0;
  wrap(globalThis, "setTimeout", (set) =>
    function (this: unknown, ...args: [unknown, number]) {
      const [timer, ms] = [Reflect.apply(set, this, args), args[1]];
      if (typeof ms !== "number" || !(ms >= LONG_MS.from && ms < LONG_MS.to)) return timer;
      guarded(() => {
        ids.set(timer, ++lastId);
        emit({ type: "timer", id: lastId, ms, frames: framesAlong(trailHere()) });
      });
      return timer;
    });
  watch(globalThis, "clearTimeout", (_, timer) => {
    const id = ids.get(timer as object);
    if (id && ids.delete(timer as object)) emit({ type: "timer", id });
  });
}
