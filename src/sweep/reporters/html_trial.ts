import { html } from "hono/html";
import { formatDuration, plural } from "../../base/words.ts";
import type { Bug, Report, ReportedTrial } from "../report_schema.ts";
import type { Excerpt } from "../sources.ts";
import { isInconclusive } from "../trials/result.ts";
import { numbered } from "./excerpt.ts";
import { reachOf, timelineHeadings, trialOf, wordOf } from "./matrix.ts";

export type Html = ReturnType<typeof html>;

export function lookOf({ outcome, problem }: ReportedTrial): string {
  if (problem) return "problem";
  if (isInconclusive({ outcome })) return "doubt";
  return outcome === "survived" ? "good" : "plain";
}

export function bugDetails(bug: Bug, report: Report): Html {
  const [trial, reach] = [trialOf(bug, report), reachOf(bug)];
  return html`
    <p class="effect">${bug.effect} <a href="#${bug.kind}">About ${bug.kind}</a></p>
    ${bug.source.map(source)}
    ${bug.callers.length > 0 && html`
      <h4>Called from</h4>
      <p><code>${bug.callers.join(", ")}</code></p>
    `}
    ${evidence(trial)}
    ${reach && html`<p class="muted">${reach}</p>`}
    <p class="muted">Its id: <code>${bug.id}</code></p>
  `;
}

export function trialDetails(trial: ReportedTrial): Html {
  return html`
    <p><span class="tag ${lookOf(trial)}">${wordOf(trial)}</span> <code>${trial.id}</code></p>
    <h3>${trial.headline}</h3>
    ${evidence(trial)}
  `;
}

function source(excerpt: Excerpt): Html {
  const lines = numbered(excerpt).map(({ number, text, isMarked }) =>
    isMarked ? html`<mark data-line="${number}">${text}</mark>` : html`<span data-line="${number}">${text}</span>`
  );
  return html`
    <h4><code>${excerpt.site}</code></h4>
    <pre class="source">${lines}</pre>
  `;
}

function evidence(trial: ReportedTrial): Html {
  const { test, details, fix, error, errorLines, lastLines, config, log } = trial;
  return html`
    ${test && html`
      <h4>Test</h4>
      <p><code>${test}</code></p>
    `}
    ${details.length > 0 && html`<h4>What was seen</h4>`}
    ${details.map((text) => html`<p>${text}</p>`)}
    ${screenshots(trial)}
    ${timelines(trial)}
    ${error ? excerpt("The test's error", [error]) : excerpt("Errors that it prints only under the fault", errorLines)}
    ${test === null && excerpt("The command's last lines", lastLines)}
    ${fix && html`<p class="fix"><strong>Fix:</strong> ${fix}</p>`}
    <h4>Replay with</h4>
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

/** A report may have hundreds, most of them in closed cells. */
function screenshots(trial: ReportedTrial): Html | undefined {
  const [usual, tried] = timelineHeadings(trial);
  const figure = (heading: string, path: string): Html =>
    html`
      <figure>
        <figcaption>The page, ${heading.toLowerCase()}</figcaption>
        <a href="${path}"><img src="${path}" alt="Its screenshot" loading="lazy"></a>
      </figure>
    `;
  return trial.screenshots &&
    html`<div class="screenshots">${figure(usual, trial.screenshots.usual)}${
      figure(tried, trial.screenshots.tried)
    }</div>`;
}

/** Side by side, and on one scale. */
function timelines(trial: ReportedTrial): Html {
  const { usualTimeline, timeline, laterAttempts } = trial;
  const spanMs = Math.max(1, ...[...usualTimeline, ...timeline].map(({ atMs, durationMs }) => atMs + durationMs));
  const percent = (ms: number): string => `${(100 * ms / spanMs).toFixed(1)}%`;
  const item = ({ atMs, durationMs, request, result, isFaulted }: typeof timeline[number]): Html => {
    const place = `left: min(${percent(atMs)}, 100% - 4px); width: ${percent(durationMs)}`;
    return html`
      <li>
        <span class="muted">${formatDuration(atMs)}</span>
        <span class="track"><span class="${isFaulted ? "faulted" : ""}" style="${place}"></span></span>
        <span><code>${request}</code> ${result}</span>
      </li>
    `;
  };
  const column = (heading: string, rows: typeof timeline, leftOut: number): Html | false =>
    rows.length > 0 && html`
      <div>
        <h4>${heading}</h4>
        <ol class="timeline">${rows.map(item)}</ol>
        ${leftOut > 0 && html`<p class="muted">And ${plural(leftOut, "more request")}.</p>`}
      </div>
    `;
  const [usual, tried] = timelineHeadings(trial);
  return html`<div class="timelines">${column(usual, usualTimeline, 0)}${column(tried, timeline, laterAttempts)}</div>`;
}
