// https://docs.github.com/en/rest/using-the-rest-api/rate-limits-for-the-rest-api
import type { Answer, Asked, Dialect } from "./dialect.ts";
import { ifFetched, marked, withPause } from "./forms.ts";
import { effectBy } from "./verbs.ts";

const READS = /\/markdown(\/raw)?$|\/app\/installations\/\d+\/access_tokens$|\/releases\/generate-notes$/;

/** Each adds to a set, or makes a thing that is known by its name or its content. */
const REPEATS = /\/(labels|assignees|requested_reviewers|reactions|git\/(blobs|trees|refs))$/;

function isGitHub({ host, request: { headers } }: Asked): boolean {
  return /^(api|uploads)\.github\.com(:\d+)?$/.test(host) || headers.has("x-github-api-version") ||
    !!headers.get("accept")?.includes("application/vnd.github") ||
    /octokit|^PyGithub|^go-github/.test(headers.get("user-agent") ?? "");
}

const error = (status: number, words: string, page = ""): Answer => ({
  status,
  body: { message: marked(words), documentation_url: `https://docs.github.com/rest${page}`, status: String(status) },
});

export const github: Dialect = {
  effect(asked, path) {
    const effect = asked.request.method === "PATCH" ? "repeatable" : effectBy(path, READS, REPEATS);
    return effect && isGitHub(asked) ? effect : undefined;
  },
  failures: (sample) =>
    !isGitHub(sample) && !sample.answer.headers.has("x-github-media-type") ? undefined : {
      unavailable: error(503, "Service unavailable"),
      // Octokit knows this limit by its words, and go-github by the end of its link.
      throttle: withPause(error(
        403,
        "You have exceeded a secondary rate limit. Please wait a few minutes before you try again.",
        "/overview/rate-limits-for-the-rest-api#about-secondary-rate-limits",
      )),
      asksForPause: ["seconds"],
      unauthorized: error(401, "Bad credentials"),
      notFound: ifFetched(sample, error(404, "Not Found")),
    },
};
