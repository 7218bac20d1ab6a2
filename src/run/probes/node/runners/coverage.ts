// A trial runs few tests: its coverage would replace the user's report, and fail their thresholds.
import { onLoad } from "./patch.ts";
import { isTrial } from "./selection.ts";

const nothing = () => Promise.resolve();

export function hookCoverageTools(): void {
  if (!isTrial) return;
  onLoad<object>(
    /\/c8\/lib\/commands\/report\.js$/,
    ({ exports }) => Object.assign(exports, { outputReport: nothing }),
  );
  onLoad<object>(
    /\/c8\/lib\/commands\/check-coverage\.js$/,
    ({ exports }) => Object.assign(exports, { handler: nothing }),
  );
  onLoad<{ prototype: object }>(/\/nyc\/index\.js$/, ({ exports }) => {
    const methods = ["report", "checkCoverage", "reset", "addAllFiles", "writeCoverageFile", "writeProcessIndex"];
    Object.assign(exports.prototype, Object.fromEntries(methods.map((name) => [name, nothing])));
  });
}
