import { statSync } from "node:fs";

const POLL_MS = 100;

/** Tells one save of a file from another. */
export function stampOf(path: string): string {
  try {
    const { ino, size, mtimeMs, ctimeMs } = statSync(path);
    return `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
  } catch {
    return "missing";
  }
}

/**
 * Calls `saved` when the file differs from the `loaded` stamp and has stopped changing; if that gives `false`, it is
 * called again. Polling sees what file events miss: saves by rename, swapped symlinks and bind mounts. Gives a stop function.
 */
export function watchFile(path: string, loaded: string, saved: (stamp: string) => Promise<boolean>): () => void {
  let seen = loaded;
  let busy = false;
  const timer = setInterval(async () => {
    const stamp = stampOf(path);
    const isSteady = stamp === seen;
    seen = stamp;
    if (busy || !isSteady || stamp === loaded) return;
    busy = true;
    if (await saved(stamp)) loaded = stamp;
    busy = false;
  }, POLL_MS);
  return () => clearInterval(timer);
}
