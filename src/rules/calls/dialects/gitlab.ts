// https://docs.gitlab.com/administration/settings/user_and_ip_rate_limits/#response-headers
import type { Asked, Dialect } from "./dialect.ts";
import { ifFetched, marked, withPause } from "./forms.ts";

const THROTTLED = { status: 429, body: marked("Retry later") };

function isGitLab({ host, request: { headers } }: Asked, path: string): boolean {
  return /\/api\/(v4\/|graphql$)/.test(path) &&
    (/\bgitlab\b/.test(`${host} ${headers.get("user-agent")}`) || headers.has("private-token") ||
      headers.has("job-token"));
}

export const gitlab: Dialect = {
  failures: (sample, path) =>
    !isGitLab(sample, path) ? undefined : {
      // Its own Go client reads only the time of the reset.
      throttle: (seconds) => ({ ...withPause(THROTTLED)(seconds), rateLimitResetMs: 1000 * seconds }),
      asksForPause: ["seconds"],
      unauthorized: { status: 401, body: { message: marked("401 Unauthorized") } },
      notFound: ifFetched(sample, { status: 404, body: { message: marked("404 Not Found") } }),
    },
};
