import { reason } from "../base/reason.ts";

/** The temporary folder is full or cannot be written to. The message has the remedy. */
export class WorkspaceError extends Error {
  constructor(folder: string, cause: unknown) {
    super(
      `cannot keep working files in ${folder}: ${reason(cause)}; make room there, or set TMPDIR to another folder`,
    );
  }
}
