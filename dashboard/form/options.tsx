// Controls made from a JSON Schema. No fault is known here by name.
import type { VNode } from "preact";
import { useId, useState } from "preact/hooks";
import { outside, type Problem, under } from "../config/issues.ts";
import { entrySchema, objectForm, type Schema } from "../config/schema.ts";
import { asList, isValues, sameName, withMember } from "../config/values.ts";
import { inWords } from "../parts/format.ts";
import { Field, Hint, Problems, type Wiring } from "./field.tsx";
import { AddRow, RemoveRow, repeatedName, type Row, rowsOf } from "./rows.tsx";
import { fromText, isMultiline, toText } from "./text.ts";

interface Props {
  schema: Schema;
  value: unknown;
  problems: Problem[];
  /** Folds away nested options that are not set. */
  folds?: boolean;
  onChange(value: unknown): void;
}

type NamedProps = Props & { label: string; required?: boolean };

const EXAMPLES: Record<string, string> = {
  time: "such as 200ms or 1.5s",
  probability: "such as 10%",
  size: "such as 512 or 50kb",
  url: "such as http://localhost:4000",
  method: "such as POST, PUT",
  data: "text or JSON",
  lines: "value",
};

/** A field for each option. It gives `undefined` when all are empty. */
export function Options({ schema, value, problems, folds, onChange }: Props): VNode {
  const form = objectForm(schema);
  if (!form) return <Single label="Options, as JSON" {...{ schema, value, problems, onChange }} />;
  const values = isValues(value) ? value : {};
  const strays = Object.keys(values).filter((key) => !Object.hasOwn(form.properties!, key));
  // Small fields come first, so that they share rows.
  const fields = [...Object.entries(form.properties!), ...strays.map((key): [string, Schema] => [key, {}])]
    .sort(([, a], [, b]) => Number(isMultiline(a)) - Number(isMultiline(b)));
  const set = (key: string, item: unknown): void => {
    const next = withMember(values, key, item);
    onChange(Object.keys(next).length > 0 ? next : undefined);
  };
  return (
    <>
      <Problems problems={outside(problems, [...Object.keys(form.properties!), ...strays])} named />
      <div class="fields">
        {fields.map(([key, inner]) => (
          <Option
            key={key}
            label={inWords(key)}
            required={form.required?.includes(key)}
            schema={inner}
            value={values[key]}
            problems={under(problems, key)}
            folds={folds}
            onChange={(item) => set(key, item)}
          />
        ))}
      </div>
    </>
  );
}

export function Option(props: NamedProps): VNode {
  if (objectForm(props.schema)) return <Group {...props} />;
  if (entrySchema(props.schema)) return <Entries {...props} />;
  return isValues(props.schema.additionalProperties) ? <Pairs {...props} /> : <Single {...props} />;
}

function Single({ label, required, schema, value, problems, onChange }: NamedProps): VNode {
  const choices = schema.enum ?? (schema.type === "boolean" ? [true, false] : undefined);
  const control = (wiring: Wiring): VNode => {
    if (!choices) return <Typed {...{ schema, value, onChange }} wiring={wiring} />;
    const chosen = choices.findIndex((choice) => sameName(String(choice), String(value ?? schema.default)));
    const pick = (choice: unknown): void => onChange(choice === schema.default ? undefined : choice);
    return (
      <select {...wiring} value={chosen} onChange={(event) => pick(choices[Number(event.currentTarget.value)])}>
        {(schema.default === undefined || chosen === -1) && (
          <option value={-1}>{chosen === -1 && value ? String(value) : "not set"}</option>
        )}
        {choices.map((choice, i) => <option key={i} value={i}>{String(choice)}</option>)}
      </select>
    );
  };
  return <Field {...{ label, required, problems, control }} hint={schema.description} wide={isMultiline(schema)} />;
}

/** It holds the text itself, since half-typed input such as `1.` or `a, ` does not survive being read and printed. */
function Typed({ schema, value, onChange, wiring }: Omit<Props, "problems"> & { wiring: object }): VNode {
  const [text, setText] = useState(() => toText(schema, value));
  const listId = useId();
  // In a list, a choice goes after those that are already there.
  const choices = schema["x-choices"]?.map((choice) => (/^.*,\s*/.exec(text)?.[0] ?? "") + choice);
  const kind = (schema.items ?? schema)["x-kind"] ?? "";
  const example = schema.examples && `such as ${toText(schema, schema.examples[0])}`;
  const shared = {
    ...wiring,
    value: text,
    spellcheck: false,
    placeholder: schema.default !== undefined
      ? toText(schema, schema.default)
      : example ?? EXAMPLES[kind] ?? (schema.type === "array" ? "with commas between" : undefined),
    onInput({ currentTarget }: { currentTarget: { value: string } }): void {
      setText(currentTarget.value);
      onChange(fromText(schema, currentTarget.value));
    },
  };
  if (isMultiline(schema)) {
    return (
      <textarea
        {...shared}
        class="mono"
        rows={Math.min(8, Math.max(kind === "script" ? 3 : 1, text.split("\n").length))}
      />
    );
  }
  const unit = /^[\d.]+$/.test(text.trim() || String(schema.default)) && { time: "ms", size: "bytes" }[kind];
  return (
    <div class="with-unit">
      <input {...shared} list={choices && listId} autocomplete="off" autocapitalize="off" />
      {choices && <datalist id={listId}>{choices.map((choice) => <option key={choice} value={choice} />)}</datalist>}
      {unit && <span>{unit}</span>}
    </div>
  );
}

