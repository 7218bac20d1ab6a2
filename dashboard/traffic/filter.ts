import type { Entry, OpenEntry } from "../../src/base/api.ts";
import { GRPC_STATUS_NAMES, grpcStatusName } from "../../src/base/shared/grpc_status.ts";
import { redactUrl } from "../../src/base/redact/redact.ts";
import { isFaulted, kindOf, targetOf } from "./kind.ts";

type Request = Entry | OpenEntry;
type Test = (entry: Request) => boolean;

export interface Filter {
  /** None is needed for no filter. */
  test?: Test;
  /** Why it may find nothing. */
  problems: string[];
}

export const SCOPES = {
  all: "All requests",
  faulted: "With faults",
  injected: "Injected failures",
  real: "Real errors",
};

export type Scope = keyof typeof SCOPES;

interface Field {
  example: string;
  /** Gives nothing for a value that it cannot read. */
  read(value: string): Test | undefined;
}

const hasEnded = (entry: Request): entry is Entry => "outcome" in entry;
const grpcOf = (entry: Request): number | null => hasEnded(entry) ? entry.grpcStatus : null;

const FIELDS = new Map<string, Field>(Object.entries(
  {
    status: { example: "status:5xx, status:>=400 or status:none", read: byStatus },
    method: { example: "method:POST", read: (method) => (entry) => entry.method.toLowerCase() === method },
    path: { example: "path:/users", read: byText(({ path }) => path) },
    host: { example: "host:api.pay.example", read: byText(({ host }) => host) },
    service: { example: "service:payments", read: byText(({ service }) => service) },
    operation: { example: "operation:Pay", read: byText(({ operation }) => operation) },
    protocol: {
      example: "protocol:HTTP/2",
      read: (name) => byText(({ protocol }) => protocol)(name.replace(/^h(ttp)?(?=\d)/, "http/")),
    },
    grpc: { example: "grpc:UNAVAILABLE or grpc:>0", read: byGrpcStatus },
    time: {
      example: "time:>500ms",
      read: (value) =>
        byNumber((entry) => hasEnded(entry) ? entry.durationMs : entry.ageMs)(
          value.replace(/([\d.]+)(m?)s/g, (_, n, milli) => milli ? n : String(n * 1000)),
        ),
    },
    version: { example: "version:7", read: byNumber(({ version }) => version) },
    id: { example: "id:12,15", read: byNumber((entry) => hasEnded(entry) ? entry.id : null) },
    connection: {
      example: "connection:4711",
      read: byNumber(({ tcp }) => tcp?.connection ?? null),
    },
    fault: { example: "fault:latency", read: (name) => firedWith("fault", name) },
    rule: { example: 'rule:"flaky users"', read: (id) => firedWith("rule", id) },
  } satisfies Record<string, Field>,
));

export const FIELD_NAMES = [...FIELDS.keys()];

/** A part of the text, in which `*` stands for anything. */
function byText(textOf: (entry: Request) => string | null): (wanted: string) => Test {
  return (wanted) => {
    const parts = wanted.split("*");
    return (entry) => {
      const text = textOf(entry)?.toLowerCase();
      if (text === undefined) return false;
      let from = 0;
      for (const part of parts) {
        const at = text.indexOf(part, from);
        if (at === -1) return false;
        from = at + part.length;
      }
      return true;
    };
  };
}

/** `5`, `>=5` or `5-9`. */
function byNumber(numberOf: (entry: Request) => number | null): Field["read"] {
  return (value) => {
    const [, sign = "", first, last = first] = /^([<>]=?)?(\d+(?:\.\d+)?)(?:(?:-|\.\.)(\d+(?:\.\d+)?))?$/.exec(value) ??
      [];
    if (first === undefined) return undefined;
    const [low, high] = [sign[0] === "<" ? -Infinity : Number(first), sign[0] === ">" ? Infinity : Number(last)];
    return (entry) => {
      const n = numberOf(entry);
      return n !== null && n >= low && n <= high && (sign.length !== 1 || n !== Number(first));
    };
  };
}

function byStatus(value: string): Test | undefined {
  if ("none".startsWith(value)) return ({ status }) => status === null;
  const start = /^(\d{1,3})[x*]*$/.exec(value)?.[1];
  return start ? ({ status }) => String(status).startsWith(start) : byNumber(({ status }) => status)(value);
}

