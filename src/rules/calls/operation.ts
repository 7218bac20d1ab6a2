import type { Content } from "./content.ts";
import { aws } from "./dialects/aws.ts";
import { graphql } from "./dialects/graphql.ts";
import { grpc } from "./dialects/grpc.ts";
import { jsonRpc } from "./dialects/json_rpc.ts";
import type { Dialect, Operation, RequestHead } from "./dialects/dialect.ts";
import { soap } from "./dialects/soap.ts";

const DIALECTS: readonly Dialect[] = [aws, soap, grpc, jsonRpc, graphql];

const NONE: readonly Operation[] = [];
const MAX_NAME = 200;

const READING_VERB =
  /^(batch |transact )?(get|list|describe|query|search|scan|fetch|find|read|lookup)\b(?! (or|and)\b)/;

/** What a request asks for, where its method and path do not say: several things for a batch, and usually none. */
export function operationsOf(request: RequestHead, content: Content): readonly Operation[] {
  for (const dialect of DIALECTS) {
    const operations = dialect(request, content);
    if (operations) return operations;
  }
  return NONE;
}

/** A batch is named by all that it holds, with commas between. */
export function nameOf(operations: readonly Operation[]): string | null {
  if (operations.length === 0) return null;
  return [...new Set(operations.map(({ name }) => name))].join().slice(0, MAX_NAME);
}

/** `GetItem`, `tools/list` and `eth_getBalance` read. `Listen` and `getOrCreate` do not. */
export function isRead({ name, reads }: Operation): boolean {
  if (reads !== undefined) return reads;
  const own = name.slice(0, MAX_NAME).split(/[./:]/).at(-1)!;
  return [own, own.replace(/^[a-z\d]+_(?=[a-z]+[A-Z])/, "")].some((text) =>
    READING_VERB.test(text.replace(/(?<=[a-z])(?=[A-Z])|[-_]/g, " ").toLowerCase())
  );
}
