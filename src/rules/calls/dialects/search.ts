// Searches and other questions that are sent by POST. Only the path's last segment counts: `/search/orders` may save one.
import type { Dialect } from "./dialect.ts";
import { effectOfName, wordsOf } from "./verbs.ts";

/** Words that are not also the name of a thing to create, as `list`, `scan` and `search-alerts` are. */
const ASKS = new RegExp(
  "^(?!.*\\bsaved?\\b)((\\w+ )*search|(search|find|lookup) by .*|find|lookup|autocomplete|suggest|geocode|" +
    "validate|preview|estimate|calculate|(batch |bulk |multi )?get)$",
);

/** `getUser` and `get_metadata`, but not a page's `get-started`. */
const GETS = /^(get|describe)[A-Z_]/;

/** Algolia's, and Qdrant's. */
const OTHERS = /\/indexes\/[^/]+\/(queries|browse)$|\/points\/(scroll|count|recommend|(search|query)\/batch)$/;

/** A database's `/query` takes any statement. */
const WRITING_STATEMENT = /\b(insert|update|delete|merge|create|drop|alter|call|exec|execute|mutation)\b/i;

export const search: Dialect = {
  effect({ request, content }, path) {
    const last = /([^/]*?)(\.(json|xml|php))?\/?$/.exec(path.slice(-100))![1];
    if (last === "query") {
      const statement = `${content.text} ${[...request.query.values(), ...content.fields.values()].join(" ")}`;
      const isSeen = content.text !== "" || request.query.size > 0;
      return isSeen && !WRITING_STATEMENT.test(statement.replace(/\\[nrt]/g, " ")) ? "read" : undefined;
    }
    if (last === "upsert") return "repeatable";
    const reads = ASKS.test(wordsOf(last)) && !/\b(and|or)\b/.test(wordsOf(last)) ||
      GETS.test(last) && effectOfName(last) === "read" || OTHERS.test(path);
    return reads ? "read" : undefined;
  },
};
