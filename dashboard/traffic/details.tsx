import type { VNode } from "preact";
import type { Entry } from "../../src/api.ts";
import { Button } from "../parts/button.tsx";
import { copy } from "../parts/export.ts";
import { dateAndTime, duration } from "../parts/format.ts";
import { openRuleForm, showRule } from "../rules/open.ts";
import { baseUrl } from "../state/proxy.ts";
import { asCurl, headerLines } from "./curl.ts";
import { kindOf, targetOf } from "./kind.ts";
import { routeFor } from "./route_for.ts";
import { Status } from "./status.tsx";

export function Details({ entry, onClose }: { entry: Entry; onClose(): void }): VNode {
  return (
    <section class="details" aria-label="Request details">
      <div class="details-head">
        <Status entry={entry} />
        <h2 title={targetOf(entry)}>{entry.method} {targetOf(entry)}</h2>
        <Button icon="close" label="Close the details" look="quiet" onClick={onClose} />
      </div>
      <div class="details-body" tabIndex={0} role="group" aria-label="Timing, rules and headers">
        <p class={`story ${kindOf(entry)}`}>{story(entry)}</p>
        <p class="muted small">Request {entry.id} · version {entry.version} · {dateAndTime(entry.at)}</p>
        {entry.operation && (
          <p>
            Operation <code>{entry.operation}</code>
          </p>
        )}
        <div class="actions">
          <Button icon="bolt" onClick={() => openRuleForm({ route: routeFor(entry) })}>
            Add a fault for this route
          </Button>
          <Button
            icon="copy"
            onClick={() => copy(asCurl(entry, baseUrl.value), "as curl, with no body or credentials")}
          >
            Copy as curl
          </Button>
        </div>
        <Timing entry={entry} />
        {entry.held && <p class="muted small">Held {entry.held}.</p>}
        <h3>Rules that fired</h3>
        {entry.faults.length === 0 ? <p class="muted">None.</p> : (
          <ul class="fired">
            {entry.faults.map(({ rule, fault, detail, skipped }, i) => (
              <li key={i}>
                <button type="button" class="link" onClick={() => showRule(rule)}>{rule}</button>
                <span class={`badge ${skipped ? "plain" : ""}`}>{fault}</span>
                <span class="muted">{skipped && "did not fire; "}{detail}</span>
              </li>
            ))}
          </ul>
        )}
        {entry.query && <Listing title="Query" lines={[...new URLSearchParams(entry.query)]} />}
        <Listing title="Request headers" lines={headerLines(entry.requestHeaders)} />
        <Listing title="Response headers" lines={headerLines(entry.responseHeaders)} />
      </div>
    </section>
  );
}

function story(entry: Entry): string {
  const upstream = entry.reachedUpstream ? "The upstream did get the request." : "The upstream never saw the request.";
  switch (entry.outcome) {
    case "injected":
      return `Injected: a rule made this answer. ${upstream}`;
    case "dropped":
      return `Injected: a rule broke the connection. ${upstream}`;
    case "client-left":
      return `The client left before the answer was complete. ${upstream}`;
    case "upstream-error":
      return "A real error: the upstream could not be reached, or failed to answer in full.";
    case "forwarded":
      if (kindOf(entry) === "real") return "A real error: this status came from the upstream.";
      return kindOf(entry) === "passed" ? "Passed through untouched." : "The upstream answered, and rules interfered.";
  }
}

function Timing({ entry: { durationMs, injectedMs, upstreamMs } }: { entry: Entry }): VNode {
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

function Listing({ title, lines }: { title: string; lines: [name: string, value: string][] }): VNode {
  return (
    <>
      <h3>{title}</h3>
      {lines.length === 0 ? <p class="muted">None were sent.</p> : (
        <dl class="headers">
          {lines.map(([name, value], i) => (
            <div key={i}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
      )}
    </>
  );
}
