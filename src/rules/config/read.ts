import { closeSync, openSync, readSync } from "node:fs";
import { reason } from "../../base/reason.ts";
import { checkSize, decodeConfig } from "./decode.ts";
import { ConfigError, MAX_CONFIG_BYTES } from "./error.ts";
import { parseJson } from "./json.ts";
import { overriddenText, overriddenValue, type Overrides } from "./overrides.ts";
import type { Parsed } from "./parsed.ts";
import type { Config } from "./schema.ts";
import { validate, type Validation } from "./validate.ts";
import { parseYaml } from "./yaml.ts";

/** A valid config, and text that reads as the same config, with the user's comments. */
export interface Draft {
  config: Config;
  text: string;
}

export interface Reading extends Validation {
  /** Accepts strict JSON only. */
  json?: boolean;
  overrides?: Overrides;
}

/** Reads YAML or JSON. Like all of this module, it throws `ConfigError`. */
export function readConfig(source: string | Uint8Array, reading: Reading = {}): Draft {
  const text = typeof source === "string" ? source : decodeConfig(source);
  const parsed = reading.json ? parseJson(text) : parseEither(text);
  const { overrides = {} } = reading;
  const config = validate({ ...parsed, value: overriddenValue(parsed.value, overrides) }, reading);
  return { config, text: overriddenText(text, overrides) };
}

/** Reads a config given as an object, whose scripts may be functions. */
export function readConfigValue(value: unknown, validation: Validation = {}): Draft {
  const config = validate({ value, issues: [], locate: () => undefined }, validation);
  const text = configAsJson(config);
  checkSize(text);
  return { config, text };
}

export function configAsJson(config: Config, indent?: number): string {
  return JSON.stringify(config, (_, value) => typeof value === "function" ? String(value) : value, indent);
}

/** The file could not be read at all, which says nothing about what is in it. */
export class UnreadFile extends ConfigError {}

/** Reads no more than the limit, so that a wrong path to a huge file or a device is refused at once. */
export function readConfigFile(path: string): Uint8Array {
  const bytes = new Uint8Array(MAX_CONFIG_BYTES + 1);
  let file: number | undefined;
  try {
    file = openSync(path, "r");
    let length = 0;
    for (let got = 1; got > 0 && length < bytes.length; length += got) {
      got = readSync(file, bytes, length, bytes.length - length, null);
    }
    return bytes.subarray(0, length);
  } catch (error) {
    const missing = (error as { code?: string }).code === "ENOENT";
    const why = missing ? `there is no file ${path}; check the path` : `cannot read ${path}: ${reason(error)}`;
    throw new UnreadFile([{ path: "", message: why }]);
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

function parseEither(text: string): Parsed {
  try {
    if (/^\s*\{/.test(text)) return parseJson(text);
  } catch {
    // YAML's flow style starts with a brace too.
  }
  return parseYaml(text);
}
