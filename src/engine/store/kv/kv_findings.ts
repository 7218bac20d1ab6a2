import { deflateRawSync, inflateRawSync } from "node:zlib";
import * as z from "zod";
import type { LaneLog } from "../../journal/journal.ts";
import type { SharedFindings } from "../store.ts";
import type { Database } from "./database.ts";
import { corrupt, decode, encode, keys, PART_BYTES } from "./format.ts";

const record = z.object({ findings: z.unknown() });

/** Each instance's findings on each lane, in one row. */
export class KvFindings implements SharedFindings {
  readonly #db: Database;
  readonly #instance: string;

  constructor(db: Database, instance: string) {
    this.#db = db;
    this.#instance = instance;
  }

  async write({ epoch, cleared }: LaneLog, findings: object): Promise<boolean> {
    const value = new Uint8Array(deflateRawSync(encode({ findings })));
    const key = [...keys.findings(epoch), cleared, this.#instance];
    return value.length <= PART_BYTES && await this.#db.write({ set: [{ key, value }] });
  }

  async read({ epoch, cleared }: LaneLog): Promise<unknown[]> {
    const rows = await this.#db.list([...keys.findings(epoch), cleared]);
    return rows.filter(({ key }) => key.at(-1) !== this.#instance)
      .map(({ key, value }) => decode(record, { key, value: inflated(value) })!.findings);
  }
}

function inflated(value: unknown): Uint8Array {
  try {
    return inflateRawSync(value as Uint8Array);
  } catch {
    throw corrupt("a stored verdict");
  }
}
