import type { VNode } from "preact";
import type { Entry } from "../../src/base/api.ts";
import { duration } from "../parts/format.ts";

export function Timing({ entry: { durationMs, injectedMs, upstreamMs } }: { entry: Entry }): VNode {
  const parts = [
    { name: "Injected", look: "injected", ms: injectedMs },
    { name: "Upstream", look: "passed", ms: upstreamMs },
    { name: "Transfer", look: "left", ms: Math.max(0, durationMs - injectedMs - (upstreamMs ?? 0)) },
  ];
  return (
    <>
      <h3>Timing: {duration(durationMs)}</h3>
      <div class="timing-bar" aria-hidden="true">
        {parts.map(({ look, ms }) => !!ms && <span key={look} class={look} style={{ flexGrow: String(ms * 100) }} />)}
      </div>
      <dl class="timing">
        {parts.map(({ name, look, ms }) => (
          <div key={name}>
            <dt class={`key ${look}`}>{name}</dt>
            <dd>{ms === null ? "none" : duration(ms)}</dd>
          </div>
        ))}
      </dl>
    </>
  );
}
