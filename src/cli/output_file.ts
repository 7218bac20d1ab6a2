import { accessSync, constants, existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { reason } from "../base/reason.ts";
import { UsageError } from "./usage_error.ts";

/** Makes sure, before any long work, that the file which a flag names can be written. Gives a function that writes it. */
export function outputFile(flag: string, path: string): (text: string) => void {
  const attempt = (action: () => void): void => {
    try {
      action();
    } catch (error) {
      throw new UsageError(`${flag}: cannot write ${path}: ${reason(error)}`);
    }
  };
  attempt(() => {
    mkdirSync(dirname(path), { recursive: true });
    if (existsSync(path) && statSync(path).isDirectory()) throw new Error("it is a folder");
    accessSync(existsSync(path) ? path : dirname(path), constants.W_OK);
  });
  return (text) => attempt(() => writeFileSync(path, text));
}
