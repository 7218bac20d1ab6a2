// Gives each page of the running test a watch.
import { plan } from "../channel.ts";
import { type DevTools, type Params, settled } from "./devtools.ts";
import { PageWatch } from "./page_watch.ts";
import type { Scripts } from "./scripts.ts";
import type { Target, Targets } from "./targets.ts";
import { pageTest, setPageTest } from "./test.ts";

/** A page may outlive its test, and then gets a new watch in the next. */
const pages = new Map<Target, { devtools: DevTools; watch?: PageWatch }>();

export function watchOf(target: Target | undefined): PageWatch | undefined {
  const known = target?.page && pages.get(target.page);
  if (!known || !pageTest) return undefined;
  return known.watch ??= new PageWatch(known.devtools, target.page!, pageTest, plan!.watching);
}

export function hasWatches(): boolean {
  return [...pages.values()].some(({ watch }) => watch);
}

/** Reports the test's pages. Their later calls are no longer the test's. */
export async function finishPages(): Promise<void> {
  const test = pageTest;
  await settled(() => finishWhere(() => true));
  if (pageTest !== test) return;
  setPageTest(undefined);
  for (const known of pages.values()) known.watch = undefined;
}

function finishWhere(isChosen: (page: Target) => boolean): Promise<unknown> {
  return Promise.all([...pages].map(([page, { watch }]) => isChosen(page) && watch?.finish()));
}

export function followPages(devtools: DevTools, targets: Targets, scripts: Scripts): void {
  const watchIn = (sessionId: string) => watchOf(targets.of(sessionId));
  devtools.on("Target.attachedToTarget", ({ sessionId }) => {
    const target = targets.of(sessionId);
    if (target && target.page === target) pages.set(target, { devtools });
  });
  devtools.on("Target.detachedFromTarget", async ({ sessionId }) => {
    const [page, known] = [...pages].find(([page]) => page.sessionId === sessionId) ?? [];
    if (page && pages.delete(page)) await known!.watch?.finish(true);
  });
  devtools.edit("Target.closeTarget", ({ params }) => finishWhere(({ targetId }) => targetId === params.targetId));
  devtools.edit(
    "Target.disposeBrowserContext",
    ({ params }) => finishWhere(({ browserContextId }) => browserContextId === params.browserContextId),
  );

  devtools.on("Page.frameNavigated", ({ frame }, sessionId) => frame.parentId || watchIn(sessionId)?.navigated());
  devtools.on("Page.javascriptDialogOpening", ({ message }, sessionId) => watchIn(sessionId)?.saw(message, true));
  devtools.on("Emulation.virtualTimeBudgetExpired", (_, sessionId) => watchIn(sessionId)?.onSkipped?.());
  devtools.on("Runtime.exceptionRevoked", ({ exceptionId: id }, sessionId) => watchIn(sessionId)?.errors.delete(id));
  devtools.on("Runtime.exceptionThrown", ({ exceptionDetails: details }: Params, sessionId) => {
    const { exceptionId, exception, text, stackTrace } = details;
    const type = exception?.className ?? exception?.type ?? "Error";
    const said = String(exception?.description ?? exception?.value ?? text).split(/\n\s+at /)[0];
    const message = said.replace(/^\w*(Error|Exception)(: |$)/, "").slice(0, 1000);
    const frames = scripts.framesOf(stackTrace, sessionId);
    watchIn(sessionId)?.errors.set(exceptionId, { type, message, at: Date.now(), frames });
  });
}
