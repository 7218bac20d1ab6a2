// Follows one page through one test, and tells how it stood at the end. What that means is for the sweep to say.
import { setTimeout as sleep } from "node:timers/promises";
import type { Frame, PageView, Watching } from "../../protocol.ts";
import { emit } from "../channel.ts";
import { type DevTools, within } from "./devtools.ts";
import { type Look, look } from "./look.ts";
import type { Target } from "./targets.ts";
import type { PageTest } from "./test.ts";

const LOOK_EVERY_MS = 200;

/** For a page with nothing in doubt to render its last answer. */
const SETTLE_MS = 300;

const ANSWER_WAIT_MS = 5000;

/** How far a page's clock is put forward, step by step, and the real time that a step and what it sets off may take. */
const SKIP = { stepsMs: [5000, 5000, 10_000, 15_000, 30_000, 55_000, 180_000], waitMs: 1500, settleMs: 100 };

const MAX = { texts: 2000, errors: 20 };

interface Uncaught {
  type: string;
  message: string;
  at: number;
  frames: Promise<Frame[]>;
}

export class PageWatch {
  /** By the browser's id for them, since a rejection may yet be handled. */
  readonly errors = new Map<number, Uncaught>();
  /** Is called when a step of skipped time is over. */
  onSkipped?: () => void;
  readonly #devtools: DevTools;
  readonly #target: Target;
  readonly #test: PageTest;
  readonly #watching?: Watching;
  readonly #texts = new Map<string, PageView["texts"][number]>();
  /** The names of the calls under way, by their ids, and of those whose last attempt has failed. */
  readonly #open = new Map<string, string>();
  readonly #failed = new Set<string>();
  #last?: Look;
  #changedAt = Date.now();
  #troubledAt?: number;
  #longestQuietMs = 0;
  #finished?: Promise<void>;

  /** With no `watching`, it only keeps the page's errors. */
  constructor(devtools: DevTools, target: Target, test: PageTest, watching: Watching | undefined) {
    [this.#devtools, this.#target, this.#test, this.#watching] = [devtools, target, test, watching];
    if (watching) this.#poll(watching);
  }

  callStarted(id: string, name: string): void {
    this.#open.set(id, name);
    this.#changed();
  }

  callAnswered(id: string, status: number): void {
    if (!this.#open.has(id)) return;
    // A page need not read an error's body.
    if (status >= 400) this.callEnded(id, true);
    else this.#changed();
  }

  callEnded(id: string, hasFailed: boolean): void {
    const name = this.#open.get(id);
    if (!name) return;
    this.#open.delete(id);
    this.#failed[hasFailed ? "add" : "delete"](name);
    this.#changed();
  }

  /** The calls of a document that is left are not always said to have ended. */
  navigated(): void {
    this.#open.clear();
    this.#changed();
  }

  saw(text: string, isAlert: boolean): void {
    if (this.#texts.has(text) || this.#texts.size >= MAX.texts) return;
    this.#texts.set(text, { text, isAlert, at: Date.now() });
  }

  /** With `isGone`, there is no page left to look at. */
  finish(isGone = false): Promise<void> {
    return this.#finished ??= this.#report(isGone ? undefined : this.#watching);
  }

  get #quietMs(): number {
    return Date.now() - this.#changedAt;
  }

  get #isTroubled(): boolean {
    return this.#open.size + this.#failed.size > 0;
  }

  #changed(): void {
    this.#longestQuietMs = Math.max(this.#longestQuietMs, this.#quietMs);
    this.#changedAt = Date.now();
    this.#troubledAt = this.#isTroubled ? this.#troubledAt ?? Date.now() : undefined;
  }

  #isOverdue({ limitMs }: Watching): boolean {
    return Date.now() - (this.#troubledAt ?? Infinity) > limitMs;
  }

