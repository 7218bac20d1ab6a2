import { active } from "../active.ts";
import type { Log } from "../base/log.ts";
import { Policy } from "../config/policy.ts";
import { type Draft, readConfig } from "../config/read.ts";
import { warningsFor } from "../config/warnings.ts";
import type { Access } from "../http/access.ts";
import type { Instance, InstanceOptions } from "../instance.ts";
import type { Server, ServerOptions } from "../server.ts";
import { decideAccess } from "./access.ts";
import { configPath, hostOf, portOf, readAtStart } from "./config_file.ts";
import { type Flags, UsageError } from "./flags.ts";
import { stampOf } from "./watch.ts";
import type { Handover } from "./worker_link.ts";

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

export function readSetup(flags: Flags, log: Log, handover?: Handover): Setup {
  const { onDeploy, controlPort } = flags;
  if (onDeploy && controlPort !== undefined) {
    throw new UsageError("Deno Deploy serves one port; unset CHAOS_CONTROL_PORT");
  }
  const { access, notice } = decideAccess(flags);
  const policy = policyFor(flags, access);
  const path = configPath(flags);
  const stamp = handover ? handover.latest.stamp : path && stampOf(path);
  if (handover) policy.trust(readConfig(handover.first.text).config);
  const draft = handover ? readConfig(handover.latest.text) : readAtStart(flags, policy);
  const edgeHeaders = onDeploy ? { "Deno-CDN-Cache-Control": "no-store" } : undefined;
  return {
    draft,
    path,
    stamp,
    instance: { listener: flags.listener ?? (onDeploy ? "edge" : "socket"), active, policy, log },
    server: { access, host: hostOf(flags), port: portOf(flags, draft.config.port), controlPort, edgeHeaders },
    notice,
  };
}

export function policyFor({ allowScripts, allowedTargets, onDeploy, store }: Flags, { token }: Access): Policy {
  return new Policy({
    allowScripts,
    allowedTargets: token !== undefined || onDeploy ? allowedTargets : undefined,
    isShared: store !== undefined || onDeploy,
  });
}

/** What to print once a proxy accepts connections. */
export function bannerOf({ lanes, listener }: Instance, server: Server, { notice }: Setup): string[] {
  const { config, info } = lanes.default;
  return [
    `chaos-edge listening on ${server.url} -> ${config.target}`,
    `dashboard: ${server.controlUrl}/_chaos/`,
    `seed: ${info.seed}`,
    ...notice ? [notice] : [],
    ...info.source === "file" ? [] : [`rules: version ${info.version} from the store, since the file has not changed`],
    ...warningsFor(config, listener).map((warning) => `warning: ${warning}`),
  ];
}
