import type { Refusal } from "../../src/base/api.ts";
import { ControlSocket, type SocketCall } from "./socket.ts";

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
  /** A body to send as JSON. */
  data?: object;
  /** The version that a change must follow. */
  ifMatch?: number;
  signal?: AbortSignal;
}

const TIMEOUT_MS = 30_000;
/** How long the page does without a WebSocket where the proxy answers but takes none, as behind some gateways. */
const NO_SOCKET_MS = 30_000;

let socket: ControlSocket | undefined;
let noSocketUntil = 0;

// Pages browsed through the proxy share this origin, and so could read any storage.
let token: string | undefined;

export function setToken(value: string): void {
  token = value;
  socket?.close();
  noSocketUntil = 0;
}

/** Before a stream, which would hold one of the browser's connections for good, a WebSocket is worth another try. */
export function retrySocket(): void {
  noSocketUntil = 0;
}

/** For a connection that has died without saying so. The next call opens another. */
export function dropSocket(): void {
  socket?.close();
}

export function hasToken(): boolean {
  return token !== undefined;
}

/** Calls a control route, named relative to the page. Rejects with `ApiError`. */
export async function call(route: string, options: Call = {}): Promise<Response> {
  const { method, query = {}, yaml, data, ifMatch, signal = AbortSignal.timeout(TIMEOUT_MS) } = options;
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) if (value) search.set(name, value);
  const headers: Record<string, string> = {};
  if (data) headers["content-type"] = "application/json";
  if (yaml !== undefined) headers["content-type"] = "application/yaml";
  if (ifMatch !== undefined) headers["if-match"] = `"${ifMatch}"`;
  const body = data ? JSON.stringify(data) : yaml;
  const response = await send(search.size > 0 ? `${route}?${search}` : route, { method, headers, body, signal })
    .catch(() => Promise.reject(new ApiError(0, "the proxy did not answer")));
  if (response.ok) return response;
  const refusal: Partial<Refusal> = await response.json().catch(() => ({}));
  throw new ApiError(response.status, refusal.error ?? `the proxy answered ${response.status}`, refusal.issues);
}

async function send(route: string, init: SocketCall): Promise<Response> {
  if ((!socket || socket.isClosed) && Date.now() >= noSocketUntil) socket = new ControlSocket(token);
  const tried = socket;
  if (tried && !tried.isClosed && await tried.opened) return tried.fetch(route, init);
  // A browser does not tell why a handshake failed. A request learns it: the token, the guards, or no proxy there.
  const headers = { ...init.headers, ...token && { authorization: `Bearer ${token}` } };
  const response = await fetch(new URL(route, location.href), { ...init, headers });
  if (response.ok && Date.now() >= noSocketUntil) noSocketUntil = Date.now() + NO_SOCKET_MS;
  return response;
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
