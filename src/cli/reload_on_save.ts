import { type Draft, UnreadFile } from "../config/read.ts";
import { reason } from "../http/failures.ts";
import type { Instance } from "../instance.ts";
import { isTemporary } from "../lanes/changes.ts";
import { DEFAULT_LANE } from "../store/snapshot.ts";
import { explained, readWithFlags } from "./config_file.ts";
import type { Flags } from "./flags.ts";
import type { Setup } from "./setup.ts";
import { watchFile } from "./watch.ts";
import type { LoadedFile } from "./worker_link.ts";

/** Reloads the config file whenever it is saved, until the instance stops. */
export function reloadOnSave(
  { log, policy, changes, lanes, stopping }: Instance,
  flags: Flags,
  { path, stamp }: Setup,
  onLoaded?: (file: LoadedFile) => void,
): void {
  if (path === undefined || !flags.watch || flags.onDeploy) return;
  const read = (): Draft => readWithFlags(flags, path, policy.toTrusted);
  let unread: string | undefined;
  const unwatch = watchFile(path, stamp!, async (saved) => {
    try {
      const { draft, info, warnings } = await changes.apply({ lane: DEFAULT_LANE, source: "file", read });
      onLoaded?.({ stamp: saved, text: draft.text });
      if (!info) return true;
      log.warn(`${path} is now version ${info.version}, seed ${info.seed}`);
      for (const warning of warnings) log.warn(`warning: ${warning}`);
      return true;
    } catch (error) {
      // What keeps a file from being read may pass, so that is said once and tried again.
      if (error instanceof UnreadFile ? unread === saved : isTemporary(error)) return false;
      const why = reason(explained(error, flags, path));
      log.warn(`${path} was not reloaded, and version ${lanes.default.info.version} still runs: ${why}`);
      if (error instanceof UnreadFile) unread = saved;
      return !isTemporary(error);
    }
  });
  stopping.signal.addEventListener("abort", unwatch);
}
