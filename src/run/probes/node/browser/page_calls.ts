// Tells of each call that a page makes. The browser holds the call meanwhile, so it is told before its request arrives.
import { Buffer } from "node:buffer";
import type { Frame } from "../../protocol.ts";
import { emit } from "../channel.ts";
import { type DevTools, type Message, type Params, within } from "./devtools.ts";
import { handOver, owedPort, type PageRequest, settle } from "./mocked.ts";
import { watchOf } from "./pages.ts";
import { isEvaluated, type Scripts, type Stack } from "./scripts.ts";
import { isOwnProxy, type Target, type Targets } from "./targets.ts";
import { pageTest } from "./test.ts";

const CALL_TYPES = ["XHR", "Fetch", "EventSource"];

/** What a framework fetches for itself: code, styles, pictures, and the next screen. */
const ASSET =
  /^[^?]*(\.([cm]?js|css|map|wasm|html?|svg|png|jpe?g|gif|webp|avif|ico|woff2?|ttf|mp[34]|webm|hot-update\.json)(\?|$)|\/(_next\/(static|webpack)|_nuxt\/|__nextjs|__vite|@vite\/|__webpack))|[?&]_rsc=/;

const DEV_SERVER = /@vite\/client|webpack|turbopack|_next\/|livereload|browser-sync/;

/** The page's word on a request comes by another way than the browser's, and a busy page is slow with it. */
const STACK_WAIT_MS = 3000;

interface Sent {
  target?: Target;
  stack?: Stack;
  /** Settles once the page has told of it. */
  known: Promise<void>;
  onKnown(): void;
  /** Whether a test's route has answered it, or it has been on its way to the network. */
  isTaken?: boolean;
  /** Of the mock's answer that it is fetching. */
  port?: number;
  request?: PageRequest;
  isOver?: boolean;
}

function isCall(type: string, { url, method, headers }: PageRequest): boolean {
  const isPreflight = method === "OPTIONS" && "Access-Control-Request-Method" in headers;
  const isAsset = method === "GET" && ASSET.test(url) && !url.includes("/api/");
  return CALL_TYPES.includes(type) && /^https?:/.test(url) && !isPreflight && !isAsset;
}