function byGrpcStatus(value: string): Test | undefined {
  const codes = GRPC_STATUS_NAMES.flatMap((name, code) => name.toLowerCase().startsWith(value) ? code : []);
  return codes.length > 0 ? (entry) => codes.includes(grpcOf(entry)!) : byNumber(grpcOf)(value);
}

function firedWith(key: "fault" | "rule", wanted: string): Test {
  return ({ faults }) => faults.some((note) => !note.skipped && note[key].toLowerCase() === wanted);
}

/** The proxy's URL, a lane's, the upstream's with its base path, or an intercepted host's. */
function byUrl(url: string): Test {
  const [, host, rest] = /^\w+:\/\/([^/?#]*)(?:\/_chaos\/via\/[^/?#]*)?([^#]*)/.exec(url)!;
  const wanted = redactUrl(rest).toLowerCase();
  return (entry) => {
    const target = targetOf(entry).toLowerCase();
    const isUpstream = entry.host?.toLowerCase() === host.toLowerCase();
    if (entry.intercepted && !isUpstream) return false;
    return target.startsWith(wanted) || isUpstream && !entry.intercepted && wanted.endsWith(target);
  };
}

const searchable = new WeakMap<Request, string>();

function byWord(word: string): Test {
  if (/^[1-5]xx$/.test(word)) return byStatus(word)!;
  return (entry) => {
    if (!searchable.has(entry)) searchable.set(entry, textOf(entry));
    return searchable.get(entry)!.includes(word);
  };
}

function textOf(entry: Request): string {
  const { method, operation, service, status, intercepted, host } = entry;
  const faults = entry.faults.flatMap(({ fault, rule, skipped }) => skipped ? [] : [fault, rule]);
  const [grpc, how] = [grpcOf(entry), hasEnded(entry) ? entry.outcome : entry.state];
  const where = [targetOf(entry), operation, service, intercepted ? host + entry.path : ""];
  return [method, ...where, status, grpc ? grpcStatusName(grpc) : "", how, ...faults].join(" ").toLowerCase();
}

/** A space may follow a field's colon or a list's comma, and a comparison needs no colon. */
const TERM = new RegExp(
  String.raw`(-?)(?:(${FIELD_NAMES.join("|")})(?:: *| *(?=[<>])))?(?:"((?:\\.|[^"])*)"?|((?:[<>]=? *)?(?:, *|\S)*))`,
  "gi",
);

/** Every term must hold: `word`, `"a phrase"`, a URL or `field:value`, each reversed by a `-`. */
export function compileFilter(text: string, scope: Scope): Filter {
  const [tests, problems]: [Test[], string[]] = [[], []];
  if (scope !== "all") {
    tests.push(scope === "faulted" ? isFaulted : (entry) => hasEnded(entry) && kindOf(entry) === scope);
  }
  for (const [term, not, name, quoted, bare] of text.matchAll(TERM)) {
    const field = FIELDS.get(name?.toLowerCase());
    const isUrl = !field && /^(http|ws)s?:\/\//i.test(bare);
    const values = (quoted === undefined ? bare.replaceAll(" ", "").split(",") : [quoted.replace(/\\(.)/g, "$1")])
      .filter((value) => !/^([<>]=?)?$/.test(value)).map((value) => value.toLowerCase());
    const any = isUrl ? [byUrl(bare)] : values.map(field?.read ?? byWord);
    if (any.length === 0) continue;
    if (any.includes(undefined)) {
      problems.push(`“${term}” cannot be read. Write it like ${field!.example}.`);
      tests.push(() => false);
      continue;
    }
    const unknown = !field && !isUrl && /^([a-z]+):/i.exec(bare)?.[1];
    if (unknown) problems.push(`“${unknown}” is not a field, so “${bare}” was looked for as text.`);
    if (/^(and|or|not|&&|\|\|?)$/i.test(term)) problems.push(`“${term}” was looked for as text. A comma means “or”.`);
    tests.push((entry) => any.some((test) => test!(entry)) !== Boolean(not));
  }
  return { test: tests.length > 0 ? (entry) => tests.every((test) => test(entry)) : undefined, problems };
}

/** The filter's text without its terms for one field. */
export function withoutField(text: string, field: string): string {
  const terms = [...text.matchAll(TERM)].filter(([term]) => term !== "");
  const kept = terms.filter(([, , name]) => name?.toLowerCase() !== field);
  return kept.length === terms.length ? text : kept.map(([term]) => term).join(" ");
}

export function ruleFilter(id: string): string {
  return `rule:"${id.replace(/["\\]/g, "\\$&")}"`;
}
