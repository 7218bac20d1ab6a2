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

/** Decides, for one run, what reaches the hosts beyond this machine. */
export class RemoteHosts {
  /** Those that were asked for, and whether each is live. */
  readonly seen: Map<string, boolean> = new Map();
  /** Why a request was kept from a live host, if one was. */
  refusal?: string;
  readonly #options: RemoteOptions;
  readonly #player?: Player;

  constructor(options: RemoteOptions) {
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
    const recorder = recorded((one) => recording.add(one), subject, next);
    if (adds === "all") return recorder;
    return replayed(this.#player!, subject, ({ call, request, why }, caller) => {
      const reads = adds === "reads" && request &&
        (rules.reads(subject.request) || questionOf(request, subject.request.addressee.site.host).reads(rules.isRead));
      return reads ? recorder.send(call, caller) : notRecorded(subject.request, why(), onGap);
    });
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
