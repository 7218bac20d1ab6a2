import { formatPath, type Path } from "../../base/shared/config_path.ts";
import { ConfigError } from "../config/error.ts";
import type { AnswerOptions } from "../config/answer_keys.ts";
import { readRecording, UnfitRecording } from "../recording/read_file.ts";
import type { Recording } from "../recording/recording.ts";
import { Stubs } from "../stubs/stubs.ts";

/** What answers before a target, or in place of one. */
export interface Answers {
  readonly stubs?: Stubs;
  readonly recording?: Recording;
}

/** Throws `ConfigError` if the recording has gone bad since the config was validated. */
export function compileAnswers({ stubs, replay }: AnswerOptions, path: Path, since: number): Answers | undefined {
  if (stubs === undefined && replay === undefined) return undefined;
  try {
    return {
      stubs: stubs && new Stubs(stubs, path.join(" "), since),
      recording: replay === undefined ? undefined : readRecording(replay),
    };
  } catch (error) {
    if (!(error instanceof UnfitRecording)) throw error;
    throw new ConfigError([{ path: formatPath([...path, "replay"]), message: error.message }]);
  }
}
