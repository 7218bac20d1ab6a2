/** The command line or the environment is wrong. The message has the remedy. */
export class UsageError extends Error {}
