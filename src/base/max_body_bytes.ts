/** The most of one body that is captured, and the most that it is decompressed to. */
export const MAX_BODY_BYTES = 1024 * 1024;
