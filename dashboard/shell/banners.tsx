import type { VNode } from "preact";
import { messageOf } from "../state/api.ts";
import { connection } from "../state/connection.ts";
import { chaosIsOn, health, running } from "../state/proxy.ts";

/** Whatever makes the proxy act otherwise than its rules say. */
export function Banners(): VNode {
  const approximated = running.value?.approximated ?? [];
  const isAway = connection.value === "reconnecting";
  return (
    <div class="banners" role="status">
      {isAway && running.value && (
        <p class="note warn">The proxy is not answering. This is its last known state; the page keeps trying.</p>
      )}
      {!isAway && health.value?.problems.map((problem) => <p key={problem} class="note bad">{messageOf(problem)}.</p>)}
      {!chaosIsOn.value && <p class="note">Chaos is off: no rule runs, and every request passes through untouched.</p>}
      {approximated.length > 0 && (
        <p class="note warn">
          This listener has no socket to break, so it sends a broken 502 in place of:{" "}
          {approximated.map(({ rule, fault }) => `${fault} in “${rule}”`).join(", ")}.
        </p>
      )}
    </div>
  );
}
