import { valueAt } from "../../base/json/pointer.ts";
import { Content } from "./content.ts";

/** Where AWS lists or counts the entries of a batch that failed. */
const FAILED_ENTRIES = ["/Failed/0", "FailedRecordCount", "FailedPutCount", "FailedEntryCount"];
const UNPROCESSED = ["UnprocessedItems", "UnprocessedKeys"];

/**
 * Whether a body gives an error and no result, as GraphQL and JSON-RPC do under a 200. For a batch, whether any of its
 * answers does. Errors beside partial data are an answer that the client can use.
 */
export function isErrorAnswer(body: string): boolean {
  if (/^\s*(<\?xml[^>]*>\s*)?<Error>/.test(body)) return true;
  return [new Content(body).json].flat().some((answer) => {
    const hasError = ["/errors/0", "error", ...FAILED_ENTRIES].some((place) => valueAt(answer, place)) ||
      valueAt(answer, "errors") === true ||
      UNPROCESSED.some((name) => Object.keys(valueAt(answer, name) ?? {}).length > 0);
    return hasError && Object.values(valueAt(answer, "data") ?? {}).every((field) => field === null);
  });
}
