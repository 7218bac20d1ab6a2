// One page that needs no server and runs no script. The template escapes all that is put into it.
import { html, raw } from "hono/html";
import { formatDuration, plural } from "../../base/words.ts";
import { SWEEP_FAULTS } from "../faults.ts";
import type { TrialResult } from "../result.ts";
import { GENERATOR } from "./data.ts";
import { combinationsOf, type Report, type Row, rowsOf, totalsOf } from "./matrix.ts";
import { STYLE } from "./style.ts";

type Html = ReturnType<typeof html>;

export function htmlReport(report: Report): string {
  const { trials, faults, notes, command } = report;
  const problems = trials.filter(({ problem }) => problem);
  const combinations = combinationsOf(report);
  const ids = new Map(trials.map((trial, i) => [trial, `trial-${i + 1}`]));
  const opener = (trial: TrialResult): Html =>
    html`<button class="${lookOf(trial)}" popovertarget="${ids.get(trial)}" title="${trial.headline}">${
      wordOf(trial)
    }</button>`;
  const cell = (trial: Row["cells"]["error"]): Html =>
    html`<td>${typeof trial === "object" ? opener(trial) : html`<span class="muted">${trial ?? "n/a"}</span>`}</td>`;
  const row = ({ endpoint, after, cells }: Row): Html =>
    html`<tr><th scope="row"><code>${endpoint.id}</code>${after && html`<small>after ${after}</small>`}</th>${
      faults.map((fault) => cell(cells[fault]))
    }</tr>`;
  return String(html`
    <!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8">
        <title>${GENERATOR}: ${totalsOf(report)}</title>
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
        <style>${raw(STYLE)}</style>
      </head>
      <body>
        <main>
    <p class="muted">${GENERATOR} · <code>${command}</code></p>
    <h1>${totalsOf(report)}</h1>
    ${notes.map((note) => html`<p class="note">${note}</p>`)}
    <div class="matrix" tabindex="0" role="region" aria-label="Endpoints by faults"><table>
    <thead><tr><th scope="col">Endpoint</th>${faults.map((fault) =>
      html`<th scope="col">${fault}<small>${SWEEP_FAULTS[fault].words}</small></th>`
    )}</tr></thead>
    <tbody>${rowsOf(report).map(row)}</tbody>
    </table></div>
    <p class="muted">A cell opens its trial. Filled red cells are problems. A grey failure is none: no safe retry would have saved the command.</p>
    ${combinations.length > 0 && html`
      <h2>Combinations</h2>
      <ul class="combinations">${combinations.map((trial) =>
        html`<li>${opener(trial)}<code>${trial.id}</code></li>`
      )}</ul>
    `}
    ${problems.length > 0 &&
      html`<h2>Problems</h2>${problems.map((trial) => html`<article>${details(trial, report)}</article>`)}`}
    ${trials.map((trial) =>
      html`<article popover id="${ids.get(trial)}"><button class="close" popovertarget="${
        ids.get(trial)
      }">Close</button>${details(trial, report)}</article>`
    )}
        </main>
      </body>
    </html>
  `);
}

function wordOf({ outcome, accepted }: TrialResult): string {
  return accepted ? "accepted" : outcome.replace("-", " ");
}

function lookOf({ outcome, problem }: TrialResult): string {
  return problem
    ? "problem"
    : outcome === "survived"
    ? "good"
    : outcome === "flaky" || outcome === "not-reached"
    ? "doubt"
    : "plain";
}

function details(trial: TrialResult, { replay }: Report): Html {
  const { id, headline, fix, lastLines, config, log } = trial;
  return html`<p><span class="tag ${lookOf(trial)}">${wordOf(trial)}</span> <code>${id}</code></p>
<h3>${headline}</h3>
${trial.details.map((text) => html`<p>${text}</p>`)}
${fix && html`<p><strong>Fix.</strong> ${fix}</p>`}
${trial.timeline.length > 0 && timeline(trial)}
${
    trial.errorLines.length > 0 && html`
      <h4>Errors that it prints only under the fault</h4>
      <pre>${trial.errorLines.join("\n")}</pre>
    `
  }
<h4>The command's last lines</h4>
${lastLines.length > 0 ? html`<pre>${lastLines.join("\n")}</pre>` : html`<p class="muted">It printed nothing.</p>`}
<h4>Replay</h4>
<pre class="replay">${replay(trial)}</pre>
<p><a href="${config}">Its config</a> · <a href="${log}">All of the output</a></p>`;
}

function timeline({ timeline: rows, laterAttempts }: TrialResult): Html {
  const spanMs = Math.max(1, ...rows.map(({ atMs, durationMs }) => atMs + durationMs));
  const percent = (ms: number): string => `${(100 * ms / spanMs).toFixed(1)}%`;
  return html`<h4>Attempts</h4><ol class="timeline">${
    rows.map(({ atMs, durationMs, request, result, isFaulted }) =>
      html`<li><span class="muted">${formatDuration(atMs)}</span><span class="track"><span class="${
        isFaulted ? "faulted" : ""
      }" style="left: min(${percent(atMs)}, 100% - 4px); width: ${
        percent(durationMs)
      }"></span></span><span><code>${request}</code> ${result}</span></li>`
    )
  }</ol>${laterAttempts > 0 && html`<p class="muted">And ${plural(laterAttempts, "more attempt")}.</p>`}`;
}
