import { within } from "../../base/deadline.ts";
import { discard } from "../../net/http/body.ts";
import { BrokenOff, ClientLeft, Cut, ProxyError, StreamReset, TurnedDown } from "../../net/http/failures.ts";
import { grpcStatusOf } from "../../net/http/grpc.ts";
import { statusMeant } from "../../base/shared/grpc_status.ts";
import { type Body, errorReply, HTTP2, type Reply } from "../../net/http/message.ts";
import { noAnswer } from "../../net/upstream/http_proxy.ts";
import type { Caller, UpstreamRequest } from "../../net/upstream/transport.ts";
import { rewriteReplyUrls, slashlessRedirect } from "../../net/upstream/rewrite_urls.ts";
import type { Exchange } from "./exchange.ts";
import { tlsAdvice } from "./tls_advice.ts";
import { isUnnamedRemote, transportOf } from "./transport_choice.ts";
import { frontOf, upstreamRequestOf } from "./upstream_request.ts";
import type { Wire } from "../../net/http/wire.ts";

/** How long a copy of a request, which no client waits for, may hold a connection. */
const RESEND_MS = 30_000;

const asCame = new WeakMap<Wire, [status: number, headers: readonly string[], body: Body]>();

/** Calls the upstream. A failure becomes a reply that names its cause. */
export async function forward(exchange: Exchange): Promise<Reply> {
  if (exchange.ended) throw new ClientLeft();
  const { target, upstream } = exchange;
  const start = performance.now();
  try {
    const request = upstreamRequestOf(exchange);
    exchange.isForwarded = true;
    let answered = transportOf(exchange).send(request, exchange);
    if (upstream?.rewriteUrls) answered = answered.then((reply) => pastOwnRedirect(reply, request, exchange));
    const timeoutMs = upstream?.timeoutMs;
    const late = (): Error =>
      new ProxyError("upstream-timeout", `${target.text} did not answer within ${timeoutMs} ms`);
    const reply = await (timeoutMs ? within(timeoutMs, answered, late) : answered);
    exchange.upstreamMs = performance.now() - start;
    exchange.upstreamStatus = request.http2
      ? statusMeant({ status: reply.status, grpcStatus: grpcStatusOf(reply) })!
      : reply.status;
    if (request.http2 && exchange.link.protocol === "HTTP/1.1") makeRoomForTrailers(reply);
    if (upstream?.rewriteUrls) rewriteReplyUrls(reply.headers, frontOf(exchange), target);
    if (reply.wire) asCame.set(reply.wire, [reply.status, reply.headers.raw, reply.body]);
    return reply;
  } catch (error) {
    if (exchange.ended) throw new ClientLeft();
    if (error instanceof ProxyError) return errorReply(error);
    const why = error instanceof TurnedDown
      ? `could not pass on the answer from ${target.text}: ${error.message}`
      : noAnswer(target.text, exchange.proxy, error) + tlsAdvice(error, target, upstream);
    const reply = errorReply(new ProxyError("upstream-unreachable", why));
    if (error instanceof StreamReset && exchange.link.protocol === HTTP2) reply.reset = error.code;
    else if (exchange.line || isUnnamedRemote(exchange)) {
      reply.cut = error instanceof BrokenOff ? error.cut : new Cut("close", undefined, "connection");
    }
    return reply;
  }
}

/** Whether a reply's wire can stand for it. One that could not be read has nothing else to be sent as. */
export function isAsItCame({ wire, status, headers, body, tunnel }: Reply): boolean {
  const [hadStatus, hadHeaders, hadBody] = asCame.get(wire!) ?? [];
  return tunnel?.protocol === "" ||
    wire!.isWhole && status === hadStatus && headers.raw === hadHeaders && body === hadBody;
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
