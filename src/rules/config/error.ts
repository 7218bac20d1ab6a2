export const MAX_CONFIG_BYTES = 1024 * 1024;

/** Beyond this many, more problems only bury the first ones. */
export const MAX_ISSUES = 200;

export interface Place {
  line: number;
  column: number;
}

export interface Issue extends Partial<Place> {
  /** Such as `global[0].latency`; empty for the config as a whole. */
  path: string;
  message: string;
}

/** A config was refused. The message lists every issue, one a line. */
export class ConfigError extends Error {
  override readonly name = "ConfigError";
  readonly issues: Issue[];

  constructor(issues: Issue[]) {
    super(issues.map(formatIssue).join("\n"));
    this.issues = issues;
  }

  static of(message: string, place?: Place): ConfigError {
    return new ConfigError([{ path: "", message, ...place }]);
  }

  static tooLarge(how = "", place?: Place): ConfigError {
    return ConfigError.of(`the config is too large: the limit is 1 MiB${how}`, place);
  }
}

export function formatIssue({ path, message, line, column }: Issue): string {
  return [line !== undefined && `line ${line}, column ${column}`, path, message].filter(Boolean).join(": ");
}
