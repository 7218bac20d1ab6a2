import { stripVTControlCharacters } from "node:util";
import { parseFields, queryOf } from "../http/request_target.ts";
import type { TrafficRecord } from "../journal/record.ts";
import { isSecretName, REDACTED } from "../journal/redact.ts";

/** A shorter value would be found in too much that is no secret. */
const MIN_LENGTH = 6;
const MAX_SECRETS = 500;

const NAMED_VALUE = /(?<![\w-])([\w-]{1,40})(=|["']?: *["']?(?:(?:Bearer|Basic) )?)/g;
const SECRET_VALUE = /[^\s&"',;]*/y;

/** Takes credentials out of a command's output: those that its traffic or environment held, and whatever is named like one. */
export function redactOutput(output: string, records: readonly TrafficRecord[], env: NodeJS.ProcessEnv): string {
  let text = stripVTControlCharacters(output);
  for (const secret of secretsIn(records, env)) text = text.replaceAll(secret, REDACTED);
  let [redacted, copied] = ["", 0];
  for (const { 0: lead, 1: name, index } of text.matchAll(NAMED_VALUE)) {
    if (index < copied || !isSecretName(name)) continue;
    const start = SECRET_VALUE.lastIndex = index + lead.length;
    const { length } = SECRET_VALUE.exec(text)![0];
    if (length > 0) [redacted, copied] = [redacted + text.slice(copied, start) + REDACTED, start + length];
  }
  return redacted + text.slice(copied);
}

/** The longest first, so that one which holds another goes whole. */
function secretsIn(records: readonly TrafficRecord[], env: NodeJS.ProcessEnv): string[] {
  const found = new Set<string>();
  const consider = (name: string, value = ""): void => {
    if (found.size >= MAX_SECRETS || !isSecretName(name)) return;
    // Also without its scheme, and each cookie's value by itself.
    const parts = /cookie/i.test(name)
      ? value.split(";", /^set/i.test(name) ? 1 : 20).map((pair) => pair.slice(pair.indexOf("=") + 1))
      : [value.replace(/^\S+ /, "")];
    for (const part of parts) if (part.length >= MIN_LENGTH) found.add(part);
  };
  for (const [name, value] of Object.entries(env)) consider(name, value);
  for (const { url, requestHeaders, responseHeaders } of records) {
    for (const [name, [value]] of parseFields(queryOf(url))) consider(name, value);
    for (const raw of [requestHeaders, responseHeaders]) {
      for (let i = 0; i < raw.length; i += 2) consider(raw[i], raw[i + 1]);
    }
  }
  return [...found].sort((a, b) => b.length - a.length);
}
