import type { VNode } from "preact";
import type { Entry } from "../../src/api.ts";
import { Icon } from "../parts/icon.tsx";
import { kindOf, KINDS } from "./kind.ts";

/** Shape and icon tell an injected failure from a real one, as well as colour. */
export function Status({ entry }: { entry: Entry }): VNode {
  const kind = kindOf(entry);
  return (
    <span class={`status ${kind}`} title={KINDS[kind]}>
      {kind === "injected" && <Icon name="bolt" />}
      {kind === "real" && <Icon name="alert" />}
      {entry.status ?? (kind === "left" ? "left" : kind === "injected" ? "drop" : "none")}
      {kind !== "passed" && <span class="unseen">, {KINDS[kind]}</span>}
    </span>
  );
}
