// What AWS's actions do when they are repeated. Its services name them alike.
import { valueAt } from "../../../../base/json/pointer.ts";
import type { Content } from "../../content.ts";
import type { Effect, RequestHead } from "../dialect.ts";
import { effectBy, effectOfName } from "../verbs.ts";

/** Beside the usual verbs: requests for tokens and keys, and work on what is sent. */
const READS = new RegExp(
  "^((Admin|Batch)?(Get|List|Describe|Detect)(?!(Or|And)[A-Z])[A-Z]|(Filter|Head|Select|Validate)[A-Z]|AssumeRole|" +
    "(Admin)?InitiateAuth$|(En|De|ReEn)crypt$|Generate(DataKey|Random|Mac)|Sign$|Verify(Mac)?$|TranslateText$)",
);

/** These set or remove a thing that the request names. */
const REPEATS = new RegExp(
  "^((Admin|Batch)?(Put|Delete|Set|Update|Modify|Tag|Untag|Attach|Detach|Enable|Disable|Deregister|Stop|Terminate|" +
    "Cancel|Purge)[A-Z]|BatchWriteItem$|ReceiveMessage$|ChangeMessageVisibility|(Subscribe|Unsubscribe)$|" +
    "Create(Topic|Secret|Tags)$)",
);

/** These are named like those, or like a create under a unique name, but each call adds one more. */
const ADDS = /^Put\w*(Records?|RecordBatch|Events|MetricData|Segments)$|^Create(Backup|IdentityPool)$/;

/** Arithmetic, a longer list, or the action `ADD`. Names and values are placeholders, and cannot hold these. */
const ACCUMULATES = /[+-]|\blist_append\b|(?<![#:\w.])add\s/i;

/** `given` are the names of its parameters. */
export function effectOfAction(name: string, content: Content, given: readonly string[]): Effect {
  if (name === "UpdateItem") return onlySets(content.json) ? "repeatable" : "write";
  if (name === "ExecuteStatement") return /^\s*select\b/i.test(content.valuesOf("Statement")[0]) ? "read" : "write";
  if (ADDS.test(name)) return "write";
  // `CreateTable` with a `TableName`: a second one is refused, or gives the first.
  const ownName = name.startsWith("Create") && `${name.slice("Create".length)}name`.toLowerCase();
  if (given.some((parameter) => parameter.toLowerCase() === ownName)) return "repeatable";
  return effectBy(name, READS, REPEATS) ?? effectOfName(name);
}

/** Of a POST or a PATCH. */
export function effectOfRest(service: string, { query }: RequestHead, path: string): Effect | undefined {
  if (service === "s3") {
    // An upload that is begun twice leaves an empty one behind, and no second object.
    const repeats = ["delete", "uploads", "uploadId", "restore"].some((name) => query.has(name));
    return query.has("select") ? "read" : repeats ? "repeatable" : undefined;
  }
  const asksAModel = /^\/model\/.+\/(invoke|invoke-with-response-stream|converse(-stream)?|count-tokens)$/.test(path);
  return asksAModel ? "read" : undefined;
}

function onlySets(update: unknown): boolean {
  if (update === undefined) return false;
  const older = Object.values(valueAt(update, "AttributeUpdates") ?? {});
  return !ACCUMULATES.test(String(valueAt(update, "UpdateExpression") ?? "")) &&
    older.every((change) => valueAt(change, "Action") !== "ADD");
}
