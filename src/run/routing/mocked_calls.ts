import { Buffer } from "node:buffer";
import { isFaulted } from "../../engine/journal/record.ts";
import type { Exchange } from "../../engine/proxy/exchange.ts";
import { noGateway } from "../../engine/proxy/gateway.ts";
import { handle } from "../../engine/proxy/handle.ts";
import type { Instance } from "../../instance.ts";
import { authorityIn } from "../../net/http/request_target.ts";
import { parseSite } from "../../net/http/site.ts";
import type { Target } from "../../net/http/target.ts";
import type { Link, Listener } from "../../net/listeners/link.ts";
import { type Answer, MockAnswer } from "../../net/upstream/mock_answer.ts";
import { portSettings } from "../../server.ts";
import type { MockedCall, MockQuestion, MockReply } from "../probes/protocol.ts";
import { answerToRetry, type MockedRetries, type Wording } from "./mocked_retries.ts";

/** For an answer's last bytes. */
const GRACE_MS = 1000;

const SKEW_MS = 10_000;

const READS = ["GET", "HEAD"];

/** A mock's answer, and how its call has fared. */
interface Held {
  readonly call: MockedCall;
  readonly wording: Wording;
  readonly listener: Listener;
  readonly exchanges: Exchange[];
  /** Whether the probe has said that the call is over. */
  isSettled: boolean;
  /** Whether the last attempt got this answer, whole. */
  isDelivered: boolean;
  /** Whether the mock has taken a write since, after which it may answer a read differently. */
  isStale?: boolean;
  /** Whether a retry has taken it over. */
  isPassedOn?: boolean;
}

/**
 * Makes a mock's answer the upstream of its call, on a port that serves that call alone. An answer that a fault kept from
 * its client is owed to the retry, so the mock is asked once, as it is with no fault.
 */
export class MockedCalls {
  readonly #instance: Instance;
  readonly #takesAny: boolean;
  readonly #held = new Map<MockAnswer, Held>();
  readonly #closing = new Set<Promise<void>>();
  readonly #retries: MockedRetries;
  #hasMetFault = false;
  #isClosed = false;

  constructor(instance: Instance, takesAny: boolean, retries: MockedRetries) {
    this.#instance = instance;
    this.#takesAny = takesAny;
    this.#retries = retries;
    instance.observers.push({
      onFault: () => void (this.#hasMetFault = true),
      onStart: (exchange) => void this.#heldFor(exchange.link)?.exchanges.push(exchange),
      onEnd: ({ link }, record) => {
        const held = this.#heldFor(link);
        if (!held) return;
        held.isDelivered = !isFaulted(record) || record.outcome === "forwarded" && !record.spoiled;
        this.#release((one) => one === held && one.isSettled && one.isDelivered);
      },
    });
  }

  hasPort(port: number): boolean {
    return [...this.#held.values()].some(({ listener }) => listener.port === port);
  }

  /** Nothing, if no mock answers this request. */
  callOf(link: Link): MockedCall | undefined {
    return this.#heldFor(link)?.call;
  }

  async answer(question: MockQuestion): Promise<MockReply> {
    switch (question.mock) {
      case "answered":
        return await this.#hold(question);
      case "about-to-ask":
      case "refused":
        return await this.#owedTo(question.call, question.mock === "refused");
      case "over":
        return this.#settle(question.port);
    }
  }

  /** A test that is over has no retry left to make. */
  endTest(pid: number): void {
    this.#retries.endTest(pid);
    this.#release(({ call, isSettled }) => call.pid === pid && isSettled);
  }

  async close(graceMs: number): Promise<void> {
    this.#isClosed = true;
    this.#release(() => true, graceMs);
    await Promise.all(this.#closing);
  }

  async #hold({ call, status, headers, body }: Extract<MockQuestion, { mock: "answered" }>): Promise<MockReply> {
    const { services, config } = this.#instance.lanes.default;
    const site = parseSite(call.url.split(":")[0], authorityIn(call.url) ?? "");
    if (!site) return { why: "its URL names no web host" };
    if (!this.#takesAny || !config.discover && !services.at(site)) {
      return { why: "a mock answers it, for a host that the config does not name; discover: true takes them all" };
    }
    if (!READS.includes(call.method)) {
      for (const held of this.#held.values()) held.isStale ||= READS.includes(held.call.method);
    }
    const wording = this.#retries.wordingOf(call);
    if (!this.#hasMetFault) this.#retries.learn(call.pid, wording);
    if (status < 200 || status >= 400) return { why: "its mock answers with an error on purpose" };
    call.hasFakeClock ||= Math.abs(Date.now() - (call.nowMs ?? Date.now())) > SKEW_MS;
    return await this.#listen(call, wording, site, { status, headers, body: Buffer.from(body, "base64") });
  }

  async #listen(call: MockedCall, wording: Wording, site: Target, content: Answer): Promise<MockReply> {
    const instance = this.#instance;
    const answer = new MockAnswer(site, content);
    const { listenOnSockets } = await import("../../net/listeners/socket_listener.ts");
    const open = listenOnSockets({ ...portSettings(instance), gateway: noGateway, redirect: () => answer });
    const listener = await open((_, { link }) => handle(link, instance.proxy), { host: "127.0.0.1", port: 0 });
    this.#held.set(answer, { call, wording, listener, exchanges: [], isSettled: false, isDelivered: false });
    if (!this.#isClosed) return { port: listener.port };
    await this.close(0);
    return {};
  }

  /** A retry that differs in more than its ids is told from another call only by the mock's having nothing for it. */
  async #owedTo(call: MockedCall, isRefused: boolean): Promise<MockReply> {
    const wording = this.#retries.wordingOf(call);
    const isOwed = ({ isSettled, isDelivered, isPassedOn, exchanges }: Held): boolean =>
      !isDelivered && !isPassedOn && (isSettled || exchanges.some((one) => !one.sent && hasMetFault(one)));
    const isSame = ({ wording: first, isStale }: Held): boolean =>
      isRefused ? this.#retries.mayBeRetry(first, wording) : !isStale && this.#retries.isRetry(first, wording);
    const [answer, held] = [...this.#held].find(([, one]) => isOwed(one) && isSame(one)) ?? [];
    if (!answer || !held) return {};
    // The first attempt may still be open, if its program has only stopped waiting for it.
    held.isPassedOn = true;
    this.#release((one) => one === held && one.isSettled);
    return await this.#listen(held.call, wording, answer.site, answerToRetry(answer.content, held.wording, wording));
  }

  #settle(port: number): MockReply {
    const held = [...this.#held.values()].find(({ listener }) => listener.port === port);
    if (!held) return {};
    const { exchanges } = held;
    const metFault = exchanges.some(hasMetFault);
    held.isSettled = true;
    held.isDelivered ||= !metFault;
    this.#release((one) => one === held && one.isDelivered && exchanges.every(({ ended }) => ended));
    return exchanges.length > 0 ? { metFault } : { why: "a mock answers it, and its client could not reach the proxy" };
  }

  #heldFor({ inbound }: Link): Held | undefined {
    return inbound?.redirect instanceof MockAnswer ? this.#held.get(inbound.redirect) : undefined;
  }

  #release(isDone: (held: Held) => boolean, graceMs = GRACE_MS): void {
    for (const [answer, held] of this.#held) {
      if (!isDone(held)) continue;
      this.#held.delete(answer);
      const closing = held.listener.close(graceMs).finally(() => this.#closing.delete(closing));
      this.#closing.add(closing);
    }
  }
}

function hasMetFault({ results = [] }: Exchange): boolean {
  return results.some(({ state }) => state !== "idle" && state !== "skipped");
}
