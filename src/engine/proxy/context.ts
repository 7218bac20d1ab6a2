import { hash } from "../../base/hash.ts";
import type { Content } from "../../rules/calls/content.ts";
import type { Count, CountOptions, FaultContext, MaybePromise, Resume, Stage, Step } from "../../rules/faults/fault.ts";
import { ClientLeft, Cut, ProxyError } from "../../net/http/failures.ts";
import { reason } from "../../base/reason.ts";
import { errorReply, type ProxiedRequest, type Reply } from "../../net/http/message.ts";
import { parseTarget } from "../../net/http/target.ts";
import type { FaultResult } from "../journal/record.ts";
import type { Params } from "../../rules/matching/pattern.ts";
import type { MatchedRule } from "../../rules/rule_set/compile.ts";
import { draw } from "../../rules/rule_set/random.ts";
import type { ChosenFault, Exchange } from "./exchange.ts";
import { resend } from "./forward.ts";
import type { Inspection } from "./inspection.ts";

type Act = (reply: Reply) => MaybePromise<Reply | void>;

/** What the faults of one request share. */
export interface ChainState {
  readonly exchange: Exchange;
  readonly state: Record<string, unknown>;
  readonly hooks: { ctx: Context; stage: Stage; act: Act }[];
  readonly around: { ctx: Context; step: Step }[];
  /** The rules that have fired, each of which is counted once. */
  readonly fired: number[];
  /** The number that the request's draws derive from. */
  readonly seed: number;
  readonly inspection: Inspection;
}

/** What one fault of one rule sees of one request. */
export class Context implements FaultContext {
  readonly result: FaultResult;
  readonly #chain: ChainState;
  readonly #match: MatchedRule;
  #draws?: Map<string, number>;

  constructor(chain: ChainState, match: MatchedRule, fault: string) {
    this.result = { rule: match.rule.id, fault, state: "idle", detail: "", reason: undefined };
    this.#chain = chain;
    this.#match = match;
  }

  get request(): ProxiedRequest {
    return this.#chain.exchange.request;
  }

  get protocol(): string | null {
    return this.#chain.exchange.link.protocol;
  }

  get params(): Params {
    return this.#match.params;
  }

  get state(): Record<string, unknown> {
    return this.#chain.state;
  }

  /** Puts its result in the journal. A condition's is there only if it has something to say. */
  enter(): void {
    (this.#chain.exchange.results ??= []).push(this.result);
  }

  fire(detail: string): void {
    const { exchange, fired } = this.#chain;
    const { index } = this.#match.rule;
    exchange.fire(this.result, detail);
    if (fired.includes(index)) return;
    fired.push(index);
    exchange.snapshot.tallies.fired(index);
  }

  arm(unmet: string, { spoils = false } = {}): void {
    this.#chain.exchange.mayBeSpoiled ||= spoils;
    if (this.result.state !== "fired") Object.assign(this.result, { state: "armed", detail: unmet });
  }

  skip(why: string): void {
    const { result } = this;
    result.reason = result.reason === undefined ? why : `${result.reason}; ${why}`;
    if (result.state !== "fired" && result.state !== "armed") result.state = "skipped";
  }

  spoil(): void {
    this.#chain.exchange.spoiled = this.#chain.exchange.mayBeSpoiled = true;
  }

  identify(key: string): void {
    this.#chain.exchange.client = hash(key);
  }

  async operations(): Promise<readonly string[]> {
    return this.#inspected(await this.#chain.inspection.operations()) ?? [];
  }

  async content(): Promise<Content | undefined> {
    return this.#inspected(await this.#chain.inspection.content());
  }

  now(): number {
    return this.#chain.exchange.parts.now();
  }

  sleep(ms: number): Promise<void> {
    return this.#chain.exchange.sleep(ms, this.result);
  }

  async pause(ms: number, reply?: Reply): Promise<Resume | undefined> {
    const { exchange } = this.#chain;
    let resume: Resume | undefined;
    await exchange.sleep(ms, this.result, (wake) => {
      const release = (chosen?: ChosenFault): void => {
        exchange.pause = undefined;
        resume = (next) => chosen ? this.#run(chosen, next) : next();
        wake();
      };
      exchange.pause = { reply, release };
    }).finally(() => exchange.pause = undefined);
    return resume;
  }

  random(purpose = ""): number {
    const draws = this.#draws ??= new Map();
    const index = draws.get(purpose) ?? 0;
    draws.set(purpose, index + 1);
    return draw(this.#chain.seed, `${this.result.rule}\n${this.result.fault}\n${purpose}`, index);
  }

  count(options: CountOptions = {}): MaybePromise<Count> {
    const { exchange } = this.#chain;
    const noted = (count: Count & { local?: boolean }): Count => {
      if (count.local) exchange.countedLocally = true;
      return count;
    };
    const count = exchange.snapshot.counters.increment(
      `${this.#match.rule.index} ${this.result.fault}`,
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

  goAway(): boolean {
    const { link } = this.#chain.exchange;
    link.goAway?.();
    return link.goAway !== undefined;
  }

  resend(): Promise<void> {
    const { detached } = this.#chain.exchange.parts;
    const sending: Promise<void> = resend(this.#chain.exchange).finally(() => detached.delete(sending));
    detached.add(sending);
    return sending;
  }

  /** Runs something that this fault left for later. */
  async act<Given extends Reply | undefined>(act: (reply: Given) => ReturnType<Act>, reply: Given): Promise<Reply> {
    if (this.result.state === "waiting") this.result.state = "idle";
    try {
      return await act(reply) ?? reply!;
    } catch (error) {
      return this.blame(error);
    }
  }

  /** Turns what a script or a custom fault threw into a 500 that names the rule. */
  blame(error: unknown): Reply {
    if (error instanceof Cut || error instanceof ClientLeft) throw error;
    const { rule, fault } = this.result;
    this.fire("threw an error");
    return errorReply(new ProxyError("script-error", `${fault} in rule ${rule} threw: ${reason(error)}`));
  }

  /** Runs another fault as a part of this one's rule. */
  #run({ name, step }: ChosenFault, next: () => Promise<Reply>): Promise<Reply> {
    const ctx = new Context(this.#chain, this.#match, name);
    ctx.enter();
    return ctx.act(() => step(ctx, next), undefined);
  }

  #inspected<Found>(found: Found | string): Found | undefined {
    const { exchange } = this.#chain;
    if (exchange.ended) throw new ClientLeft();
    if (typeof found !== "string") return found;
    if (this.result.reason === undefined) this.skip(found);
    if (!exchange.results?.includes(this.result)) this.enter();
  }

  #wait(): void {
    if (this.result.state === "idle") this.result.state = "waiting";
  }
}
