import { stripVTControlCharacters } from "node:util";
import { isSecretName, type Place, REDACTED } from "./redact.ts";
import { namedSecrets, urlSecrets } from "./spans.ts";

/** A shorter value would be found in too much that is no secret. */
const MIN_LENGTH = 6;
const MAX_SECRETS = 500;

/** The parts of a traffic record that may hold a credential. Headers are flat: a name, its value, the next name. */
interface Traffic {
  url: string;
  requestHeaders: readonly string[];
  responseHeaders: readonly string[];
}

/** Takes credentials out of a command's output: those that its environment holds, and whatever looks like one. */
export function redactOutput(output: string, env: NodeJS.ProcessEnv): string {
  return redactText(output, secretsIn([], env));
}

/** Takes out the known `secrets`, whatever looks like one, and terminal escapes. */
export function redactText(output: string, secrets: Iterable<string>): string {
  const text = stripVTControlCharacters(output);
  // All are found before any is replaced, since one may overlap another, or the name that gives another away.
  const isSecret = new Uint8Array(text.length);
  for (const [start, end] of [...namedSecrets(text), ...urlSecrets(text)]) isSecret.fill(1, start, end);
  for (const secret of secrets) {
    if (secret === "") continue;
    for (let at = text.indexOf(secret); at !== -1; at = text.indexOf(secret, at + secret.length)) {
      isSecret.fill(1, at, at + secret.length);
    }
  }
  let [redacted, copied] = ["", 0];
  for (let start = isSecret.indexOf(1); start !== -1; start = isSecret.indexOf(1, copied)) {
    redacted += text.slice(copied, start) + REDACTED;
    copied = isSecret.indexOf(0, start);
    if (copied === -1) return redacted;
  }
  return redacted + text.slice(copied);
}

/** The credentials that traffic or an environment held. */
export function secretsIn(records: readonly Traffic[], env: NodeJS.ProcessEnv): Set<string> {
  const found = new Set<string>();
  const consider = (place: Place, name: string, value = ""): void => {
    if (found.size >= MAX_SECRETS) return;
    for (const [start, end] of urlSecrets(value)) if (end - start >= MIN_LENGTH) found.add(value.slice(start, end));
    if (!isSecretName(name, place)) return;
    // Also without its scheme, and each cookie's value by itself.
    const parts = /cookie/i.test(name)
      ? value.split(";", /^set/i.test(name) ? 1 : 20).map((pair) => pair.slice(pair.indexOf("=") + 1))
      : [value, value.replace(/^\S+ /, "")];
    for (const part of parts) if (part.length >= MIN_LENGTH) found.add(part);
  };
  // A shell's PWD is its folder.
  for (const [name, value] of Object.entries(env)) if (name !== "PWD") consider("text", name, value);
  for (const { url, requestHeaders, responseHeaders } of records) {
    for (const [name, value] of new URLSearchParams(/\?.*/s.exec(url)?.[0])) consider("query", name, value);
    for (const raw of [requestHeaders, responseHeaders]) {
      for (let i = 0; i < raw.length; i += 2) consider("header", raw[i], raw[i + 1]);
    }
  }
  return found;
}
