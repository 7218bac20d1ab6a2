import process from "node:process";
import type { Access } from "./net/http/access.ts";
import { buildApp, type Role } from "./app.ts";
import { seldom } from "./base/log.ts";
import type { Draft } from "./rules/config/read.ts";
import { servicesWithPorts } from "./rules/config/service_list.ts";
import { reason } from "./base/reason.ts";
import { isLoopback, isWildcard } from "./net/http/loopback.ts";
import type { Instance } from "./instance.ts";
import type { Change } from "./engine/lanes/changes.ts";
import type { Handler, Listen, Listener } from "./net/listeners/link.ts";
import { contextsOf, gatewayOf, noGateway } from "./engine/proxy/gateway.ts";
import { Handshakes } from "./net/tls/handshakes.ts";
import type { Port } from "./net/listeners/inbound.ts";
import type { OtherProtocol } from "./net/listeners/socket_listener.ts";
import { serviceUrl } from "./base/shared/tcp_url.ts";

export const DEFAULT_PORT = 5000;
export const DEFAULT_HOST = "127.0.0.1";

const GRACE_MS = 5000;

/** How long a client may take over a request's head beyond loopback. On loopback it may be stopped in a debugger. */
const HEAD_MS = 60_000;

export interface ServerOptions {
  access: Access;
  /** By default both loopback addresses, since `localhost` may mean either. */
  host?: string;
  port: number;
  controlPort?: number;
  /** In place of the port that a service's config asks for; nothing opens none. */
  servicePort?(name: string): number | undefined;
  /** For the last of start-up's work, which would hold up a client that comes as soon as the port is open. */
  beforeListening?(): void;
  /** Shares the ports with other processes. */
  reusePort?: boolean;
  /** Added to every proxied response by the edge listener. */
  edgeHeaders?: Record<string, string>;
}

export interface Server {
  url: string;
  port: number;
  /** The same as `url`, unless there is a control port. */
  controlUrl: string;
  /** By name, the URLs of the services that have a port of their own. A TCP service's is its target's, at that port. */
  services: Record<string, string>;
  /** Stops listening, and lets requests in flight finish. The instance stays open. */
  stop(graceMs?: number): Promise<void>;
}

const AIRPLAY_PORTS = [5000, 7000];

/** A port could not be bound. The message has the remedy. */
export class ListenError extends Error {
  constructor(cause: unknown, host: string, port: number, flag: string, platform: string = process.platform) {
    const { code = "" } = cause as { code?: string };
    const remedy = platform === "darwin" && AIRPLAY_PORTS.includes(port)
      ? "on macOS that is usually AirPlay Receiver: turn it off in System Settings"
      : "stop what holds it";
    super(
      /EADDRINUSE|in use/i.test(code + reason(cause))
        ? `port ${port} is already in use; ${remedy}, or choose another with ${flag} (0 picks a free one)`
        : `cannot listen on ${host} port ${port}: ${reason(cause)}; check --host and ${flag}`,
    );
  }
}

/** Gives an instance its first rules, and puts it on its ports. */
export async function launch(
  instance: Instance,
  draft: Draft,
  options: ServerOptions & Pick<Change, "source" | "joins">,
): Promise<Server> {
  const { access, source, joins } = options;
  await instance.start(draft, access, { source, joins });
  return await listen(instance, options, draft.config.port);
}

/** What an instance's ports on this host have in common. */
export function portSettings(instance: Instance, host = DEFAULT_HOST): Omit<Port, "handler" | "gateway"> {
  const { lanes, certificates, proxy: { notices } } = instance;
  return {
    headMs: isLoopback(host) ? undefined : HEAD_MS,
    warn: seldom(instance.log.warn),
    notice: (message: string) => notices.add(message),
    contextFor: contextsOf(instance.proxy, certificates),
    handshakes: new Handshakes(
      notices,
      (name = "") => certificates.hasOwn && !lanes.default.services.hasHostname(name),
    ),
  };
}

async function listen(instance: Instance, options: ServerOptions, configuredPort?: number): Promise<Server> {
  const host = options.host ?? DEFAULT_HOST;
  const shared = portSettings(instance, host);
  const tcpOf = (service: string): OtherProtocol => ({
    isSpoken: () => instance.tcp.has(service),
    serve: (socket) => instance.tcp.serve(service, socket),
  });
  const listenAs = async (role: Role): Promise<Listen> =>
    instance.listener === "socket"
      ? (await import("./net/listeners/socket_listener.ts"))
        .listenOnSockets({
          ...shared,
          gateway: role === "both" || role === "traffic" ? gatewayOf(instance.proxy) : noGateway,
        }, typeof role === "object" ? tcpOf(role.service) : undefined)
      : (await import("./net/listeners/edge_listener.ts")).listenOnEdge(options.edgeHeaders ?? {});
  const listeners: Listener[] = [];
  const stop = async (graceMs = GRACE_MS): Promise<void> => {
    instance.beginStopping();
    await Promise.all(listeners.splice(0).map((listener) => listener.close(graceMs)));
  };
  const bind = async (role: Role, wanted: number, flag: string): Promise<number> => {
    const open = await listenAs(role);
    const app = buildApp(instance, options.access, role);
    if (listeners.length === 0) options.beforeListening?.();
    const bound = await openBoth(open, app, { ...options, port: wanted }).catch(
      async (error) => {
        await stop(0);
        throw new ListenError(error, host, wanted, flag);
      },
    );
    listeners.push(...bound);
    instance.policy.addresses.add(host, bound[0].port);
    return bound[0].port;
  };

  // These come first, so that whoever has waited for the main port finds them open.
  const services: Server["services"] = {};
  const { config, info } = instance.lanes.default;
  const stored = info.source === "http" || info.source === "restore"
    ? " of the stored rules, which a changed file replaces"
    : "";
  for (const [service, { port: configured, target }] of servicesWithPorts(config)) {
    const wanted = options.servicePort ? options.servicePort(service) : configured ?? 0;
    if (wanted === undefined) continue;
    const own = await bind({ service }, wanted, `services.${service}.port${stored}`);
    instance.ports.add({ port: own, configured }, service);
    services[service] = serviceUrl(target, urlOf(host, own));
  }
  const { controlPort } = options;
  const port = await bind(controlPort === undefined ? "both" : "traffic", options.port, "--port");
  instance.ports.add({ port, configured: configuredPort });
  const control = controlPort === undefined ? port : await bind("control", controlPort, "--control-port");
  return { url: urlOf(host, port), port, controlUrl: urlOf(host, control), services, stop };
}

function urlOf(host: string, port: number): string {
  return `http://${isWildcard(host) ? DEFAULT_HOST : host.includes(":") ? `[${host}]` : host}:${port}`;
}

/** With no host, opens the same port on both loopback addresses. */
export async function openBoth(
  open: Listen,
  handler: Handler,
  options: Pick<ServerOptions, "host" | "port" | "reusePort">,
  tries = 5,
): Promise<Listener[]> {
  const { host, port, reusePort } = options;
  const isLocal = host === undefined || host === "localhost";
  const first = await open(handler, { host: isLocal ? DEFAULT_HOST : host, port, reusePort });
  if (!isLocal) return [first];
  try {
    return [first, await open(handler, { host: "::1", port: first.port, reusePort })];
  } catch (error) {
    // A machine without IPv6 is fine. Another server on ::1 is not: it would get the requests for localhost.
    if ((error as { code?: string }).code !== "EADDRINUSE") return [first];
    await first.close(0);
    if (port !== 0 || tries === 0) throw error;
    return await openBoth(open, handler, options, tries - 1);
  }
}
