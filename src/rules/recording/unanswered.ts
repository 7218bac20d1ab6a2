import { redactUrl } from "../../base/redact/redact.ts";
import type { Question } from "./question.ts";
import type { Entry, Recording } from "./recording.ts";
import { redactedRequest } from "./redacted.ts";

/** The lines of a question's text, after its route. */
const PARTS = ["query", "operation or range", "body"];

/** No more of two texts is compared, to keep a miss cheap. */
const COMPARED = 2000;

/** Why a recording has no answer to a request in any of these forms. `flawed` is an entry that it fits. */
export function whyUnanswered(questions: readonly Question[], { entries }: Recording, flawed?: Entry): string {
  if (flawed) {
    const why = flawed.recorded.flaw ?? "it is a 304, which only a client with a cached copy can use";
    return `it is ${nameOf(flawed)}, which cannot be replayed: ${why}`;
  }
  let nearest: { entry: Entry; question: Question; score: number } | undefined;
  for (const question of questions) {
    for (const entry of entries) {
      const score = sharedStart(pathFirst(entry), pathFirst(question));
      if (score > (nearest?.score ?? -1)) nearest = { entry, question, score };
    }
  }
  if (!nearest) return "it is empty";
  return `the nearest is ${nameOf(nearest.entry)}, which has another ${differenceOf(nearest.entry, nearest.question)}`;
}

function nameOf({ number, host, recorded: { request } }: Entry): string {
  const { method, url } = redactedRequest({ ...request, body: new Uint8Array() });
  return `entry ${number}, ${method} ${host}${redactUrl(url).slice(0, 200)}`;
}

/** A path says more of which request was meant than a method does. */
function pathFirst({ route, text }: Entry | Question): string {
  return `${route.slice(route.indexOf(" "))} ${text.slice(0, COMPARED)}`;
}

function sharedStart(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

function differenceOf(entry: Entry, { route, text }: Question): string {
  if (entry.route !== route) return entry.route.split(" ")[1] === route.split(" ")[1] ? "method" : "path";
  if (entry.text === text) return "host";
  const line = text.slice(0, sharedStart(entry.text, text)).split("\n", PARTS.length + 1).length - 1;
  return PARTS[Math.max(0, line - 1)];
}
