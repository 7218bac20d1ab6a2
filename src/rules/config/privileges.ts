// What a config asks to do that not every config may, and how each kind of that is guarded.
import type { Privilege } from "../faults/fault.ts";
import { hostPrivileges } from "../faults/support/host_header.ts";
import { DEMO, parseTarget } from "../../net/http/target.ts";
import { parseHostPattern } from "../schema/host_pattern.ts";
import type { Path } from "../../base/shared/config_path.ts";
import { READERS } from "../schema/spellings.ts";
import { listRecordings } from "./answer_keys.ts";
import { listRules, listSweepRules } from "./rule_list.ts";
import type { Config, UpstreamOptions } from "./schema.ts";
import { listUpstreams } from "./service_list.ts";
import { FILE_OPTIONS } from "./upstream_schema.ts";
import { isTcpUrl, parseTcpUrl } from "../../base/shared/tcp_url.ts";

/** What the operator allows to any config. */
export interface Grants {
  allowScripts?: boolean;
  /** Origins, or `*`, that a config may name besides the file's. Without this list, any may be named. */
  allowedTargets?: readonly string[];
}

interface Guard {
  /** The part of a value that is allowed along with it. By default, only the whole. */
  scope?(value: string): string;
  /** Whether one that the start-up file had stays allowed when the file no longer has it. */
  lasts: boolean;
  isGranted(value: string, grants: Grants): boolean;
  whyRefused(value: string): string;
}

const ORIGIN: Guard = {
  scope: originOf,
  lasts: true,
  isGranted: byAllowedTargets((allowed, url) => originOf(allowed) === originOf(url)),
  whyRefused: (url) => `${originOf(url)} is not an allowed origin; add it to CHAOS_ALLOWED_TARGETS`,
};

const HOST: Guard = {
  lasts: true,
  isGranted: byAllowedTargets(sameHost),
  whyRefused: (host) =>
    `with a token, ${host} may be intercepted only as the config file has it, or if CHAOS_ALLOWED_TARGETS names it`,
};

export const GUARDS: Record<Privilege["kind"], Guard> = {
  "script": {
    lasts: false,
    isGranted: (_, { allowScripts = false }) => allowScripts,
    whyRefused: () =>
      "a script runs with the proxy's rights, so it must be one of the config file's, byte for byte; " +
      "put it there, or start the proxy with --allow-scripts",
  },
  "setting": {
    lasts: false,
    isGranted: (_, { allowedTargets }) => !allowedTargets,
    whyRefused: (setting) => `with a token, ${setting} is allowed only if the config file has it too`,
  },
  "discovery": {
    lasts: true,
    isGranted: () => false,
    whyRefused: () => "only the config file can switch discover on, since it opens every local server to the rules",
  },
  "file": {
    lasts: false,
    isGranted: () => false,
    whyRefused: (path) => `a posted config may name only the files that the config file names, and ${path} is not one`,
  },
  "origin": ORIGIN,
  "proxy": ORIGIN,
  "stand-in": ORIGIN,
  "host": HOST,
  "real-host": HOST,
};

/** The same for two privileges if to hold one is to hold the other. */
export function keyOf({ kind, value }: Privilege): string {
  return `${kind} ${GUARDS[kind].scope?.(value) ?? value}`;
}

export function privilegesOf(config: Config): Privilege[] {
  const privileges: Privilege[] = [];
  if (config.target) privileges.push({ kind: "origin", value: config.target, path: ["target"] });
  if (config.discover) privileges.push({ kind: "discovery", value: "discover", path: ["discover"] });
  if (config.otel) {
    privileges.push({ kind: "origin", value: config.otel.endpoint, path: ["otel", "endpoint"] });
    privileges.push(...hostPrivileges(config.otel.headers, ["otel", "headers"]));
  }
  for (const { path, upstream } of listUpstreams(config)) privileges.push(...upstreamPrivileges(upstream, path));
  for (const { path, file } of listRecordings(config)) privileges.push({ kind: "file", value: file, path });
  for (const [name, { target, host }] of Object.entries(config.services ?? {})) {
    const path = ["services", name, "host"];
    if (host) privileges.push({ kind: "host", value: host, path });
    const at = ["services", name, "target"];
    if (target) privileges.push({ kind: "origin", value: target, path: at });
    else if (host) privileges.push({ kind: "real-host", value: host, path });
    if (target && host && target !== DEMO) privileges.push({ kind: "stand-in", value: target, path: at });
  }
  for (const { path, faults } of [...listRules(config), ...listSweepRules(config)]) {
    for (const { fault, options } of faults) {
      for (const privilege of fault.privileges?.(options) ?? []) {
        privileges.push({ ...privilege, path: [...path, fault.name, ...privilege.path] });
      }
    }
  }
  // The demo is no place on the network, so naming it takes no privilege.
  return privileges.filter(({ kind, value }) => kind !== "origin" || parseTarget(value).transport === "network");
}

function upstreamPrivileges(upstream: UpstreamOptions, parent: Path): Privilege[] {
  const asked = (kind: Privilege["kind"], keys: readonly (keyof UpstreamOptions)[]): Privilege[] =>
    keys.filter((key) => upstream[key]).map((key) => ({
      kind,
      value: kind === "setting" ? key : String(upstream[key]),
      path: [...parent, key],
    }));
  return [
    ...asked("setting", ["preserveHost", "insecure"]),
    ...asked("file", FILE_OPTIONS),
    ...asked("proxy", ["proxy"]),
  ];
}

function byAllowedTargets(covers: (allowed: string, value: string) => boolean): Guard["isGranted"] {
  return (value, { allowedTargets = ["*"] }) =>
    allowedTargets.includes("*") ||
    allowedTargets.map((allowed) => String(READERS.url(allowed))).some((url) =>
      (isTcpUrl(url) ? parseTcpUrl(url) : URL.canParse(url)) && covers(url, value)
    );
}

/** An origin with no port allows its host on any. */
function sameHost(origin: string, host: string): boolean {
  if (isTcpUrl(origin)) return false;
  const { hostname, port, host: written } = parseTarget(origin);
  const pattern = parseHostPattern(host);
  return pattern.hostname === hostname && (pattern.port === undefined ? !/:\d+$/.test(written) : pattern.port === port);
}

function originOf(url: string): string {
  // To `URL`, every origin of another scheme is "null", and so the same.
  return isTcpUrl(url) ? parseTarget(url).origin : new URL(url).origin;
}
