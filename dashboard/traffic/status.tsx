import type { VNode } from "preact";
import type { Entry, OpenEntry } from "../../src/base/api.ts";
import { grpcStatusName } from "../../src/base/shared/grpc_status.ts";
import { Icon } from "../parts/icon.tsx";
import { kindOf, KINDS } from "./kind.ts";
import { STATES } from "./story.ts";

/** Shape and icon tell an injected failure from a real one, as well as colour. */
export function Status({ entry }: { entry: Entry }): VNode {
  const kind = kindOf(entry);
  const { status, grpcStatus, outcome } = entry;
  const none = outcome === "client-left"
    ? "left"
    : kind === "injected"
    ? "drop"
    : entry.tcp && kind !== "real"
    ? "ok"
    : "none";
  return (
    <span class={`status ${kind}`} title={grpcStatus ? `${KINDS[kind]}: ${grpcStatusName(grpcStatus)}` : KINDS[kind]}>
      {kind === "injected" && <Icon name="bolt" />}
      {kind === "real" && <Icon name="alert" />}
      {grpcStatus === null ? status ?? none : `gRPC ${grpcStatus || "OK"}`}
      {kind !== "passed" && <span class="unseen">, {KINDS[kind]}</span>}
    </span>
  );
}

export function State({ entry: { state } }: { entry: OpenEntry }): VNode {
  return (
    <span
      class={`badge state ${state === "paused" ? "warn" : state === "held" || state === "silenced" ? "" : "plain"}`}
    >
      {STATES[state]}
    </span>
  );
}
