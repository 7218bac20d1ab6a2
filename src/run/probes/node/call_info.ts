import type { Trail } from "./sites/trail.ts";

/** What is known of a call where it is made, which may be long before it is sent. */
export interface Source {
  trail: Trail;
  test?: string;
  timeoutMs?: number | null;
}

export interface Call extends Source {
  method: string;
  /** Such as `https://api.example.com:8443`. */
  origin: string;
  /** As in the request's line. */
  path: string;
}
