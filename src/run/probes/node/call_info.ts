import type { Trail } from "./sites/trail.ts";

/** What has become of a call to something that may be a mock. */
export interface Asking {
  hasReachedClient?: boolean;
  /** The client's connection, if that is only a mock's stand-in for one. */
  mockSocket?: { host: string; port: number };
}

/** What is known of a call where it is made, which may be long before it is sent. */
export interface Source {
  trail: Trail;
  test?: string;
  timeoutMs?: number | null;
  asking?: Asking;
}

export interface Call extends Source {
  isLastResort?: boolean;
  method: string;
  /** Such as `https://api.example.com:8443`. */
  origin: string;
  /** As in the request's line. */
  path: string;
}
