import type { Content } from "./content.ts";
import type { Operation, RequestHead } from "./dialects/dialect.ts";
import { DIALECTS } from "./dialects/list.ts";

const READERS = DIALECTS.flatMap(({ operations }) => operations ?? []);

const NONE: readonly Operation[] = [];
const MAX_NAME = 200;

/** What a request asks for, where its method and path do not say: several things for a batch, and usually none. */
export function operationsOf(request: RequestHead, content: Content): readonly Operation[] {
  for (const read of READERS) {
    const operations = read(request, content);
    if (operations) return operations;
  }
  return NONE;
}

/** A batch is named by all that it holds, with commas between. */
export function nameOf(operations: readonly Operation[]): string | null {
  if (operations.length === 0) return null;
  return [...new Set(operations.map(({ name }) => name))].join().slice(0, MAX_NAME);
}
