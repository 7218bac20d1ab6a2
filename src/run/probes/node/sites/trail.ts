// By the time that most clients send a request, the line that asked for it is off the stack. So each promise, timer and
// other asynchronous resource remembers the stack that made it, and the resource whose callback that stack was.
import hooks from "node:async_hooks";
import process from "node:process";
import type { Frame } from "../../protocol.ts";
import { onEmit } from "../channel.ts";
import { type Caller, join } from "./join.ts";
import { callSitesOf, type Capture, captureStack, frameAt } from "./stack.ts";

/** Once its `callers` are worked out, it lets go of its stack and of all that came before. */
export interface Trail {
  capture?: Capture;
  before?: Trail;
  length: number;
  callers?: Caller[];
}

const LONGEST_TRAIL = 500;

/** So many promises with no I/O or timer among them are a computation, whose stacks would cost more than it does. */
const CAPTURES_IN_A_ROW = 1000;

const WITHOUT_WAITING = new Set(["PROMISE", "TickObject", "Microtask"]);

/** A request to the app's own server does not come from the line that started the server. */
const FRESH_STARTS = new Set(["TCPSERVERWRAP", "PIPESERVERWRAP", "HTTPINCOMINGMESSAGE"]);

/** Programs that run none of the project's code, or none before a test starts. */
const TOOLS =
  /[\\/](node_modules|\.?bin)[\\/](npm|npx|yarn|pnpm|corepack|tsc|typescript|eslint|prettier|_?mocha|jest|ava|vitest|tinypool|@?playwright)\b/;

class Given {
  constructor(target: object) {
    return target;
  }
}

/** A private field on another's object cannot be seen, and is much faster than a WeakMap. */
class Traced extends Given {
  #trail?: Trail;

  static get(resource: object): Trail | undefined {
    return #trail in resource ? resource.#trail : undefined;
  }

  static set(resource: object, trail: Trail | undefined): void {
    (#trail in resource ? resource : new Traced(resource)).#trail = trail;
  }
}

let isTracing = false;
const resourceListeners: (() => void)[] = [];
let capturesLeft = CAPTURES_IN_A_ROW;

const current = () => isTracing ? Traced.get(hooks.executionAsyncResource()) : undefined;

function onResource(_id: number, type: string, _trigger: number, resource: object): void {
  if (!WITHOUT_WAITING.has(type)) capturesLeft = CAPTURES_IN_A_ROW;
  else if (capturesLeft-- <= 0) return;
  if (FRESH_STARTS.has(type)) return;
  try {
    for (const listener of resourceListeners) listener();
    const before = current();
    if (before && before.length >= LONGEST_TRAIL) callersOf(before);
    Traced.set(resource, { capture: captureStack(onResource), before, length: (before?.length ?? 0) + 1 });
  } catch {
    // Node ends the process for an error in a hook, such as that the stack is full.
  }
}

function callersOf(trail: Trail | undefined): Caller[] {
  if (!trail) return [];
  if (!trail.callers) {
    const earlier = callersOf(trail.before);
    Object.assign(trail, { callers: join(callSitesOf(trail.capture), earlier), length: 0 });
    trail.capture = trail.before = undefined;
  }
  return trail.callers!;
}

function startTracing(): void {
  // Bun has no such hooks for promises.
  if (isTracing || process.versions.bun || process.versions.deno) return;
  isTracing = true;
  hooks.createHook({ init: onResource }).enable();
}

export function traceCallers(): void {
  const isTool = process.execArgv.includes("--test") || TOOLS.test(process.argv[1] ?? "");
  if (!isTool) startTracing();
  onEmit(({ type }) => {
    if (type !== "test-start" && type !== "phase") return;
    startTracing();
    capturesLeft = CAPTURES_IN_A_ROW;
    // A runner may start a test from the last one's callback.
    continueFrom(undefined);
  });
}

/** `listener` is called whenever the program makes a promise, a timer or the like, and so has to be quick. */
export function onNewResource(listener: () => void): void {
  resourceListeners.push(listener);
}

/** What has led to the code that is running now. */
export function trailHere(): Trail {
  const callers = join(callSitesOf(), callersOf(current()));
  if (callers.some(({ owner }) => owner)) startTracing();
  return { callers, length: 0 };
}

/** What led to the making of a promise. */
export function trailOf(promise: object): Trail | undefined {
  return Traced.get(promise);
}

/** What the running callback goes on to do was led to by this, and not by whatever made its resource. */
export function continueFrom(trail: Trail | undefined): void {
  if (isTracing) Traced.set(hooks.executionAsyncResource(), trail);
}

export function framesAlong(trail: Trail): Frame[] {
  return callersOf(trail).map(({ site, file }) => frameAt(site, file));
}
