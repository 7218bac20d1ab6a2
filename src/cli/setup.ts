import process from "node:process";
import { active } from "../active.ts";
import { isDenoBefore } from "../base/deno_version.ts";
import type { Log } from "../base/log.ts";
import { Policy } from "../rules/config/policy.ts";
import { type Draft, readConfig } from "../rules/config/read.ts";
import type { Access } from "../net/http/access.ts";
import { parseSite } from "../net/http/site.ts";
import { NO_HTTP2_SERVER } from "../net/http2/session.ts";
import type { Instance, InstanceOptions } from "../instance.ts";
import type { Server, ServerOptions } from "../server.ts";
import { Certificates } from "../net/tls/certificates.ts";
import { decideAccess } from "./access.ts";
import { hostOf, portOf } from "./address.ts";
import { ownIdentity } from "./certificates.ts";
import { configPath, readAtStart } from "./config_file.ts";
import type { Flags } from "./flags.ts";
import { UsageError } from "./usage_error.ts";
import { stampOf } from "./watch.ts";
import type { Handover } from "./worker_link.ts";
import { redactUrl } from "../base/redact/redact.ts";

/** What the flags and the config file ask for. Nothing has been opened yet. */
export interface Setup {
  draft: Draft;
  path?: string;
  /** Of the file, from before it was read. */
  stamp?: string;
  instance: InstanceOptions;
  server: ServerOptions;
  /** What the operator must be told about access. */
  notice?: string;
}

/** With `discovers`, a config that names no upstream gets `discover: true`. */
export function readSetup(flags: Flags, log: Log, handover?: Handover, { discovers = false } = {}): Setup {
  const { onDeploy, controlPort } = flags;
  if (onDeploy && controlPort !== undefined) {
    throw new UsageError("Deno Deploy serves one port; unset CHAOS_CONTROL_PORT");
  }
  const { access, notice } = decideAccess(flags);
  const policy = policyFor(flags, access);
  const path = configPath(flags);
  const stamp = handover ? handover.latest.stamp : path && stampOf(path);
  if (handover) policy.trust(readConfig(handover.first.text).config);
  const draft = handover ? readConfig(handover.latest.text) : readAtStart(flags, policy, discovers);
  const edgeHeaders = onDeploy ? { "Deno-CDN-Cache-Control": "no-store" } : undefined;
  const listener = listenerOf(flags);
  // There the runtime lends no HTTP parser, so the proxy would listen and never answer.
  if (listener === "socket" && isDenoBefore("2.7.12")) {
    throw new UsageError(`Deno ${Deno.version.deno} is too old; upgrade to 2.8 or newer, or use --listener edge`);
  }
  if (listener === "socket" && NO_HTTP2_SERVER && !handover) log.warn(`WARNING: ${NO_HTTP2_SERVER}.`);
  const own = ownIdentity(flags);
  if (own && listener === "edge") throw new UsageError("the edge listener ends no TLS, so it takes no --tls-cert");
  forgetOwnProxy(policy);
  return {
    draft,
    path,
    stamp,
    instance: { listener, active, policy, log, certificates: new Certificates({ folder: flags.caDir, own }) },
    server: { access, host: hostOf(flags), port: portOf(flags, draft.config.port), controlPort, edgeHeaders },
    notice,
  };
}

export function policyFor(flags: Flags, { token }: Access): Policy {
  const { allowScripts, allowedTargets, onDeploy, store } = flags;
  return new Policy({
    listener: listenerOf(flags),
    allowScripts,
    allowedTargets: token !== undefined || onDeploy ? allowedTargets : undefined,
    isShared: store !== undefined || onDeploy,
  });
}

function listenerOf({ listener, onDeploy }: Flags): InstanceOptions["listener"] {
  return listener ?? (onDeploy ? "edge" : "socket");
}

/** A shell that was set up for an earlier start names this very proxy, to which the runtime's `fetch` would come back. */
function forgetOwnProxy({ addresses }: Policy): void {
  for (const name of Object.keys(process.env).filter((name) => /^(https?|all)_proxy$/i.test(name))) {
    const site = parseSite("http", process.env[name]!.replace(/^\w+:\/\/|\/$/g, "").replace(/.*@/, ""));
    if (site && addresses.has(site)) delete process.env[name];
  }
}

/** What to print once a proxy accepts connections. */
export function bannerOf(instance: Instance, server: Server, { notice }: Setup): string[] {
  const { config, info } = instance.lanes.default;
  return [
    `chaos-edge listening on ${server.url}${config.target ? ` -> ${config.target}` : ""}`,
    ...Object.entries(config.services ?? {}).map(([name, { host, target }]) =>
      `service ${name}: ${host ? `intercepts ${host}` : redactUrl(server.services[name] ?? "has no port")}${
        target ? ` -> ${redactUrl(target)}` : ""
      }`
    ),
    `dashboard: ${server.controlUrl}/_chaos/`,
    `seed: ${info.seed}`,
    ...notice ? [notice] : [],
    ...info.source === "file" ? [] : [`rules: version ${info.version} from the store, since the file has not changed`],
    ...instance.warningsFor(config).map((warning) => `warning: ${warning}`),
  ];
}
