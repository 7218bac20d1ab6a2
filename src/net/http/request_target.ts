/** The part of a request target before its query. */
export function pathOf(url: string): string {
  const mark = url.indexOf("?");
  return mark === -1 ? url : url.slice(0, mark);
}

/** The query of a request target, without its `?`. */
export function queryOf(url: string): string {
  return url.slice(pathOf(url).length + 1);
}

/** A query or a form: each name, with its values in order. */
export function parseFields(text: string | string[][]): Map<string, string[]> {
  const fields = new Map<string, string[]>();
  for (const [name, value] of new URLSearchParams(text)) {
    const values = fields.get(name);
    if (values) values.push(value);
    else fields.set(name, [value]);
  }
  return fields;
}

/** Fields as scripts see them: a list only where a name is repeated. */
export function fieldsAsObject(fields: ReadonlyMap<string, readonly string[]>): Record<string, string | string[]> {
  return Object.fromEntries([...fields].map(([name, values]) => [name, values.length === 1 ? values[0] : [...values]]));
}

const ABSOLUTE = /^[a-z][a-z0-9+.-]*:\/\/(?:[^/?]*@)?([^/?]*)/i;

/** The host and port of an absolute target. */
export function authorityIn(target: string): string | undefined {
  return target[0] === "/" ? undefined : ABSOLUTE.exec(target)?.[1];
}

/** Drops the scheme and host of an absolute target (RFC 9112, 3.2.2), which must never choose the upstream. */
export function originForm(target: string): string {
  if (target[0] === "/" || target === "*") return target;
  const rest = target.replace(ABSOLUTE, "");
  return rest[0] === "/" ? rest : `/${rest}`;
}

/** Whether a server might read a segment as `.` or `..`, in any of the spellings that servers accept. */
export function hasDotSegment(url: string): boolean {
  return /(^|\/|\\|%2f|%5c)(\.|%2e){1,2}($|\/|\\|;|#|%2f|%5c)/i.test(pathOf(url));
}
