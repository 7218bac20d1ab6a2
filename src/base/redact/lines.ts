// Takes credentials out of text that has a setting on each line: YAML, INI, or a dump of headers.
import { isSecretName, REDACTED } from "./redact.ts";

/** Its indentation, its name, and what stands between that and its value. */
const SETTING = /^([ \t-]{0,200})([\w.-]{1,100})([ \t]{0,40}:[ \t]+|[ \t]{1,40}=[ \t]+)(?=\S)/;
const QUOTED = /^(["'])(?:\\.?|(?!\1)[^\\])+/;
/** `$token` is a variable, and the rest say nothing. */
const NO_SECRET = /^(\$\{?[A-Za-z_]|#|""|'')|^(null|~|true|false|\[\]|\{\})$/;
const BLOCK = /^[|>][\d+-]{0,2}$/;

export function redactLines(text: string): string {
  /** While in a credential's block scalar: the column of its key. */
  let blockColumn: number | undefined;
  /** What names the next `value`, as in a container's environment. */
  let pairName = "";
  return text.replace(/[^\r\n]+/g, (line) => {
    const column = line.search(/\S/);
    if (column === -1) return line;
    if (blockColumn !== undefined && column > blockColumn) return line.slice(0, column) + REDACTED;
    blockColumn = undefined;
    const [lead, indentation, name] = SETTING.exec(line) ?? [];
    if (lead === undefined) return line;
    const value = line.slice(lead.length).trimEnd();
    const isPaired = name === "value" && /^\S+$/.test(pairName);
    // What follows "TokenError:" is a message.
    const isSecret = isSecretName(isPaired ? pairName : name, "member") && !/(Error|Exception)$/.test(name);
    pairName = name === "name" ? value : "";
    if (!isSecret || NO_SECRET.test(value)) return line;
    if (/^["']/.test(value)) return lead + line.slice(lead.length).replace(QUOTED, `$1${REDACTED}`);
    if (!BLOCK.test(value)) return lead + REDACTED;
    blockColumn = indentation.length;
    return line;
  });
}
