import { type Log, printable } from "../base/log.ts";
import { runOnce } from "../run/run_once.ts";
import { explained } from "./config_file.ts";
import { type Flags, UsageError } from "./flags.ts";
import { reloadOnSave } from "./reload_on_save.ts";
import { bannerOf, readSetup } from "./setup.ts";
import { summary } from "./summary.ts";

const FINDINGS_EXIT_CODE = 3;

/** Serves on a free port while a command runs, and grades the traffic that it sent. Gives the exit code. */
export async function run(flags: Flags, command: string[], log: Log): Promise<number> {
  if (flags.workers !== undefined || flags.store !== undefined) {
    throw new UsageError("run grades one command's traffic on a proxy of its own, so it takes no --workers or --store");
  }
  const setup = readSetup({ ...flags, port: flags.port ?? 0 }, log);
  const { exitCode, lanes } = await runOnce(setup.draft, command, {
    ...setup,
    onListening(instance, server): void {
      console.log(printable(bannerOf(instance, server, setup).join("\n")));
      reloadOnSave(instance, flags, setup);
    },
  }).catch((error) => {
    throw explained(error, flags, setup.path);
  });
  console.log(printable(summary(lanes, exitCode)));
  return exitCode || (lanes.every(({ verdict }) => verdict.ok) ? 0 : FINDINGS_EXIT_CODE);
}
