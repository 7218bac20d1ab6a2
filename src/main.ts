#!/usr/bin/env node
import process from "node:process";
import { check } from "./cli/check.ts";
import { parseCommandLine } from "./cli/flags.ts";
import { UsageError } from "./cli/usage_error.ts";
import { helpText, presetsText } from "./cli/help.ts";
import { serve } from "./cli/serve.ts";
import { isWorker } from "./cli/worker_link.ts";
import { reason } from "./base/reason.ts";
import { consoleLog } from "./base/log.ts";
import { ListenError } from "./server.ts";
import { StoreDown, Unreadable } from "./engine/store/store.ts";
import { CertificateError } from "./net/tls/ca_folder.ts";
import { VERSION } from "./base/version.ts";
import { WorkspaceError } from "./run/workspace_error.ts";

/** Gives text to print, or an exit code. */
async function main(args: string[]): Promise<string | number> {
  const { command, topic, child, flags } = parseCommandLine(args, process.env);
  const log = consoleLog(flags.verbose);
  if (command === "help") return helpText(topic);
  if (command === "version") return `chaos-edge ${VERSION}`;
  if (command === "presets") return presetsText();
  if (command === "check") return check(flags, log);
  // A user's script may leave a timer or a promise behind that fails later. That must not take everyone's proxy down.
  const survive = (error: unknown): void => log.warn(`ignored an uncaught error: ${(error as Error)?.stack ?? error}`);
  process.on("uncaughtException", survive).on("unhandledRejection", survive);
  // Reporting that the output has closed would only fail in the same way, without end.
  for (const output of [process.stdout, process.stderr]) output.on("error", () => {});
  if (command === "run") return (await import("./cli/run.ts")).run(flags, child, log);
  if (command === "sweep") return (await import("./cli/sweep.ts")).sweep(flags, child, log);
  if (flags.workers === undefined || isWorker()) return serve(flags, log);
  return (await import("./cli/workers.ts")).supervise(flags, args, log);
}

const outcome = await main(process.argv.slice(2)).catch((error) => {
  const isExpected = [UsageError, ListenError, CertificateError, WorkspaceError, StoreDown, Unreadable].some((kind) =>
    error instanceof kind
  );
  consoleLog().warn(isExpected ? reason(error) : `failed unexpectedly, which is a bug: ${error?.stack ?? error}`);
  return 1;
});
// Exiting at once could cut long output short on a pipe.
if (typeof outcome === "string") console.log(outcome);
else process.stdout.write("", () => process.exit(outcome));