export function followPageCalls(devtools: DevTools, targets: Targets, scripts: Scripts): void {
  /** By the network's id for them, while they last. */
  const sents = new Map<string, Sent>();
  /** The calls that a test's route has yet to decide on. */
  const routed = new Map<string, { sent: Sent; request: PageRequest }>();
  /** Those that a service worker may have passed on. */
  const reached = new Set<string>();

  function sentAs(id: string): Sent {
    if (!sents.has(id)) {
      let onKnown!: () => void;
      sents.set(id, { known: new Promise((resolve) => onKnown = resolve), onKnown });
    }
    return sents.get(id)!;
  }

  async function framesOf(sent: Sent): Promise<Frame[]> {
    await within(STACK_WAIT_MS, sent.known);
    if (isEvaluated(sent.stack)) return pageTest ? [{ file: pageTest.file, line: 1 }] : [];
    return await scripts.framesOf(sent.stack, sent.target?.sessionId ?? "");
  }

  async function list(sent: Sent, { method, url }: PageRequest, why: string, goesOut?: boolean): Promise<void> {
    const test = pageTest?.id;
    const frames = await framesOf(sent);
    emit({ type: "unswept", what: `${method} ${url.replace(/[?#].*/, "")}`, why, frames, test, goesOut, inPage: true });
  }

  async function tell(sent: Sent, request: PageRequest): Promise<void> {
    const frames = await framesOf(sent);
    if (sent.isOver) return;
    const [{ method, url }, test] = [request, pageTest];
    const obstacle = sent.port ? undefined : targets.obstacleFor(sent.target);
    if (obstacle && !isOwnProxy(url)) return await list(sent, request, obstacle, true);
    const inPage = !isEvaluated(sent.stack) || undefined;
    emit({ type: "call", method, url, frames, test: test?.id, inPage, hasFakeClock: test?.isSkippingTime });
  }

  async function answerFromMock(message: Message): Promise<void> {
    const { requestId, responseCode, responseHeaders = [], body = "" } = message.params;
    const { sent, request } = routed.get(requestId) ?? {};
    if (!routed.delete(requestId) || !sent || !request) return;
    sent.isTaken = true;
    const { port, why } = await handOver(request, responseCode, responseHeaders, Buffer.from(body, "base64"));
    if (!port) return await list(sent, request, why ?? "a route of the test's answers it");
    message.method = "Fetch.continueRequest";
    message.params = { requestId, url: await toMock(sent, request, port) };
  }

  /** The page sees nothing of the new URL. */
  async function toMock(sent: Sent, request: PageRequest, port: number): Promise<string> {
    sent.port = port;
    await tell(sent, request);
    if (sent.isOver) release(sent);
    return request.url.replace(/^\w+:\/\/[^/]+/, `http://127.0.0.1:${port}`);
  }

  function release(sent: Sent): void {
    if (sent.port) settle(sent.port);
    sent.port = undefined;
  }

  function end(id: string, hasFailed: boolean): void {
    const sent = sents.get(id);
    if (!sent) return;
    sents.delete(id);
    sent.isOver = true;
    release(sent);
    watchOf(sent.target)?.callEnded(id, hasFailed);
  }

  devtools.send("Fetch.enable", { patterns: ["XHR", "Fetch"].map((resourceType) => ({ resourceType })) });

  devtools.on("Network.requestWillBeSent", async ({ requestId, request, type, initiator }: Params, sessionId) => {
    const target = targets.of(sessionId);
    if (type === "Ping" && /^https?:/.test(request.url)) {
      const beacon = { target, stack: initiator.stack, known: Promise.resolve(), onKnown() {} };
      await list(beacon, request, "it is a beacon, whose page does not wait for an answer");
    }
    if (!target || !isCall(type, request)) return;
    const sent = sentAs(requestId);
    Object.assign(sent, { target, request, stack: sent.stack ?? initiator.stack }).onKnown();
    watchOf(target)?.callStarted(requestId, `${request.method} ${request.url}`);
  });

  devtools.on("Fetch.requestPaused", async ({ requestId, networkId, request, resourceType }: Params, sessionId) => {
    const sent = networkId && isCall(resourceType, request) ? sentAs(networkId) : undefined;
    if (sessionId) return sent && routed.set(requestId, { sent, request });
    let url: string | undefined;
    try {
      if (!sent || sent.port) return;
      sent.isTaken = true;
      reached.add(`${request.method} ${request.url}`);
      const port = await owedPort(request);
      if (port) url = await toMock(sent, request, port);
      else await tell(sent, request);
    } finally {
      devtools.send("Fetch.continueRequest", { requestId, url });
    }
  });

  devtools.edit("Fetch.fulfillRequest", answerFromMock);
  devtools.edit("Fetch.continueRequest", ({ params }) => void routed.delete(params.requestId));
  devtools.edit("Fetch.failRequest", async ({ params: { requestId } }) => {
    const { sent, request } = routed.get(requestId) ?? {};
    if (routed.delete(requestId)) await list(sent!, request!, "a route of the test's aborts it");
  });

  devtools.on("Network.responseReceived", async ({ requestId, response }: Params) => {
    const sent = sents.get(requestId);
    if (!sent?.request) return;
    release(sent);
    watchOf(sent.target)?.callAnswered(requestId, response.status);
    if (response.fromServiceWorker && !sent.isTaken && !reached.has(`${sent.request.method} ${sent.request.url}`)) {
      await list(sent, sent.request, "a service worker answers it");
    }
  });
  devtools.on("Network.loadingFinished", ({ requestId }) => end(requestId, false));
  devtools.on("Network.loadingFailed", ({ requestId }) => end(requestId, true));
  devtools.on("Target.detachedFromTarget", ({ sessionId }) => {
    for (const [id, { target }] of sents) if (target?.sessionId === sessionId) end(id, false);
  });

  devtools.on("Network.webSocketCreated", async ({ url, initiator }: Params, sessionId) => {
    if (DEV_SERVER.test(`${url} ${initiator?.stack?.callFrames[0]?.url}`)) return;
    const socket = { target: targets.of(sessionId), stack: initiator?.stack, known: Promise.resolve(), onKnown() {} };
    await list(socket, { method: "GET", url, headers: {} }, "it is a page's WebSocket");
  });
}
