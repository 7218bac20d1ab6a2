import type { Origin } from "../../base/origin.ts";
import type { ProjectFiles } from "./project_files.ts";
import type { Frame } from "../probes/protocol.ts";

const TEST_FOLDER = /(^|\/)(tests?|__tests__|testdata|e2e|spec)\//;
const TEST_FILE = /(^|\/)(conftest\.py|tests\.py|test_[^/]*\.py|[^/]*_test\.(py|go)|[^/]*\.(test|spec)\.[^/]*)$/;

const MAX_SITES = 32;

function isTests(path: string, testFiles: ReadonlySet<string>): boolean {
  return testFiles.has(path) || TEST_FOLDER.test(path) || TEST_FILE.test(path);
}

/** A line that calls an HTTP client's own function. */
const CALLS_CLIENT = /(?<![\w.])(https?\.(request|get)|fetch|(requests|httpx)\.[a-z]+)\(|\burlopen\(/;

/** A call's stack, less a function that a test has wrapped around the app's client. */
export function withoutWrapper(
  frames: readonly Frame[],
  project: ProjectFiles,
  testFiles: ReadonlySet<string>,
): readonly Frame[] {
  const own = frames.filter(({ file }) => project.pathOf(file) !== undefined);
  const at = own.findIndex(({ file }) => !isTests(project.pathOf(file)!, testFiles));
  return at > 0 && CALLS_CLIENT.test(project.lineAt(own[at])) ? own.slice(at) : frames;
}

/**
 * The project's lines in a stack. What lies outside the innermost test's frame has only run the test, as `manage.py` does,
 * or has called it back. `testFiles` are those that tests were reported in, and absent if no runner is at work.
 */
export function sitesOf(
  frames: readonly Frame[],
  project: ProjectFiles,
  testFiles: ReadonlySet<string> | undefined,
): Pick<Origin, "sites" | "testSite"> {
  const sites: string[] = [];
  for (const { file, line } of frames) {
    const path = project.pathOf(file);
    if (path === undefined) continue;
    const site = `${path}:${line}`;
    if (testFiles && isTests(path, testFiles)) return { sites, testSite: site };
    if (site !== sites.at(-1) && sites.length < MAX_SITES) sites.push(site);
  }
  return { sites, testSite: null };
}
