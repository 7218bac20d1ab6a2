// One page that needs no server and runs no script. The template escapes all that is put into it.
import { html, raw } from "hono/html";
import { SWEEP_FAULTS } from "../faults.ts";
import type { TrialResult } from "../result.ts";
import { GENERATOR } from "./data.ts";
import { type Html, lookOf, trialDetails, wordOf } from "./html_trial.ts";
import { combinationsOf, problemsOf, type Report, type Row, rowsOf, totalsOf } from "./matrix.ts";
import { STYLE } from "./style.ts";

export function htmlReport(report: Report): string {
  const problems = problemsOf(report).map(({ headline, trials }) => trialDetails({ ...trials[0], headline }, report));
  const combinations = combinationsOf(report).map((trial) => html`<li>${opener(trial)}<code>${trial.id}</code></li>`);
  const page = html`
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
          <p class="muted">${GENERATOR} · <code>${report.command}</code></p>
          <h1>${totalsOf(report)}</h1>
          ${report.notes.map((note) => html`<p class="note">${note}</p>`)}
          ${matrix(report)}
          ${combinations.length > 0 && html`<h2>Combinations</h2>${list(combinations)}`}
          ${problems.length > 0 && html`<h2>Problems</h2>`}
          ${problems.map((details) => html`<article>${details}</article>`)}
          ${report.trials.map((trial) => popover(trial, report))}
        </main>
      </body>
    </html>
  `;
  return String(page).trimStart();
}

function list(items: Html[]): Html {
  return html`<ul class="combinations">${items}</ul>`;
}

function matrix(report: Report): Html {
  const { faults } = report;
  const headings = faults.map((fault) =>
    html`<th scope="col">${fault}<small>${SWEEP_FAULTS[fault].words}</small></th>`
  );
  const rows = rowsOf(report).map(({ label, after, cells }) => {
    const heading = html`<code>${label}</code>${after && html`<small>after ${after}</small>`}`;
    return html`<tr><th scope="row">${heading}</th>${faults.map((fault) => cell(cells[fault]))}</tr>`;
  });
  return html`
    <div class="matrix" tabindex="0" role="region" aria-label="Endpoints by faults">
      <table>
        <thead>
          <tr><th scope="col">Endpoint</th>${headings}</tr>
        </thead>
        <tbody>${rows}</tbody>
      </table>
    </div>
    <p class="muted">
      A cell opens its trial. Red cells are problems. A grey failure is none: no safe retry would have saved the command.
    </p>
  `;
}

function cell(trial: Row["cells"]["error"]): Html {
  return html`<td>${
    typeof trial === "object" ? opener(trial) : html`<span class="muted">${trial ?? "n/a"}</span>`
  }</td>`;
}

/** The path of a trial's config is unique, and so serves as the id of its popover. */
function opener(trial: TrialResult): Html {
  const { config, headline } = trial;
  return html`<button class="${lookOf(trial)}" popovertarget="${config}" title="${headline}">${wordOf(trial)}</button>`;
}

function popover(trial: TrialResult, report: Report): Html {
  const close = html`<button class="close" popovertarget="${trial.config}">Close</button>`;
  return html`<article popover id="${trial.config}">${close}${trialDetails(trial, report)}</article>`;
}
