import type { VNode } from "preact";
import type { Finding } from "../../src/base/api.ts";
import { openSettingForm } from "../form/setting_form.tsx";
import { Button } from "../parts/button.tsx";
import { downloadAnswer } from "../parts/export.ts";
import { counted } from "../parts/format.ts";
import { Icon } from "../parts/icon.tsx";
import { PageHead } from "../parts/page_head.tsx";
import { Warnings } from "../parts/warnings.tsx";
import { entries, showOnly } from "../state/journal.ts";
import { attempt } from "../state/notice.ts";
import { go, lane } from "../state/place.ts";
import { verdict } from "../state/proxy.ts";
import { api } from "../state/api.ts";

const TITLES: Record<Finding["kind"], string> = {
  "duplicate-write": "A write was carried out twice",
  "ignored-retry-after": "Retry-After was ignored",
  "no-backoff": "Retries did not back off",
  "too-many-attempts": "A call was attempted too often",
  "no-timeout": "The client waited too long",
  "retried-permanent-error": "A permanent error was retried",
  "no-jitter": "Retries had no jitter",
};

const LISTED_FINDINGS = 200;

function saveJunit(): Promise<void> {
  return attempt(() => downloadAnswer("verdict.xml", api.junit(lane.value)));
}

function showRequests(ids: number[]): void {
  showOnly(`id:${ids.join(",")}`, ids[0]);
  go("traffic");
}

/** A finding outlasts its requests. */
function Requests({ ids }: { ids: number[] }): VNode {
  const oldest = entries.value[0]?.id ?? Infinity;
  const held = ids.filter((id) => id >= oldest);
  if (held.length === 0) {
    return <p class="muted small">Newer requests have taken the place of its own in the journal.</p>;
  }
  return (
    <Button onClick={() => showRequests(held)}>
      Show the {counted(held.length, "request")}
      {held.length < ids.length && ` left of ${ids.length}`}
    </Button>
  );
}

export function VerdictView(): VNode {
  if (!verdict.value) return <p class="empty muted">The verdict has not arrived yet.</p>;
  const { ok, findings, warnings } = verdict.value;
  const look = !ok ? "bad" : entries.value.some(({ byHand }) => !byHand) ? "good" : "";
  return (
    <div class="page narrow">
      <PageHead
        title="Verdict"
        about="How the client coped: did it write twice, ignore Retry-After, or retry without backing off?"
      >
        <div class="actions">
          <Button onClick={() => openSettingForm("verdict")}>Settings</Button>
          <Button icon="download" onClick={saveJunit}>JUnit XML</Button>
        </div>
      </PageHead>
      <p class={`note outcome ${look}`} role="status">
        <Icon name={ok ? "check" : "alert"} />
        {!ok ? counted(findings.length, "finding") : look ? "No findings" : "No traffic to judge yet"}
      </p>
      <ul class="stack" aria-label="Findings">
        {findings.slice(0, LISTED_FINDINGS).map(({ kind, service, message, fix, count, entries: ids }, i) => (
          <li key={i} class="card finding">
            <div class="rule-title">
              <h3>{TITLES[kind] ?? kind}</h3>
              <span class="badge plain">{kind}</span>
              {service && <span class="badge plain">{service}</span>}
              {count > 1 && <span class="muted">{counted(count, "time")}</span>}
            </div>
            <p>{message}</p>
            <p class="muted">{fix}</p>
            {ids.length > 0 && <Requests ids={ids} />}
          </li>
        ))}
      </ul>
      {findings.length > LISTED_FINDINGS && <p class="muted">The JUnit file has the rest.</p>}
      {warnings.length > 0 && (
        <section class="stack" aria-label="Warnings">
          <h3>What this verdict does not cover</h3>
          <Warnings warnings={warnings} />
        </section>
      )}
    </div>
  );
}
