import type { VNode } from "preact";

/** The proxy's warnings come with no full stop. */
export function Warnings({ warnings = [] }: { warnings?: string[] }): VNode {
  return <>{warnings.map((warning) => <p key={warning} class="note warn">{warning}.</p>)}</>;
}
