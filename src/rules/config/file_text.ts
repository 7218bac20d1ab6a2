// The way back from running rules to the text of a config file.
import { isDeepStrictEqual } from "node:util";
import { type Document, isMap, isScalar, isSeq, type Pair, parse, parseDocument } from "yaml";
import { fold } from "../../base/shared/fold.ts";
import { asYaml } from "./as_yaml.ts";
import type { Overrides } from "./overrides.ts";
import { configAsJson, type Draft, readConfig } from "./read.ts";

/** The text has passed the config's own checks and limits. */
const READING = { uniqueKeys: false, merge: true, maxAliasCount: -1, logLevel: "error" } as const;

export interface Destination {
  /** What the file holds now. */
  text: string;
  isJson: boolean;
  overrides: Overrides;
}

/**
 * The text that gives these rules when it is loaded under the same flags. `isExact` is false where no text does,
 * because the rules go against a flag.
 */
export function fileTextFor({ text, config }: Draft, file: Destination): { text: string; isExact: boolean } {
  const { target, seed, presets = [], intercept = [] } = file.overrides;
  const yaml = asYaml(text);
  if (
    target === undefined && seed === undefined && presets.length + intercept.length === 0 && !file.isJson &&
    yaml === text
  ) {
    return { text: yaml, isExact: true };
  }
  const wanted = configAsJson(config);
  const under = (overrides: Overrides) => (candidate: string): boolean => {
    try {
      return configAsJson(readConfig(candidate, { overrides, json: file.isJson }).config) === wanted;
    } catch {
      return false;
    }
  };
  const yamls = [withoutOverrides(yaml, file), yaml];
  // YAML has numbers that JSON would round or respell. The config in its one spelling has none of those.
  const candidates = file.isJson ? [...yamls.map(asJson), `${configAsJson(config, 2)}\n`] : [...yamls, text];
  const exact = candidates.find(under(file.overrides));
  return { text: exact ?? candidates.find(under({})) ?? candidates.at(-1)!, isExact: exact !== undefined };
}

/** What a flag has put into the rules belongs to this run, so the file keeps what it has in that place. */
function withoutOverrides(text: string, { text: fileText, overrides }: Destination): string {
  const [doc, file] = [text, fileText].map(documentOf);
  if (!isMap(doc.contents)) return text;
  const { items } = doc.contents;
  for (const name of ["target", "seed"] as const) {
    const [pair, own] = [pairOf(doc, name), pairOf(file, name)];
    if (!pair || !isScalar(pair.value) || String(pair.value.value) !== String(overrides[name])) continue;
    if (own) pair.value = own.value;
    else items.splice(items.indexOf(pair), 1);
  }
  const services = pairOf(doc, "services");
  if (services && isMap(services.value)) {
    const own = pairOf(file, "services")?.value;
    services.value.items = services.value.items.filter(({ key, value }) =>
      !overrides.intercept?.includes(String(key)) || isMap(own) && own.has(String(key)) ||
      JSON.stringify(value) !== JSON.stringify({ host: String(key) })
    );
    if (services.value.items.length === 0 && !own) items.splice(items.indexOf(services), 1);
  }
  const rules = pairOf(doc, "global")?.value;
  const added: unknown[] = (overrides.presets ?? []).flatMap(({ yaml }) => parse(yaml));
  try {
    if (isSeq(rules) && added.length > 0) {
      const written: unknown[] = parse(text, READING)[String(pairOf(doc, "global")!.key)];
      rules.items = rules.items.filter((_, i) => !added.some((rule) => isDeepStrictEqual(rule, written[i])));
    }
    return doc.toString({ lineWidth: 0 });
  } catch {
    // An alias has lost its anchor.
    return text;
  }
}

function documentOf(text: string): Document {
  return parseDocument(text, { ...READING, intAsBigInt: true });
}

function pairOf({ contents }: Document, name: string): Pair | undefined {
  return isMap(contents) ? contents.items.find(({ key }) => isScalar(key) && fold(String(key)) === name) : undefined;
}

function asJson(yaml: string): string {
  return `${JSON.stringify(parse(yaml, READING), null, 2)}\n`;
}
