import { rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Origin } from "../base/origin.ts";
import { reason } from "../base/reason.ts";
import type { Aside } from "../engine/proxy/exchange.ts";
import type { Instance } from "../instance.ts";
import type { Addressee } from "../net/http/message.ts";
import { authorityIn, originForm } from "../net/http/request_target.ts";
import { parseSite } from "../net/http/site.ts";
import type { Target } from "../net/http/target.ts";
import type { Link } from "../net/listeners/link.ts";
import type { Server } from "../server.ts";
import { type Workspace, WorkspaceError } from "./workspace.ts";
import { BrowserRequests } from "./origins/browser_requests.ts";
import { EventsFile } from "./origins/events_file.ts";
import { Origins } from "./origins/origins.ts";
import { Rounds } from "./origins/rounds.ts";
import {
  type Plan,
  PLAN_VARIABLE,
  type ProbeEvent,
  type RouteAnswer,
  type RouteQuestion,
  type Shortcut,
  type TestRef,
  type Watching,
} from "./probes/protocol.ts";
import { MockedCalls } from "./routing/mocked_calls.ts";
import { MockedRetries } from "./routing/mocked_retries.ts";
import { Redirects } from "./routing/redirects.ts";
import type { ProbeReport } from "./probes/report.ts";
import { openRoutePort, type RoutePort } from "./routing/route_port.ts";
import { portableShortcut, type RunFacts, shortcutFor } from "./shortcuts.ts";
import { untilReaped } from "./unreaped.ts";
import { listRules } from "../rules/config/rule_list.ts";
import { TCP } from "../base/shared/tcp_url.ts";

const POLL_MS = 30;

export interface ProbeOptions {
  /** Only these run. */
  tests?: TestRef[];
  /** How many times the last of them runs, in one process. */
  repeat?: number;
  liftLimits?: boolean;
  needsLines?: boolean;
  watching?: Watching;
  /** With `false`, calls are only observed, and go direct unless a service names their host. */
  redirects?: boolean;
  /** From an earlier run's `TestResult`. It is run in place of the command. */
  shortcut?: Shortcut;
  /** What earlier runs have learnt for `MockedRetries`, and this one adds to. */
  ambiguousCalls?: Set<string>;
  /** Is told of each event within about 50 ms. */
  onEvent?(event: ProbeEvent): void;
}

/** The proxy's side of the probes, for one run: it gives them their plan, answers their questions and reads their events. */
export class ProbeHost {
  readonly #workspace: Workspace;
  readonly #options: ProbeOptions;
  readonly #instance: Instance;
  readonly #redirects: Redirects;
  readonly #mocked: MockedCalls;
  readonly #origins: Origins;
  readonly #browser = new BrowserRequests();
  readonly #known = new WeakMap<Link, Origin>();
  /** The processes that have listened on a fixed port. */
  readonly #servers = new Set<number>();
  readonly #rounds = new Rounds();
  #folder?: string;
  #events?: EventsFile;
  #routePort?: RoutePort;
  #poll?: ReturnType<typeof setInterval>;
  #facts: RunFacts = {};
  #caWritten?: Promise<void>;
  /** Once events may have been lost, the run proves nothing. */
  #failure?: WorkspaceError;

  constructor(instance: Instance, workspace: Workspace, options: ProbeOptions) {
    this.#instance = instance;
    this.#workspace = workspace;
    this.#options = options;
    const redirects = this.#redirects = new Redirects(instance, options.redirects ?? true);
    const mocked = this.#mocked = new MockedCalls(
      instance,
      options.redirects ?? true,
      new MockedRetries((frames) => this.#origins.place(frames).testSite, options.ambiguousCalls),
    );
    instance.observers.push(this.#browser);
    this.#origins = new Origins({
      project: workspace.project,
      bypassOf: (site) => this.#isMocks(site) ? "own" : redirects.bypassOf(site),
      isOwnPort: (port) =>
        port === this.#routePort?.port || redirects.hasPort(port) || mocked.hasPort(port) ||
        instance.policy.addresses.hasPort(port),
      portable: (shortcut) => portableShortcut(shortcut, this.#facts),
    });
  }

