import type { Refusal } from "../../src/api.ts";

export type Issue = Refusal["issues"][number];

export class ApiError extends Error {
  /** `status` is 0 when no answer came. */
  constructor(readonly status: number, message: string, readonly issues: Issue[] = []) {
    super(message);
  }
}

export interface Call {
  method?: string;
  query?: Record<string, string | undefined>;
  yaml?: string;
  /** The version that a change must follow. */
  ifMatch?: number;
  signal?: AbortSignal;
}

const TIMEOUT_MS = 30_000;

// Pages browsed through the proxy share this origin, and so could read any storage.
let token: string | undefined;

export function setToken(value: string): void {
  token = value;
}

export function hasToken(): boolean {
  return token !== undefined;
}

/** Calls a control route, named relative to the page. Rejects with `ApiError`. */
export async function call(route: string, { method, query = {}, yaml, ifMatch, signal }: Call = {}): Promise<Response> {
  const url = new URL(route, location.href);
  for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, value);
  const headers: Record<string, string> = {};
  if (token) headers.authorization = `Bearer ${token}`;
  if (yaml !== undefined) headers["content-type"] = "application/yaml";
  if (ifMatch !== undefined) headers["if-match"] = `"${ifMatch}"`;
  const response = await fetch(url, { method, headers, body: yaml, signal: signal ?? AbortSignal.timeout(TIMEOUT_MS) })
    .catch(() => Promise.reject(new ApiError(0, "the proxy did not answer")));
  if (response.ok) return response;
  const refusal: Partial<Refusal> = await response.json().catch(() => ({}));
  throw new ApiError(response.status, refusal.error ?? `the proxy answered ${response.status}`, refusal.issues);
}

export async function json<Body>(route: string, options?: Call): Promise<Body> {
  return (await call(route, options)).json();
}

export function statusOf(error: unknown): number {
  return error instanceof ApiError ? error.status : 0;
}

export function messageOf(error: unknown): string {
  const text = error instanceof Error ? error.message : String(error);
  return text.charAt(0).toUpperCase() + text.slice(1);
}
