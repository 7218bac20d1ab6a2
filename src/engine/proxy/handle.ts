import { atMost } from "../../base/deadline.ts";
import { CONTENT_LIMIT } from "../../rules/calls/body_watcher.ts";
import { ClientLeft, Cut, ProxyError } from "../../net/http/failures.ts";
import { asGrpcError, isFailure, isGrpc, UNARY_MS } from "../../net/http/grpc.ts";
import { errorReply, type Reply } from "../../net/http/message.ts";
import { authorityIn, originForm } from "../../net/http/request_target.ts";
import type { Target } from "../../net/http/target.ts";
import type { Link } from "../../net/listeners/link.ts";
import { show } from "../../rules/schema/issue.ts";
import { askedBy, type Delivery, deliveryOf, deliveryToOther } from "./addressee.ts";
import { Chain } from "./chain.ts";
import { Exchange, type ProxyParts } from "./exchange.ts";
import { forward, isAsItCame } from "./forward.ts";
import { warnOfProxyRequest } from "./gateway.ts";
import { proxyUserOf, takeLane } from "./lane_choice.ts";
import { TcpExchange } from "./tcp_exchange.ts";
import type { TcpLink } from "../../net/tcp/link.ts";

/** How long a fault's answer waits for the request's body, which tells what call it belongs to. */
const HASH_WAIT_MS = 500;

const UNWATCHED = { observers: [], bodyBytesFor: () => 0 };

/**
 * The whole path of a proxied request: capture a snapshot, run its rules, call the upstream, answer. `port` is the service
 * whose own port it came to, or for a TCP service where its connection leads.
 */
export async function handle(link: Link, parts: ProxyParts, port?: string | Delivery): Promise<Response> {
  const arrived = performance.now();
  const { lanes } = parts;
  const checking = lanes.fresh();
  if (checking) await checking;

  let exchange: Exchange;
  let outcome: Reply | Cut | undefined;
  try {
    if (typeof port === "object") exchange = new TcpExchange(parts, link as TcpLink, port, arrived);
    else {
      const asked = askedBy(link, parts, port);
      const { service, site } = asked;
      if (site && !service && !asked.isRedirected) return passOn(link, site, parts);
      if (!service && !site && authorityIn(link.target)) warnOfProxyRequest(parts);
      const choice = takeLane(link.target, link.headers, parts, service !== undefined || site !== undefined);
      if (site && !asked.line) choice.lane ??= proxyUserOf(link);
      const named = choice.lane === undefined ? lanes.default : lanes.named(choice.lane);
      if (!named) outcome = unknownLane(choice.lane!, parts);
      const snapshot = named ?? lanes.default;
      const delivery = deliveryOf(asked, snapshot, lanes.default);
      const aside = parts.setAside?.(link, delivery);
      if (aside === "cut") return link.cut(new Cut("reset"));
      if (aside) return unwatched(new Exchange({ ...parts, ...UNWATCHED }, link, choice, snapshot, delivery, arrived));
      exchange = new Exchange(parts, link, choice, snapshot, delivery, arrived);
    }
  } catch (error) {
    return link.send(forClient(link, outcome as Reply ?? asOutcome(error)));
  }
  exchange.start();

  outcome ??= await run(exchange).catch(asOutcome);
  if (outcome instanceof Cut || outcome.source !== "upstream" || exchange.mayBeSpoiled) {
    await beforeFailing(exchange, outcome).catch(asOutcome);
  }
  if (outcome instanceof Cut) return link.cut(outcome);
  if (exchange.ended) return link.cut(new Cut());
  const reply = forClient(link, outcome);
  mark(reply, exchange);
  if (reply.wire && !isAsItCame(reply)) reply.wire = undefined;
  return exchange.send(reply);
}

/** Another host's request meets no rule and no observer. Nothing of it is kept, unless all remote hosts are taken. */
function passOn(link: Link, site: Target, parts: ProxyParts): Promise<Response> {
  parts.otherHosts.admit(site);
  const choice = { url: originForm(link.target), basePath: "" };
  const untaken = parts.remote?.covers(site) ? {} : { originOf: undefined, tape: undefined };
  const [own, main] = [{ ...parts, ...UNWATCHED, ...untaken }, parts.lanes.default];
  return unwatched(new Exchange(own, link, choice, main, deliveryToOther(site, parts), performance.now()));
}

function unwatched(exchange: Exchange): Promise<Response> {
  const { link } = exchange;
  exchange.start();
  return forward(exchange).then((reply) => exchange.send(forClient(link, reply)), () => link.cut(new Cut()));
}

/** A gRPC client would show only the HTTP status of an error of the proxy's own, and not its cause. */
function forClient({ headers }: Link, reply: Reply): Reply {
  return reply.source === "proxy" && !reply.cut && isGrpc(headers) ? asGrpcError(reply) : reply;
}

function run(exchange: Exchange): Promise<Reply> {
  try {
    const matched = exchange.rules();
    return matched.length === 0 ? forward(exchange) : new Chain(exchange, matched).run();
  } catch (error) {
    return Promise.reject(error);
  }
}

/** What the verdict needs of a request that is about to fail: its body's hash, and its parallel calls to have arrived. */
async function beforeFailing(exchange: Exchange, outcome: Reply | Cut): Promise<void> {
  const { body, request } = exchange;
  const source = outcome instanceof Cut ? "cut" : outcome.source;
  // Asking for the body would send a 100, which only a fault's answer is worth. Nothing waits unless a fault has fired.
  if (body?.seen.hash === null && source !== "upstream" && (source === "fault" || !request.headers.has("expect"))) {
    const waitMs = source === "proxy" ? 0 : isGrpc(request.headers) ? UNARY_MS : HASH_WAIT_MS;
    await atMost(waitMs, body.discard(CONTENT_LIMIT));
  }
  if (outcome instanceof Cut || exchange.spoiled || source === "fault" && isFailure(outcome)) await exchange.hold();
  else if (exchange.mayBeSpoiled && outcome.body !== null && !(outcome.body instanceof Uint8Array)) {
    outcome.body = heldOnceSpoiled(exchange, outcome.body);
  }
}

/** A fault that is set to break a body may never come to it, so the hold waits until it does. */
async function* heldOnceSpoiled(exchange: Exchange, body: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  try {
    for await (const chunk of body) {
      if (exchange.spoiled) await exchange.hold();
      yield chunk;
    }
    if (exchange.spoiled) await exchange.hold();
  } catch (error) {
    if (error instanceof Cut) await exchange.hold();
    throw error;
  }
}

function asOutcome(error: unknown): Reply | Cut {
  if (error instanceof Cut) return error;
  if (error instanceof ClientLeft) return new Cut();
  if (error instanceof ProxyError) return errorReply(error);
  throw error;
}

function unknownLane(id: string, { lanes }: ProxyParts): Reply {
  const why = lanes.isStale(id)
    ? "this instance cannot load it from the store"
    : "it was never made, was deleted or has expired";
  return errorReply(new ProxyError("unknown-lane", `there is no lane ${show(id)}: ${why}`));
}

/** The only headers that the proxy adds by itself. */
function mark({ headers }: Reply, { results, countedLocally, parts, lane }: Exchange): void {
  let names = "";
  if (results) {
    for (const { state, fault } of results) {
      if (state === "fired" || state === "armed") names += `, ${fault}`;
    }
  }
  if (names !== "") headers.append("x-chaos-faults", names.slice(2));
  if (countedLocally || parts.lanes.isStale(lane)) headers.append("x-chaos-stale", "true");
}
