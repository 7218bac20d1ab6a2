// Between lists of names and values, and the objects that node:http2 sends.
export type Fields = Record<string, string | string[]>;

/**
 * Calls `send` with these fields. The runtimes refuse a second line of a header that ought to have one, such as `ETag`.
 * Repeated lines then go as one, which means the same (RFC 9110, 5.3).
 */
export function sendFields<Sent>(raw: readonly string[], send: (fields: Fields) => Sent): Sent {
  const fields: Fields = Object.create(null);
  for (let i = 0; i < raw.length; i += 2) {
    const name = raw[i].toLowerCase();
    // It belongs to an HTTP/1.1 connection, even if `Connection` does not name it, and the runtimes throw for it.
    if (name === "http2-settings") continue;
    const before = fields[name];
    if (Array.isArray(before)) before.push(raw[i + 1]);
    else fields[name] = before === undefined ? raw[i + 1] : [before, raw[i + 1]];
  }
  try {
    return send(fields);
  } catch (error) {
    if ((error as { code?: string }).code !== "ERR_HTTP2_HEADER_SINGLE_VALUE") throw error;
    for (const [name, value] of Object.entries(fields)) {
      if (Array.isArray(value) && name !== "set-cookie") fields[name] = value.join(name === "cookie" ? "; " : ", ");
    }
    return send(fields);
  }
}

/** A head's fields, less those such as `:path`, which come first. */
export function withoutPseudo(raw: readonly string[]): string[] {
  let first = 0;
  while (raw[first]?.[0] === ":") first += 2;
  return raw.slice(first);
}
