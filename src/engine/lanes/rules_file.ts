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

/** The file as it is on disk. What is worked out from it is kept for as long as its text is the same. */
interface FileContent {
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
      : loads === this.#known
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
  save(running: Snapshot): string[] {
    const { state, issues } = this.status(running);
    if (state === "broken" || state === "changed") {
      const why = state === "broken"
        ? `cannot be loaded as it is (${issues[0].message})`
        : "has changed since it was loaded";
      throw new Refused(409, `${this.path} ${why}, so it is not overwritten; have it loaded first`);
    }
    const { text, isExact } = this.#plan(this.#content, running);
    if (state === "differs") {
      try {
        replaceFile(this.path, text);
      } catch (error) {
        throw new Refused(409, `cannot replace ${this.path}, which needs it and its folder writable: ${reason(error)}`);
      }
      this.#written = text;
      this.#markSaved(this.#read(), running);
    }
    return isExact ? [] : [FLAGS_WIN];
  }

  /** For the watcher: the file's rules if it has only caught up with the running ones, and so needs no loading. */
  caughtUp(running: Snapshot): string | undefined {
    const content = this.#read();
    const isOwnSave = this.#written !== undefined && content.text === this.#written;
    this.#written = undefined;
    if (isOwnSave) return content.loads;
    // Another worker has saved them.
    if (running.info.source === "file" || !this.#holds(content, running)) return undefined;
    this.#markSaved(content, running);
    return content.loads;
  }

  loaded(text: string): void {
    this.#known = text;
    this.#read().issues = [];
  }

  /** Loading finds more than reading does, such as a script that throws. */
  refused(error: unknown): void {
    this.#read().issues = issuesOf(error);
  }

  #markSaved({ loads }: FileContent, { info }: Snapshot): void {
    this.savedVersion = info.version;
    if (loads !== undefined) this.#changes.fileSaved(this.#known = loads);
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

  #read(): FileContent {
    let text: string | undefined;
    try {
      text = decodeConfig(readConfigFile(this.path));
      if (text === this.#content.text) return this.#content;
      return this.#content = { text, loads: readConfig(text, { overrides: this.#overrides }).text, issues: [] };
    } catch (error) {
      return this.#content = { text, issues: issuesOf(error) };
    }
  }
}

function issuesOf(error: unknown): Issue[] {
  return error instanceof ConfigError ? error.issues : [{ path: "", message: reason(error) }];
}
