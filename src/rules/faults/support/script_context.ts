import { HEADER_NAME, HEADER_VALUE, type HeaderList, type HeaderObject } from "../../../net/http/header_list.ts";
import type { Reply } from "../../../net/http/message.ts";
import { fieldsAsObject, pathOf } from "../../../net/http/request_target.ts";
import type { FaultContext } from "../fault.ts";
import { FRAMING_HEADERS } from "./failure.ts";

/** What a script or a registered middleware is given: the parts of Koa's context that the Node original's use. */
export interface ScriptContext {
  readonly method: string;
  readonly path: string;
  /** Path and query. */
  readonly url: string;
  readonly query: Record<string, string | string[]>;
  readonly params: Record<string, string>;
  readonly ip: string;
  /** The request's headers. */
  readonly headers: HeaderObject;
  /** A request header, or "". */
  get(name: string): string;
  /** Sets a response header, or each of an object's. */
  set(name: string | Record<string, unknown>, value?: unknown): void;
  /** The response's status, once there is a response. */
  status: number | undefined;
  /** Shared by the scripts of one request. */
  readonly state: Record<string, unknown>;
}

/** One fault's script context for one request, and the carrying out of what scripts did to it. */
export class ScriptScope {
  readonly context: ScriptContext;
  readonly #ctx: FaultContext;
  readonly #headers: [string, unknown][] = [];
  readonly #requestHeaders: HeaderObject;

  constructor(ctx: FaultContext) {
    const { method, url, query, ip, headers } = ctx.request;
    this.#ctx = ctx;
    this.#requestHeaders = headers.toObject();
    this.context = {
      method,
      path: pathOf(url),
      url,
      query: fieldsAsObject(query),
      params: ctx.params,
      ip,
      headers: headers.toObject(),
      get: (name) => headers.get(name) ?? "",
      set: (name, value) =>
        void this.#headers.push(...Object.entries(typeof name === "string" ? { [name]: value } : name)),
      status: undefined,
      state: ctx.state,
    };
  }

  /** Runs the rest of the chain, with any edits to `ctx.headers`. */
  async next(next: () => Promise<Reply>): Promise<Reply> {
    if (applyHeaders(this.#ctx.request.headers, this.#requestHeaders, this.context.headers)) {
      this.#ctx.fire("edited the request's headers");
    }
    const reply = await next();
    this.context.status = reply.status;
    return reply;
  }

  /** Carries `ctx.status` and `ctx.set` over to the reply. An error of the proxy's own keeps its status. */
  finish(reply: Reply): Reply {
    const status = reply.source === "proxy" ? reply.status : this.context.status ?? reply.status;
    if (status === reply.status && this.#headers.length === 0) return reply;
    if (status !== reply.status) {
      if (!Number.isInteger(status) || status < 200 || status > 599) throw new Error(`${status} is not a status`);
      Object.assign(reply, { status, statusText: undefined, tunnel: undefined });
      if (status >= 400 && reply.source === "upstream") this.#ctx.spoil();
    }
    for (const [name, value] of this.#headers) setChecked(reply.headers, name, value);
    this.#ctx.fire("edited the response's head");
    return reply;
  }
}

/** Applies the difference between two views of `headers`, so that the rest keep their order, case and lines. */
export function applyHeaders(headers: HeaderList, before: HeaderObject, after: Record<string, unknown>): boolean {
  const { raw } = headers;
  const wanted = new Map(Object.entries(after).map(([name, value]) => [name.toLowerCase(), { name, value }]));
  headers.deleteAll(new Set(Object.keys(before).filter((name) => (wanted.get(name)?.value ?? null) === null)));
  for (const [key, { name, value }] of wanted) {
    const unchanged = Object.hasOwn(before, key) && String(before[key]) === String(value);
    if (value !== undefined && value !== null && !unchanged) setChecked(headers, name, value);
  }
  return headers.raw !== raw;
}

function setChecked(headers: HeaderList, name: string, value: unknown): void {
  const lines = [value].flat().map(String);
  if (!HEADER_NAME.test(name)) throw new Error(`${JSON.stringify(name)} is not a header name`);
  if (!lines.every((line) => HEADER_VALUE.test(line))) throw new Error(`${name} must be one line of Latin-1 text`);
  if (FRAMING_HEADERS.includes(name.toLowerCase())) throw new Error(`${name} frames the body, so it cannot be set`);
  headers.set(name, lines);
}
