import { spawnSync } from "node:child_process";
import process from "node:process";

/** CI names a venv's, filled from requirements.txt. */
export const PYTHON = process.env.CHAOS_TEST_PYTHON ?? "python3";

/** The options of a test that needs these modules. */
export function withPython(...modules) {
  const isThere = (name) =>
    spawnSync(PYTHON, ["-c", `import importlib.util as u; assert u.find_spec("${name}")`]).status === 0;
  return { lacks: modules.filter((name) => !isThere(name)).map((name) => `Python's ${name}`) };
}
