import type { Stage } from "../../rules/faults/fault.ts";
import { isPreflight } from "../../net/http/cors.ts";
import type { Reply } from "../../net/http/message.ts";
import type { MatchedRule } from "../../rules/rule_set/compile.ts";
import { type ChainState, Context } from "./context.ts";
import type { Exchange } from "./exchange.ts";
import { forward } from "./forward.ts";
import { Inspection } from "./inspection.ts";

const LATE_STAGES: readonly Stage[] = ["events", "content", "framing", "pace"];

/** Takes one request through its rules: down the steps to the upstream, and back through the stages. */
export class Chain implements ChainState {
  readonly exchange: Exchange;
  readonly state: ChainState["state"] = {};
  readonly hooks: ChainState["hooks"] = [];
  readonly around: ChainState["around"] = [];
  readonly fired: ChainState["fired"] = [];
  readonly #matched: readonly MatchedRule[];
  readonly #isPreflight: boolean;
  #inspection?: Inspection;

  constructor(exchange: Exchange, matched: readonly MatchedRule[]) {
    this.exchange = exchange;
    this.#matched = matched;
    this.#isPreflight = isPreflight(exchange.request);
  }

  get seed(): number {
    const { snapshot, request } = this.exchange;
    return this.exchange.seed ??= snapshot.random.forRequest(request.method, request.url, request.addressee);
  }

  get inspection(): Inspection {
    return this.#inspection ??= new Inspection(this.exchange);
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
    for (; index < this.#matched.length; index++, stepIndex = 0) {
      const match = this.#matched[index];
      const { when } = match.rule;
      const steps = this.#isPreflight ? match.rule.preflightSteps : match.rule.steps;
      if (stepIndex === steps.length) continue;
      if (stepIndex === 0) {
        this.exchange.snapshot.tallies.matched(match.rule.index);
        const holds = when ? when(new Context(this, match, "when")) : true;
        if (holds === false || holds !== true && !await holds) continue;
      }
      const ctx = new Context(this, match, steps[stepIndex].fault);
      ctx.enter();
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
