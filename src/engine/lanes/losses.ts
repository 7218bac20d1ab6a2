import type { Loss, Lost } from "../../base/api.ts";
import { sha256 } from "../../base/hash.ts";
import { Queue } from "../../base/queue.ts";
import { asYaml } from "../../rules/config/as_yaml.ts";
import { isFromOperator, type VersionInfo } from "../snapshot.ts";
import type { Store, Stored } from "../store/store.ts";

const MAX_LOSSES = 50;
const MAX_DISMISSED = 1000;

/**
 * Changes to the default rules that were not in the config file when it was loaded again, or when the proxy restarted.
 * Each is kept, with the rules that it was made from, until somebody has dealt with it.
 */
export class Losses {
  readonly #store: Store;
  readonly #since: number;
  readonly #turns = new Queue();
  #losses: Loss[] = [];
  #dismissed: string[] = [];
  /** The rules that the file holds. The history may have let go of them. */
  #filed?: { fileHash: string | undefined; text: string };
  /** The last version whose loss, if it had one, is noted. */
  #seen = 0;
  #epoch?: string;

  /** What was replaced before `since` was an earlier run's to offer. */
  constructor(store: Store, since: number) {
    this.#store = store;
    this.#since = since;
  }

  /** The file's rules at start-up, which a store may not take. */
  startedWith(text: string): void {
    this.#filed = { fileHash: sha256(text), text };
  }

  /** For each version of the default rules. If the store fails now, `status` tries again. */
  follow(current: Stored): void {
    this.#turns.add(() => this.#catchUp(current)).catch(() => {});
  }

  async status(current: Stored): Promise<Omit<Lost, "instance">> {
    await this.#turns.add(() => this.#catchUp(current));
    const base = this.#baseOf(current.info);
    const atRisk = base === current.text ? null : lossOf(current, base, "restart");
    return { epoch: current.info.epoch, version: this.#seen, losses: this.#losses, atRisk };
  }

  /** Also takes what a client has kept over a restart. Several may hand over the same one. */
  add(loss: Loss): void {
    if (this.#dismissed.includes(loss.id) || this.#losses.some(({ id }) => id === loss.id)) return;
    this.#losses = [...this.#losses, loss].slice(-MAX_LOSSES);
  }

  dismiss(id: string): void {
    this.#losses = this.#losses.filter((loss) => loss.id !== id);
    this.#dismissed = [...this.#dismissed, id].slice(-MAX_DISMISSED);
  }

  #baseOf({ fileHash }: VersionInfo): string | undefined {
    return this.#filed?.fileHash === fileHash ? this.#filed?.text : undefined;
  }

  async #catchUp(current: Stored): Promise<void> {
    const { info } = current;
    if (info.epoch !== this.#epoch) [this.#epoch, this.#seen] = [info.epoch, 0];
    const isNews = info.version > this.#seen;
    const mayHaveReplaced = isNews && info.source === "file" && info.version > 1 && info.at >= this.#since;
    if (mayHaveReplaced || !isFromOperator(info) && this.#baseOf(info) === undefined) {
      this.#replay(await this.#store.history(info));
    } else if (isFromOperator(info) && isNews) this.#filed = { fileHash: info.fileHash, text: current.text };
    this.#seen = Math.max(this.#seen, info.version);
  }

  /** An instance that shares a store may not have run every version, nor have made the save. */
  #replay(history: readonly Stored[]): void {
    const known = this.#filed;
    let base = this.#baseOf(history[0].info);
    for (const [i, { info, text }] of history.entries()) {
      const before: Stored | undefined = history[i - 1];
      const hasReplaced = before && info.source === "file" && info.version > this.#seen && info.at >= this.#since;
      if (hasReplaced && before.text !== base && before.text !== text) this.add(lossOf(before, base, "file"));
      // A save gives the file's new hash to the version that it wrote.
      if (isFromOperator(info) || before && before.info.fileHash !== info.fileHash) base = text;
    }
    this.#filed = base === undefined ? known : { fileHash: history.at(-1)!.info.fileHash, text: base };
  }
}

function lossOf({ info, text }: Stored, base: string | undefined, cause: Loss["cause"]): Loss {
  return {
    id: `${info.epoch}-${info.version}`,
    cause,
    yaml: asYaml(text),
    base: base === undefined ? null : asYaml(base),
  };
}