/** Nested options, or the script that may stand in their place. */
function Group({ label, schema, value, problems, folds, onChange }: NamedProps): VNode {
  const [isFolded, setFolded] = useState(folds && value === undefined);
  const other = schema.anyOf?.find((form) => form !== objectForm(schema));
  const [usesOther, setUsesOther] = useState(value !== undefined && !isValues(value));
  const otherName = other?.["x-kind"] ?? "value";
  const swap = (): void => {
    setUsesOther(!usesOther);
    onChange(undefined);
  };
  if (isFolded) {
    return <button type="button" class="link wide" onClick={() => setFolded(false)}>{label} options</button>;
  }
  return (
    <fieldset class="wide nested">
      <legend>{label}</legend>
      <Hint text={schema.description} />
      {other && usesOther
        ? <Single label={inWords(otherName)} schema={other} {...{ value, problems, onChange }} />
        : <Options {...{ schema, value, problems, onChange }} />}
      {other && (
        <button type="button" class="link" onClick={swap}>Use {usesOther ? "fields" : `a ${otherName}`} instead</button>
      )}
    </fieldset>
  );
}

/** A list, or a map of the user's own names, whose entries have options of their own. */
function Entries({ label, schema, value, problems, onChange }: NamedProps): VNode {
  const isList = schema.items !== undefined;
  const entry = entrySchema(schema)!;
  const Entry = objectForm(entry) ? Options : Entries;
  const [rows, setRows] = useState(() => rowsOf(isList ? { ...asList(value) } : value));
  const used = (all: Row[]): Row[] => all.filter(({ name, item }) => item !== undefined || !isList && name.trim());
  const commit = (next: Row[]): void => {
    setRows(next);
    const entries = used(next).map(({ name, item }) => [name.trim(), item ?? {}]);
    onChange(entries.length === 0 ? undefined : isList ? entries.map(([, item]) => item) : Object.fromEntries(entries));
  };
  const keys = rows.map((row) => isList ? String(used(rows).indexOf(row)) : row.name.trim());
  return (
    <fieldset class="wide pairs">
      <legend>{label}</legend>
      <Hint text={schema.description} />
      {rows.map((row, i) => (
        <div class="card entry" key={row.id} role="group" aria-label={`${label} ${i + 1}`}>
          <div class="stack">
            {!isList && (
              <Field
                label={schema["x-key-label"] ?? "Name"}
                required
                problems={repeatedName(keys, i)}
                control={(wiring) => (
                  <input
                    {...wiring}
                    data-repeated={repeatedName(keys, i).length > 0}
                    spellcheck={false}
                    autocapitalize="off"
                    value={row.name}
                    onInput={(event) => commit(rows.with(i, { ...row, name: event.currentTarget.value }))}
                  />
                )}
              />
            )}
            <Entry
              label={entry["x-label"] ?? "Items"}
              schema={entry}
              value={row.item}
              problems={under(problems, keys[i])}
              folds
              onChange={(item) => commit(rows.with(i, { ...row, item }))}
            />
          </div>
          <RemoveRow label={label} index={i} onClick={() => commit(rows.toSpliced(i, 1))} />
        </div>
      ))}
      <Problems problems={outside(problems, keys)} named />
      <AddRow label={label} rows={rows} onAdd={setRows} />
    </fieldset>
  );
}

/** A map whose names are the user's own, such as headers. */
function Pairs({ label, schema, value, problems, onChange }: NamedProps): VNode {
  const [rows, setRows] = useState(() => rowsOf(value));
  const commit = (next: Row[]): void => {
    setRows(next);
    const used = next.filter(({ name, item }) => name.trim() || item !== undefined);
    const entries = used.map(({ name, item }) => [name.trim(), item === undefined ? "" : item]);
    onChange(used.length > 0 ? Object.fromEntries(entries) : undefined);
  };
  const change = (row: Row, part: Partial<Row>): void =>
    commit(rows.map((other) => other === row ? { ...row, ...part } : other));
  const names = rows.map(({ name }) => name.trim());
  return (
    <fieldset class="wide pairs">
      <legend>{label}</legend>
      <Hint text={schema.description} />
      {rows.map((row, i) => {
        const own = [...under(problems, names[i]), ...repeatedName(names, i)];
        return (
          <div class="pair" key={row.id}>
            <input
              class="mono"
              aria-label={`${label}: name ${i + 1}`}
              aria-invalid={own.length > 0}
              data-repeated={repeatedName(names, i).length > 0}
              placeholder="name"
              spellcheck={false}
              autocapitalize="off"
              value={row.name}
              onInput={(event) => change(row, { name: event.currentTarget.value })}
            />
            <Typed
              schema={schema.additionalProperties as Schema}
              value={row.item}
              onChange={(item) => change(row, { item })}
              wiring={{ "aria-label": `${label}: value ${i + 1}` }}
            />
            <RemoveRow label={label} index={i} onClick={() => commit(rows.toSpliced(i, 1))} />
            <Problems problems={own} />
          </div>
        );
      })}
      <Problems problems={outside(problems, names)} named />
      <AddRow label={label} rows={rows} onAdd={setRows} />
    </fieldset>
  );
}
