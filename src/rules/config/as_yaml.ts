import { parseDocument, visit } from "yaml";

/** Rewriting more than this would hold up traffic, and JSON is valid YAML as it stands. */
const REWRITE_LIMIT = 32 * 1024;

/** A config's text for people to read. YAML stays as written; JSON, often one long line, is laid out as YAML. */
export function asYaml(text: string): string {
  if (!/^\s*\{\s*["}]/.test(text) || text.length > REWRITE_LIMIT) return text;
  const doc = parseDocument(text, { uniqueKeys: false, intAsBigInt: true });
  if (doc.errors.length > 0) return text;
  visit(doc, {
    Collection: (_, node) => void (node.flow = node.items.length === 0),
    // A plain << would turn into a merge key.
    Scalar: (_, node) => void (node.value !== "<<" && delete node.type),
  });
  return doc.toString({ lineWidth: 0 });
}
