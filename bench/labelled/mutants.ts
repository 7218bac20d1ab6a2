// Correct clients, and changes of one line that each give one a bug. The labels are model-labelled.
import process from "node:process";
import type { Kind } from "../../src/sweep/kinds.ts";

export interface Mutant {
  name: string;
  /** The kinds that describe its bug rightly. */
  kinds: Kind[];
  /** Text that the client has once, and what takes its place. */
  change: [from: string, to: string];
  /** The tests that reach the change. */
  tests: string[];
  /** For a quick run, which has only the mutants that name these: the faults that show it. */
  quickFaults?: string;
}

export interface Client {
  /** Its folder here. */
  name: string;
  file: string;
  command: string[];
  idOf(test: string): string;
  mutants: Mutant[];
}

const mutant = (name: string, kinds: Kind[], tests: string, from: string, to: string, quickFaults?: string): Mutant => (
  { name, kinds, tests: tests.split(" "), change: [from, to], quickFaults }
);

export const CLIENTS: Client[] = [{
  name: "javascript",
  file: "shop.mjs",
  command: ["node", "--test"],
  idOf: (test) => `shop.test.mjs > ${test}`,
  mutants: [
    mutant(
      "a key for each attempt",
      ["duplicate-write"],
      "checkout",
      '": key }',
      '": crypto.randomUUID() }',
      "lost-answer",
    ),
    mutant(
      "the whole checkout again, without end",
      ["duplicate-write", "hang"],
      "checkout",
      "get(`/receipts/${id}`)",
      "once(`/receipts/${id}`).catch(() => sleep(3100).then(() => checkout(cents)))",
    ),
    mutant("no timeout", ["hang"], "keys", ", signal: abort.signal", ""),
    mutant("a timeout for the head only", ["hang"], "keys", "return await read(", "return read("),
    mutant("no end to the retries", ["hang"], "keys", "attempt === ATTEMPTS || ", ""),
    mutant("twelve attempts", ["too-many-attempts"], "keys", "ATTEMPTS = 5", "ATTEMPTS = 12"),
    mutant("no pause", ["no-backoff"], "keys", "waitMs || 80", "waitMs || 0"),
    mutant("no Retry-After", ["ignored-retry-after"], "keys", "error.waitMs || 80", "80"),
    mutant("no dates in Retry-After", ["ignored-retry-after"], "keys", " || Date.parse(after) - Date.now()", ""),
    mutant("a rejection that is kept", ["no-recovery"], "keys", "keys = undefined;", "", "outage"),
    mutant(
      "a failed page ends the list",
      ["wrong-result"],
      "items",
      "${next}`)",
      "${next}`).catch(() => ({ items: [] }))",
    ),
    mutant(
      "a door that fails open",
      ["wrong-result"],
      "manager guest",
      "!permission ? 503",
      "!permission ? 200",
      "outage",
    ),
    mutant(
      "half a stream for the whole",
      ["wrong-result"],
      "reply",
      'events.at(-1) !== "[DONE]"',
      "events.length === 0",
    ),
    mutant("rows that are used up", ["changed-retry"], "publish", "rows.slice()", "rows.splice(0)"),
    mutant(
      "a swallowed order",
      ["lost-write"],
      "order",
      '"/orders", posting({ sku }))',
      '"/orders", posting({ sku })).catch(() => {})',
    ),
    mutant(
      "a promise with no handler",
      ["crash"],
      "order",
      "posting({ sku })).catch(() => {})",
      "posting({ sku }))",
      "reset",
    ),
    mutant("errors that go unread", ["crash"], "cart", "if (errors) throw", "if (!errors && !data) throw"),
  ],
}, {
  name: "python",
  file: "shop.py",
  command: [process.env.CHAOS_TEST_PYTHON ?? "python3", "-m", "unittest"],
  idOf: (test) => `test_shop.py::Shop::test_${test}`,
  mutants: [
    mutant("an order that is retried", ["duplicate-write"], "restock", 'send("/orders"', 'retried("/orders"'),
    mutant("no timeout", ["hang"], "count", ", timeout=1", ""),
    mutant("a date read as a number", ["crash"], "recipients", "if after and not after.isdigit():", "if False:"),
    mutant("nobody blocked", ["wrong-result"], "recipients", "return None", "blocked = []", "outage"),
    mutant("a name that is never set", ["crash"], "recipients", "return None", "pass"),
    mutant("a lock that is kept", ["no-recovery"], "count", "except BaseException:", "except ZeroDivisionError:"),
    mutant(
      "a mail lost in silence",
      ["lost-write"],
      "welcome",
      'logging.getLogger("shop").warning("no mail for %s", name)',
      "pass",
      "reset",
    ),
  ],
}, {
  name: "go",
  file: "shop.go",
  command: ["go", "test", "./..."],
  idOf: (test) => `shop_test.go > Test${test}`,
  mutants: [
    mutant("no timeout", ["hang"], "Recipients", "Timeout: time.Second", "Timeout: 0 * time.Second"),
    mutant(
      "nobody blocked",
      ["wrong-result"],
      "Recipients",
      'return nil, fmt.Errorf("reading the blocked users: %w", err)',
      "return names, nil",
    ),
    mutant("a status that goes unread", ["crash"], "Key", "!= http.StatusOK", "== http.StatusTeapot", "error"),
    mutant("a lock that is kept", ["no-recovery"], "Key", "\t\tdefer lock.Unlock()\n", "", "reset"),
  ],
}];
