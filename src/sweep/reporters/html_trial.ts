import { html } from "hono/html";
import { formatDuration, plural } from "../../base/words.ts";
import type { Bug, Report, ReportedTrial } from "../report_schema.ts";
import { isInconclusive } from "../trials/result.ts";
import { reachOf, titleOf, trialOf, wordOf } from "./matrix.ts";

export type Html = ReturnType<typeof html>;

export function lookOf({ outcome, problem }: ReportedTrial): string {
  if (problem) return "problem";
  if (isInconclusive({ outcome })) return "doubt";
  return outcome === "survived" ? "good" : "plain";
}

export function bugDetails(bug: Bug, report: Report): Html {
  const reach = reachOf(bug);
  return html`
    <p><strong>${titleOf(bug)}</strong>${bug.callers.map((site) => html`<small>from <code>${site}</code></small>`)}</p>
    ${trialDetails(trialOf(bug, report))}
    <p class="muted">Its id: <code>${bug.id}</code></p>
    ${reach && html`<p class="muted">${reach}</p>`}
  `;
}

export function trialDetails(trial: ReportedTrial): Html {
  const { id, test, headline, details, fix, error, errorLines, lastLines, config, log } = trial;
  return html`
    <h3>${headline}</h3>
    <p><span class="tag ${lookOf(trial)}">${wordOf(trial)}</span> <code>${id}</code></p>
    ${test && html`<p>In the test <code>${test}</code></p>`}
    ${details.map((text) => html`<p>${text}</p>`)}
    ${fix && html`<p><strong>Fix.</strong> ${fix}</p>`}
    ${trial.timeline.length > 0 && timeline(trial)}
    ${error ? excerpt("The test's error", [error]) : excerpt("Errors that it prints only under the fault", errorLines)}
    ${test === null && excerpt("The command's last lines", lastLines)}
    <h4>Replay</h4>
    <pre class="replay">${trial.replay}</pre>
    ${trial.onReplay && html`<p class="muted">${trial.onReplay}</p>`}
    <p><a href="${config}">Its config</a> · <a href="${log}">All of the output</a></p>
  `;
}

function excerpt(title: string, lines: readonly string[]): Html | false {
  return lines.length > 0 && html`
    <h4>${title}</h4>
    <pre>${lines.join("\n")}</pre>
  `;
}

function timeline({ timeline: rows, laterAttempts }: ReportedTrial): Html {
  const spanMs = Math.max(1, ...rows.map(({ atMs, durationMs }) => atMs + durationMs));
  const percent = (ms: number): string => `${(100 * ms / spanMs).toFixed(1)}%`;
  const items = rows.map(({ atMs, durationMs, request, result, isFaulted }) => {
    const place = `left: min(${percent(atMs)}, 100% - 4px); width: ${percent(durationMs)}`;
    return html`
      <li>
        <span class="muted">${formatDuration(atMs)}</span>
        <span class="track"><span class="${isFaulted ? "faulted" : ""}" style="${place}"></span></span>
        <span><code>${request}</code> ${result}</span>
      </li>
    `;
  });
  const more = laterAttempts > 0 && html`<p class="muted">And ${plural(laterAttempts, "more attempt")}.</p>`;
  return html`<h4>Attempts</h4><ol class="timeline">${items}</ol>${more}`;
}
