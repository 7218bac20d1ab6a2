// One request and its answer, as a recording holds them.

/** The most that a recording holds of one body. */
export const BODY_LIMIT = 64 * 1024 * 1024;

/** The most that a recording's file may have. */
export const FILE_LIMIT = 256 * 1024 * 1024;

export interface WholeRequest {
  readonly method: string;
  /** Its path and query. */
  readonly url: string;
  /** Names and values, alternating. */
  readonly headers: readonly string[];
  /** Decompressed. */
  readonly body: Uint8Array;
}

export interface WholeResponse {
  readonly status: number;
  readonly headers: readonly string[];
  /** Decompressed, whatever the headers say. */
  readonly body: Uint8Array;
  /** The bytes that it came as, if those were compressed. */
  readonly coded?: Uint8Array;
  readonly trailers?: readonly string[];
  /** Set if the body did not end: its client had had enough of it, or the upstream broke it off. */
  readonly stopped?: "left" | "broken";
}

export interface Recorded {
  readonly origin: string;
  readonly request: WholeRequest;
  readonly response: WholeResponse;
  /** When it was sent, in ms since the epoch. */
  readonly at?: number;
  /** The start of its path that the target added, and its client did not write. */
  readonly basePath?: string;
  readonly service?: string;
  /** The test that was running; empty if a command ran and no test did. */
  readonly test?: string;
  readonly isFixture?: boolean;
  /** Why it cannot be replayed, as a phrase. */
  readonly flaw?: string;
}

/** Headers that vouch for a body's exact bytes, which clients check. */
export const CHECKSUM = /^(content-md5|(content-|repr-)?digest|x-amz-crc32|x-amz-checksum-.*|x-goog-hash)$/i;

export function withoutHeaders(raw: readonly string[], names: RegExp): string[] {
  return raw.filter((_, i) => !names.test(raw[i - i % 2]));
}
