import { within } from "../base/deadline.ts";
import { discard } from "../http/body.ts";
import { ClientLeft, ProxyError, reason, StreamReset } from "../http/failures.ts";
import { isGrpc } from "../http/grpc.ts";
import { HeaderList } from "../http/header_list.ts";
import { endToEnd } from "../http/hop_by_hop.ts";
import { errorReply, HTTP2, type Reply } from "../http/message.ts";
import { hasDotSegment } from "../http/request_target.ts";
import { frontOrigin } from "../listeners/link.ts";
import type { Caller, Transport, UpstreamRequest } from "../upstream/transport.ts";
import { type Front, rewriteReplyUrls, rewriteRequestUrls, slashlessRedirect } from "../upstream/rewrite_urls.ts";
import type { Exchange } from "./exchange.ts";

/** How long a copy of a request, which no client waits for, may hold a connection. */
const RESEND_MS = 30_000;

const HINTS: [cause: RegExp, hint: string][] = [
  [
    /certificate/i,
    " (trust it with NODE_EXTRA_CA_CERTS, or set upstream.insecure; for an intercepted host, the service's own)",
  ],
  [
    /handshake.?failure|insufficient.?security|protocol.?version|unsupported.?protocol|PeerIncompatible/i,
    " (it may offer only ciphers or TLS versions that this runtime lacks, or want a client certificate; Node has the " +
    "most ciphers)",
  ],
];

/** Calls the upstream. A failure becomes a reply that names its cause. */
export async function forward(exchange: Exchange): Promise<Reply> {
  if (exchange.ended) throw new ClientLeft();
  const { target, upstream } = exchange;
  const start = performance.now();
  try {
    const request = upstreamRequestOf(exchange);
    let answered = transportOf(exchange).send(request, exchange);
    if (upstream?.rewriteUrls) answered = answered.then((reply) => pastOwnRedirect(reply, request, exchange));
    const timeoutMs = upstream?.timeoutMs;
    const late = (): Error =>
      new ProxyError("upstream-timeout", `${target.text} did not answer within ${timeoutMs} ms`);
    const reply = await (timeoutMs ? within(timeoutMs, answered, late) : answered);
    exchange.upstreamMs = performance.now() - start;
    if (request.http2 && exchange.link.protocol === "HTTP/1.1") makeRoomForTrailers(reply);
    if (upstream?.rewriteUrls) rewriteReplyUrls(reply.headers, frontOf(exchange), target);
    return reply;
  } catch (error) {
    if (exchange.ended) throw new ClientLeft();
    if (error instanceof ProxyError) return errorReply(error);
    const hint = HINTS.find(([cause]) => cause.test(reason(error)))?.[1] ?? "";
    const why = `no answer from ${target.text}: ${reason(error)}${hint}`;
    const reply = errorReply(new ProxyError("upstream-unreachable", why));
    if (error instanceof StreamReset && exchange.link.protocol === HTTP2) reply.reset = error.code;
    return reply;
  }
}

/** HTTP/2 can have both a length and trailers. In HTTP/1.1, only a body in chunks has trailers. */
function makeRoomForTrailers({ headers, body, trailers }: Reply): void {
  if (body !== null && (headers.has("trailer") || trailers?.().length)) headers.delete("content-length");
}

/** Follows the one redirect that a client could not. Of a request with a body, only a 307 or 308 asks for a repeat. */
async function pastOwnRedirect(reply: Reply, request: UpstreamRequest, exchange: Exchange): Promise<Reply> {
  const { method, target, body } = request;
  const url = slashlessRedirect(request.url, reply, target);
  if (url === undefined || reply.status < 307 && method !== "GET" && method !== "HEAD") return reply;
  if (body !== null && !(body instanceof Uint8Array)) {
    const advice = `set target to ${target.origin}, and put ${target.basePath} in the request's path`;
    throw new ProxyError("bad-target", `${target.text}/ redirects to itself without the slash; ${advice}`);
  }
  await discard(reply.body);
  return await transportOf(exchange).send({ ...request, url }, exchange);
}

/** Delivers the request once more, apart from its exchange, and discards the answer. */
export async function resend(exchange: Exchange): Promise<void> {
  const releases: (() => void)[] = [];
  const caller: Caller = {
    reachedUpstream: false,
    onEnd: (release) => releases.push(release),
    inform() {},
    discardBody() {},
    trailers: () => exchange.trailers(),
  };
  const deliver = async (): Promise<void> => {
    const { body } = await transportOf(exchange).send(upstreamRequestOf(exchange), caller);
    await discard(body);
  };
  try {
    await within(RESEND_MS, deliver(), () => new Error("the copy got no answer"));
  } catch (error) {
    if (!caller.reachedUpstream) throw error;
  } finally {
    for (const release of releases) release();
  }
}

function transportOf({ target, parts }: Exchange): Transport {
  return parts.transports[target.transport];
}

function frontOf({ link, basePath }: Exchange): Front {
  return { origin: frontOrigin(link), basePath };
}

function upstreamRequestOf(exchange: Exchange): UpstreamRequest {
  const { target, upstream, request: { method, scheme, authority, url, body, websocket, ip } } = exchange;
  if (target.basePath !== "" && hasDotSegment(url)) {
    throw new ProxyError("bad-target", `a dot segment could lead out of the target's base path ${target.basePath}`);
  }
  let headers = endToEnd(exchange.request.headers);
  const hostAt = headers.findIndex(isHostName);
  if (hostAt === -1) headers.unshift("Host", target.host);
  else if (!upstream?.preserveHost && !exchange.request.headers.wasSet("host")) setHost(headers, hostAt, target.host);
  if (upstream?.forwardedHeaders || upstream?.rewriteUrls) {
    const list = new HeaderList(headers);
    if (upstream.rewriteUrls) rewriteRequestUrls(list, frontOf(exchange), target);
    if (upstream.forwardedHeaders) {
      list.set("X-Forwarded-For", [list.get("x-forwarded-for"), ip].filter(Boolean).join(", "));
      if (!list.has("x-forwarded-host")) list.append("X-Forwarded-Host", authority);
      if (!list.has("x-forwarded-proto")) list.append("X-Forwarded-Proto", scheme);
    }
    headers = [...list.raw];
  }
  const insecure = upstream?.insecure ?? false;
  const { upgrade, client } = exchange.link;
  const wantsTrailers = /\btrailers\b/i.test(exchange.request.headers.get("te") ?? "");
  const path = url === "*" ? url : target.basePath + url;
  const http2 = http2For(exchange);
  return {
    target,
    method,
    url: path,
    headers,
    body,
    upgrade,
    websocket,
    wantsTrailers,
    http2,
    insecure,
    addresses: exchange.parts.addresses,
    client,
  };
}

function http2For({ link, target, upstream, request }: Exchange): UpstreamRequest["http2"] {
  // HTTP/2 has no upgrades.
  if (link.upgrade !== undefined) return undefined;
  if (upstream?.http2) return "required";
  const spokeIt = link.protocol === HTTP2;
  if (request.method === "POST" && isGrpc(request.headers)) return spokeIt ? "required" : "preferred";
  return spokeIt && target.secure ? "preferred" : undefined;
}

function isHostName(text: string, index: number): boolean {
  return index % 2 === 0 && text.length === 4 && text.toLowerCase() === "host";
}

/** A second `Host` line is removed, or it could choose the site on an upstream that reads the last. */
function setHost(headers: string[], first: number, host: string): void {
  headers[first + 1] = host;
  for (let i = headers.length - 2; i > first; i -= 2) if (isHostName(headers[i], i)) headers.splice(i, 2);
}
