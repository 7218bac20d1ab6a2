import type { Origin } from "../../base/origin.ts";
import type { ProjectFiles } from "./project_files.ts";
import type { Frame } from "../probes/protocol.ts";

const TEST_FOLDER = /(^|\/)(tests?|__tests__|testdata|e2e|spec)\//;
const TEST_FILE = /(^|\/)(conftest\.py|tests\.py|test_[^/]*\.py|[^/]*_test\.(py|go)|[^/]*\.(test|spec)\.[^/]*)$/;

const MAX_SITES = 32;

/** Whether a file of the project is a test's by its name alone. */
function isTestPath(path: string): boolean {
  return TEST_FOLDER.test(path) || TEST_FILE.test(path);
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
    if (testFiles && (testFiles.has(path) || isTestPath(path))) return { sites, testSite: site };
    if (site !== sites.at(-1) && sites.length < MAX_SITES) sites.push(site);
  }
  return { sites, testSite: null };
}
