import { realpathSync } from "node:fs";
import { relative } from "node:path";
import { plan } from "../channel.ts";

export const SEPARATOR = " > ";

/** The longest that a timer can wait. */
export const NO_LIMIT_MS = 2 ** 31 - 1;

/** Whether only some tests run. */
export const isSelecting: boolean = plan?.tests !== undefined;

/** Whether this is other than the user's own run, so that it must leave no snapshot, report or cache behind. */
export const isTrial: boolean = isSelecting || plan?.liftLimits === true;

function real(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    // A runner's virtual file.
    return path;
  }
}

const fileIds = new Map<string, string>();

/** What the ids of a file's tests start with. Runners differ in whether they resolve links. */
export function idOfFile(file: string): string {
  if (!fileIds.has(file)) fileIds.set(file, relative(real(plan!.root), real(file)).replaceAll("\\", "/"));
  return fileIds.get(file)!;
}

/** Gives each test or suite its id. It must see them all, selected or not, in the order that they are declared. */
export function createNamer(): (parentId: string, name: string) => string {
  const counts = new Map<string, number>();
  return (parentId, name) => {
    const plain = parentId + SEPARATOR + name;
    let [id, count] = [plain, counts.get(plain) ?? 1];
    while (counts.has(id)) id = `${plain} #${++count}`;
    counts.set(id, 1).set(plain, count);
    return id;
  };
}

const selected = new Set(plan?.tests?.map(({ id }) => id));
const above = new Set([...selected].flatMap(ancestorsOf));

function ancestorsOf(id: string): string[] {
  return id.split(SEPARATOR).map((_, depth, parts) => parts.slice(0, depth).join(SEPARATOR)).slice(1);
}

/** Whether the file, suite or test with this id is selected, holds one that is, or lies within one. */
export function isWanted(id: string): boolean {
  return !isSelecting || selected.has(id) || above.has(id) || ancestorsOf(id).some((outer) => selected.has(outer));
}

/** One item for each time that a test is to run again, after its first. */
export function repeatsOf(id: string): null[] {
  return Array(id === plan!.tests?.at(-1)?.id ? (plan!.repeat ?? 1) - 1 : 0).fill(null);
}

export function isFileWanted(file: string): boolean {
  return !isSelecting || isWanted(idOfFile(file));
}

/** A file may run in several of a runner's projects, and its tests count once for each. */
export function idInProject(file: string, project: string | undefined): string {
  return project ? `${idOfFile(file)}${SEPARATOR}[${project}]` : idOfFile(file);
}
