import { type Scenario, SUBJECT_ALONE } from "../lab.ts";
import { CLIENTS } from "../labelled/mutants.ts";
import { type Launch, scoreOf } from "../labelled/score.ts";
import { outputOf } from "../servers/child.ts";
import { denoCommand } from "../servers/commands.ts";
import { scratchFile } from "../servers/scratch.ts";
import { addRound, attempt, newTable } from "../table.ts";

const launch: Launch = (args, folder) => outputOf(["env", "-C", folder, ...denoCommand("src/main.ts"), ...args]);

export const sweepPrecision: Scenario = {
  name: "sweep-precision",
  title: "The sweep's precision and recall",
  ...SUBJECT_ALONE,
  async run(lab) {
    const method =
      "Each client in bench/labelled is swept whole, and each of its mutants in the tests that reach the " +
      "changed line, with every fault. Recall is the share of mutants that list a bug of their label's kind. Precision " +
      "is the share of all listed bugs that fit a label. The labels are model-labelled.";
    const table = newTable({
      id: "sweep-precision",
      title: "Correct clients, and mutants of one line",
      columns: { mutants: "Mutants", listed: "Bugs listed", precision: "Precision, %", recall: "Recall, %" },
    });
    // The probes' tests run the quick part of every client.
    for (const client of lab.size(CLIENTS, CLIENTS.filter(({ name }) => name === "python"))) {
      await attempt(table, client.name, async () => {
        const { mutants, found, listed, right, wrongs } = await scoreOf(
          client,
          launch,
          scratchFile("labelled"),
          lab.quick,
        );
        const [precision, recall] = [100 * right / listed, 100 * found / mutants];
        console.log(
          [`  ${client.name}: precision ${right} of ${listed}, recall ${found} of ${mutants}`, ...wrongs].join(
            "\n    ",
          ),
        );
        addRound(table, client.name, { mutants, listed, precision, recall });
      });
    }
    return { method, tables: [table] };
  },
};
