import type { OperationDefinitionNode } from "graphql";
import { LRUCache } from "lru-cache";
import { mediaType } from "../../../base/shared/content_type.ts";
import packages from "../../../base/packages.cts";
import { pointerTo } from "../../../base/json/pointer.ts";
import type { Content } from "../content.ts";
import { type Dialect, eachMessage, type Effect, type Operation, type RequestHead } from "./dialect.ts";
import { marked } from "./forms.ts";

/** A larger document would hold up traffic while it is parsed, and counts as malformed. */
const MAX_TOKENS = 50_000;

const STARTS_A_DOCUMENT = /^[\s,]*([#{"]|(query|mutation|subscription|fragment)\b)/;

interface Defined {
  name?: string;
  firstField: string;
  effect: Effect;
}

/** An app sends the same few documents over and over. */
const documents = new LRUCache<string, Defined[]>({
  maxSize: 2 ** 21,
  sizeCalculation: (_, text) => 256 + text.length,
});

export const graphql: Dialect = {
  operations: operationsIn,
  failures({ request, content, answer }) {
    const operations = operationsIn(request, content);
    if (!operations) return undefined;
    const failed = (): unknown => (
      {
        data: null,
        errors: [{ message: marked("Internal server error"), extensions: { code: "INTERNAL_SERVER_ERROR" } }],
      }
    );
    const body = Array.isArray(content.json) ? operations.map(failed) : failed();
    // A subscription, or a deferred part, comes as a stream.
    const isStream = /^(text\/event-stream|multipart\/)/.test(answer.headers.get("content-type") ?? "");
    return { notFound: undefined, badAnswer: isStream ? undefined : { status: 200, body } };
  },
};

function operationsIn(request: RequestHead, content: Content): Operation[] | undefined {
  const { text } = content;
  if (content.format === "json" && (text.includes('"query"') || text.includes('"operationName"'))) {
    return eachMessage(content.json, read);
  }
  const isBare = text !== "" && mediaType(request.headers.get("content-type")) === "application/graphql";
  const mentions = (source: string): boolean => source.includes("query=") || source.includes("operationName=");
  const fields = isBare || mentions(request.url) ? request.query : mentions(text) && content.fields;
  if (!fields) return undefined;
  const [query, operationName, extensions] = ["query", "operationName", "extensions"].map((name) =>
    fields.get(name)?.[0]
  );
  return eachMessage({ query: isBare ? text : query, operationName, extensions }, read);
}

function read(message: Record<string, unknown>, pointer: string): Operation | undefined {
  const { query, variables, extensions } = message;
  const asked = typeof message.operationName === "string" && message.operationName || undefined;
  const names = Object.keys(typeof variables === "object" && variables || {});
  const within = [`${pointer}/variables`, ...names.map((name) => pointerTo(`${pointer}/variables`, name))];
  if (typeof query !== "string" || query === "") {
    // A persisted query is sent without its document.
    const isPersisted = (extensions ?? variables ?? message.documentId ?? message.doc_id ?? message.id) !== undefined;
    return asked && isPersisted ? { name: asked, arguments: within } : undefined;
  }
  const defined = definitionsIn(query);
  const chosen = defined.find(({ name }) => name === asked) ?? defined[0];
  return chosen && { name: asked ?? chosen.name ?? chosen.firstField, effect: chosen.effect, arguments: within };
}

function definitionsIn(text: string): Defined[] {
  if (!STARTS_A_DOCUMENT.test(text)) return [];
  let defined = documents.get(text);
  if (!defined) documents.set(text, defined = parseDefinitions(text));
  return defined;
}

function parseDefinitions(text: string): Defined[] {
  const { parse } = packages.graphql();
  try {
    return parse(text, { noLocation: true, maxTokens: MAX_TOKENS }).definitions
      .filter((node): node is OperationDefinitionNode => node.kind === "OperationDefinition")
      .map(({ name, operation, selectionSet: { selections } }) => ({
        name: name?.value,
        firstField: selections.find((node) => node.kind === "Field")?.name.value ?? operation,
        effect: operation === "mutation" ? "write" : "read",
      }));
  } catch {
    return [];
  }
}
