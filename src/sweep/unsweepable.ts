/** The command cannot be swept as it is. The message says why, and what to do. */
export class Unsweepable extends Error {}
