import { Buffer } from "node:buffer";
import { closeSync, fstatSync, openSync, readSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { type ProbeEvent, probeEvent } from "../probes/protocol.ts";

/** A runner's event holds its whole environment. */
const MAX_LINE_BYTES = 4 * 1024 * 1024;

/** More than a file system keeps beside a file's name, so that it takes blocks. */
const CANARY = new Uint8Array(16 * 1024);

const NEWLINE = 10;

/** Reads are synchronous, so all runs can share it. */
const buffer = Buffer.alloc(64 * 1024);

/** The file to which probes append their events. */
export class EventsFile {
  readonly path: string;
  readonly #descriptor: number;
  /** The start of a line whose end has not been read; absent if that is too long to keep. */
  #parts: Buffer[] | undefined = [];
  #partBytes = 0;
  #position = 0;

  constructor(path: string) {
    this.path = path;
    this.#descriptor = openSync(path, "wx+", 0o600);
  }

  /** Gives the events written since the last call, and `undefined` for each line that is none. */
  *read(): Generator<ProbeEvent | undefined> {
    for (let size; (size = readSync(this.#descriptor, buffer, 0, buffer.length, this.#position)) > 0;) {
      this.#position += size;
      let rest = Buffer.from(buffer.subarray(0, size));
      for (let end; (end = rest.indexOf(NEWLINE)) !== -1; rest = rest.subarray(end + 1)) {
        const line = this.#parts && Buffer.concat([...this.#parts, rest.subarray(0, end)]).toString();
        [this.#parts, this.#partBytes] = [[], 0];
        if (line !== "") yield line === undefined ? undefined : parse(line);
      }
      if ((this.#partBytes += rest.length) > MAX_LINE_BYTES) this.#parts = undefined;
      else if (rest.length > 0) this.#parts!.push(rest);
    }
  }

  /** Whether its disk seems to be full, which is cheap to ask. */
  get mayBeFull(): boolean {
    return statfsSync(this.path).bavail === 0;
  }

  /** Throws if a probe could not append to it now. A probe does not tell, since it must not disturb its program. */
  checkWritable(): void {
    if (fstatSync(this.#descriptor).nlink === 0) {
      throw Object.assign(new Error("something has removed them"), { code: "ENOENT" });
    }
    writeFileSync(`${this.path}.room`, CANARY);
    rmSync(`${this.path}.room`);
  }

  close(): void {
    closeSync(this.#descriptor);
  }
}

function parse(line: string): ProbeEvent | undefined {
  try {
    return probeEvent.safeParse(JSON.parse(line)).data;
  } catch {
    return undefined;
  }
}
