import { accessSync, constants, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../base/hash.ts";
import { printable } from "../../base/log.ts";
import { reason } from "../../http/failures.ts";
import type { TrialFiles } from "../runner.ts";
import { GENERATOR, jsonReport, junitReport } from "./data.ts";
import { htmlReport } from "./html.ts";
import type { Report } from "./matrix.ts";

const REPORTS = { "report.json": jsonReport, "junit.xml": junitReport, "index.html": htmlReport };

const TRIAL_FILE = /^trials\/[a-z\d-]+\.(yaml|log)$/;

/** The report cannot be written. */
export class ReportError extends Error {}

/** The folder of a sweep's report. It replaces and removes only what an earlier sweep wrote there. */
export class ReportFolder {
  readonly #path: string;
  /** The files of the earlier report's trials. */
  readonly #stale: Set<string>;

  /** Throws if the folder cannot be used, so that this is known before the long part. */
  constructor(path: string) {
    this.#path = path;
    this.#stale = new Set(this.#attempt(() => {
      const earlier = Object.keys(REPORTS).filter((name) => existsSync(join(path, name)))
        .map((name) => ({ name, text: readFileSync(join(path, name), "utf8") }));
      // A full disk may have left one of ours empty.
      const foreign = earlier.find(({ text }) => text !== "" && !text.slice(0, 500).includes(GENERATOR));
      if (foreign) throw new Error(`its ${foreign.name} is not a sweep's, and would be lost; name another folder`);
      mkdirSync(path, { recursive: true });
      accessSync(path, constants.W_OK);
      const listed = earlier.find(({ name }) => name === "report.json")?.text.match(/(?<="(?:config|log)": ")[^"]*/g);
      return listed?.filter((file) => TRIAL_FILE.test(file));
    }));
  }

  readonly files: TrialFiles = ({ id }, config, output) => {
    const name = `trials/${id.toLowerCase().match(/[a-z\d]+/g)!.join("-").slice(0, 80)}-${sha256(id).slice(0, 6)}`;
    const paths = { config: `${name}.yaml`, log: `${name}.log` };
    this.#attempt(() => mkdirSync(join(this.#path, "trials"), { recursive: true }));
    this.#write(paths.config, `# A trial of ${GENERATOR}: ${printable(id)}\n${config}`);
    this.#write(paths.log, output);
    return paths;
  };

  finish(report: Report): void {
    for (const [name, render] of Object.entries(REPORTS)) this.#write(name, render(report));
    for (const file of this.#stale) this.#attempt(() => rmSync(join(this.#path, file), { force: true }));
  }

  #write(file: string, text: string): void {
    this.#stale.delete(file);
    this.#attempt(() => writeFileSync(join(this.#path, file), text));
  }

  #attempt<T>(action: () => T): T {
    try {
      return action();
    } catch (error) {
      throw new ReportError(`--report: cannot write to ${this.#path}: ${reason(error)}`);
    }
  }
}
