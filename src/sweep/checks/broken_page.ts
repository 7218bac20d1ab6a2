import { formatDuration } from "../../base/words.ts";
import { isFaulted, type TrafficRecord } from "../../engine/journal/record.ts";
import { type Check, type Evidence, sentence, type Sign } from "./check.ts";
import { isPagesCall, type PageChange, pageChanges, toldIn } from "./pages.ts";

/** A call that has been open for this long may be what its page is waiting for. */
const SLOW_MS = 3000;

/** A page that would wait for longer than this gets advice. */
const LONG_MS = 30_000;

const SHOW = "Handle the failed call, and show an error in place of its content, with a way to try again.";
const LIMIT = "Give the call a timeout, as with AbortSignal.timeout(), and show an error when that ends it.";

type Words = Pick<Sign, "details" | "fix"> & Partial<Pick<Sign, "level" | "cause" | "errorSite">> & { does: string };

/** A happy-path test fails under any lasting fault, and may pass on a blank page. So the page itself is judged. */
export const brokenPage: Check = (evidence) => {
  const { trial, hits, run } = evidence;
  const changes = pageChanges(evidence);
  const found = changes.flatMap((change) => uncaught(change) ?? stuck(change, evidence) ?? []);
  const words = found.find(({ level }) => !level) ?? found.at(0) ?? mute(changes, evidence);
  if (!words) return [];
  const told = toldIn(changes);
  const { does, details, level = told ? "advice" : "bug", cause = "screen", ...rest } = words;
  const { record, call } = hits.at(-1)!;
  return [{
    ...{ kind: "broken-page", level, record, cause, proof: "error", ...rest },
    outcome: level === "bug" ? "broken" : run.passed ? "survived" : "failed",
    headline: sentence(trial, does, call.endpoint.id),
    details: [
      ...details,
      ...told ? [`It did tell its user: "${told}".`] : [],
      ...run.passed ? ["The test passed all the same."] : [],
    ],
    onReplay: "A replay runs the test, and does not judge the page. To check a fix, sweep again.",
  }];
};

function uncaught({ errors: [error], states }: PageChange): Words | undefined {
  if (!error) return undefined;
  const what = `${error.type}: ${error.message.split("\n")[0].slice(0, 200)}`;
  return {
    does: `leaves the page ${states.length > 0 ? `${wordFor(states[0].name)}, ` : ""}with an uncaught error${
      states.length > 0 ? "," : ""
    }`,
    details: [`Nothing in the page caught this${error.site ? `, at ${error.site}` : ""}: ${what}`],
    errorSite: error.site,
    fix: /^(Type|Syntax)Error/.test(error.type) && !/fetch|network/i.test(error.message)
      ? `Check the answer's status before you use its body. ${SHOW}`
      : SHOW,
  };
}

function stuck({ states, view }: PageChange, evidence: Evidence): Words | undefined {
  const state = states.find(({ goneAfterMs }) => !goneAfterMs) ?? states.at(0);
  if (!state || !view || waitsForAnother(evidence)) return undefined;
  const { record, fault } = evidence.hits.at(-1)!;
  const isHeld = fault.wait === "timeout" && record.start + record.durationMs >= view.at;
  const waitedMs = view.at - record.start;
  const shows = state.name === "blank"
    ? "was empty"
    : state.name === "blank main"
    ? "had nothing in its main part"
    : `showed ${state.name}`;
  const seen = `${formatDuration(waitedMs)} after the call, the page ${shows}`;
  const cause = isHeld ? "site" : "screen";
  if (state.goneAfterMs) {
    return waitedMs + state.goneAfterMs <= LONG_MS ? undefined : {
      level: "advice",
      cause,
      does: `leaves the page ${wordFor(state.name)} for a long time`,
      details: [`${seen}. That ended once its clock was put forward by ${formatDuration(state.goneAfterMs)}.`],
      fix: "If its users will not wait that long, give up sooner and say so.",
    };
  }
  const skipped = view.skippedMs > 0
    ? `, and still did with its clock put forward by ${formatDuration(view.skippedMs)}`
    : "";
  return {
    cause,
    does: `leaves the page ${wordFor(state.name)}`,
    details: [`${seen}${state.name === "blank" ? skipped.replace("did", "was") : skipped}.`],
    fix: isHeld ? LIMIT : SHOW,
  };
}

/** An answer that is slow by itself, or whose server a fault is holding, may yet come. */
function waitsForAnother({ run, baseline }: Evidence): boolean {
  const isUnanswered = (record: TrafficRecord): boolean =>
    record.origin?.page === "call" && !isFaulted(record) && record.status === null;
  return !baseline.records.some(isUnanswered) &&
    run.records.some((record) => isUnanswered(record) && record.durationMs > SLOW_MS);
}

/** What the test looks for is missing, and nothing has come in its place. */
function mute(changes: readonly PageChange[], evidence: Evidence): Words | undefined {
  const { run, baseline, hits } = evidence;
  const { fault, gotThrough } = hits.at(-1)!;
  const isLost = fault.course && fault.wait !== "timeout" && !gotThrough && isPagesCall(evidence);
  const isSilent = changes.length > 0 && changes.every(({ view, texts }) => view && texts.length === 0);
  return run.passed || !baseline.passes || !isLost || !isSilent ? undefined : {
    level: "advice",
    does: "fails with no word on the page",
    details: ["The test failed, and the page showed no text that it does not show anyway."],
    fix: SHOW,
  };
}

function wordFor(state: string): string {
  return state.startsWith("blank") ? "blank" : "loading";
}
