import { Buffer } from "node:buffer";
import { ProxyError } from "../../net/http/failures.ts";
import { HeaderList } from "../../net/http/header_list.ts";
import { isLocal } from "../../net/http/loopback.ts";
import type { Target } from "../../net/http/target.ts";
import type { UpstreamRequest } from "../../net/upstream/transport.ts";
import type { CallRules } from "../../rules/calls/call.ts";
import { Player } from "../../rules/recording/player.ts";
import { questionOf } from "../../rules/recording/question.ts";
import type { Recording } from "../../rules/recording/recording.ts";
import type { HostPattern } from "../../rules/schema/host_pattern.ts";
import { type Gap, notRecorded } from "./dead_end.ts";
import type { Sender, Subject } from "./in_place.ts";
import { recorded } from "./recorded.ts";
import { replayed } from "./replayed.ts";

/** As Stripe, Clerk, Razorpay, GoCardless, Square and others mark the keys that move real money or data. */
const PRODUCTION_KEY = /\b((?:[a-z]{2,4}|xnd|api)_(?:live|prod|production)_|live_(?=[\w-]{30})|sq0atp-)[\w-]{8}/;

export interface RemoteOptions {
  /** The hosts that are really called, however often. */
  readonly live: readonly HostPattern[];
  /** Without one, all are called. */
  readonly recording?: Recording;
  /** What goes out and is added to the recording: every call, or only a read that it lacks. By default nothing. */
  readonly adds?: "all" | "reads";
}

/** What the runs that add to one recording know of each other's calls. */
export class RealCalls {
  /** The reads that are under way, which no other run need send. */
  readonly reading: Map<string, Promise<unknown>> = new Map();
  /** How the call failed, for each host that could not be reached. */
  readonly down: Map<string, unknown> = new Map();
}

/** Decides, for one run, what reaches the hosts beyond this machine. */
export class RemoteHosts {
  /** Those that were asked for, and whether each is live. */
  readonly seen: Map<string, boolean> = new Map();
  /** Why a request was kept from a live host, if one was. */
  refusal?: string;
  readonly #options: RemoteOptions;
  readonly #calls: RealCalls;
  readonly #player?: Player;

  constructor(options: RemoteOptions, calls: RealCalls = new RealCalls()) {
    this.#calls = calls;
    this.#options = options;
    this.#player = options.recording && new Player(options.recording);
  }

  covers({ transport, hostname }: Target): boolean {
    return transport === "network" && !isLocal(hostname);
  }

  /** Whether its calls are answered here, so that its name need not even resolve. */
  replays(site: Target): boolean {
    return this.covers(site) && this.#player !== undefined && this.#options.adds !== "all" && !this.#isLive(site);
  }

  /** Stands before `next`, which calls a target that this covers. */
  guarded(target: Target, subject: Subject, rules: CallRules, next: Sender, onGap?: (gap: Gap) => void): Sender {
    const { recording, adds } = this.#options;
    const isLive = this.#isLive(target);
    this.seen.set(target.host, isLive);
    if (isLive) return { send: (call, caller) => this.#refuseProduction(call) ?? next.send(call, caller) };
    if (!recording) return next;
    const { reading, down } = this.#calls;
    const { site } = subject.request.addressee;
    const recorder = recorded((one) => recording.add(one), subject, {
      send: (call, caller) =>
        next.send(call, caller).catch((error) => {
          if (!caller.reachedUpstream && !subject.ended) down.set(site.host, error);
          throw error;
        }),
    });
    if (adds === "all") return recorder;
    const player: Sender = replayed(this.#player!, subject, async ({ call, request, why }, caller) => {
      // The test passed with that host down, and may not with an answer from it.
      if (down.has(site.host) && !recording.hosts.has(site.host)) throw down.get(site.host);
      const question = adds === "reads" && request && questionOf(request, site.host);
      if (!question || !rules.reads(subject.request) && !question.reads(rules.isRead)) {
        return notRecorded(subject.request, why(), onGap);
      }
      const key = `${site.host} ${question.text}`;
      if (reading.has(key)) return await reading.get(key)!.then(() => player.send(call, caller));
      reading.set(key, new Promise<void>((resolve) => caller.onEnd(resolve)).then(() => reading.delete(key)));
      return await recorder.send(call, caller);
    });
    return player;
  }

  #isLive(site: Target): boolean {
    return this.#options.live.some(({ fits }) => fits(site));
  }

  #refuseProduction({ url, headers, target }: UpstreamRequest): Promise<never> | undefined {
    const basic = /^basic (\S+)/i.exec(new HeaderList(headers).get("authorization") ?? "")?.[1] ?? "";
    const start = PRODUCTION_KEY.exec([url, ...headers, Buffer.from(basic, "base64")].join("\n"))?.[1];
    if (start === undefined) return undefined;
    this.refusal = `a request to ${target.host} carries a production key (${start}…), and was not sent. ` +
      "Give the tests a test key, or leave that host out of --live";
    return Promise.reject(new ProxyError("production-key", this.refusal));
  }
}
