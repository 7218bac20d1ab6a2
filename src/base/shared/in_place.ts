// How an answer that was given in an upstream's place shows.

/** Its value is `stub` or `recording`. */
export const SOURCE_HEADER = "x-chaos-source";

/** Stands for the target of stubs or a recording that have none. Nothing is sent there. */
export const NO_TARGET_HOST = "no-target.invalid";
