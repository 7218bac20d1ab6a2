import { writeWhole } from "../write_whole.ts";
import { PROBE_FILES } from "./files.generated.ts";
import type { Environment, Language, ProbePlace } from "./language.ts";

/** Writes the probes' files, and gives the variables that load those of these languages. */
export function installProbes(
  place: ProbePlace,
  languages: readonly Language[],
  env: Environment,
): Record<string, string> {
  for (const [name, text] of Object.entries(PROBE_FILES)) writeWhole(place.folder, name, text);
  return Object.assign({}, ...languages.map((language) => language(place, env)));
}
