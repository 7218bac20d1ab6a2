import { Buffer } from "node:buffer";
import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../base/hash.ts";
import { printable } from "../../base/log.ts";
import { reason } from "../../base/reason.ts";
import { redactText } from "../../base/redact/output.ts";
import type { Recorded } from "../../rules/recording/recorded.ts";
import { RecordingFile } from "../../rules/recording/write_file.ts";
import type { Screenshots } from "../checks/pages.ts";
import type { Trial } from "../plan/trial.ts";
import { GENERATOR, type Report } from "../report_schema.ts";
import type { TrialFiles } from "../trials/trial_runner.ts";
import { REPORTERS } from "./list.ts";

/** A trial's config starts with this and its id. */
const TRIAL_HEADING = `# A trial of ${GENERATOR}: `;

/** What the remote hosts answered, for the command that replays a trial. */
export const RECORDING = "trials/recording.har";

/** Reports are passed around. The rest of a config has to stay as it is, for its rules to fire. */
function withoutPassword(config: string): string {
  return config.replace(/^ +(proxy|target): .*[@?;].*/gm, (line) => {
    const redacted = redactText(line, []);
    return redacted === line ? line : `${redacted} # put the password back to replay`;
  });
}

/** The report cannot be written. */
export class ReportError extends Error {}

/** The folder of a sweep's report. It replaces and removes only what an earlier sweep wrote there. */
export class ReportFolder implements TrialFiles {
  readonly #path: string;

  /** Throws if the folder cannot be used, so that this is known before the long part. */
  constructor(path: string) {
    this.#path = path;
    this.#attempt(() => {
      const earlier = Object.keys(REPORTERS).filter((name) => existsSync(join(path, name)))
        .map((name) => ({ name, text: readFileSync(join(path, name), "utf8") }));
      // A full disk may have left one of ours empty.
      const foreign = earlier.find(({ text }) => text !== "" && !text.slice(0, 500).includes(GENERATOR));
      if (foreign) throw new Error(`its ${foreign.name} is not a sweep's, and would be lost; name another folder`);
      mkdirSync(path, { recursive: true });
      accessSync(path, constants.W_OK);
    });
  }

  pathsOf({ id }: Pick<Trial, "id">): ReturnType<TrialFiles["pathsOf"]> {
    const words = id.toLowerCase().match(/[a-z\d]+/g) ?? [];
    const name = `trials/${words.join("-").slice(0, 80)}-${sha256(id).slice(0, 6)}`;
    return { config: `${name}.yaml`, log: `${name}.log` };
  }

  keep(trial: Trial, config: string, output: string): void {
    const paths = this.pathsOf(trial);
    this.#attempt(() => mkdirSync(join(this.#path, "trials"), { recursive: true }));
    this.#write(paths.config, `${TRIAL_HEADING}${printable(trial.id)}\n${withoutPassword(config)}`);
    this.#write(paths.log, output);
  }

  screenshotPathsOf(trial: Pick<Trial, "id">): Screenshots {
    const name = this.pathsOf(trial).log.replace(/\.log$/, "");
    return { usual: `${name}.usual.jpg`, tried: `${name}.jpg` };
  }

  keepScreenshots(trial: Trial, { usual, tried }: Screenshots): void {
    const paths = this.screenshotPathsOf(trial);
    this.#write(paths.usual, Buffer.from(usual, "base64"));
    this.#write(paths.tried, Buffer.from(tried, "base64"));
  }

  keepRecording(all: readonly Recorded[]): void {
    if (all.length === 0) return;
    this.#attempt(() => {
      mkdirSync(join(this.#path, "trials"), { recursive: true });
      const file = new RecordingFile(join(this.#path, RECORDING), () => {});
      all.forEach(file.add);
      if (file.size === 0) throw new Error(file.failure);
    });
  }

  /** `called` are the ids of all the endpoints that the tests call, unless only some tests ran. */
  finish(report: Report, called: readonly string[] | undefined): void {
    for (const [name, render] of Object.entries(REPORTERS)) this.#write(name, render(report));
    // A narrower sweep, as to check one fix, leaves the other trials to be replayed.
    const isStale = (id: string): boolean => called?.every((endpoint) => !id.startsWith(`${endpoint} `)) ?? false;
    this.#attempt(() => {
      const files = this.#trialIds().filter(isStale)
        .flatMap((id) => Object.values({ ...this.pathsOf({ id }), ...this.screenshotPathsOf({ id }) }));
      for (const file of files) rmSync(join(this.#path, file), { force: true });
    });
  }

  /** Of all sweeps so far. */
  #trialIds(): string[] {
    const folder = join(this.#path, "trials");
    return (existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [])
      .filter((entry) => entry.isFile() && entry.name.endsWith(".yaml"))
      .map(({ name }) => readFileSync(join(folder, name), "utf8").split("\n", 1)[0])
      .filter((line) => line.startsWith(TRIAL_HEADING))
      .map((line) => line.slice(TRIAL_HEADING.length));
  }

  #write(file: string, content: string | Uint8Array): void {
    this.#attempt(() => writeFileSync(join(this.#path, file), content));
  }

  #attempt<T>(action: () => T): T {
    try {
      return action();
    } catch (error) {
      throw new ReportError(`--report: cannot write to ${this.#path}: ${reason(error)}`);
    }
  }
}