  /** Gives the variables that load the probes. `trustFile` is one of the files by which clients trust the CA. */
  async open(server: Server, trustFile: string | undefined): Promise<Record<string, string>> {
    const workspace = this.#workspace;
    const { tests, repeat, liftLimits = false, needsLines, watching } = this.#options;
    const { certificates, lanes } = this.#instance;
    const folder = this.#folder = workspace.subfolder();
    const events = this.#events = workspace.write(() => new EventsFile(join(folder, "events")));
    const { port: routePort } = this.#routePort = await openRoutePort(
      (question) => (this.#read(), "mock" in question ? this.#mocked.answer(question) : this.#route(question)),
      (error) => this.#fail(error),
    );
    const plan: Plan = {
      events: events.path,
      routePort,
      root: workspace.root,
      caFile: join(folder, "ca.pem"),
      proxyUrl: server.url,
      cache: workspace.subfolder("cache"),
      tests: tests?.map(({ id, file }) => ({ id, file })),
      repeat,
      liftLimits,
      needsLines: needsLines ?? listRules(lanes.default.config).some(({ rule }) => rule.when?.site),
      keyHash: trustFile || lanes.default.config.discover ? await certificates.keyHash() : undefined,
      watching,
    };
    const path = join(folder, "plan.json");
    workspace.write(() => writeFileSync(path, JSON.stringify(plan)));
    const ports = [
      ...[...this.#instance.ports.services].map(([name, { port }]) => [name, port]),
      ["/control", Number(new URL(server.controlUrl).port || 80)],
      ["/main", server.port],
    ];
    this.#facts = { "/run": folder, ...trustFile && { "/trust": dirname(trustFile) }, ...Object.fromEntries(ports) };
    this.#poll = setInterval(() => this.#check(), POLL_MS);
    const variables = { ...workspace.probeVariables, [PLAN_VARIABLE]: path };
    for (const note of workspace.notes) this.#origins.note(note);
    return variables;
  }

  /** The options' shortcut, with this run's ports and paths. */
  get shortcut(): Shortcut | undefined {
    return this.#options.shortcut && shortcutFor(this.#options.shortcut, this.#facts);
  }

  /** Whether a request is to pass with no rule and no record, or to be cut at once. */
  setAside(link: Link, to: Addressee): Aside | undefined {
    this.#read();
    return this.#browser.isAtWork ? this.#browser.setAside(link, to, this.#toldOf(link, to)) : undefined;
  }

  originOf(link: Link, to: Addressee): Origin {
    const origin = this.#toldOf(link, to);
    const mocked = this.#mocked.callOf(link);
    if (!mocked) return origin;
    const hasFakeClock = mocked.hasFakeClock || origin.hasFakeClock;
    const standIn = mocked.plainClient && this.#origins.standInOf(mocked.plainClient);
    return { ...origin, isMocked: true, hasFakeClock, hasTestsClient: mocked.hasTestsClient, standIn };
  }

  /** The attempts that a client makes from below its probe all get the same object. */
  #toldOf(link: Link, to: Addressee): Origin {
    if (!this.#known.has(link)) this.#known.set(link, this.#find(link, to));
    return this.#known.get(link)!;
  }

  #find(link: Link, { site, isIntercepted }: Addressee): Origin {
    const { method, target, inbound } = link;
    this.#read();
    if (link.protocol === TCP) return this.#origins.originOfExchange();
    if (this.#browser.isForAsset(link)) return this.#origins.assetOrigin();
    const named = authorityIn(target);
    const own = { hostname: "localhost", port: inbound?.tcp.localPort ?? this.#instance.ports.main! };
    const asked = named && parseSite(target.slice(0, target.indexOf(":")), named) || (isIntercepted ? site : own);
    const request = { method, url: originForm(target), site: asked, clientPort: inbound?.tcp.remotePort };
    const isBrowsers = this.#browser.sent(link);
    const origin = this.#origins.originOf(request, isBrowsers || inbound?.redirect !== undefined);
    return isBrowsers && !origin.isProbed ? this.#origins.assetOrigin() : origin;
  }

  /** Stops listening, and lets requests in flight finish. */
  async stop(graceMs: number): Promise<void> {
    clearInterval(this.#poll);
    this.#routePort?.close();
    await Promise.all([this.#redirects.close(graceMs), this.#mocked.close(graceMs)]);
  }

  /** Throws a `WorkspaceError` if the probes may have had no room for their events. */
  finish(): ProbeReport {
    this.#read();
    if (this.#failure) throw this.#failure;
    this.#workspace.write(() => this.#events!.checkWritable());
    return this.#origins.finish();
  }

  async close(): Promise<void> {
    await this.stop(0);
    this.#events?.close();
    this.#events = undefined;
    if (this.#folder) rmSync(this.#folder, { recursive: true, force: true });
    await untilReaped(this.#servers);
  }

  async #route({ host, port, tls, asProxy }: RouteQuestion): Promise<RouteAnswer> {
    const site = parseSite(tls ? "https" : "http", `${host.includes(":") ? `[${host}]` : host}:${port}`);
    if (!site || this.#isMocks(site)) return {};
    const ownPort = await this.#redirects.portFor(site, asProxy);
    if (ownPort === undefined) {
      if (this.#redirects.bypassOf(site) === "refused") this.#origins.refused(site);
      return {};
    }
    const answer = { port: ownPort, service: this.#redirects.serviceAt(site) };
    if (!tls) return answer;
    await (this.#caWritten ??= this.#writeCa());
    return { ...answer, tls };
  }

  #isMocks({ hostname, port }: Target): boolean {
    return hostname === "127.0.0.1" && this.#mocked.hasPort(port);
  }

  async #writeCa(): Promise<void> {
    const ca = await this.#instance.certificates.ca();
    this.#workspace.write(() => writeFileSync(join(this.#folder!, "ca.pem"), ca));
  }

  #fail(error: unknown): void {
    if (error instanceof WorkspaceError) this.#failure ??= error;
    else this.#origins.note(`A connection could not be led through the proxy: ${reason(error)}`);
  }

  #check(): void {
    this.#read();
    try {
      if (!this.#failure) this.#workspace.write(() => this.#events!.mayBeFull && this.#events!.checkWritable());
    } catch (error) {
      this.#fail(error);
    }
  }

  #read(): void {
    for (const told of this.#events?.read() ?? []) {
      if (!told) {
        this.#origins.note("A probe wrote a line that is no event, so a test or a call may be missing.");
        continue;
      }
      const event = (this.#options.repeat ?? 1) > 1 ? this.#rounds.renamed(told) : told;
      this.#origins.add(event);
      if (event.type === "port" && event.listens) this.#servers.add(event.pid);
      if (event.type === "browser-connection") this.#browser.connected(event.localPort);
      if (event.type === "test-end" || event.type === "phase" && event.phase === "teardown") {
        this.#redirects.closeSpares();
      }
      if (event.type === "test-end") this.#mocked.endTest(event.pid);
      this.#options.onEvent?.(event);
    }
  }
}
