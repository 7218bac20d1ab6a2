import { Buffer } from "node:buffer";
import type { FileStatus } from "../../base/api.ts";
import { replaceFile } from "../../base/replace_file.ts";
import { asYaml } from "../../rules/config/as_yaml.ts";
import { decodeConfig } from "../../rules/config/decode.ts";
import { ConfigError, type Issue } from "../../rules/config/error.ts";
import { fileTextFor } from "../../rules/config/file_text.ts";
import type { Overrides } from "../../rules/config/overrides.ts";
import { readConfig, readConfigFile } from "../../rules/config/read.ts";
import { reason } from "../../base/reason.ts";
import { Refused } from "../../net/http/refused.ts";
import type { Snapshot } from "../snapshot.ts";
import type { Changes } from "./changes.ts";

const FLAGS_WIN =
  "these rules go against --target, --seed, --preset or --intercept, which will win again when the file is loaded";

const CHANGED = "has changed since it was loaded";

/** The file as it is on disk. What is worked out from it is kept for as long as its text is the same. */
interface FileContent {
  bytes?: Uint8Array;
  text?: string;
  /** Its text with the flags' overrides, if it is a valid config. */
  loads?: string;
  issues: Issue[];
  /** What would be written over it for one version of the rules. */
  plan?: { id: string } & ReturnType<typeof fileTextFor>;
}

/** The config file that a proxy was started with: how it stands to the default rules, and saving them to it. */
export class RulesFile {
  readonly path: string;
  savedVersion: number | null = null;
  readonly #overrides: Overrides;
  readonly #changes: Changes;
  #content: FileContent = { issues: [] };
  /** What the file gave when it was last loaded or saved. Any other text there is somebody's edit. */
  #known: string;
  /** What was saved, until the watcher has come across it. */
  #written?: string;

  constructor(path: string, overrides: Overrides, loaded: string, changes: Changes) {
    this.path = path;
    this.#overrides = overrides;
    this.#known = loaded;
    this.#changes = changes;
  }

  status(running: Snapshot): FileStatus {
    const content = this.#read();
    const { loads, issues } = content;
    const state = issues.length > 0
      ? "broken"
      : this.#holds(content, running)
      ? "same"
      : loads === this.#known || this.#changes.isFileLoaded(loads!)
      ? "differs"
      : "changed";
    return { path: this.path, state, issues, savedVersion: this.savedVersion };
  }

  /** The file's text, and what a save would make of it. */
  texts(running: Snapshot): Pick<FileStatus, "text" | "toSave"> {
    const content = this.#read();
    return { text: content.text, toSave: content.loads === undefined ? undefined : this.#plan(content, running).text };
  }

  /** Gives warnings. It makes no new version, so counts and draws go on. */
  async save(running: Snapshot): Promise<string[]> {
    const { state, issues } = this.status(running);
    if (state === "broken") throw this.#notOverwritten(`cannot be loaded as it is (${issues[0].message})`);
    if (state === "changed") throw this.#notOverwritten(CHANGED);
    const content = this.#content;
    const { text, isExact } = this.#plan(content, running);
    // What is on disk once it is written may already be somebody's edit.
    const loads = state === "differs" ? this.#loadsOf(text) : content.loads!;
    if (state === "differs") this.#write(content, text);
    await this.#markSaved(loads, running);
    return isExact ? [] : [FLAGS_WIN];
  }

  /** For the watcher: the file's rules if it has only caught up with the running ones, and so needs no loading. */
  async caughtUp(running: Snapshot): Promise<string | undefined> {
    const content = this.#read();
    const { text, loads } = content;
    const isOwnSave = this.#written !== undefined && text === this.#written;
    this.#written = undefined;
    if (isOwnSave || loads === undefined) return loads;
    if (running.info.source === "file") return undefined;
    // Another instance has saved the running rules, or some that it has changed since.
    if (this.#holds(content, running)) await this.#markSaved(loads, running);
    else if (loads !== this.#known && this.#changes.isFileLoaded(loads)) this.#known = loads;
    else return undefined;
    return loads;
  }

  loaded(text: string): void {
    this.#known = text;
    this.#read().issues = [];
  }

  /** Loading finds more than reading does, such as a script that throws. */
  refused(error: unknown): void {
    this.#read().issues = issuesOf(error);
  }

  #write({ bytes }: FileContent, text: string): void {
    let isWritten: boolean;
    try {
      isWritten = replaceFile(this.path, bytes!, Buffer.from(text));
    } catch (error) {
      throw new Refused(409, `cannot write ${this.path}: ${reason(error)}`);
    }
    if (!isWritten) throw this.#notOverwritten(CHANGED);
    this.#written = text;
  }

  #notOverwritten(why: string): Refused {
    return new Refused(409, `${this.path} ${why}, so it is not overwritten; have it loaded first`);
  }

  async #markSaved(loads: string, { info }: Snapshot): Promise<void> {
    this.savedVersion = info.version;
    this.#known = loads;
    await this.#changes.fileSaved(loads, () => this.#read().loads === loads);
  }

  #holds(content: FileContent, running: Snapshot): boolean {
    if (content.loads === undefined) return false;
    return content.loads === running.text || content.text === this.#plan(content, running).text ||
      asYaml(content.loads) === running.text;
  }

  #plan(content: FileContent, running: Snapshot): NonNullable<FileContent["plan"]> {
    const { id } = running.info;
    if (content.plan?.id === id) return content.plan;
    const destination = { text: content.text!, isJson: /\.json$/i.test(this.path), overrides: this.#overrides };
    return content.plan = { id, ...fileTextFor(running, destination) };
  }

  #loadsOf(text: string): string {
    return readConfig(text, { overrides: this.#overrides }).text;
  }

  #read(): FileContent {
    let text: string | undefined;
    try {
      const bytes = readConfigFile(this.path);
      text = decodeConfig(bytes);
      if (text === this.#content.text) return Object.assign(this.#content, { bytes });
      return this.#content = { bytes, text, loads: this.#loadsOf(text), issues: [] };
    } catch (error) {
      return this.#content = { text, issues: issuesOf(error) };
    }
  }
}

function issuesOf(error: unknown): Issue[] {
  return error instanceof ConfigError ? error.issues : [{ path: "", message: reason(error) }];
}
