import type { Gap } from "../../engine/transports/dead_end.ts";
import type { Tape } from "../../engine/transports/recorded.ts";
import { RealCalls, RemoteHosts, type RemoteOptions } from "../../engine/transports/remote_hosts.ts";
import type { Target } from "../../net/http/target.ts";
import type { Recorded } from "../../rules/recording/recorded.ts";
import { Recording } from "../../rules/recording/recording.ts";
import { asSentence } from "../../run/advice.ts";
import { Unsweepable } from "../unsweepable.ts";

/** With a `recording`, not even the first run calls a host. */
export interface RemoteSettings extends Pick<RemoteOptions, "live" | "recording"> {
  /** Takes all the calls of the first run. */
  tape?: Tape;
  say(text: string): void;
}

/** The part of one run's proxy that this decides. */
interface Guard {
  remote: RemoteHosts;
  tape?: Tape;
}

/** Keeps a sweep from doing harm: hosts beyond this machine get the first run's calls, and later runs get their answers. */
export class RemoteCalls {
  readonly #settings: RemoteSettings;
  readonly #recording: Recording;
  readonly #calls = new RealCalls();
  /** Whether each host is live. */
  readonly #hosts = new Map<string, boolean>();
  /** The gaps that a test meets with no fault too, such as its telemetry. */
  readonly #usual = new Set<string>();
  #first?: Guard;

  constructor(settings: RemoteSettings) {
    this.#settings = settings;
    this.#recording = settings.recording ?? new Recording();
  }

  /** What this sweep has recorded. */
  get made(): Recorded[] {
    return this.#settings.recording ? [] : [...new Set(this.#recording.entries.map(({ recorded }) => recorded))];
  }

  get notes(): string[] {
    const hosts = (isLive: boolean): string =>
      [...this.#hosts].flatMap(([host, is]) => is === isLive ? host : []).join(", ");
    const source = this.#settings.recording ? "the recording" : "the first run's answers";
    return [
      hosts(false) && `Replayed from ${source}, so no trial writes to them: ${hosts(false)}.`,
      hosts(true) && `Live, so the trials repeat their writes: ${hosts(true)}.`,
    ].filter(Boolean);
  }

  /** Whether no trial may write to it. */
  isProtected(site: Target): boolean {
    return new RemoteHosts({ live: this.#settings.live, recording: this.#recording }).replays(site);
  }

  forRun(): Guard {
    const { live, recording, tape } = this.#settings;
    const adds = recording ? undefined : this.#first ? "reads" : "all";
    const guard = {
      remote: new RemoteHosts({ live, recording: this.#recording, adds }, this.#calls),
      tape: this.#first ? undefined : tape,
    };
    this.#first ??= guard;
    return guard;
  }

  wasReplayed(guard: Guard): boolean {
    const isRecorded = guard === this.#first && !this.#settings.recording;
    return !isRecorded && [...guard.remote.seen.values()].includes(false);
  }

  /** Gives the gaps that count. Throws `Unsweepable` if a live host was about to get a production key. */
  afterRun(guard: Guard, gaps: readonly Gap[], isClean: boolean): Gap[] {
    const { refusal, seen } = guard.remote;
    if (refusal) throw new Unsweepable(asSentence(refusal));
    for (const [host, isLive] of seen) this.#hosts.set(host, isLive);
    if (guard === this.#first) this.notes.forEach((note) => this.#settings.say(note));
    const keyOf = ({ test, route }: Gap): string => `${test} ${route}`;
    if (isClean) gaps.forEach((gap) => this.#usual.add(keyOf(gap)));
    return gaps.filter((gap) => isClean || !this.#usual.has(keyOf(gap)));
  }
}
