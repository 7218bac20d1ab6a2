// What tells a crash from an honest failure, and a long timeout from none.
import process from "node:process";
import { emit, plan } from "./channel.ts";
import { framesOf } from "./frames.ts";
import { guarded, watch, wrap } from "./guard.ts";
import { describeError } from "./runners/test_error.ts";
import { callSitesOf } from "./sites/stack.ts";
import { framesAlong, trailHere, trailOf } from "./sites/trail.ts";

interface Emitter {
  emit(name: string, error?: unknown, promise?: unknown): boolean;
}

/** A shorter timer has fired before a trial is ended, and a longer one stands for no limit. */
const LONG_MS = { from: 3000, to: 24 * 60 * 60 * 1000 };

/** A listener of our own would keep the process alive, so this only overhears. */
export function hookUncaught(): void {
  const told = new Set<unknown>();
  watch(process as Emitter, "emit", (_process, name, error, promise) => {
    const isRejection = name === "unhandledRejection";
    if (!(isRejection || name === "uncaughtExceptionMonitor" && isUnheardEvent(error)) || told.has(error)) return;
    told.add(error);
    const trail = isRejection && trailOf(promise as object);
    emit({ type: "uncaught", error: describeError(error), frames: trail ? framesAlong(trail) : framesOf(error) });
  });
}

/** Node marks an `error` event that had no listener. Any other exception may be one that a test's own callback threw. */
function isUnheardEvent(error: unknown): boolean {
  return Object.getOwnPropertySymbols(Object(error)).some(({ description }) =>
    description?.startsWith("kEnhanceStack")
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
        // These keep a pool's connections, and say nothing of a call.
        if (callSitesOf().slice(0, 6).some((site) => site.getFileName()?.includes("undici"))) return;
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
