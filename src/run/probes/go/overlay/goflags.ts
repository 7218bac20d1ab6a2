const OVERLAY = /^--?overlay=/;

/** Go splits GOFLAGS at spaces, except within a flag that is all in quotes. */
export function readGoflags(text: string): { overlay?: string; others: string[] } {
  const flags = [...text.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map(([bare, double, single]) =>
    double ?? single ?? bare
  );
  return {
    overlay: flags.findLast((flag) => OVERLAY.test(flag))?.replace(OVERLAY, ""),
    others: flags.filter((flag) => !OVERLAY.test(flag)),
  };
}

export function writeGoflags(flags: string[]): string {
  return flags.map((flag) => !/\s/.test(flag) ? flag : flag.includes("'") ? `"${flag}"` : `'${flag}'`).join(" ");
}
