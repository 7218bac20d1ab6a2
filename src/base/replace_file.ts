import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import process from "node:process";

/** Gives a file new content, all or nothing. Its mode and owner stay, and so does a link that leads to it. */
export function replaceFile(path: string, text: string): void {
  const real = fs.realpathSync(path);
  const { mode, uid, gid } = fs.statSync(real);
  // A rename asks only for the folder's permission, and root has every permission.
  fs.accessSync(real, fs.constants.W_OK);
  if ((mode & 0o222) === 0) throw new Error("it is read-only");
  const temporary = `${real}.${randomUUID().slice(0, 8)}.tmp`;
  try {
    fs.writeFileSync(temporary, text, { mode: 0o600, flag: "wx", flush: true });
    if (process.getuid?.() === 0) fs.chownSync(temporary, uid, gid);
    fs.chmodSync(temporary, mode);
    fs.renameSync(temporary, real);
  } finally {
    fs.rmSync(temporary, { force: true });
  }
}
