/**
 * The library: a proxy inside your own process. The typed client, which needs only `fetch`, is in `client.ts`.
 *
 * @module
 */
import type { Access } from "./net/http/access.ts";
import { buildApp } from "./app.ts";
import { ConfigError, type Issue } from "./rules/config/error.ts";
import type { ConfigInput } from "./rules/config/input.ts";
import { Policy } from "./rules/config/policy.ts";
import { type Draft, readConfig, readConfigFile, readConfigValue } from "./rules/config/read.ts";
import type { Config } from "./rules/config/schema.ts";
import type { Fault } from "./rules/faults/fault.ts";
import { registerFault } from "./rules/faults/list.ts";
import { type Middleware, middlewareFault } from "./rules/faults/middleware.ts";
import { isLoopback } from "./net/http/loopback.ts";
import { Instance } from "./instance.ts";
import { WebLink } from "./net/listeners/web_link.ts";
import { consoleLog } from "./base/log.ts";
import { Refused } from "./net/http/refused.ts";
import { DEFAULT_HOST, DEFAULT_PORT, launch } from "./server.ts";
import { DEFAULT_LANE } from "./base/default_lane.ts";
import { Certificates } from "./net/tls/certificates.ts";

export { ConfigError };
export { Cut } from "./net/http/failures.ts";
export { answer } from "./net/http/message.ts";
/** The copy of zod that reads configs, for the options of your own faults. */
export * as z from "zod";
export type { Config, ConfigInput, Fault, Issue, Middleware };
export type { FaultContext, Step } from "./rules/faults/fault.ts";
export type { MiddlewareContext } from "./rules/faults/middleware.ts";
export type { ScriptContext } from "./rules/faults/support/script_context.ts";
export type { Reply } from "./net/http/message.ts";

export interface AppOptions {
  /** Control routes then need `Authorization: Bearer`, and configs sent over HTTP may name only allowed origins. */
  token?: string;
  /** With a token: origins, or `*`, that such configs may name besides this config's own. */
  allowedTargets?: readonly string[];
  /** Accepts any script over HTTP. */
  allowScripts?: boolean;
  /** Prints a `key=value` line for each event. */
  verbose?: boolean;
  /** The clock of `when` windows, rate limits and lane expiry, for tests that would rather not wait. */
  now?(): number;
}

export interface ServerOptions extends AppOptions {
  /** By default, loopback only. Any other needs `token`, or `noAuth`. */
  host?: string;
  noAuth?: boolean;
  /** Serves the dashboard and the control routes on a port of their own. */
  controlPort?: number;
  /** Keeps the CA that intercepted clients trust. Without it, each server makes its own, in memory. */
  caDir?: string;
  /** A certificate and its key, in PEM, for `https://` on the proxy's own ports. */
  tls?: { cert: string; key: string };
}

export type ReloadResult =
  & { version: number; reloadMs: number }
  & ({ ok: true; warnings: string[] } | { ok: false; error: string; issues: Issue[]; statusCode: number });

interface Running {
  /** Swaps in a whole config, or says why not; it does not reject. */
  reloadConfig(config: ConfigInput | Config): Promise<ReloadResult>;
  getRuntimeVersion(): number;
}

export interface ChaosServer extends Running, AsyncDisposable {
  readonly url: string;
  readonly port: number;
  /** The same as `url`, unless there is a control port. */
  readonly controlUrl: string;
  /** By name, the URLs of the services that have a port of their own. */
  readonly services: Readonly<Record<string, string>>;
  /** The certificate of its CA, in PEM. */
  ca(): Promise<string>;
  /** Lets requests in flight finish, for up to 5 s. */
  close(done?: () => void): Promise<void>;
}

/** A fetch handler. It is its own `fetch` too, so `Deno.serve(app)` and `Bun.serve({ fetch: app.fetch })` both work. */
export interface ChaosApp extends Running {
  (request: Request, info?: unknown): Promise<Response>;
  fetch(request: Request, info?: unknown): Promise<Response>;
  close(): Promise<void>;
}

/** Reads and validates a YAML or JSON file. Throws `ConfigError`. */
export function loadConfig(path = "chaos.yaml"): Config {
  return readConfig(readConfigFile(path)).config;
}

