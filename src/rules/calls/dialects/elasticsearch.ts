// Elasticsearch and OpenSearch, whose endpoints start with an underscore. CouchDB's reads do too.
import { valueAt } from "../../../base/json/pointer.ts";
import { Content } from "../content.ts";
import type { Answer, Dialect, Sample } from "./dialect.ts";
import { marked } from "./forms.ts";
import { effectBy } from "./verbs.ts";

const READS =
  /\/_(m?search(\/(scroll|template))?|count|mget|field_caps|analyze|pit|sql|explain\/[^/]+|find|all_docs|bulk_get)$/;
const REPEATS = /\/_((doc|create)\/[^/]+|refresh|flush|delete_by_query)$/;

/** Whether each action of a bulk request names its document, and puts or deletes it whole. */
function replacesById(text: string): boolean {
  const lines = text.trim().split("\n");
  for (let i = 0; i < lines.length; i++) {
    const [[action, target] = []] = Object.entries(new Content(lines[i]).json ?? {});
    if (action === "update" || valueAt(target, "_id") === undefined) return false;
    if (action !== "delete") i++;
  }
  return true;
}

const rejection = { type: "es_rejected_execution_exception", reason: marked("rejected execution") };

function error(status: number, cause: { type: string; reason: string }): Answer {
  return { status, body: { error: { root_cause: [cause], ...cause }, status } };
}

function rejectedItems({ answer }: Sample): Answer | undefined {
  const done = valueAt(answer.content.json, "items");
  if (!Array.isArray(done) || done.length === 0) return undefined;
  // Clients go by an item's place in the list.
  const items = done.map((item) => {
    const [[action, result] = ["index"]] = Object.entries(item ?? {});
    return { [action]: { _index: valueAt(result, "_index") ?? "", status: 429, error: rejection } };
  });
  // Its own clients refuse a success without this header.
  return { status: 200, headers: { "x-elastic-product": "Elasticsearch" }, body: { took: 1, errors: true, items } };
}

export const elasticsearch: Dialect = {
  effect({ request, content }, path) {
    if (!path.includes("/_")) return undefined;
    if (path.endsWith("/_bulk")) return replacesById(content.text) ? "repeatable" : undefined;
    return request.query.has("if_seq_no") ? "repeatable" : effectBy(path, READS, REPEATS);
  },
  failures: (sample, path) =>
    !/\/_(m?search|bulk|doc|mget)(\/|$)/.test(path) && !sample.answer.headers.has("x-elastic-product") ? undefined : {
      unavailable: error(503, { type: "master_not_discovered_exception", reason: marked("no master") }),
      throttle: () => error(429, rejection),
      asksForPause: [],
      badAnswer: path.endsWith("/_bulk") ? rejectedItems(sample) : undefined,
    },
};
