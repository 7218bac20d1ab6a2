import type { Origin } from "../../base/origin.ts";
import { authorityIn, originForm, pathOf } from "../../net/http/request_target.ts";
import { parseSite } from "../../net/http/site.ts";
import type { Target } from "../../net/http/target.ts";
import { type Arrived, isSamePlace, PendingCalls, type ToldCall } from "./pending_calls.ts";
import type { ProjectFiles } from "./project_files.ts";
import type { Frame, MockedCall, ProbeEvent, Shortcut } from "../probes/protocol.ts";
import type { ProbeReport, StrayWrite, Unswept } from "../probes/report.ts";
import { sdkAt } from "./sdk.ts";
import { sitesOf, withoutWrapper } from "./sites.ts";
import { Symptoms } from "./symptoms.ts";
import { TestLog } from "./test_log.ts";

const MAX = { unswept: 1000, notes: 50, text: 500, resendable: 100 };

/** Why a call to a server does not come through the proxy; `own` for the proxy's own ports. */
export type Bypass = "own" | "remote" | "local" | "refused";

const WHY: Record<Exclude<Bypass, "own"> | "unsent", (site: Target) => string> = {
  remote: ({ host }) => `it goes to a host that was not named; --intercept ${host} names it`,
  local: () => "it goes to a local server that the config does not name; discover: true takes them all",
  refused: () => "nothing was listening there",
  unsent: () => "it was given up before it was sent, or went by a way that the proxy cannot read",
};

/** What the origins need of their run. */
export interface Surroundings {
  readonly project: ProjectFiles;
  bypassOf(site: Target): Bypass | undefined;
  isOwnPort(port: number): boolean;
  /** Makes a shortcut fit for later runs. */
  portable(shortcut: Shortcut): Shortcut;
}

interface Call extends ToldCall {
  usePort(port: { port: number; listens: boolean }): void;
}

/** Makes sense of one run's events: gives each request its origin, and the run its report. */
export class Origins {
  readonly #around: Surroundings;
  readonly #tests = new TestLog();
  readonly #testFiles = new Set<string>();
  readonly #pending = new PendingCalls<Call>((id) => this.#tests.isOpen(id), (call) => this.#missed(call));
  /** The last calls that came, which a client may send again from below its probe. */
  readonly #resendable: Call[] = [];
  readonly #unswept = new Map<string, { one: Unswept; origin: Origin }>();
  /** Those from before any runner had started. If one then does, they were a fixture's. */
  readonly #early = new WeakSet<Origin>();
  readonly #strayWrites = new Map<string, StrayWrite>();
  readonly #notes = new Set<string>();
  readonly #symptoms = new Symptoms((frames) => this.place(frames));

  constructor(around: Surroundings) {
    this.#around = around;
  }

