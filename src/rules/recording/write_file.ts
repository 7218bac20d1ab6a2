import { Buffer } from "node:buffer";
import { closeSync, openSync, writeSync } from "node:fs";
import { reason } from "../../base/reason.ts";
import { VERSION } from "../../base/version.ts";
import { toHarEntry } from "./har_entry.ts";
import { FILE_LIMIT, type Recorded } from "./recorded.ts";
import { redacted } from "./redacted.ts";

const START = `{"log":{"version":"1.2","creator":{"name":"chaos-edge","version":"${VERSION}"},"entries":[`;
const END = "\n]}}\n";

/** Writes a recording, an entry a line. The file is whole after each, and an older one stays until the first. */
export class RecordingFile {
  /** How many entries it has. */
  size = 0;
  /** Why it lacks the later ones. */
  failure?: string;
  readonly path: string;
  readonly #warn: (message: string) => void;
  /** Where its end starts. */
  #position = 0;

  constructor(path: string, warn: (message: string) => void) {
    this.path = path;
    this.#warn = warn;
  }

  readonly add = (recorded: Recorded): void => {
    if (this.failure) return;
    try {
      const line = Buffer.from(`${this.size === 0 ? START : ","}\n${JSON.stringify(toHarEntry(redacted(recorded)))}`);
      if (this.#position + line.length + END.length > FILE_LIMIT) {
        throw new Error(`it would be over ${FILE_LIMIT / 1024 / 1024} MiB`);
      }
      this.#write(Buffer.concat([line, Buffer.from(END)]));
      this.#position += line.length;
      this.size++;
    } catch (error) {
      this.#warn(this.failure = `${this.path} lacks every call after the first ${this.size}: ${reason(error)}`);
    }
  };

  #write(bytes: Uint8Array): void {
    const file = openSync(this.path, this.size === 0 ? "w" : "r+");
    try {
      for (let done = 0; done < bytes.length;) {
        done += writeSync(file, bytes, done, bytes.length - done, this.#position + done);
      }
    } finally {
      closeSync(file);
    }
  }
}
