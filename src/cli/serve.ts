import process from "node:process";
import { type Log, printable } from "../base/log.ts";
import { reason } from "../base/reason.ts";
import { Instance } from "../instance.ts";
import { launch } from "../server.ts";
import type { Store } from "../engine/store/store.ts";
import { defaultCaFolder } from "../net/tls/ca_folder.ts";
import { explained } from "./config_file.ts";
import { exportLines, reprintExports } from "./exports.ts";
import type { Flags } from "./flags.ts";
import { settleHeap } from "./heap.ts";
import { endRecording, recordingFileOf } from "./recording.ts";
import { reloadOnSave } from "./reload_on_save.ts";
import { bannerOf, readSetup } from "./setup.ts";
import { isWorker, listenToSupervisor, tellSupervisor } from "./worker_link.ts";

const NO_DATABASE = "no Deno KV database is assigned to this app, so each instance has rules, lanes and a journal of " +
  "its own, and forgets them when it stops. Assign one under Databases in the app's settings, and redeploy";

/** Deno Deploy kills an instance 5 s after asking it to stop. */
const DEPLOY_SHUTDOWN = { graceMs: 2000, flushMs: 1500 };

export function stopSignal(): Promise<NodeJS.Signals> {
  return new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM"] as const) process.on(signal, () => resolve(signal));
  });
}

/** Serves until a signal comes. */
export async function serve(flags: Flags, log: Log): Promise<number> {
  const supervisor = isWorker() ? listenToSupervisor() : undefined;
  const stopping = Promise.race([stopSignal(), ...supervisor ? [supervisor.gone.then(() => "none")] : []]);
  const handover = await supervisor?.handover;
  const caDir = flags.caDir ?? (flags.onDeploy ? undefined : defaultCaFolder());
  const setup = readSetup({ ...flags, caDir }, log, handover);
  const file = recordingFileOf(flags, setup.draft.config, log);
  const store = await openStore(flags, log);
  const problem = flags.onDeploy && !store ? NO_DATABASE : store?.warning;
  const instance = new Instance({ ...setup.instance, store, tape: file?.add, problems: problem ? [problem] : [] });
  const options = { ...setup.server, source: "file", joins: handover !== undefined, reusePort: isWorker() } as const;
  const servicePort = handover && ((name: string): number | undefined => handover.ports[name]);
  const server = await launch(instance, setup.draft, { ...options, servicePort, beforeListening: settleHeap }).catch(
    (error) => {
      throw explained(error, flags, setup.path);
    },
  );
  reloadOnSave(instance, flags, setup, supervisor && ((loaded) => tellSupervisor({ loaded })));

  const banner = [
    ...bannerOf(instance, server, setup),
    ...await exportLines(instance, server, caDir!),
  ];
  if (!handover) reprintExports(instance, server, caDir!);
  const ports = Object.fromEntries([...instance.ports.services].map(([name, { port }]) => [name, port]));
  if (supervisor) tellSupervisor({ loaded: { stamp: setup.stamp, text: setup.draft.text }, banner, ports });
  else console.log(printable(banner.join("\n")));
  const signal = await stopping;
  log.event?.("shutdown", { signal });
  await server.stop(flags.onDeploy ? DEPLOY_SHUTDOWN.graceMs : undefined);
  await instance.close(flags.onDeploy ? DEPLOY_SHUTDOWN.flushMs : undefined);
  return !file || endRecording(file, log) ? 0 : 1;
}

async function openStore({ store, onDeploy }: Flags, log: Log): Promise<Store | undefined> {
  if (store === undefined && !onDeploy) return undefined;
  const { openKvStore } = await import("../engine/store/kv/open.ts");
  return await openKvStore(store, log.warn).catch((error) => {
    // A database that is assigned but unreachable must not be taken for none.
    if (store !== undefined || !/no KV database|no Deno\.openKv/i.test(reason(error))) throw error;
    log.warn(`WARNING: ${NO_DATABASE}.`);
    return undefined;
  });
}
