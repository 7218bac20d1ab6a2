import { existsSync, readFileSync } from "node:fs";
import { range } from "./clients.ts";

export const failing = (status) => ({ global: [{ fail: { status } }] });

/** Starts processes at the same moment, on the test's one config file and store. */
export function cluster(t, count, config = {}, args = []) {
  const [file, text] = [`${t.dir}/chaos.yaml`, JSON.stringify({ target: "demo", ...config })];
  if (!existsSync(file) || readFileSync(file, "utf8") !== text) t.file("chaos.yaml", text);
  return Promise.all(range(count).map(() => t.serve(["--store", `${t.dir}/kv.db`, ...args])));
}
