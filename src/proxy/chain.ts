import type { Count, CountOptions, FaultContext, MaybePromise, Stage, Step } from "../faults/fault.ts";
import { ClientLeft, Cut, ProxyError, reason } from "../http/failures.ts";
import { errorReply, type ProxiedRequest, type Reply } from "../http/message.ts";
import type { Note } from "../journal/record.ts";
import type { Params } from "../routing/pattern.ts";
import type { Stop } from "../rules/compile.ts";
import { draw, hash } from "../rules/random.ts";
import { parseTarget } from "../upstream/call.ts";
import type { Exchange } from "./exchange.ts";
import { forward, resend } from "./forward.ts";

type Act = (reply: Reply) => MaybePromise<Reply | void>;

const LATE_STAGES: readonly Stage[] = ["events", "content", "framing", "pace"];

/** Takes one request through its rules: down the steps to the upstream, and back through the stages. */
export class Chain {
  readonly exchange: Exchange;
  readonly state: Record<string, unknown> = {};
  readonly hooks: { ctx: Context; stage: Stage; act: Act }[] = [];
  readonly around: { ctx: Context; step: Step }[] = [];
  /** The rules that have fired, each of which is counted once. */
  readonly fired: number[] = [];
  readonly #stops: readonly Stop[];
  #dice?: number;

  constructor(exchange: Exchange, stops: readonly Stop[]) {
    this.exchange = exchange;
    this.#stops = stops;
  }

  get dice(): number {
    const { snapshot, request } = this.exchange;
    return this.#dice ??= snapshot.dice.forRequest(request.method, request.url);
  }

  async run(): Promise<Reply> {
    let reply = await this.#from(0, 0);
    if (this.hooks.length === 0) return reply;
    // An answer to HEAD goes out with no body, so there is none to act on.
    if (this.exchange.request.method === "HEAD") reply.body = null;
    for (const stage of LATE_STAGES) {
      for (const hook of this.hooks) {
        if (hook.stage === stage && reply.source !== "proxy") reply = await hook.ctx.act(hook.act, reply);
      }
    }
    return reply;
  }

  /** Runs the chain from one step of one rule. */
  async #from(index: number, stepIndex: number): Promise<Reply> {
    for (; index < this.#stops.length; index++, stepIndex = 0) {
      const stop = this.#stops[index];
      const { when, steps } = stop.rule;
      if (stepIndex === steps.length) continue;
      if (stepIndex === 0) {
        this.exchange.snapshot.tallies.matched(stop.rule.index);
        const holds = when ? when(new Context(this, stop, "when")) : true;
        if (holds !== true && !await holds) continue;
      }
      const ctx = new Context(this, stop, steps[stepIndex].fault);
      (this.exchange.notes ??= []).push(ctx.note);
      try {
        return await steps[stepIndex].step(ctx, () => this.#from(index, stepIndex + 1));
      } catch (error) {
        return ctx.blame(error);
      }
    }
    let reply = await this.#upstream(0);
    for (const { ctx, stage, act } of this.hooks) {
      if (stage === "answer" && reply.source === "upstream") reply = await ctx.act(act, reply);
    }
    return reply;
  }

  #upstream(index: number): Promise<Reply> {
    if (index === this.around.length) return forward(this.exchange);
    const { ctx, step } = this.around[index];
    return ctx.act(() => step(ctx, () => this.#upstream(index + 1)), undefined);
  }
}

/** What one fault of one rule sees of one request. */
class Context implements FaultContext {
  readonly note: Note;
  readonly #chain: Chain;
  readonly #stop: Stop;
  #draws?: Map<string, number>;

  constructor(chain: Chain, stop: Stop, fault: string) {
    this.note = { rule: stop.rule.id, fault, state: "idle", detail: "", reason: undefined };
    this.#chain = chain;
    this.#stop = stop;
  }

  get request(): ProxiedRequest {
    return this.#chain.exchange.request;
  }

  get params(): Params {
    return this.#stop.params;
  }

  get state(): Record<string, unknown> {
    return this.#chain.state;
  }

  fire(detail: string): void {
    const { exchange, fired } = this.#chain;
    const { index } = this.#stop.rule;
    if (this.note.state !== "fired") exchange.services.metrics.fault(this.note.fault);
    this.note.state = "fired";
    this.note.detail = detail;
    if (fired.includes(index)) return;
    fired.push(index);
    exchange.snapshot.tallies.fired(index);
  }

  arm(unmet: string, { spoils = false } = {}): void {
    this.#chain.exchange.mayBeSpoiled ||= spoils;
    if (this.note.state !== "fired") Object.assign(this.note, { state: "armed", detail: unmet });
  }

  skip(why: string): void {
    const { note } = this;
    note.reason = note.reason === undefined ? why : `${note.reason}; ${why}`;
    if (note.state !== "fired" && note.state !== "armed") note.state = "skipped";
  }

  spoil(): void {
    this.#chain.exchange.spoiled = this.#chain.exchange.mayBeSpoiled = true;
  }

  identify(key: string): void {
    this.#chain.exchange.client = hash(key);
  }

  now(): number {
    return this.#chain.exchange.services.now();
  }

  sleep(ms: number): Promise<void> {
    return this.#chain.exchange.sleep(ms);
  }

  random(purpose = ""): number {
    const draws = this.#draws ??= new Map();
    const index = draws.get(purpose) ?? 0;
    draws.set(purpose, index + 1);
    return draw(this.#chain.dice, `${this.note.rule}\n${this.note.fault}\n${purpose}`, index);
  }

  count(options: CountOptions = {}): MaybePromise<Count> {
    const { exchange } = this.#chain;
    const noted = (count: Count & { local?: boolean }): Count => {
      if (count.local) exchange.countedLocally = true;
      return count;
    };
    const count = exchange.snapshot.counters.increment(
      `${this.#stop.rule.index} ${this.note.fault}`,
      options,
      this.now(),
    );
    return count instanceof Promise ? count.then(noted) : noted(count);
  }

  onReply(stage: Stage, act: Act): void {
    this.#wait();
    this.#chain.hooks.push({ ctx: this, stage, act });
  }

  aroundUpstream(step: Step): void {
    this.#wait();
    this.#chain.around.push({ ctx: this, step });
  }

  retarget(target: string): void {
    this.#chain.exchange.target = parseTarget(target);
  }

  resend(): Promise<void> {
    const { detached } = this.#chain.exchange.services;
    const sending: Promise<void> = resend(this.#chain.exchange).finally(() => detached.delete(sending));
    detached.add(sending);
    return sending;
  }

  /** Runs something that this fault left for later. */
  async act<Given extends Reply | undefined>(act: (reply: Given) => ReturnType<Act>, reply: Given): Promise<Reply> {
    if (this.note.state === "waiting") this.note.state = "idle";
    try {
      return await act(reply) ?? reply!;
    } catch (error) {
      return this.blame(error);
    }
  }

  /** Turns what a script or a custom fault threw into a 500 that names the rule. */
  blame(error: unknown): Reply {
    if (error instanceof Cut || error instanceof ClientLeft) throw error;
    const { rule, fault } = this.note;
    this.fire("threw an error");
    return errorReply(new ProxyError("script-error", `${fault} in rule ${rule} threw: ${reason(error)}`));
  }

  #wait(): void {
    if (this.note.state === "idle") this.note.state = "waiting";
  }
}
