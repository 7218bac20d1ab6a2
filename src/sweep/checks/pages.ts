// How a browser test's pages differ under a fault, and what the other checks cannot tell of such a test.
import { formatDuration } from "../../base/words.ts";
import { couldRead } from "../../net/http/cors.ts";
import { HeaderList } from "../../net/http/header_list.ts";
import type { PageView } from "../../run/probes/protocol.ts";
import type { SeenPage } from "../../run/probes/report.ts";
import type { Check, Evidence, Sign } from "./check.ts";

const OF_A_FAILURE =
  /error|fail|wrong|unable|unavailable|can(not|['’]t)|could(n['’]t| not)|try again|retry|problem|sorry|oops|offline|timed? ?out|too many|not (found|available|saved)|denied|expired|out of date|fehler|erreur|erro\b|ошибк|错误|失败|エラー|失敗|오류/i;

/** Of a test's page, without the faults on trial and under them. */
export interface Screenshots {
  usual: string;
  tried: string;
}

/** What a page has under the fault, and none of the test's pages has without it. */
export interface PageChange {
  view?: PageView;
  errors: SeenPage["errors"];
  states: PageView["states"];
  texts: string[];
  /** The text by which it told its user of the failure, even if only for a while. */
  told?: string;
}

const shapeOf = (text: string): string => text.replace(/\d+/g, "");

/** The most troubled first. None, if the test has no page that was looked at with no fault. */
export function pageChanges({ run, baseline, hits }: Evidence): PageChange[] {
  const views = baseline.pages.flatMap(({ view }) => view ?? []);
  if (views.length === 0 || hits.length === 0) return [];
  const keyOf = ({ type, message, site }: SeenPage["errors"][number]): string => `${type} ${site} ${shapeOf(message)}`;
  const usual = {
    errors: new Set(baseline.pages.flatMap(({ errors }) => errors.map(keyOf))),
    states: new Set(views.flatMap(({ states }) => states.map(({ name }) => shapeOf(name)))),
    texts: new Set(views.flatMap(({ texts }) => texts.map(({ text }) => shapeOf(text)))),
  };
  // A probe's clock has whole milliseconds.
  const since = Math.min(...hits.map(({ record }) => record.start)) - 1;
  const weightOf = ({ errors, states, texts }: PageChange): number =>
    4 * Math.sign(errors.length) + 2 * Math.sign(states.length) + Math.sign(texts.length);
  return (run.pages ?? []).map(({ view, errors }): PageChange => {
    const texts = view?.texts.filter(({ text, at }) => at >= since && !usual.texts.has(shapeOf(text))) ?? [];
    const telling = texts.filter(({ text, isAlert }) => isAlert || OF_A_FAILURE.test(text)).map(({ text }) => text);
    return {
      view,
      errors: errors.filter((error) => error.at >= since && !usual.errors.has(keyOf(error))),
      states: view?.states.filter(({ name }) => !usual.states.has(shapeOf(name))) ?? [],
      texts: texts.map(({ text }) => text),
      told: telling.length > 0 ? telling.slice(0, 2).join(" … ") : undefined,
    };
  }).sort((a, b) => weightOf(b) - weightOf(a));
}

export function toldIn(changes: readonly PageChange[]): string | undefined {
  return changes.find(({ told }) => told)?.told;
}

export function isPagesCall({ hits }: Evidence): boolean {
  return hits.at(-1)!.record.origin?.page === "call";
}

/** The details of a browser trial that shows nothing wrong. */
export function whatPageDid(evidence: Evidence): string[] | undefined {
  const [changes, { passed }] = [pageChanges(evidence), evidence.run];
  const told = toldIn(changes);
  if (told) return [`The page told its user: "${told}".${passed ? "" : " So the test's failure is no bug."}`];
  const goneMs = changes.flatMap(({ states }) => states).find(({ goneAfterMs }) => goneAfterMs)?.goneAfterMs;
  if (goneMs) {
    return [`The page was still waiting, and stopped once its clock was put forward by ${formatDuration(goneMs)}.`];
  }
  return changes.some(({ view, states }) => view && states.length === 0) && !passed
    ? ["The test failed, but its page is not blank, stuck or crashed."]
    : undefined;
}

/** In base64. */
export function screenshotsOf(evidence: Evidence): Screenshots | undefined {
  const view = pageChanges(evidence).find(({ view }) => view?.screenshot)?.view;
  const place = evidence.run.pages?.findIndex((page) => page.view === view) ?? 0;
  const usuals = evidence.baseline.pages.map((page) => page.view?.screenshot);
  const usual = usuals[place] ?? usuals.find(Boolean);
  return view && usual ? { usual, tried: view.screenshot! } : undefined;
}

/** A browser test's assertion says only that the happy path did not come. */
export function unlessInBrowser(check: Check): Check {
  return (evidence) => evidence.baseline.pages.length > 0 ? [] : check(evidence);
}

/** A page need not retry or undo: it has a user to ask. */
export function unlessPageCalls(check: Check): Check {
  return (evidence) => isPagesCall(evidence) ? [] : check(evidence);
}

export function unlessPageTells(check: Check): Check {
  return (evidence) => toldIn(pageChanges(evidence)) ? [] : check(evidence);
}

/** What a page sends once its clock is put forward, such as a heartbeat, it would not have sent so soon. */
export function inRealTime(check: Check): Check {
  return (evidence) => {
    const { run } = evidence;
    const end = run.records.findIndex(({ origin }) => origin?.page && origin.hasFakeClock);
    return check(end === -1 ? evidence : { ...evidence, run: { ...run, records: run.records.slice(0, end) } });
  };
}

/** A fault opens its headers to any page, which the real API may not. And data libraries ignore Retry-After by default. */
export function asPagesCanRead(check: Check): Check {
  return (evidence) =>
    check(evidence).flatMap((sign): Sign[] => {
      if (sign.record.origin?.page !== "call" || sign.kind !== "ignored-retry-after") return [sign];
      const { requestHeaders, responseHeaders } = evidence.hits.at(-1)!.sample;
      const isReadable = couldRead("retry-after", new HeaderList(requestHeaders), new HeaderList(responseHeaders));
      return isReadable ? [{ ...sign, level: "advice" }] : [];
    });
}