  /** A trial has no time limits, so a test would wait for ever for a button that a failed call has kept away. */
  async #poll(watching: Watching): Promise<void> {
    const { stuckMs = Infinity, endsOpenCalls } = watching;
    while (await sleep(LOOK_EVERY_MS, undefined, { ref: false }), !this.#finished) {
      await this.#look();
      const mayEnd = stuckMs < Infinity && this.#isTroubled && (endsOpenCalls || this.#open.size === 0);
      if (this.#finished || !mayEnd || this.#quietMs < stuckMs && !this.#isOverdue(watching)) continue;
      this.#test.fail("The test was still waiting for its page, so the sweep closed that.");
      await this.finish();
      await this.#devtools.send("Target.closeTarget", { targetId: this.#target.targetId });
    }
  }

  /** Nothing, between two documents or if the page does not answer. */
  async #look(): Promise<Look | undefined> {
    const expression = `location.href === "about:blank" && !document.body?.firstChild ? null : (${look})(window)`;
    const reply = await this.#send("Runtime.evaluate", { expression, returnByValue: true, silent: true });
    const seen: Look | undefined = reply?.exceptionDetails ? undefined : reply?.result.value;
    if (!seen) return undefined;
    // A clock or a countdown is no change.
    const shapeOf = (one?: Look) => JSON.stringify(one)?.replace(/\d+/g, "");
    if (shapeOf(seen) !== shapeOf(this.#last)) this.#changed();
    for (const [text, isAlert] of seen.texts) this.saw(text, isAlert);
    return this.#last = seen;
  }

  async #report(watching: Watching | undefined): Promise<void> {
    const longestQuietMs = Math.max(this.#longestQuietMs, this.#quietMs);
    const seen = watching && await this.#settle(watching);
    const at = Date.now();
    const [uncaught, texts] = [[...this.errors.values()].slice(0, MAX.errors), [...this.#texts.values()]];
    const picture = seen && await this.#send("Page.captureScreenshot", { format: "jpeg", quality: 70 });
    const states = seen?.states.map((name) => ({ name })) ?? [];
    const skippedMs = states.length > 0 && watching?.stuckMs && this.#isTroubled ? await this.#skipTime(states) : 0;
    const view = seen && { at, texts, states, skippedMs, longestQuietMs, screenshot: picture?.data };
    const errors = await Promise.all(uncaught.map(async (error) => ({ ...error, frames: await error.frames })));
    if (view || errors.length > 0) emit({ type: "page", test: this.#test.id, errors, view });
  }

  /** A page that is loading, or has a call to make again, gets the time for that. */
  async #settle(watching: Watching): Promise<Look | undefined> {
    for (const endsAt = Date.now() + watching.limitMs;; await sleep(LOOK_EVERY_MS / 2)) {
      const seen = await this.#look();
      const isInDoubt = this.#isTroubled || (seen?.states.length ?? 0) > 0;
      const isQuiet = this.#quietMs >= (isInDoubt ? watching.quietMs : SETTLE_MS);
      if (isQuiet || this.#isOverdue(watching) || Date.now() > endsAt) return seen;
    }
  }

  /** Fires the page's timers early, to learn whether a timeout or a retry would end a state. Gives how far it got. */
  async #skipTime(states: PageView["states"]): Promise<number> {
    this.#test.isSkippingTime = true;
    let skippedMs = 0;
    for (const budget of SKIP.stepsMs) {
      const over = new Promise<true>((resolve) => this.onSkipped = () => resolve(true));
      const policy = this.#open.size > 0 ? "advance" : "pauseIfNetworkFetchesPending";
      this.#send("Emulation.setVirtualTimePolicy", { policy, budget, maxVirtualTimeTaskStarvationCount: 1000 });
      const isOver = await within(SKIP.waitMs, over);
      await sleep(SKIP.settleMs);
      const seen = await this.#look();
      for (const state of states) if (!seen?.states.includes(state.name)) state.goneAfterMs ??= skippedMs + budget;
      if (!isOver) break;
      skippedMs += budget;
      if (states.every(({ goneAfterMs }) => goneAfterMs)) break;
    }
    // The test's teardown may use the page, whose clock now stands still.
    this.#send("Emulation.setVirtualTimePolicy", { policy: "pauseIfNetworkFetchesPending" });
    return skippedMs;
  }

  #send(method: string, params: object): ReturnType<DevTools["send"]> {
    return within(ANSWER_WAIT_MS, this.#devtools.send(method, params, this.#target.sessionId));
  }
}
