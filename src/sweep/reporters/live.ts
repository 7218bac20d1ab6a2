import { printable } from "../../base/log.ts";
import { formatDuration, plural } from "../../base/words.ts";
import type { Acceptor } from "../accept.ts";
import type { TrialResult } from "../trials/result.ts";
import type { TrialListener } from "../trials/trials.ts";

const BAR = 24;

/** Where a sweep prints. */
export interface Screen {
  write(text: string): unknown;
  isTTY?: boolean;
  columns?: number;
}

/** Tells how far a sweep has got: on a terminal in a bar with the bugs so far, and in a log with a line for each trial. */
export class LiveReporter implements TrialListener {
  /** Takes credentials out of what is printed. */
  hide: (text: string) => string = (text) => text;
  readonly #screen: Screen;
  readonly #acceptorFor: (trial: TrialResult) => Acceptor;
  readonly #told = new Set<string>();
  #total = 0;
  #done = 0;
  #startedAt?: number;

  constructor(screen: Screen, acceptorFor: (trial: TrialResult) => Acceptor) {
    this.#screen = screen;
    this.#acceptorFor = acceptorFor;
  }

  say(text: string): void {
    this.clear();
    this.#screen.write(`${printable(this.hide(text))}\n`);
  }

  planned(total: number): void {
    this.#startedAt ??= performance.now();
    this.#total = total;
  }

  done(trial: TrialResult): void {
    this.#done++;
    this.revised(trial);
  }

  revised(trial: TrialResult): void {
    const { id, outcome, signs } = trial;
    const left = this.#total - this.#done;
    const leftMs = (performance.now() - this.#startedAt!) / this.#done * left;
    const eta = left > 0 ? `, about ${formatDuration(leftMs)} left` : "";
    const isAccepted = this.#acceptorFor(trial);
    const sign = signs.find((one) => !isAccepted(one));
    const level = sign?.isProvisional ? "perhaps" : `${sign?.level}:`;
    const remark = sign
      ? ` (${level} ${sign.kind}${sign.sites.length > 0 ? ` at ${sign.sites[0]}` : ""})`
      : signs.length > 0
      ? " (accepted)"
      : "";
    const line = `[${this.#done}/${this.#total}${eta}] ${id}: ${outcome}${remark}`;
    const isBug = sign?.level === "bug" && !sign.isProvisional;
    const isNews = isBug && this.#told.size < this.#told.add(sign.siteId).size;
    if (!this.#screen.isTTY) return this.say(line);
    if (isNews) this.say(`Found: ${sign.sites.length > 0 ? `${sign.sites[0]}: ` : ""}${sign.headline}`);
    this.clear();
    const filled = Math.floor(BAR * Math.min(1, this.#done / this.#total));
    const bar = `${"█".repeat(filled)}${"░".repeat(BAR - filled)} ${this.#done}/${this.#total}${eta}`;
    this.#screen.write(`${bar}, ${plural(this.#told.size, "bug")} so far`.slice(0, (this.#screen.columns || 80) - 1));
  }

  clear(): void {
    if (this.#screen.isTTY) this.#screen.write("\r\x1b[K");
  }
}
