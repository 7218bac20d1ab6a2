import { statSync } from "node:fs";

/**
 * Gives a check that throws once a store's file, or its write-ahead log, is no longer the one that was opened. SQLite would
 * go on using the deleted one, which no instance started later can see.
 */
export function fileCheck(path: string): () => void {
  const opened = new Map<string, number | undefined>();
  const check = (): void => {
    for (const file of [path, `${path}-wal`]) {
      const inode = statSync(file, { throwIfNoEntry: false })?.ino;
      if (inode !== (opened.get(file) ?? inode)) {
        throw new Error(`${file} was deleted or replaced while in use; restart every instance`);
      }
      opened.set(file, inode);
    }
  };
  check();
  return check;
}
