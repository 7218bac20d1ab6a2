// The browsers that have no DevTools pipe to sit on. Their pages' calls pass unseen, so the user is told.
import { emit } from "../channel.ts";
import { announced, hasMethods } from "../runners/patch.ts";

/** By an argument that Playwright starts each with. */
const STARTED: readonly [RegExp, string][] = [
  [
    /^(-juggler-pipe|--inspector-pipe)$/,
    "Only Chromium is followed, so the calls of pages in Firefox and WebKit are not seen.",
  ],
  [
    /^--remote-debugging-port=/,
    "A browser that is driven through a debugging port, as Electron is, is not followed, so its pages' calls are not seen.",
  ],
];

const CONNECTED =
  "A browser that Playwright connects to, as with connectOptions, is not followed, so its pages' calls " +
  "are not seen. Have Playwright launch Chromium itself.";

/** `args` are those of a process that is started with no such pipe. */
export function noteIfBrowser(args: readonly string[]): void {
  const message = STARTED.find(([sign]) => args.some((arg) => sign.test(arg)))?.[1];
  if (message) emit({ type: "note", message });
}

/** `browserType` is any of the three, since they share their class. */
export function noteConnecting(browserType: object | undefined): void {
  const prototype = Object.getPrototypeOf(browserType ?? {});
  for (const name of ["connect", "connectOverCDP"].filter((name) => hasMethods(prototype, name))) {
    prototype[name] = announced(prototype[name], () => emit({ type: "note", message: CONNECTED }));
  }
}
