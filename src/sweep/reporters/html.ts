// One page that needs no server and runs no script. The template escapes all that is put into it.
import { html, raw } from "hono/html";
import { entryOf } from "../explanations.ts";
import { builtInFault } from "../faults/list.ts";
import type { Kind } from "../kinds.ts";
import { type Bug, GENERATOR, type Report, type ReportedTrial } from "../report_schema.ts";
import { bugDetails, type Html, lookOf, trialDetails } from "./html_trial.ts";
import { type Cell, columnsOf, combinationsOf, dateOf, kindsIn, rowsOf, titleOf, totalsOf, wordOf } from "./matrix.ts";
import { STYLE } from "./style.ts";

export function htmlReport(report: Report): string {
  const folded = (bug: Bug): Html =>
    html`<details><summary><strong>${titleOf(bug)}</strong> ${bug.headline}</summary>${
      bugDetails(bug, report)
    }</details>`;
  const shown = (bug: Bug, i: number): Html =>
    html`
      <article>
        <p class="title">Bug ${i + 1}: ${titleOf(bug)}</p>
        <h2>${bug.headline}</h2>
        ${bugDetails(bug, report)}
      </article>
    `;
  const notSwept = report.notSwept.map(({ what, why, site }) =>
    html`<li><code>${what}</code>${site && html`, at <code>${site}</code>`}: ${why}</li>`
  );
  const combinations = combinationsOf(report).map((trial) => html`<li>${opener(trial)}<code>${trial.id}</code></li>`);
  const entries = kindsIn(report).map(entry);
  const page = html`
    <!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8">
        <title>${GENERATOR}: ${totalsOf(report)}</title>
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <meta http-equiv="Content-Security-Policy"
          content="default-src 'none'; style-src 'unsafe-inline'; img-src 'self' file:">
        <style>${raw(STYLE)}</style>
      </head>
      <body>
        <main>
          <p class="muted">${GENERATOR} · <time datetime="${report.date}">${dateOf(report)}</time> · <code>${report
            .command}</code></p>
          <h1>${totalsOf(report)}</h1>
          ${report.notes.map((note) => html`<p class="note">${note}</p>`)}
          ${report.bugs.map(shown)}
          ${report.advice.length > 0 && html`<h2>Advice, on what may be intended</h2>${report.advice.map(folded)}`}
          ${report.accepted.length > 0 && html`<h2>Accepted</h2>${report.accepted.map(folded)}`}
          <h2>Every trial</h2>
          ${matrix(report)}
          ${combinations.length > 0 && html`<h2>Combinations</h2>${list(combinations)}`}
          ${notSwept.length > 0 && html`
            <h2>Not swept</h2>
            <ul class="not-swept">${notSwept}</ul>
          `}
          ${entries.length > 0 && html`<h2>About these kinds</h2>${entries}`}
          ${report.trials.map(popover)}
        </main>
      </body>
    </html>
  `;
  return String(page).trimStart();
}

function entry(kind: Kind): Html {
  const withCode = (text: string) => text.split("`").map((part, i) => i % 2 ? html`<code>${part}</code>` : part);
  const paragraphs = entryOf(kind).map(([label, text]) => html`<p><strong>${label}:</strong> ${withCode(text)}</p>`);
  return html`<section id="${kind}"><h3>${kind}</h3>${paragraphs}</section>`;
}

function list(items: Html[]): Html {
  return html`<ul class="combinations">${items}</ul>`;
}

function matrix(report: Report): Html {
  const faults = columnsOf(report);
  const headings = faults.map((fault) =>
    html`<th scope="col" title="${builtInFault(fault)?.description}">${fault}</th>`
  );
  const rows = rowsOf(report).map(({ label, site, after, cells }) => {
    const heading = html`<code>${label}</code>${site && html`<small>${site}</small>`}${
      after && html`<small>after ${after}</small>`
    }`;
    return html`<tr><th scope="row">${heading}</th>${faults.map((fault) => cell(cells[fault], fault))}</tr>`;
  });
  return html`
    <div class="matrix" tabindex="0" role="region" aria-label="Calls by faults">
      <table>
        <thead>
          <tr><th scope="col">Call</th>${headings}</tr>
        </thead>
        <tbody>${rows}</tbody>
      </table>
    </div>
    <p class="muted">
      A cell opens its trial. Red cells show a bug. A test that fails under a fault is no bug by itself.
    </p>
    <details>
      <summary>What the faults are</summary>
      ${faults.map((fault) =>
        html`<p><strong>${fault}</strong>: ${builtInFault(fault)?.description ?? "your own"}</p>`
      )}
    </details>
  `;
}

/** A narrow screen has no columns, so there a cell names its own fault. */
function cell(trial: Cell, fault: string): Html {
  const content = typeof trial === "object" ? opener(trial) : html`<span class="muted">${trial ?? "n/a"}</span>`;
  return html`<td data-fault="${fault}" class="${trial ? "" : "empty"}">${content}</td>`;
}

/** The path of a trial's config is unique, and so serves as the id of its popover. */
function opener(trial: ReportedTrial): Html {
  const { config, headline } = trial;
  return html`<button class="${lookOf(trial)}" popovertarget="${config}" title="${headline}">${wordOf(trial)}</button>`;
}

function popover(trial: ReportedTrial): Html {
  const close = html`<button class="close" popovertarget="${trial.config}">Close</button>`;
  return html`<article popover id="${trial.config}">${close}${trialDetails(trial)}</article>`;
}
