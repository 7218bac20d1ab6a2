import type { Node, Program } from "acorn";
import packages from "../../../base/packages.cts";

const OPTIONS = { ecmaVersion: "latest", allowReturnOutsideFunction: true, allowAwaitOutsideFunction: true } as const;

/**
 * Rewrites a script that ends in a function as statements that return it; gives `undefined` for a bare function body.
 * Taking one for the other would run a script that never does anything, so this goes by the syntax tree.
 */
export function asFunctionFactory(source: string): string | undefined {
  const statements = statementsOf(source);
  // A function with no name is no statement, until it is given one.
  if (!statements) return statementsOf(`const script =\n${source}`) && `const script =\n${source}\nreturn script;`;
  const last = statements.at(-1);
  const isFactory = last?.type === "FunctionDeclaration"
    ? statements.length === 1
    : last?.type === "ExpressionStatement" && givesFunction(last.expression, statements.length === 1);
  return isFactory ? `${source.slice(0, last!.start)};return ${source.slice(last!.start)}` : undefined;
}

function statementsOf(source: string): Program["body"] | undefined {
  const { parse } = packages.acorn();
  try {
    return parse(source, OPTIONS).body.filter(({ type }) => type !== "EmptyStatement");
  } catch {
    return undefined;
  }
}

/** A function that is called on the spot, and is all that there is, is taken to make the script. */
function givesFunction(node: Node & { expressions?: Node[]; callee?: Node }, standsAlone: boolean): boolean {
  if (node.type === "SequenceExpression") return givesFunction(node.expressions!.at(-1)!, false);
  if (node.type === "CallExpression") return standsAlone && givesFunction(node.callee!, false);
  return node.type === "ArrowFunctionExpression" || node.type === "FunctionExpression";
}
