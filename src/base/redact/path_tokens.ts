/** A bot's number and key, or a long run of both cases in which digits come again and again. */
export const PATH_TOKEN =
  /\d{6,20}(?::|%3A)[\w-]{30,100}|(?=[\w-]{0,99}[A-Z])(?=[\w-]{0,99}[a-z])(?=(?:[A-Za-z_-]{0,30}\d+[A-Za-z]){3})(?<![\w-])[A-Za-z\d][\w-]{23,200}/g;

/** A dummy such as `password` or `testing` is also a word in paths and tests' names, which have to stay. */
export function isDistinctive(secret: string): boolean {
  return secret.length >= 20 || secret.length >= 8 && /\d/.test(secret);
}
