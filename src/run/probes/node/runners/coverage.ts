// A trial runs few tests: its coverage would replace the user's report, and fail their thresholds.
import { plan } from "../channel.ts";
import { onLoad } from "./patch.ts";
import { isTrial } from "./selection.ts";

const nothing = () => Promise.resolve();

/** nyc rewrites each file that it measures, with no source map, and so every line of a stack would be wrong. */
const NO_REWRITING = { hookRequire: false, hookRunInContext: false, hookRunInThisContext: false };

export function hookCoverageTools(): void {
  if (isTrial) silenceC8();
  if (isTrial || plan!.needsLines) switchOffNyc();
}

function silenceC8(): void {
  onLoad<object>(
    /\/c8\/lib\/commands\/report\.js$/,
    ({ exports }) => Object.assign(exports, { outputReport: nothing }),
  );
  onLoad<object>(
    /\/c8\/lib\/commands\/check-coverage\.js$/,
    ({ exports }) => Object.assign(exports, { handler: nothing }),
  );
}

function switchOffNyc(): void {
  onLoad<new (config: object) => object>(/\/nyc\/index\.js$/, (module) => {
    const methods = ["report", "checkCoverage", "reset", "addAllFiles", "writeCoverageFile", "writeProcessIndex"];
    Object.assign(module.exports.prototype, Object.fromEntries(methods.map((name) => [name, nothing])));
    module.exports = class extends module.exports {
      constructor(config: object) {
        // Its command hands this same object on to the processes that it starts.
        super(Object.assign(config, NO_REWRITING));
      }
    };
  });
}
