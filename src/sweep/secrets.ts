// Credentials where no name gives them away: in a path, and so in ids, routes and file names; and in source.
import { secretsIn } from "../base/redact/output.ts";
import { isDistinctive, PATH_TOKEN } from "../base/redact/path_tokens.ts";
import { REDACTED } from "../base/redact/redact.ts";
import { namedSecrets, urlSecrets } from "../base/redact/spans.ts";
import type { TrafficRecord } from "../engine/journal/record.ts";
import { pathOf } from "../net/http/request_target.ts";

const MAX_IN_PATHS = 500;

const STRING_OR_COMMENT = /(["'`])(?:\\.|(?!\1)[^\\])*(?:\1|$)|(?<!\S)(?:#|\/\/).*/g;

/** What looks like a token in the paths of this traffic. */
export function pathSecretsIn(records: readonly TrafficRecord[]): Set<string> {
  const found = new Set<string>();
  for (const { url } of records) {
    for (const [token] of pathOf(url).slice(0, 2048).matchAll(PATH_TOKEN)) {
      if (found.size < MAX_IN_PATHS) found.add(token);
    }
  }
  return found;
}

/** Takes out of a line of source the strings that are named or look like credentials. The code around them stays. */
export function redactCode(line: string): string {
  const tokens = [...line.matchAll(PATH_TOKEN)].map(({ index, 0: token }) => [index, index + token.length]);
  const spans = [...namedSecrets(line), ...urlSecrets(line), ...tokens];
  return line.replace(STRING_OR_COMMENT, (text: string, quote: string | undefined, at: number) => {
    if (!spans.some(([start, end]) => start < at + text.length && end > at)) return text;
    return quote ? quote + REDACTED + quote : `${text.match(/^[#/]+/)} ${REDACTED}`;
  });
}

/** The credentials that a sweep has come across. */
export class Secrets {
  /** The longest first, since one may hold another. */
  #known: string[] = [];

  learn(records: readonly TrafficRecord[], env: NodeJS.ProcessEnv = {}): void {
    const found = [...secretsIn(records, env), ...pathSecretsIn(records)]
      .filter(isDistinctive)
      .flatMap((secret) => [secret, encodeURIComponent(secret.toWellFormed())]);
    this.#known = [...new Set([...this.#known, ...found])].sort((a, b) => b.length - a.length);
  }

  hide(text: string, mask: (secret: string) => string = () => REDACTED): string {
    return this.#known.reduce((rest, secret) => rest.replaceAll(secret, mask), text);
  }

  /** A copy of plain data, with the credentials taken out of every string. */
  hideIn<Data>(data: Data): Data {
    return JSON.parse(JSON.stringify(data, (_, value) => typeof value === "string" ? this.hide(value) : value));
  }
}
