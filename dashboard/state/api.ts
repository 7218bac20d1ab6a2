import type { Refusal } from "../../src/base/api.ts";
import { ControlSocket, type SocketCall } from "./socket.ts";
import { ControlApi, type ControlRequest } from "../../src/base/shared/control_api.ts";

export type Issue = Refusal["issues"][number];

export class ApiError extends Error {
  /** `status` is 0 when no answer came. */
  constructor(readonly status: number, message: string, readonly issues: Issue[] = []) {
    super(message);
  }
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

/** Its calls reject with `ApiError`. */
export const api = new ControlApi(carry);

/** Routes are named relative to the page. */
async function carry(route: string, request: ControlRequest): Promise<Response> {
  const response = await send(route, { ...request, signal: request.signal ?? AbortSignal.timeout(TIMEOUT_MS) })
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

export function statusOf(error: unknown): number {
  return error instanceof ApiError ? error.status : 0;
}

export function messageOf(error: unknown): string {
  const text = error instanceof Error ? error.message : String(error);
  return text.charAt(0).toUpperCase() + text.slice(1);
}
