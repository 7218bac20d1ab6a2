import { valueAt } from "../../base/json/pointer.ts";
import { Content } from "./content.ts";

/**
 * Whether a body gives an error and no result, as GraphQL and JSON-RPC do under a 200. For a batch, whether any of its
 * answers does. Errors beside partial data are an answer that the client can use.
 */
export function isErrorAnswer(body: string): boolean {
  return [new Content(body).json].flat().some((answer) => {
    const hasError = Boolean(valueAt(answer, "/errors/0") || valueAt(answer, "error"));
    return hasError && Object.values(valueAt(answer, "data") ?? {}).every((field) => field === null);
  });
}
