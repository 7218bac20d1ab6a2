export type Environment = Record<string, string | undefined>;

/** Where a command's probes are. */
export interface ProbePlace {
  /** Holds the probes' files, under `python/`, `node/` and `go/`, and may be written to. */
  folder: string;
  /** The project's folder. */
  root: string;
  /** Takes a sentence for the user, such as why a probe stands aside. */
  note?(message: string): void;
}

/** Gives the variables that get one language's probe into a command's processes, on top of what `env` has them do. */
export type Language = (place: ProbePlace, env: Environment) => Record<string, string>;
