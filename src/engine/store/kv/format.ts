// Store format 2. Every later release must open it, so a change here needs a new number and a migration. It only adds to
// format 1: `createdAt`, `resets`, `resetAt`, `clearedAt`, findings, receipts, progress, and more fields in a batch.
// Decoding fills in what format 1 lacks, so no code outside this folder knows of it. A log's `recent` is ignored.
// A record is UTF-8 JSON with a `format` member. A longer value is bytes, in parts, under keys that end in 0, 1, 2…
import * as z from "zod";
import { version } from "../../../base/api.ts";
import { Unreadable } from "../store.ts";

export const FORMAT = 2;

/** Deno KV holds 64 KiB in a value. */
export const PART_BYTES = 60 * 1024;

const ROOT = "chaos-edge";

/** All of a lane's data is under its epoch, so that one purge removes it. */
const underEpoch = (epoch: string, ...rest: (string | number)[]): (string | number)[] => [ROOT, "data", epoch, ...rest];

export const keys = {
  index: [ROOT, "index"],
  probe: [ROOT, "probe"],
  receipt: (name: string) => [ROOT, "receipts", name],
  /** Then the instance, while it has traffic to store. */
  progress: [ROOT, "progress"],
  /** Then the lane. */
  currentVersions: [ROOT, "heads"],
  currentVersion: (lane: string) => [ROOT, "heads", lane],
  epoch: (epoch: string) => underEpoch(epoch),
  /** Then the version. */
  versions: (epoch: string) => underEpoch(epoch, "versions"),
  /** Then the version, the text's hash and the part. */
  texts: (epoch: string) => underEpoch(epoch, "texts"),
  /** Then the generation, the counter's name and its key's hash. */
  counts: (epoch: string) => underEpoch(epoch, "counts"),
  /** Then the generation, the instance and the page. */
  tallies: (epoch: string) => underEpoch(epoch, "tallies"),
  log: (epoch: string) => underEpoch(epoch, "log"),
  /** Then the batch's last id and the part. A batch is deflated JSON; see `batch.ts`. */
  batches: (epoch: string) => underEpoch(epoch, "batches"),
  /** Then the log's last id at the time, a name and the part. A store need have none; see `socket_news.ts`. */
  sockets: (epoch: string) => underEpoch(epoch, "sockets"),
  /** Then the log's `cleared`, and the instance. The value is a record, deflated. */
  findings: (epoch: string) => underEpoch(epoch, "findings"),
};

export const records = {
  /** Changes with every commit, so that one read tells whether any lane has. */
  index: z.object({ changes: z.int(), lanes: z.int(), recent: z.array(z.string()) }),
  version: z.object({
    id: z.string(),
    lane: z.string(),
    epoch: z.string(),
    version: z.int(),
    at: z.number(),
    createdAt: z.number().default(0),
    seed: z.union([z.string(), z.number()]),
    source: version.shape.source,
    expiresAt: z.number().optional(),
    fileHash: z.string().optional(),
    resets: z.int().optional(),
    resetAt: z.number().optional(),
    textHash: z.string(),
  }),
  count: z.object({ count: z.int(), resetAt: z.number() }),
  tallies: z.object({ counts: z.array(z.number()) }),
  log: z.object({ last: z.int(), cleared: z.int(), clearedAt: z.number().default(0) }),
  /** Names the last update that used this key; see `update.ts`. */
  receipt: z.object({ id: z.string() }),
  /** Every request that the instance had served by then, in ms since the epoch, is stored. */
  progress: z.object({ through: z.number() }),
};

export const NO_LOG: z.output<typeof records.log> = { last: 0, cleared: 0, clearedAt: 0 };

export function encode(record: object): Uint8Array {
  return new TextEncoder().encode(JSON.stringify({ format: FORMAT, ...record }));
}

/** Gives `undefined` for a row that does not exist. */
export function decode<T>(schema: z.ZodType<T>, row: { key: readonly unknown[]; value: unknown }): T | undefined {
  if (row.value === null) return undefined;
  const record = parse(row.value);
  const name = `the store's record ${row.key.slice(1).join("/")}`;
  if (typeof record?.format === "number" && record.format > FORMAT) {
    throw new Unreadable(
      `${name} has format ${record.format}, and this release reads up to ${FORMAT}; upgrade chaos-edge`,
    );
  }
  const result = schema.safeParse(record);
  if (result.success && isKnownFormat(record?.format)) return result.data;
  throw corrupt(name);
}

/** For a row that is read with others, which must not fail with it. */
export function decodeOrError<T>(...args: Parameters<typeof decode<T>>): T | Unreadable | undefined {
  try {
    return decode(...args);
  } catch (error) {
    return error as Unreadable;
  }
}

export function isKnownFormat(format: unknown): boolean {
  return format === 1 || format === FORMAT;
}

export function corrupt(what: string): Unreadable {
  return new Unreadable(`${what} is corrupt, and was left as it is; restore the store from a backup, or use a new one`);
}

function parse(value: unknown): { format?: unknown } | undefined {
  try {
    return JSON.parse(new TextDecoder().decode(value as Uint8Array));
  } catch {
    return undefined;
  }
}

export function inParts(
  prefix: readonly (string | number)[],
  bytes: Uint8Array,
): { key: typeof prefix; value: Uint8Array }[] {
  return Array.from({ length: Math.ceil(bytes.length / PART_BYTES) }, (_, part) => ({
    key: [...prefix, part],
    value: new Uint8Array(bytes.subarray(part * PART_BYTES, (part + 1) * PART_BYTES)),
  }));
}
