// What to tell the owner of a command whose traffic did not come, or went elsewhere.
import type { Config } from "../rules/config/schema.ts";
import { hasAnswers } from "../rules/config/answer_keys.ts";
import { interceptedHosts, servicesWithPorts } from "../rules/config/service_list.ts";
import { variableOf } from "../rules/config/service_schema.ts";
import { isLoopback } from "../net/http/loopback.ts";
import { parseHostPattern } from "../rules/schema/host_pattern.ts";
import type { ProbeReport } from "./probes/report.ts";
import { usersShell } from "./shell.ts";
import { DEMO } from "../net/http/target.ts";

const SHOWN = 20;

const OWN_STEP =
  "Some clients have no probe and ignore the proxy variables, or are started without ours, and need a step " +
  "of their own: any browser but the Chromium that Playwright Test launches, a Go program that was built before, and " +
  "anything under tox or in a container. docs/clients.md has each step.";

const DISCOVERED =
  "It made no call to a server on this machine that a probe saw. Python, JavaScript and Go have probes; " +
  "under tox or in a container they need a step from docs/clients.md.";

const DENO = "Deno's probe needs the env, read, write and net permissions, as with -A.";

const MOCKED = 'A mock of the client or the SDK itself, as by patch("requests.get") or vi.mock("axios"), leaves no ' +
  "call to fault. Mock the HTTP beneath it, with a library that docs/probes.md names, or use the tests that call a server.";

/** For a command that sent nothing at all. */
export function noTraffic(config: Config): string {
  const variables = servicesWithPorts(config).map(([name, options]) => variableOf(name, options));
  const hosts = interceptedHosts(config);
  return [
    "The command sent nothing through the proxy.",
    config.discover && DISCOVERED,
    hosts.length > 0 && `It made no call to ${hosts.join(" or ")} that the proxy saw. ${OWN_STEP}`,
    hosts.some((host) => isLoopback(parseHostPattern(host).hostname)) &&
    "And localhost, 127.0.0.1 and [::1] are three hosts here, so name the one that it calls.",
    (config.discover || hosts.length > 0) && DENO,
    variables.length > 0 &&
    `Have it take its services' base URLs from ${variables.join(", ")}, or name the variables ` +
      "that it already reads with each service's env.",
    (config.target !== undefined || hasAnswers(config)) && !(config.discover && config.target === DEMO) &&
    "Have it use the environment variable CHAOS_URL as its API's base URL, or hand that " +
      `on under the name that it already reads:\n  -- ${usersShell().example}`,
    config.services === undefined &&
    `\nIf it ${
      config.discover ? "calls a host elsewhere, name that" : "cannot be given a URL, name the host that it calls"
    }: --intercept HOST`,
    !config.discover && "\nIf its tests start their own servers, put discover: true in the config.",
    `\n${MOCKED}`,
  ].filter(Boolean).join(" ").replaceAll(" \n", "\n");
}

/** One line for each service that got no request, and so was not tested. */
export function idleServices({ services = {} }: Config, called: ReadonlySet<string | null>): string[] {
  return Object.entries(services).filter(([name]) => !called.has(name)).map(([name, options]) => {
    const remedy = options.host === undefined
      ? `have the client use ${variableOf(name, options)}`
      : `if the command calls it, that reaches the real ${options.host}, and its client needs a step from docs/clients.md`;
    return `the service ${name} got no request; ${remedy}`;
  });
}

/** What the command's clients did besides sending the traffic that was judged. */
export function clientNotes({ notices, otherHosts }: { notices: string[]; otherHosts: string[] }): string[] {
  return [...notices.map(asSentence), ...otherHostLines(otherHosts)];
}

/** What the probes had to say, and the calls that they saw go round the proxy. */
export function probeNotes({ notes, unswept }: ProbeReport): string[] {
  // A path may hold a token, and the site tells the call as well.
  const all = new Set(
    unswept.map(({ what, why, site }) =>
      `  ${what.replace(/(?<=:\/\/[^/]+)\/.*/, "")}${site ? `, at ${site}` : ""}: ${why}`
    ),
  );
  const lines = [...[...all].slice(0, SHOWN), ...all.size > SHOWN ? [`  and ${all.size - SHOWN} more`] : []];
  return [
    ...notes,
    ...lines.length > 0 ? ["These did not come through the proxy, and so met no fault:", ...lines] : [],
  ];
}

/** One line for each test that was asked for, and did not run. */
export function unrunTests(ids: readonly string[], { runners, tests }: ProbeReport): string[] {
  return ids.flatMap((id) => {
    const result = tests.find((test) => test.id === id)?.result;
    if (result !== undefined) return result === "skipped" ? `The test ${id} was skipped.` : [];
    const why = runners.length === 0
      ? "no test runner that has a probe was seen; docs/probes.md lists them"
      : "check the id against a report's; it starts with its file's path from this folder";
    return `No test ${id} ran: ${why}.`;
  });
}

export function asSentence(text: string): string {
  return `${text[0].toUpperCase()}${text.slice(1)}.`;
}

function otherHostLines(hosts: readonly string[]): string[] {
  if (hosts.length === 0) return [];
  const more = hosts.length > SHOWN ? `, and ${hosts.length - SHOWN} more` : "";
  return [`Other hosts met no fault; --intercept HOST tests one: ${hosts.slice(0, SHOWN).join(", ")}${more}`];
}
