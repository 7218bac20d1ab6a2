// `stubs` and `replay`, which a config and each of its services may have.
import * as z from "zod";
import type { Path } from "../../base/shared/config_path.ts";
import { readRecording, UnfitRecording } from "../recording/read_file.ts";
import type { Problem } from "../schema/issue.ts";
import { stubsSchema } from "../stubs/schema.ts";

const A_FILE = "expected the path of a HAR file, such as api.har";

export const answerKeys = {
  stubs: stubsSchema.optional().describe("Answers by route, in place of an upstream's. A list is given in turn"),
  replay: z.string(A_FILE).min(1, A_FILE).optional()
    .describe("A HAR file that answers what no stub does. A `target` beside it gets what the file lacks"),
};

export type AnswerOptions = z.output<z.ZodObject<typeof answerKeys>>;

interface Owners extends AnswerOptions {
  services?: Record<string, AnswerOptions>;
}

export function hasAnswers({ stubs, replay }: { stubs?: unknown; replay?: unknown }): boolean {
  return stubs !== undefined || replay !== undefined;
}

export function listRecordings(config: Owners): { path: Path; file: string }[] {
  return [
    { path: ["replay"], file: config.replay },
    ...Object.entries(config.services ?? {}).map(([name, own]) => ({
      path: ["services", name, "replay"],
      file: own.replay,
    })),
  ].flatMap(({ path, file }) => file === undefined ? [] : { path, file });
}

export function unfitRecordings(config: Owners): Problem[] {
  return listRecordings(config).flatMap(({ path, file }) => {
    try {
      readRecording(file);
      return [];
    } catch (error) {
      if (!(error instanceof UnfitRecording)) throw error;
      return { path, message: error.message };
    }
  });
}
