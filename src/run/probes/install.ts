import { randomUUID } from "node:crypto";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { PROBE_FILES } from "./files.generated.ts";
import type { Environment, Language, ProbePlace } from "./language.ts";

/** Writes the probes' files, and gives the variables that load those of these languages. */
export function installProbes(
  place: ProbePlace,
  languages: readonly Language[],
  env: Environment,
): Record<string, string> {
  for (const [name, text] of Object.entries(PROBE_FILES)) {
    // Another proxy's clients may be reading the same folder.
    const [path, draft] = [resolve(place.folder, name), resolve(place.folder, randomUUID())];
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(draft, text);
    renameSync(draft, path);
  }
  return Object.assign({}, ...languages.map((language) => language(place, env)));
}
