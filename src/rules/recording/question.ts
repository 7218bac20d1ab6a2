// A request as one text, in which neither the order of its fields nor what each attempt renews plays a part.
import { asBuffer } from "../../base/as_buffer.ts";
import { deleteMembers } from "../../base/json/edit.ts";
import { pointerTo, valueAt } from "../../base/json/pointer.ts";
import { HeaderList } from "../../net/http/header_list.ts";
import { bodyKind, boundary } from "../../net/http/media_type.ts";
import { parseFields, pathOf, queryOf } from "../../net/http/request_target.ts";
import { CONTENT_LIMIT } from "../calls/body_watcher.ts";
import { Content, NO_CONTENT } from "../calls/content.ts";
import type { Asked, Operation } from "../calls/dialects/dialect.ts";
import { effectOf } from "../calls/effect.ts";
import { isKeyName } from "../calls/idempotency.ts";
import { nameOf, operationsOf } from "../calls/operation.ts";
import { isSignature, unsigned } from "../calls/signature.ts";
import { isMap } from "../schema/respell.ts";
import { digestOf } from "./fresh.ts";
import type { WholeRequest } from "./recorded.ts";

export interface Question {
  /** Its method and path. */
  readonly route: string;
  /** Starts with the route. */
  readonly text: string;
  /** The ids by which a JSON-RPC client knows its answers. */
  readonly callIds: readonly unknown[];
  /** `isRead` has the config's word on an operation. */
  reads(isRead?: (operation: string) => boolean): boolean;
}

export function questionOf({ method, url, headers: raw, body }: WholeRequest, host: string): Question {
  const headers = new HeaderList(raw);
  const request = { method, url, headers, query: parseFields(queryOf(url)) };
  const content = contentOf(body, headers);
  const asked = { host, request, content };
  const operations = operationsOf(request, content);
  const renewed = operations.flatMap(({ renewed = [] }) => renewed);
  // One client escapes what another leaves as it is.
  const route = `${method} ${pathOf(url).replace(/%(2[1467-9a-e]|3[abd]|40|5[bdf]|7e)/gi, decodeURIComponent)}`;
  const steadyBody = content.format === "form"
    ? steadyFields(content.text, asked)
    : content.json !== undefined
    ? steadyJson(content, operations, asked)
    : steadyBytes(body, headers);
  const head = `${route}\n${steadyFields(queryOf(url), asked)}\n${nameOf(operations)} ${headers.get("range")}`;
  return {
    route,
    text: `${head}\n${steadyBody}`,
    callIds: renewed.filter((pointer) => pointer.endsWith("/id")).map((pointer) => valueAt(content.json, pointer)),
    reads: (isRead = () => false) => effectOf(asked, operations, isRead) === "read",
  };
}

function contentOf(body: Uint8Array, headers: HeaderList): Content {
  const kind = body.length === 0 || body.length > CONTENT_LIMIT ? "binary" : bodyKind(headers);
  if (kind === "binary" || kind === "multipart") return NO_CONTENT;
  return new Content(asBuffer(body).toString(), { isForm: kind === "form" });
}

function isRenewed(name: string, asked: Asked): boolean {
  return name === "nonce" || isKeyName(name, asked);
}

/** Fields of one name keep their order. */
function steadyFields(text: string, asked: Asked): string {
  if (text === "") return "";
  const fields = new URLSearchParams(`&${text}`);
  fields.sort();
  const isSigned = [...fields.keys()].some(isSignature);
  const isLeftAside = (name: string): boolean =>
    isRenewed(name, asked) || isSigned && (unsigned(name, name) === undefined || /-(credential|token)$/i.test(name));
  return [...fields].filter(([name]) => !isLeftAside(name)).map((field) => JSON.stringify(field)).join("");
}

function steadyJson({ text, json }: Content, operations: readonly Operation[], asked: Asked): string {
  const keys = ["", ...operations.flatMap((operation) => operation.arguments ?? [])].flatMap((parent) => {
    const members = parent === "" ? json : valueAt(json, parent);
    const names = Object.keys(isMap(members) ? members : {});
    return names.filter((name) => isRenewed(name, asked)).map((name) => pointerTo(parent, name));
  });
  const aside = [...keys, ...operations.flatMap(({ renewed = [] }) => renewed)];
  const steady = aside.length > 0 ? deleteMembers(text, aside) : text;
  // Parsing would round a long number, and so make one of two ids.
  const exact = steady.replace(/"(?:[^"\\]|\\.)*"|(?<![\d.])(-?\d{16,})(?![\d.eE])/g, (all, n) => n ? `"#${n}"` : all);
  try {
    return JSON.stringify(JSON.parse(exact), (_, value) => isMap(value) ? sorted(value) : value);
  } catch {
    // It is nested too deeply.
    return steady;
  }
}

function sorted(map: Record<string, unknown>): object {
  return Object.fromEntries(Object.entries(map).sort(([a], [b]) => a < b ? -1 : 1));
}

function steadyBytes(body: Uint8Array, headers: HeaderList): string {
  if (body.length === 0) return "";
  const [bytes, delimiter] = [asBuffer(body).toString("latin1"), boundary(headers)];
  const text = delimiter ? bytes.replaceAll(`--${delimiter}`, "--") : bytes;
  return text.length > CONTENT_LIMIT ? digestOf(text) : text;
}
