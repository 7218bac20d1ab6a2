import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import process from "node:process";
import { type TrustFiles, writeTrustFiles } from "./interception/trust_files.ts";
import { go } from "./probes/go.ts";
import { installProbes } from "./probes/install.ts";
import { node } from "./probes/node.ts";
import { ProjectFiles } from "./origins/project_files.ts";
import { python } from "./probes/python.ts";
import { WorkspaceError } from "./workspace_error.ts";

export { WorkspaceError };

/** The files that all the runs of one sweep, or one `run`, share. Whatever writes one may throw a `WorkspaceError`. */
export class Workspace {
  /** The project's folder. */
  readonly root: string;
  /** Only this user can read it. */
  readonly folder: string;
  readonly project: ProjectFiles;
  /** Why a language's probe stands aside. */
  readonly notes: string[] = [];
  readonly note = (message: string): void => void this.notes.push(message);
  readonly #trust = new Map<string, TrustFiles>();
  #probeVariables?: Record<string, string>;
  #runs = 0;

  constructor(root: string) {
    this.root = resolve(root);
    try {
      this.folder = mkdtempSync(resolve(tmpdir(), "chaos-edge-"));
    } catch (error) {
      throw new WorkspaceError(tmpdir(), error);
    }
    this.project = new ProjectFiles(this.root, this.folder);
  }

  /** The variables that load the probes. */
  get probeVariables(): Record<string, string> {
    return this.#probeVariables ??= this.write(() => installProbes(this, [python, node, go], process.env));
  }

  trustFiles(ca: string): TrustFiles {
    if (!this.#trust.has(ca)) {
      const folder = join(this.folder, `trust-${this.#trust.size}.d`);
      this.#trust.set(ca, this.write(() => writeTrustFiles(folder, ca, process.env)));
    }
    return this.#trust.get(ca)!;
  }

  /** Makes a folder in this one, unless it is there. Without a name, it is a new one, for a run. */
  subfolder(name = `run-${++this.#runs}.d`): string {
    const path = join(this.folder, name);
    this.write(() => mkdirSync(path, { recursive: true, mode: 0o700 }));
    return path;
  }

  write<T>(action: () => T): T {
    try {
      return action();
    } catch (error) {
      throw typeof (error as { code?: unknown }).code === "string" ? new WorkspaceError(this.folder, error) : error;
    }
  }

  close(): void {
    // Windows holds a file for a moment after its process has ended.
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
