// What a name says of an operation. A write that is taken for a read would hide a double charge, so doubt makes a write.
import type { Effect } from "./dialect.ts";

const MAX_NAME = 200;

/** `countVotes` reads, while `countVote` and `pingUser` may well write. */
const READS = new RegExp(
  "^(batch |transact )?(get|list|describe|query|search|scan|fetch|find|read|lookup|retrieve|estimate)\\b|" +
    "^(ping|count( .*s)?)$",
);

/** `getOrCreate` and `findOneAndUpdate` go on to write. `findByNameAndAge` does not. */
const GOES_ON = new RegExp(
  "^(batch |transact )?\\w+ (or|and)\\b|\\b(or|and|then) (create|insert|add|append|update|upsert|modify|replace|set|" +
    "put|save|store|write|delete|remove|clear|reset|increment|incr|decrement|lock|claim|reserve|assign|consume|mark|" +
    "ack|send|charge|pay|book|apply|execute|run|start|close|cancel|archive|move)\\b",
);

/** `batchGetItem` and `batch_get_item` are both `batch get item`. */
export function wordsOf(name: string): string {
  return name.slice(0, MAX_NAME).replace(/(?<=[a-z])(?=[A-Z])|[-_]/g, " ").toLowerCase();
}

/** `GetItem`, `tools/list` and `eth_getBalance` read. `Listen` and `getOrCreate` do not. */
export function effectOfName(name: string): Effect {
  const own = name.slice(0, MAX_NAME).split(/[./:]/).at(-1)!;
  const reads = [own, own.replace(/^[a-z\d]+_(?=[a-z]+[A-Z])/, "")].map(wordsOf)
    .some((words) => READS.test(words) && !GOES_ON.test(words));
  return reads ? "read" : "write";
}

/** Gives the effect of the first of two patterns that a text matches, if any. */
export function effectBy(text: string, reads: RegExp, repeats: RegExp): Effect | undefined {
  return reads.test(text) ? "read" : repeats.test(text) ? "repeatable" : undefined;
}
