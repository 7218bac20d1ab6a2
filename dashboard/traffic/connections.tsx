import type { VNode } from "preact";
import { Fragment } from "preact";
import { bytes, count, counted } from "../parts/format.ts";
import { showOnly } from "../state/journal.ts";
import { connections } from "../state/open.ts";
import { Age } from "./in_progress.tsx";

/** Those that are open to each TCP service. */
export function Connections(): VNode | null {
  const services = connections.value;
  if (services.length === 0) return null;
  const unlisted = services.reduce((sum, { total, listed }) => sum + total - listed.length, 0);
  return (
    <section class="in-progress connections" aria-label="TCP connections">
      <details>
        <summary>
          <b>Connections</b>
          {services.map(({ service, total }) => (
            <Fragment key={service}>
              {" "}
              <span class="badge plain">{service} {count(total)} open</span>
            </Fragment>
          ))}
        </summary>
        <ul>
          {services.flatMap(({ service, listed }) =>
            listed.map((one) => (
              <li key={one.id}>
                <button type="button" onClick={() => showOnly(`connection:${one.id}`)}>
                  <span class={`badge state ${one.silenced ? "" : "plain"}`}>{one.silenced ? "Silenced" : "Open"}</span>
                  <span class="age">
                    <Age entry={one} />
                  </span>
                  <span class="mono">{one.tls ? "TLS" : "TCP"}</span>
                  <span class="path mono">{service}</span>
                  <span class="progress muted">
                    {counted(one.exchanges, "exchange")} · ↑ {bytes(one.fromClient)} · ↓ {bytes(one.toClient)}
                  </span>
                </button>
              </li>
            ))
          )}
          {unlisted > 0 && <li class="muted">And {count(unlisted)} more.</li>}
        </ul>
      </details>
    </section>
  );
}
