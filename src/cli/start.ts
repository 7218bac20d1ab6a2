import { active } from "../active.ts";
import { ConfigError } from "../config/error.ts";
import { Policy } from "../config/policy.ts";
import { reason } from "../http/failures.ts";
import { Instance } from "../instance.ts";
import type { Log } from "../log.ts";
import { Refused } from "../refused.ts";
import { listen, type Server } from "../server.ts";
import { type Store, StoreDown } from "../store/store.ts";
import { decideAccess } from "./access.ts";
import { configPath, explained, hostOf, portOf, readAtStart, readWithFlags } from "./config_file.ts";
import { type Flags, UsageError } from "./flags.ts";
import { stampOf, watchFile } from "./watch.ts";

const NO_DATABASE = "no Deno KV database is assigned to this app, so each instance has rules, lanes and a journal of " +
  "its own, and forgets them when it stops. Assign one under Databases in the app's settings, and redeploy";

export interface Started {
  instance: Instance;
  server: Server;
  token?: string;
  /** What to print once it accepts connections. */
  banner: string[];
  /** Stops watching and listening, and lets requests in flight finish. */
  stop(graceMs?: number): Promise<void>;
}

/** Brings a proxy up from flags: config, store, rules, ports, and the watch on the file. */
export async function start(flags: Flags, log: Log, { reusePort = false } = {}): Promise<Started> {
  const { onDeploy, allowScripts, controlPort } = flags;
  if (onDeploy && controlPort !== undefined) {
    throw new UsageError("Deno Deploy serves one port; unset CHAOS_CONTROL_PORT");
  }
  const { access, notice } = decideAccess(flags);
  const isShared = access.token !== undefined || onDeploy;
  const policy = new Policy({ allowScripts, allowedTargets: isShared ? flags.allowedTargets : undefined });
  const path = configPath(flags);
  const stamp = path && stampOf(path);
  const draft = readAtStart(flags, policy);

  const store = await openStore(flags, log);
  const instance = new Instance({
    listener: flags.listener ?? (onDeploy ? "edge" : "socket"),
    active,
    store,
    policy,
    log,
  });
  if (onDeploy && !store) instance.problems.push(NO_DATABASE);
  instance.configuredPort = draft.config.port;
  await instance.reloader.load(draft, "file").catch((error) => {
    throw error instanceof ConfigError ? explained(error, flags, path) : error;
  });
  const edgeHeaders = onDeploy ? { "Deno-CDN-Cache-Control": "no-store" } : undefined;
  const port = portOf(flags, draft.config.port);
  const server = await listen(instance, access, { host: hostOf(flags), port, controlPort, reusePort, edgeHeaders });
  const unwatch = path && flags.watch && !onDeploy
    ? watchFile(path, stamp!, () => reloadFile(instance, flags, path))
    : undefined;

  const { config, head } = instance.rules.current;
  const banner = [
    `chaos-edge listening on ${server.url} -> ${config.target}`,
    `dashboard: ${server.controlUrl}/_chaos/`,
    `seed: ${head.seed}`,
    ...notice ? [notice] : [],
    ...head.source === "file" ? [] : [`rules: version ${head.version} from the store, since the file has not changed`],
    ...instance.warnings(config).map((warning) => `warning: ${warning}`),
  ];
  const stop = (graceMs?: number): Promise<void> => {
    unwatch?.();
    return server.stop(graceMs);
  };
  return { instance, server, token: access.token, banner, stop };
}

async function openStore({ store, onDeploy }: Flags, log: Log): Promise<Store | undefined> {
  if (store === undefined && !onDeploy) return undefined;
  const { openKvStore } = await import("../store/kv/open.ts");
  return await openKvStore(store, log.warn).catch((error) => {
    // A database that is assigned but unreachable must not be taken for none.
    if (store !== undefined || !/no KV database|no Deno\.openKv/i.test(reason(error))) throw error;
    log.warn(`WARNING: ${NO_DATABASE}.`);
    return undefined;
  });
}

/** Gives `false` where the same save is worth another try. */
async function reloadFile(instance: Instance, flags: Flags, path: string): Promise<boolean> {
  const { log, metrics, policy, reloader } = instance;
  try {
    const draft = readWithFlags(flags, path, policy.toTrusted);
    const head = await reloader.load(draft, "file");
    if (!head) return true;
    metrics.reload(true);
    log.warn(`${path} is now version ${head.version}, seed ${head.seed}`);
    for (const warning of instance.reloadWarnings(draft.config)) log.warn(`warning: ${warning}`);
  } catch (error) {
    if (error instanceof Refused || error instanceof StoreDown) return false;
    metrics.reload(false);
    log.warn(
      `${path} was not reloaded, and version ${instance.rules.current.head.version} still runs: ${reason(error)}`,
    );
  }
  return true;
}
