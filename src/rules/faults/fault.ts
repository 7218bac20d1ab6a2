import type * as z from "zod";
import type { Content } from "../calls/content.ts";
import type { ProxiedRequest, Reply } from "../../net/http/message.ts";
import type { Params } from "../matching/pattern.ts";
import type { Path } from "../../base/shared/config_path.ts";

export type MaybePromise<T> = T | Promise<T>;

/** A fault's part in one request. `next` runs the later faults and the upstream; a step calls it at most once. */
export type Step = (ctx: FaultContext, next: () => Promise<Reply>) => MaybePromise<Reply>;

/**
 * The moments at which a reply can be acted on besides the return of `next`, in the order they come. They are what
 * makes faults compose in any written order: a body is edited before it is cut, and cut before it is paced.
 *
 * - `answer`: the upstream has answered, and no step has seen that yet. Replacing the reply ends this stage.
 * - `events`: every step has returned; for changes that need the body's structure whole.
 * - `content`: for damage to the bytes.
 * - `framing`: the bytes are final; for ending the body early.
 * - `pace`: for when the bytes go out.
 */
export type Stage = "answer" | "events" | "content" | "framing" | "pace";

/** Takes a paused request on, through the fault that a person has picked for it, if any. */
export type Resume = (next: () => Promise<Reply>) => Promise<Reply>;

export interface Count {
  /** Starts at 1, and includes this request. */
  count: number;
  /** When the window ends, in ms since the epoch. */
  resetAt: number;
}

export interface CountOptions {
  /** Keeps a separate count for each key. */
  key?: string;
  /** Starts again this long after the first request. */
  windowMs?: number;
  /** Counts above this need not be exact, which spares a shared store. */
  upTo?: number;
}

/** All that a fault can see and do. Every wait ends, by throwing, when the client leaves. */
export interface FaultContext {
  readonly request: ProxiedRequest;
  /** What the client speaks, such as `HTTP/2`; `null` on the edge listener. */
  readonly protocol: string | null;
  /** The parameters of the route that this rule stands under. */
  readonly params: Params;
  /** Shared by the faults of one request. */
  readonly state: Record<string, unknown>;

  /** Records that this fault delayed, changed or refused the request. A later call replaces the detail. */
  fire(detail: string): void;
  /**
   * Names this fault in `x-chaos-faults` ahead of a body that it will act on; `unmet` is noted if it never does.
   * `spoils` says that it will then break or damage that body.
   */
  arm(unmet: string, options?: { spoils?: boolean }): void;
  /** Notes in the journal why this fault could not apply. */
  skip(reason: string): void;
  /** Tells the verdict that the client cannot use this reply, although it arrives complete. */
  spoil(): void;
  /** Tells the verdict that requests with another key come from another client, and so are no retries of this one. */
  identify(key: string): void;

  /** The names of the request's operations. Where they are in its body, this waits for that. */
  operations(): Promise<readonly string[]>;
  /** Waits for the body as the client sent it, decoded. If that is over 1 MiB, the journal says so and this gives nothing. */
  content(): Promise<Content | undefined>;

  /** Milliseconds since the epoch. */
  now(): number;
  /** `Infinity` waits until the client leaves. */
  sleep(ms: number): Promise<void>;
  /** Waits for a person, who is shown `reply` if there is one. It gives nothing if nobody came in time. */
  pause(ms: number, reply?: Reply): Promise<Resume | undefined>;
  /** The next draw from 0 up to 1 for this purpose, which the run's seed replays. */
  random(purpose?: string): number;
  /** Counts this request, exactly, across all instances. */
  count(options?: CountOptions): MaybePromise<Count>;

  onReply(stage: Stage, act: (reply: Reply) => MaybePromise<Reply | void>): void;
  /** Runs a step just around the call to the upstream, where the request is final. */
  aroundUpstream(step: Step): void;
  /** Sends this request to another upstream. */
  retarget(target: string): void;
  /** Has the client leave its connection once what it has asked is answered. Gives whether the listener can. */
  goAway(): boolean;
  /** Delivers the request once more and discards the answer. It goes on after the client has left. */
  resend(): Promise<void>;
}

/** Something that a config may do only if it comes from the file, or the operator allowed it. */
export interface Privilege {
  /** A `host` may be intercepted, and a `real-host` also reached. A `stand-in` is an origin that gets clients' own `Host`. */
  kind: "script" | "origin" | "setting" | "host" | "real-host" | "stand-in" | "discovery" | "proxy" | "file";
  value: string;
  path: Path;
}

export interface Fault<Options = unknown, Name extends string = string> {
  /** Its key in a rule. */
  readonly name: Name;
  /** One sentence for the reference and the dashboard. */
  readonly description: string;
  /** Gives the validation, the types, the JSON Schema, the dashboard's form and the reference. */
  readonly options: z.ZodType<Options>;
  /** Options as a user would write them. */
  readonly example?: unknown;
  /** For a fault that counts, fails or drops requests: it lets a CORS preflight pass, unless its rule names OPTIONS. */
  readonly sparesPreflights?: boolean;
  /** For a fault that cannot work where instances share a store, and so is refused there. */
  readonly needsOneInstance?: boolean;
  /** For a fault that needs nothing of HTTP, but for these options, and so applies to a TCP service. */
  readonly onTcp?: { readonly without?: readonly string[] };
  /** What it does with these options, to follow "It": "waits 200 ms". */
  explain(options: Options): string;
  /** Called once for each rule and version, so state kept in the closure starts afresh on a reload. */
  create(options: Options): Step;
  /** Whether, with these options, no request gets past it. */
  endsChain?(options: Options): boolean;
  /** Whether, with these options, it needs a bare socket, so that the `edge` listener can only approximate it. */
  needsSocket?(options: Options): boolean;
  /** Whether, with these options, it would come too late for a request that the upstream has answered. */
  actsOnRequest?(options: Options): boolean;
  /** The privileges that these options take, which a config sent over HTTP may be refused. */
  privileges?(options: Options): Privilege[];
}

/** Gives a fault's methods the type of its options. */
export function fault<Options, const Name extends string>(definition: Fault<Options, Name>): Fault<Options, Name> {
  return definition;
}
