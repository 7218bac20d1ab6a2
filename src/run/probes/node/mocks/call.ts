// A call that a mock may answer. The mock is asked first, and the real client then fetches its answer from the proxy.
import { Buffer } from "node:buffer";
import timers from "node:timers";
import type { MockReply } from "../../protocol.ts";
import type { Call } from "../call_info.ts";
import { reportUnswept } from "../calls.ts";
import { pid } from "../channel.ts";
import { framesAlong } from "../sites/trail.ts";
import { ask } from "../sockets/route.ts";
import { scope } from "./scope.ts";

export interface MockedCall extends Call {
  /** Nothing, if it can be read only once. */
  body: Buffer | undefined;
}

export interface Answer {
  status: number;
  /** Names and values. */
  headers: string[];
  /** Nothing, if it does not come at once. */
  body: Buffer | undefined;
}

const MAX_BODY_BYTES = 8 * 1024 * 1024;

/** A body that is in memory comes after a timer or two and some turns of the loop, however busy the machine is. */
const AT_ONCE = { timers: 5, turns: 50 };

const { setImmediate, setTimeout } = timers;

let hasMet = false;

/** The calls that a real client is making, by port. A program may stop waiting for one, and make it again. */
const underWay = new Map<number, Call>();

/** Questions are put in turn, so that the mock gets its calls in their order. */
let lastOwed: Promise<unknown> = Promise.resolve();

export function mayBeRetry(call: Pick<Call, "method" | "path">): boolean {
  return hasMet || [...underWay.values()].some(({ method, path }) => method === call.method && path === call.path);
}

/** Gives a port if this is the retry of a call that met a fault. */
export async function owedPort(call: MockedCall, mock: "about-to-ask" | "refused"): Promise<number | undefined> {
  if (!isWhole(call.body)) return;
  const question = { mock, call: described(call) };
  const { port } = await (lastOwed = lastOwed.then(() => ask<MockReply>(question))) as MockReply;
  if (port) underWay.set(port, call);
  return port;
}

export function reportRefusal(call: Call): void {
  reportUnswept(call, "its mock refuses it, or raises an error on purpose", { isRefusal: true });
}

/** A test that turns the clock by hand would not wait for a real socket. Gives whether it has said so. */
export function isOutOfTime(call: Call): boolean {
  const isFake = "clock" in scope().setTimeout || "mock" in scope().setTimeout || timers.setTimeout !== setTimeout;
  if (isFake) reportUnswept(call, "a mock answers it while the test's timers are fake");
  return isFake;
}

/** Gives the port that has this answer, or else lists the call. */
export async function handOver(call: MockedCall, { status, headers, body }: Answer): Promise<number | undefined> {
  const { port, why = "a mock answers it inside the process" } = isWhole(call.body) && isWhole(body)
    ? await ask<MockReply>({ mock: "answered", call: described(call), status, headers, body: body.toString("base64") })
    : { port: undefined, why: "a mock answers it, and its body or its answer's is a stream, or over 8 MiB" };
  if (port) underWay.set(port, call);
  else reportUnswept(call, why);
  return port;
}

/** For when the real client has a head or an error. Gives whether it met a fault. */
export async function settle(call: Call, port: number): Promise<boolean> {
  const { metFault = false, why } = await ask<MockReply>({ mock: "over", port });
  if (why) reportUnswept(call, why);
  hasMet ||= metFault;
  underWay.delete(port);
  return metFault;
}

/** Gives nothing if it takes any waiting, or fails. */
export function atOnce<Value>(coming: Promise<Value>): Promise<Value | undefined> {
  return new Promise((resolve) => {
    let left = AT_ONCE.timers * AT_ONCE.turns;
    const turn = () =>
      left-- <= 0 ? resolve(undefined) : left % AT_ONCE.turns ? setImmediate(turn) : setTimeout(turn, 2);
    coming.then(resolve, () => resolve(undefined)).then(() => left = 0);
    turn();
  });
}

export function bytesOf(body: unknown, encoding?: unknown): Buffer | undefined {
  if (typeof body === "string") {
    return Buffer.from(body, Buffer.isEncoding(`${encoding}`) ? encoding as "utf8" : "utf8");
  }
  if (ArrayBuffer.isView(body)) return Buffer.from(new Uint8Array(body.buffer, body.byteOffset, body.byteLength));
  return body === undefined || body === null ? Buffer.alloc(0) : undefined;
}

function isWhole(body: Buffer | undefined): body is Buffer {
  return body !== undefined && body.length <= MAX_BODY_BYTES;
}

function described({ method, origin, path, body, trail }: MockedCall) {
  const { Date: date } = scope();
  const hasFakeClock = "isFake" in date || "isMock" in date || "mock" in date.now || date.name !== "Date";
  return {
    pid,
    method,
    url: origin + path,
    body: body!.toString("base64"),
    frames: framesAlong(trail),
    hasFakeClock,
    nowMs: Number(date.now()) || 0,
  };
}
