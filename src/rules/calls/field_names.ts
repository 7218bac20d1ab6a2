import { fold } from "../../base/shared/fold.ts";
import { fieldName } from "./content.ts";

/** A config's list of names and JSON Pointers. A name also stands for a header or a query parameter, in any spelling. */
export class FieldNames {
  readonly pointers: readonly string[];
  readonly #names: ReadonlySet<string>;

  constructor(keys: readonly string[] = []) {
    this.pointers = keys.filter((key) => key[0] === "/");
    this.#names = new Set(keys.map((key) => fold(fieldName(key))));
  }

  get isEmpty(): boolean {
    return this.#names.size === 0;
  }

  has(name: string): boolean {
    return !this.isEmpty && this.#names.has(fold(name));
  }
}
