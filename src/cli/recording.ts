// What --record, --replay and --live ask for.
import { resolve } from "node:path";
import type { Log } from "../base/log.ts";
import { RemoteHosts, type RemoteOptions } from "../engine/transports/remote_hosts.ts";
import { listRecordings } from "../rules/config/answer_keys.ts";
import type { Config } from "../rules/config/schema.ts";
import { readRecording, UnfitRecording } from "../rules/recording/read_file.ts";
import { RecordingFile } from "../rules/recording/write_file.ts";
import { parseHostPattern } from "../rules/schema/host_pattern.ts";
import type { Flags } from "./flags.ts";
import { outputFile } from "./output_file.ts";
import { UsageError } from "./usage_error.ts";

export function recordingFileOf({ record, replay }: Flags, config: Config, log: Log): RecordingFile | undefined {
  if (record === undefined) return undefined;
  const replayed = [...listRecordings(config).map(({ file }) => file), ...replay === undefined ? [] : [replay]];
  if (replayed.some((file) => resolve(file) === resolve(record))) {
    throw new UsageError(`--record: ${record} is being replayed, and would be lost; name another file`);
  }
  outputFile("--record", record);
  return new RecordingFile(record, log.warn);
}

/** Gives whether the file has all that was answered. */
export function endRecording({ path, size, failure }: RecordingFile, log: Log): boolean {
  if (size === 0 && !failure) log.warn(`--record: no call was answered, so ${path} was not written`);
  return !failure;
}

export function remoteOptionsOf({ live, replay }: Flags): RemoteOptions {
  try {
    return { live: live.map(parseHostPattern), recording: replay === undefined ? undefined : readRecording(replay) };
  } catch (error) {
    throw error instanceof UnfitRecording ? new UsageError(`--replay: ${error.message}`) : error;
  }
}

/** For `run`, which leaves the hosts that no service names alone unless one of these flags is given. */
export function remoteHostsOf(flags: Flags): RemoteHosts | undefined {
  const isAsked = (flags.record ?? flags.replay) !== undefined || flags.live.length > 0;
  return isAsked ? new RemoteHosts(remoteOptionsOf(flags)) : undefined;
}
