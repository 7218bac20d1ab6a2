import { pathOf } from "../../net/http/request_target.ts";
import type { Asked, Effect, Operation } from "./dialects/dialect.ts";
import { effectOfMethod } from "./dialects/http.ts";
import { DIALECTS } from "./dialects/list.ts";
import { effectOfName } from "./dialects/verbs.ts";

const READERS = DIALECTS.flatMap(({ effect }) => effect ?? []);

/** What a repeat of a request would do. `isRead` has the config's word on an operation. */
export function effectOf(asked: Asked, operations: readonly Operation[], isRead: (name: string) => boolean): Effect {
  const byMethod = effectOfMethod(asked.request.method);
  if (operations.length > 0) {
    // Only a dialect's own word makes a write of a GET, and never a name alone.
    const effects = operations.map(({ name, effect }) =>
      isRead(name) ? "read" : effect ?? (byMethod === "read" ? "read" : effectOfName(name))
    );
    if (effects.every((effect) => effect === "read")) return "read";
    return byMethod !== "repeatable" && effects.includes("write") ? "write" : "repeatable";
  }
  if (byMethod !== "write") return byMethod;
  const path = pathOf(asked.request.url);
  for (const read of READERS) {
    const effect = read(asked, path);
    if (effect) return effect;
  }
  return "write";
}
