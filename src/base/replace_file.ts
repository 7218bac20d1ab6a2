import { randomUUID } from "node:crypto";
import fs from "node:fs";
import process from "node:process";

/** The errors of a file that is mounted by itself, in a folder that cannot be written, or on a disk with no links. */
const IN_PLACE_ONLY = /^(EXDEV|EACCES|EPERM|EROFS|ENOTSUP|EOPNOTSUPP|ENOSYS)$/;

/**
 * Gives a file new content if it still has the `expected` bytes, and says whether it had. Its mode and owner stay, and so
 * does a link that leads to it. Where the file can be renamed over, the change is all or nothing.
 */
export function replaceFile(path: string, expected: Uint8Array, content: Uint8Array): boolean {
  const stats = fs.statSync(path);
  if (stats.nlink === 0) {
    throw new Error("it is mounted by itself, and has since been replaced outside this container; mount its folder");
  }
  const real = fs.realpathSync(path);
  // A rename asks only for the folder's permission, and root has every permission.
  fs.accessSync(real, fs.constants.W_OK);
  if ((stats.mode & 0o222) === 0) throw new Error("it is read-only");
  const [draft, old] = ["tmp", "old"].map((ending) => `${real}.${randomUUID().slice(0, 8)}.${ending}`);
  try {
    try {
      fs.writeFileSync(draft, content, { mode: 0o600, flag: "wx", flush: true });
      // Only now, since a watcher takes a new link for a change, and a full disk should change nothing.
      fs.linkSync(real, old);
    } catch (error) {
      if (IN_PLACE_ONLY.test((error as { code?: string }).code ?? "")) return overwrite(real, expected, content);
      throw error;
    }
    if (process.getuid?.() === 0) fs.chownSync(draft, stats.uid, stats.gid);
    fs.chmodSync(draft, stats.mode);
    // Editors take no lock. One that renames is caught by this last look, and one that writes in place by the next.
    const { ino } = fs.statSync(old);
    if (!holds(old, expected) || fs.statSync(real).ino !== ino) return false;
    fs.renameSync(draft, real);
    if (holds(old, expected)) return true;
    fs.renameSync(old, real);
    return false;
  } finally {
    for (const leftover of [draft, old]) if (fs.existsSync(leftover)) fs.rmSync(leftover);
  }
}

function overwrite(path: string, expected: Uint8Array, content: Uint8Array): boolean {
  const file = fs.openSync(path, "r+");
  const write = (bytes: Uint8Array): void => {
    for (let at = 0; at < bytes.length;) at += fs.writeSync(file, bytes, at, bytes.length - at, at);
    fs.ftruncateSync(file, bytes.length);
  };
  try {
    if (!holds(path, expected)) return false;
    try {
      write(content);
    } catch (error) {
      // Nothing was cut off first, so even a full disk has room for these.
      write(expected);
      throw error;
    }
    fs.fsyncSync(file);
    return holds(path, content);
  } finally {
    fs.closeSync(file);
  }
}

function holds(path: string, bytes: Uint8Array): boolean {
  return fs.readFileSync(path).equals(bytes);
}
