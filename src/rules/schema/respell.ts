import * as z from "zod";
import { exactNumber } from "./exact_number.ts";
import { MAX_DEPTH, type Problem, show, TOO_DEEP, unknownName } from "./issue.ts";
import type { Path } from "../../base/shared/config_path.ts";
import { plain, readBoolean, READERS, readNumber, readText, Spelled } from "./spellings.ts";
import { fold } from "../../base/shared/fold.ts";

type Reader = (value: unknown, path: Path, problems: Problem[]) => unknown;

const readers = new WeakMap<z.core.$ZodType, Reader>();

/**
 * Rewrites a value from how people type it to how `schema` wants it: names in their one spelling, units as numbers,
 * short forms in full. Names that the schema lacks go to `problems`; all other judging is left to the schema.
 */
export function respell(schema: z.core.$ZodType, value: unknown, problems: Problem[]): unknown {
  return readerOf(schema)(value, [], problems);
}

export function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Spelled);
}

function readerOf(schema: z.core.$ZodType): Reader {
  let reader = readers.get(schema);
  if (!reader) readers.set(schema, reader = createReader(schema));
  return reader;
}

function createReader(schema: z.core.$ZodType): Reader {
  const meta = z.globalRegistry.get(schema) ?? {};
  const { def } = (schema as z.core.$ZodTypes)._zod;
  if ("innerType" in def) return readerOf(def.innerType);
  const byKind = READERS[String(meta["x-kind"])];
  switch (def.type) {
    case "object":
      return objectReader(def, meta);
    case "record":
      return recordReader(readerOf(def.valueType));
    case "array":
      return listReader(readerOf(def.element), meta["x-lone-map"] === true);
    case "pipe":
      return readerOf(def.in);
    case "union": {
      const map = def.options.find((option) => ["object", "record"].includes(option._zod.def.type));
      const other: Reader = byKind ?? (map?._zod.def.type === "record" ? readText : readData);
      return (value, path, problems) => {
        const read = other(value, path, problems);
        return map && isMap(read) ? readerOf(map)(value, path, problems) : read;
      };
    }
    case "enum": {
      const listed = Object.values(def.entries);
      const names = new Map<unknown, unknown>(listed.map((name) => [fold(String(name)), name]));
      if (meta["x-numbered"]) listed.forEach((name, place) => names.set(place, name));
      return (value) =>
        names.get(readNumber(value)) ?? (typeof value === "string" ? names.get(fold(value.trim())) : undefined) ??
          plain(value);
    }
    case "number":
      return byKind ?? ((value) => readNumber(value));
    case "boolean":
      return readBoolean;
    case "string":
      return byKind ?? readText;
    default:
      if (!meta["x-bare-text"]) return byKind ?? readData;
      return (value, path, problems) => value instanceof Spelled ? value.source : readData(value, path, problems);
  }
}

/** Reads the `x-shorthand` (the key that a bare value stands for), `x-noun` and `x-ignores` annotations. */
function objectReader({ shape, catchall }: z.core.$ZodObjectDef, meta: z.core.GlobalMeta): Reader {
  const known = Object.keys(shape);
  const names = new Map(known.map((name) => [fold(name), name]));
  const noun = String(meta["x-noun"] ?? "option");
  const ignored = meta["x-ignores"] ? new RegExp(String(meta["x-ignores"]), "i") : undefined;
  const shorthand = meta["x-shorthand"] as string | undefined;
  const open = catchall !== undefined && catchall._zod.def.type !== "never";
  return (value, path, problems) => {
    if (shorthand && value !== null && !isMap(value)) value = { [shorthand]: value };
    if (noun === "fault" && typeof value === "string") value = { [value]: null };
    if (!isMap(value)) return value === null ? {} : plain(value);
    const result: Record<string, unknown> = {};
    for (const key of Object.keys(value)) {
      const item = value[key];
      if (item === undefined || ignored?.test(key)) continue;
      const name = Object.hasOwn(shape, key) ? key : names.get(fold(key));
      if (name === undefined && open) result[key] = readData(item, [...path, key], problems);
      else if (name === undefined) problems.push({ path: [...path, key], message: unknownName(noun, key, known) });
      else if (Object.hasOwn(result, name)) {
        problems.push({
          path: [...path, key],
          message: `duplicate key: ${show(key)} is another spelling of "${name}"`,
        });
      } else result[name] = readerOf(shape[name])(item, [...path, name], problems);
    }
    return result;
  };
}

function recordReader(readItem: Reader): Reader {
  return (value, path, problems) => {
    if (!isMap(value)) return value === null ? {} : plain(value);
    if (Object.hasOwn(value, "__proto__")) problems.push({ path, message: `the key "__proto__" cannot be used here` });
    const result: Record<string, unknown> = {};
    for (const key of Object.keys(value)) {
      if (key !== "__proto__") result[key] = readItem(value[key], [...path, key], problems);
    }
    return result;
  };
}

/** A lone value is a list of one. A map is that only with `takesMap`, since it is more often a list whose dashes are missing. */
function listReader(readItem: Reader, takesMap: boolean): Reader {
  return (value, path, problems) => {
    if (isMap(value) && !takesMap) return value;
    const items = Array.isArray(value) ? value : value === null ? [] : [value];
    return items.map((item, i) => readItem(item, [...path, i], problems));
  };
}

/** The user's own data stays as written, or is refused where JSON could not carry it unchanged. */
function readData(value: unknown, path: Path, problems: Problem[]): unknown {
  const read = plain(value);
  // Once is enough, and going on through an object with cycles would take for ever.
  if (problems.at(-1)?.message === TOO_DEEP) return null;
  if (path.length > MAX_DEPTH) {
    problems.push({ path, message: TOO_DEEP });
    return null;
  }
  if (typeof read === "number") {
    const exact = exactNumber(read, value instanceof Spelled ? value.source : undefined);
    if (exact !== undefined) return exact;
    problems.push({ path, message: `${show(value)} cannot be sent exactly as a JSON number; put it in quotes` });
  }
  if (Array.isArray(read)) return read.map((item, i) => readData(item, [...path, i], problems));
  if (!isMap(read) || Object.getPrototypeOf(read) !== Object.prototype) return read;
  return Object.fromEntries(Object.entries(read).map(([key, item]) => [key, readData(item, [...path, key], problems)]));
}
