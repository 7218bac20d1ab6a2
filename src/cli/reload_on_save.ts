import { type Draft, UnreadFile } from "../rules/config/read.ts";
import { reason } from "../base/reason.ts";
import type { Instance } from "../instance.ts";
import { isTemporary } from "../engine/lanes/changes.ts";
import { DEFAULT_LANE } from "../base/default_lane.ts";
import { explained, overridesOf, readWithFlags } from "./config_file.ts";
import type { Flags } from "./flags.ts";
import type { Setup } from "./setup.ts";
import { watchFile } from "./watch.ts";
import type { LoadedFile } from "./worker_link.ts";

/** Gives an instance its config file, and reloads that whenever it is saved, until the instance stops. */
export function reloadOnSave(
  instance: Instance,
  flags: Flags,
  { path, stamp, draft: first }: Setup,
  onLoaded?: (file: LoadedFile) => void,
): void {
  if (path === undefined || flags.onDeploy) return;
  const { log, policy, changes, lanes, stopping } = instance;
  const file = instance.keepRulesIn(path, overridesOf(flags), first.text);
  if (!flags.watch) return;
  const read = (): Draft => readWithFlags(flags, path, policy.toTrusted);
  let unread: string | undefined;
  const unwatch = watchFile(path, stamp!, async (saved) => {
    try {
      await lanes.fresh();
      const before = lanes.default.info;
      const text = await file.caughtUp(lanes.default);
      if (text !== undefined) {
        onLoaded?.({ stamp: saved, text });
        return true;
      }
      const { draft, info, warnings } = await changes.apply({ lane: DEFAULT_LANE, source: "file", read });
      file.loaded(draft.text);
      onLoaded?.({ stamp: saved, text: draft.text });
      if (!info) return true;
      log.warn(`${path} is now version ${info.version}, seed ${info.seed}`);
      if (before.source !== "file" && before.version !== file.savedVersion) {
        log.warn(
          `it replaces version ${before.version}, which was never in the file; ` +
            `to go back, POST /_chaos/versions/${before.version}/restore`,
        );
      }
      for (const warning of warnings) log.warn(`warning: ${warning}`);
      return true;
    } catch (error) {
      // A file may be unreadable only for a moment, so the error is shown once and the read is retried.
      if (error instanceof UnreadFile ? unread === saved : isTemporary(error)) return false;
      file.refused(error);
      const why = reason(explained(error, flags, path));
      log.warn(`${path} was not reloaded, and version ${lanes.default.info.version} still runs: ${why}`);
      if (error instanceof UnreadFile) unread = saved;
      return !isTemporary(error);
    }
  });
  stopping.addEventListener("abort", unwatch);
}