/** Starts a proxy on `config.port`: 5000 by default, a free one for 0. Rejects with `ConfigError` for a bad config. */
export async function startServer(config: ConfigInput | Config, options: ServerOptions = {}): Promise<ChaosServer> {
  const { host, token, noAuth, controlPort } = options;
  const loopback = isLoopback(host ?? DEFAULT_HOST);
  if (!loopback && !token && !noAuth) {
    throw new Error(`Anyone who can reach ${host} could change the rules; pass a token, or noAuth: true`);
  }
  const instance = createInstance("socket", options);
  const draft = readConfigValue(config, {
    objections: instance.policy.atStart(host ?? DEFAULT_HOST, (own) => own ?? DEFAULT_PORT),
  });
  const server = await launch(instance, draft, {
    source: "library",
    access: { token, loopback },
    host,
    port: draft.config.port ?? DEFAULT_PORT,
    controlPort,
  });
  let closed: Promise<void> | undefined;
  const close = (done?: () => void): Promise<void> =>
    (closed ??= server.stop().then(() => instance.close())).then(done);
  const { url, port, controlUrl, services } = server;
  const ca = (): Promise<string> => instance.certificates.ca();
  return { url, port, controlUrl, services, ca, ...running(instance), close, [Symbol.asyncDispose]: () => close() };
}

/**
 * Makes a proxy to mount in a server of your own. With no socket to work on, it approximates what the edge listener
 * does, and passes no WebSockets. Throws `ConfigError` for an invalid config; if a script or a fault of your own throws
 * while it is being built, each request rejects with that.
 */
export function createApp(config: ConfigInput | Config, options: AppOptions = {}): ChaosApp {
  const instance = createInstance("edge", options);
  const draft = readConfigValue(config, { objections: instance.policy.toTrusted });
  const loaded = instance.changes.apply({ lane: DEFAULT_LANE, source: "library", read: () => draft });
  // Each request reports a failure to build the rules.
  loaded.catch(() => {});
  const access: Access = { token: options.token, loopback: true };
  const app = buildApp(instance, access);
  const fetch = async (request: Request, info?: unknown): Promise<Response> => {
    await loaded;
    const address = (info as { remoteAddr?: { hostname?: string } } | undefined)?.remoteAddr;
    return app(request, { link: new WebLink(request, { ip: address?.hostname }) });
  };
  const { reloadConfig, getRuntimeVersion } = running(instance);
  return Object.assign(fetch, {
    fetch,
    reloadConfig: (next: ConfigInput | Config) => loaded.then(() => reloadConfig(next)),
    getRuntimeVersion,
    close: () => instance.close(),
  });
}

/** Adds a fault, made as the built-in ones are, for configs that are read from now on. */
export function defineFault<Options>(definition: Fault<Options>): Fault<Options> {
  registerFault(definition);
  return definition;
}

/** Adds a fault in the Node chaos-proxy's style: a factory that takes the options as written and gives a middleware. */
export function registerMiddleware<Options = Record<string, unknown>>(
  name: string,
  factory: (options: Options) => Middleware,
): void {
  registerFault(middlewareFault(name, factory));
}

function createInstance(listener: Instance["listener"], options: ServerOptions): Instance {
  const { token, allowedTargets = [], allowScripts, verbose, now, caDir, tls } = options;
  const policy = new Policy({ listener, allowScripts, allowedTargets: token ? allowedTargets : undefined });
  const certificates = new Certificates({ folder: caDir, own: tls });
  return new Instance({ listener, policy, certificates, now, log: consoleLog(verbose) });
}

function running(instance: Instance): Running {
  const getRuntimeVersion = (): number => instance.lanes.default?.info.version ?? 1;
  return {
    getRuntimeVersion,
    async reloadConfig(config): Promise<ReloadResult> {
      const start = performance.now();
      const timed = (): { version: number; reloadMs: number } => ({
        version: getRuntimeVersion(),
        reloadMs: performance.now() - start,
      });
      try {
        const read = (): Draft => readConfigValue(config, { objections: instance.policy.toTrusted });
        const { warnings } = await instance.changes.apply({ lane: DEFAULT_LANE, source: "library", read });
        return { ok: true, warnings, ...timed() };
      } catch (error) {
        if (!(error instanceof ConfigError || error instanceof Refused)) throw error;
        const [issues, statusCode] = error instanceof ConfigError ? [error.issues, 400] : [[], error.status];
        return { ok: false, error: error.message, issues, statusCode, ...timed() };
      }
    },
  };
}
