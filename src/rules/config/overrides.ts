import {
  type Document,
  isMap as isYamlMap,
  isNode,
  isScalar,
  isSeq,
  parse,
  parseDocument,
  visit,
  type YAMLMap,
  type YAMLSeq,
} from "yaml";
import { TARGET } from "../conditions/service.ts";
import { isHostPattern, parseHostPattern } from "../schema/host_pattern.ts";
import { isMap } from "../schema/respell.ts";
import { READERS } from "../schema/spellings.ts";
import { fold } from "../../base/shared/fold.ts";
import type { Preset } from "../../base/api.ts";

/** What flags change in every load of the config file. */
export interface Overrides {
  target?: string;
  seed?: string | number;
  presets?: readonly Preset[];
  /** Hosts, each of which gets a service of its name, unless one covers it already and may have a stand-in for it. */
  intercept?: readonly string[];
  /** Only for a config that names no upstream, and that does not have this key. */
  discover?: true;
}

function addedServices(services: unknown, { intercept = [] }: Overrides): [string, { host: string }][] {
  const listed = isMap(services) ? services : {};
  const patterns = Object.values(listed)
    .flatMap((service) => Object.entries(isMap(service) ? service : {}))
    .flatMap(([key, value]) => fold(key) === "host" ? [String(READERS.host(value))] : [])
    .filter(isHostPattern).map(parseHostPattern);
  return intercept.filter((host) => {
    const { hostname, port = 0 } = parseHostPattern(host);
    return !patterns.some(({ fits }) => fits({ hostname, port }));
  }).map((host) => [Object.hasOwn(listed, host) || host === TARGET ? `${host}-host` : host, { host }]);
}

function settings({ target, seed, intercept = [], discover }: Overrides, config: unknown): [string, unknown][] {
  const isSettled = target !== undefined || intercept.length > 0 || member(config, "target") !== undefined ||
    ["discover", "stubs", "replay"].some((key) => member(config, key) !== undefined) ||
    Object.keys(member(config, "services") ?? {}).length > 0;
  return Object.entries({ target, seed, discover: isSettled ? undefined : discover }).filter(([, value]) =>
    value !== undefined
  );
}

/** For validation, so that errors still point into the file as it is on disk. */
export function overriddenValue(value: unknown, overrides: Overrides): unknown {
  const config = value ?? {};
  if (!isMap(config)) return value;
  const result = { ...config };
  const spelling = (name: string): string => Object.keys(result).find((key) => fold(key) === name) ?? name;
  for (const [name, setting] of settings(overrides, config)) result[spelling(name)] = setting;
  const services = result[spelling("services")] ?? {};
  const added = addedServices(services, overrides);
  if (added.length > 0 && isMap(services)) result[spelling("services")] = { ...services, ...Object.fromEntries(added) };
  for (const preset of overrides.presets ?? []) {
    const key = spelling("global");
    const taken = ruleNames(result);
    const rules = (parse(preset.yaml) as { name: string }[]).filter(({ name }) => !taken.has(name));
    result[key] = [...[result[key] ?? []].flat(), ...rules];
  }
  return result;
}

function member(map: unknown, name: string): unknown {
  return isMap(map) ? Object.entries(map).find(([key]) => fold(key) === name)?.[1] : undefined;
}

/** A preset's rule that was edited and saved is in the file under its name, and takes the place of the preset's. */
function ruleNames(config: unknown): Set<unknown> {
  const routes = member(config, "routes");
  const lists = [member(config, "global"), ...isMap(routes) ? Object.values(routes) : []];
  return new Set(lists.flat().map((rule) => member(rule, "name")));
}

/** For the history and the dashboard, which must show and edit the rules that really run. */
export function overriddenText(text: string, overrides: Overrides): string {
  const { presets = [], intercept = [] } = overrides;
  if (settings(overrides, {}).length + presets.length + intercept.length === 0) return text;
  const doc = parseDocument(text, { uniqueKeys: false, merge: true, intAsBigInt: true });
  if (!isYamlMap(doc.contents)) doc.contents = doc.createNode({}) as never;
  const keys = isYamlMap(doc.contents)
    ? doc.contents.items.map(({ key }) => isScalar(key) ? String(key.value) : "")
    : [];
  const spelling = (name: string): string => keys.find((key) => fold(key) === name) ?? name;
  const set = settings(overrides, doc.toJS({ maxAliasCount: -1 }));
  for (const [name] of [...set, ...presets.length > 0 ? [["global"]] : []]) {
    unshare(doc, spelling(name));
  }
  for (const [name, setting] of set) doc.set(spelling(name), setting);
  const services = doc.toJS({ maxAliasCount: -1 })[spelling("services")];
  for (const [name, service] of addedServices(services, overrides)) {
    const key = spelling("services");
    unshare(doc, key);
    if (!isYamlMap(doc.get(key))) doc.set(key, doc.createNode(services ?? {}));
    doc.setIn([key, name], doc.createNode(service));
  }
  for (const preset of presets) {
    const key = spelling("global");
    if (!isSeq(doc.get(key))) doc.set(key, doc.createNode([doc.toJS({ maxAliasCount: -1 })[key] ?? []].flat()));
    const taken = ruleNames(doc.toJS({ maxAliasCount: -1 }));
    const { items } = parseDocument(preset.yaml).contents as YAMLSeq<YAMLMap>;
    (doc.get(key) as YAMLSeq).items.push(...items.filter((rule) => !taken.has(rule.get("name"))));
  }
  return doc.toString({ lineWidth: 0 });
}

/** Writes out the aliases of a key's value, which is about to change while they must not. */
function unshare(doc: Document, key: string): void {
  const node = doc.get(key, true);
  if (!isNode(node) || !node.anchor) return;
  const value = node.toJS(doc, { maxAliasCount: -1 });
  visit(doc, { Alias: (_, alias) => alias.resolve(doc) === node ? doc.createNode(value) : undefined });
}