  add(event: ProbeEvent): void {
    const tests = this.#tests;
    switch (event.type) {
      case "process":
        return tests.addProcess(event);
      case "runner":
        return tests.addRunner(event, event.shortcut && this.#around.portable(event.shortcut));
      case "runner-end":
        return tests.endRunner(event);
      case "test-start":
        this.#testFiles.add(this.#around.project.pathOf(event.file) ?? "");
        return tests.start(event);
      case "phase":
        return tests.enter(event);
      case "test-end":
        return tests.end(event, event.error && this.#symptoms.placed(event.error));
      case "uncaught":
      case "log":
      case "timer":
        return this.#symptoms.add(event);
      case "page":
        return this.#symptoms.addPage(event);
      case "browser-connection":
        return;
      case "call":
        return this.#addCall(event);
      case "unswept":
        if (event.goesOut) this.#addStray(event);
        return this.#addUnswept(event.what, event.why, this.#originAt(event), event.isRefusal);
      case "port":
        return this.#around.isOwnPort(event.port) ? undefined : tests.portUser(event.pid)(event);
      case "note":
        return this.note(event.message);
    }
  }

  note(message: string): void {
    if (this.#notes.size < MAX.notes && message !== "") this.#notes.add(message.slice(0, MAX.text));
  }

  /** `isRedirected` says that a probe has sent its connection here, and so has seen the call that it belongs to. */
  originOf(request: Arrived, isRedirected: boolean): Origin {
    const call = this.#pending.take(request);
    if (call && this.#resendable.push(call) > MAX.resendable) this.#resendable.shift();
    const first = call ?? (isRedirected ? this.#resendable.findLast((one) => this.#isResent(one, request)) : undefined);
    return first?.origin ?? { ...this.#tests.momentOf(), isProbed: false, sites: [], testSite: null };
  }

  /** For a browser's request that is no call. It is no test's, so that no trial's rule can meet it. */
  assetOrigin(): Origin {
    const { during } = this.#tests.momentOf();
    return { test: null, during, isFixture: true, isProbed: true, sites: [], testSite: null, page: "asset" };
  }

  /** No probe tells of an exchange with a TCP service, so only its time says whose it is. */
  originOfExchange(): Origin {
    const origin = { ...this.#tests.momentOf(), isProbed: false, sites: [], testSite: null };
    return origin.test === null && this.#tests.hasRunner ? { ...origin, among: this.#tests.running } : origin;
  }

  /** Nothing listens where a client is about to connect, so no later request is that call's. */
  refused(site: Target): void {
    this.#pending.refused(site);
  }

  finish(): ProbeReport {
    this.#pending.giveUp();
    const { runners, hasRunner } = this.#tests;
    const unswept = [...this.#unswept.values()]
      .flatMap(({ one, origin }) => hasRunner && this.#early.has(origin) ? [] : one);
    return {
      runners: [...runners],
      tests: this.#tests.finish(),
      unswept,
      strayWrites: [...this.#strayWrites.values()],
      notes: [...this.#notes],
      ...this.#symptoms.report,
    };
  }

  #addCall(event: Extract<ProbeEvent, { type: "call" }>): void {
    const { pid, test, method, url, localPort, timeoutMs, isLastResort, busyMs } = event;
    const site = parseSite(/^(http|ws)s:/i.test(url) ? "https" : "http", authorityIn(url) ?? "");
    const origin = Object.assign(
      this.#originAt(event),
      timeoutMs !== undefined && { timeoutMs },
      isLastResort && { isLastResort },
      busyMs && { busyMs },
    );
    const called = event.frames[event.frames.findIndex(({ file }) => this.#around.project.pathOf(file)) - 1];
    const sdk = called && origin.sites.length > 0 && sdkAt(called);
    if (sdk) Object.assign(origin, { sdk });
    if (event.hasFakeClock) Object.assign(origin, { hasFakeClock: true });
    if (!site) return this.#addUnswept(`${method} ${pathOf(url)}`, "its URL names no web host", origin);
    const usePort = this.#tests.portUser(pid, test);
    const toldAt = performance.now();
    this.#pending.add({
      method,
      site,
      url: originForm(url),
      localPort: localPort || undefined,
      origin,
      toldAt,
      usePort,
    });
  }

  #originAt({ pid, test, frames, inPage }: { pid: number; test?: string; frames: Frame[]; inPage?: boolean }): Origin {
    const { hasRunner } = this.#tests;
    const place = this.place(hasRunner ? withoutWrapper(frames, this.#around.project, this.#testFiles) : frames);
    const origin: Origin = { ...this.#tests.momentOf(pid, test), isProbed: true, ...place };
    if (inPage) Object.assign(origin, { page: "call", test: test ?? null, isFixture: test === undefined });
    if (!hasRunner) this.#early.add(origin);
    return origin;
  }

  place(frames: readonly Frame[]): Pick<Origin, "sites" | "testSite"> {
    return sitesOf(frames, this.#around.project, this.#tests.hasRunner ? this.#testFiles : undefined);
  }

  standInOf({ madeAt, subclasses }: NonNullable<MockedCall["plainClient"]>): Origin["standIn"] {
    const site = this.place(madeAt).testSite;
    const own = subclasses.find(({ file }) => this.place([{ file, line: 1 }]).sites.length > 0);
    return site && own ? { site, own: own.name } : undefined;
  }

  #isResent({ method, url, site, origin: { during } }: Call, request: Arrived): boolean {
    return method === request.method && url === request.url && isSamePlace(site, request.site) &&
      (during === null ? !this.#tests.hasRunner : this.#tests.isOpen(during));
  }

  #missed({ method, site, url, origin, usePort }: Call): void {
    const bypass = this.#around.bypassOf(site);
    if (bypass === "own") return;
    if (bypass === "local") usePort({ port: site.port, listens: false });
    if (origin.sites.length === 0 && !origin.page) return;
    this.#addUnswept(`${method} ${site.origin}${pathOf(url)}`, WHY[bypass ?? "unsent"](site), origin);
  }

  #addStray(event: Extract<ProbeEvent, { type: "unswept" }>): void {
    const [, method, origin] = /^(?:(\w+) )?(https?:\/\/[^/?#\s]+)/.exec(event.what) ?? [];
    if (!origin || !URL.canParse(origin) || ["GET", "HEAD", "OPTIONS"].includes(method)) return;
    const { test } = this.#originAt(event);
    this.#strayWrites.set(`${test} ${origin}`, { origin, why: event.why.slice(0, MAX.text), test });
  }

  #addUnswept(what: string, why: string, origin: Origin, isRefusal?: boolean): void {
    const { isFixture, sites, testSite, test } = origin;
    const withoutPassword = what.replace(/(?<=:\/\/)[^/\s]*@/, "");
    const one = { what: withoutPassword.slice(0, MAX.text), why: why.slice(0, MAX.text), site: sites[0] ?? testSite };
    const key = JSON.stringify(one);
    const known = this.#unswept.get(key);
    if (isFixture || known && !this.#early.has(known.origin)) return;
    if (this.#unswept.size < MAX.unswept) {
      this.#unswept.set(key, { one: { ...one, test, ...isRefusal && { isRefusal } }, origin });
    } else this.note(`Over ${MAX.unswept} calls and mocks could not be swept, and only the first are listed.`);
  }
}
