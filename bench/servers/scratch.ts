import { join } from "node:path";

let folder: string | undefined;
let files = 0;

export function scratchFolder(): string {
  return folder ??= Deno.makeTempDirSync({ prefix: "chaos-edge-bench-" });
}

/** A fresh path in the run's temporary folder, which is written if there is content. */
export function scratchFile(name: string, content?: string | Uint8Array): string {
  const path = join(scratchFolder(), `${++files}-${name}`);
  if (typeof content === "string") Deno.writeTextFileSync(path, content);
  else if (content) Deno.writeFileSync(path, content);
  return path;
}

export function removeScratch(): void {
  if (folder) Deno.removeSync(folder, { recursive: true });
  folder = undefined;
}
