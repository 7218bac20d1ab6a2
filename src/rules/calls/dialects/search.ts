// Searches and other questions that are sent by POST. Mostly the path's last segment counts: `/search/orders` may save one.
import type { Dialect } from "./dialect.ts";
import { effectOfName, wordsOf } from "./verbs.ts";

/** Words that are not also the name of a thing to create, as `list`, `scan`, `estimate` and `search-alerts` are. */
const ASKS =
  /(^| )search$|^((search|find|lookup) by .*|find|lookup|autocomplete|geocode|preview|calculate|(batch |bulk |multi )?get)$/;
const ALSO_WRITES = /\b(saved?|create|add|new|start|and|or)\b/;

/** Most paths have none of the words here, and need no closer look. */
const MAY_ASK = /search|find|lookup|autocomplete|geocode|preview|calculate|get|describe|quer|upsert|browse|points/i;

/** `getUser` and `get_metadata`, but not a page's `get-started`. */
const GETS = /^(get|describe)[A-Z_]/;

/** Algolia's, and Qdrant's. */
const OTHERS = /\/indexes\/[^/]+\/(queries|browse)$|\/points\/(scroll|count|recommend|(search|query)\/batch)$/;

/** A database's `/query` takes any statement. */
const WRITING_STATEMENT = /\b(insert|update|delete|merge|create|drop|alter|call|exec|execute|mutation)\b/i;

export const search: Dialect = {
  effect({ request, content }, path) {
    if (!MAY_ASK.test(path)) return undefined;
    const last = path.replace(/(\.(json|xml|php))?\/?$/, "").split("/").at(-1)!;
    if (last === "query") {
      const statement = `${content.text} ${[...request.query.values(), ...content.fields.values()].join(" ")}`;
      const isSeen = content.text !== "" || request.query.size > 0;
      return isSeen && !WRITING_STATEMENT.test(statement.replace(/\\[nrt]/g, " ")) ? "read" : undefined;
    }
    if (last === "upsert") return "repeatable";
    // With its question in the URL and no body, it has nothing to save.
    const isUnderSearch = path.includes("/search/") && request.query.has("q") && content.text === "";
    const reads = (isUnderSearch || ASKS.test(wordsOf(last))) && !ALSO_WRITES.test(wordsOf(last)) ||
      GETS.test(last) && effectOfName(last) === "read" || OTHERS.test(path);
    return reads ? "read" : undefined;
  },
};
