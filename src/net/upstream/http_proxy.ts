// Reaching a host through somebody else's HTTP proxy, such as a company's.
import { Buffer } from "node:buffer";
import type { Socket } from "node:net";
import { unescape } from "node:querystring";
import { reason } from "../../base/reason.ts";
import { MAX_HEAD_BYTES } from "../../base/runtime/http_parser.ts";
import { parseTarget, type Target } from "../http/target.ts";
import { fieldLines } from "../http1/head.ts";
import { type Opening, openSocket } from "./open_socket.ts";

const INTERIM = /^(HTTP\/1\.\d 1\d\d[^]*?\r?\n\r?\n)*/;

export interface HttpProxy {
  /** It holds no credentials, so it may be shown. */
  readonly address: Target;
  /** Names and values, for each request to it. */
  readonly headers: readonly string[];
}

/** Takes `http://HOST:PORT`, which may have `USER:PASSWORD@`. */
export function parseProxy(url: string): HttpProxy {
  const { origin, username, password } = new URL(url);
  const credentials = Buffer.from(unescape(`${username}:${password}`)).toString("base64");
  const headers = username || password ? ["Proxy-Authorization", `Basic ${credentials}`] : [];
  return { address: parseTarget(origin), headers };
}

/**
 * Connects to a site: through a `CONNECT` to the proxy, or with no proxy, directly. Whatever the site has already said is
 * still to be read. Throws a `ProxyError` if the process can hold no more sockets.
 */
export function openTunnel(site: Target, proxy: HttpProxy | undefined): Opening<Socket> {
  const socket = openSocket(proxy?.address ?? site);
  const opened = new Promise<Socket>((resolve, reject) => {
    socket.on("error", reject).on("close", () => reject(new Error("it closed the connection")));
    if (proxy) askForTunnel(socket, site, proxy, () => resolve(socket));
    else socket.once("connect", () => resolve(socket));
  });
  return { socket, opened };
}

function askForTunnel(socket: Socket, { hostname, port }: Target, { headers }: HttpProxy, done: () => void): void {
  const authority = `${hostname.includes(":") ? `[${hostname}]` : hostname}:${port}`;
  socket.write(`CONNECT ${authority} HTTP/1.1\r\n${fieldLines(["Host", authority, ...headers])}\r\n`);
  const fail = (why: string): void => void socket.destroy(new Error(why));
  const ended = (): void => fail("the proxy closed the connection");
  let text = "";
  const received = (bytes: Buffer): void => {
    text += bytes.toString("latin1");
    if (!"HTTP/1.".startsWith(text.slice(0, 7))) return fail("the proxy did not answer in HTTP");
    const answer = text.replace(INTERIM, "");
    const [head, status] = /^HTTP\/1\.\d (\d{3})[^]*?\r?\n\r?\n/.exec(answer) ?? [];
    if (!head) return void (text.length > MAX_HEAD_BYTES && fail("the proxy did not answer in HTTP"));
    if (status[0] !== "2") return fail(refusal(Number(status), headers.length > 0));
    socket.off("data", received).off("end", ended).pause();
    if (answer.length > head.length) socket.unshift(Buffer.from(answer.slice(head.length), "latin1"));
    done();
  };
  socket.on("data", received).on("end", ended);
}

function refusal(status: number, hasCredentials: boolean): string {
  if (status !== 407) return `the proxy refused the tunnel with ${status}`;
  return hasCredentials
    ? "the proxy answered 407, and so did not accept the user and password in its URL"
    : "the proxy answered 407; put USER:PASSWORD@ in its URL";
}

/** The words for a site that could not be reached. */
export function noAnswer(site: string, proxy: HttpProxy | undefined, error: unknown): string {
  return `no answer from ${site}${proxy ? ` through the proxy ${proxy.address.host}` : ""}: ${reason(error)}`;
}
