import type { Literal } from "../../expr/expr.ts";
import { type QueryError, unsupported } from "../../types/diagnostic.ts";
import type { Field } from "../../types/sql-type.ts";
import { formatValue } from "../../types/text/format.ts";
import type { NestedValue } from "../../types/value.ts";
import type { OpenRequest } from "../format.ts";
import { flagOption, invalidOption } from "../options.ts";

export function badOption(name: string, wanted: string): QueryError {
  return invalidOption(`The option ${name} takes ${wanted}.`);
}

/** A reader's named arguments. Each has a list of spellings, and is asked for by the first. */
export class Options {
  private readonly given = new Map<string, Literal>();
  private readonly typeNamed: OpenRequest["typeNamed"];

  constructor({ options, called, typeNamed }: OpenRequest, known: readonly string[]) {
    this.typeNamed = typeNamed;
    for (const [spelling, value] of options) {
      const name = known.map((each) => each.split(" ")).find((each) => each.includes(spelling))?.[0];
      if (!name) throw unsupported(`The option ${spelling} of ${called}`);
      if (value.value === null) throw badOption(spelling, "a value that is not NULL");
      this.given.set(name, value);
    }
  }

  /** Tells apart any two sets of options. */
  get key(): string {
    return JSON.stringify([...this.given.keys()].map((name) => [name, this.text(name)]));
  }

  text(name: string): string | undefined {
    const given = this.given.get(name);
    return given && formatValue(given.value!, given.type);
  }

  flag(name: string): boolean | undefined {
    return flagOption(this.given, name);
  }

  count(name: string, least = 0): number | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    if (/^-?\d+$/.test(text) && Number(text) >= least) return Number(text);
    throw badOption(name, `a whole number from ${least} up`);
  }

  choice<Choice extends string>(name: string, choices: readonly Choice[]): Choice | undefined {
    const text = this.text(name)?.toLowerCase() as Choice | undefined;
    if (text === undefined || choices.includes(text)) return text;
    throw badOption(name, choices.map((each) => `'${each}'`).join(" or "));
  }

  /** One string, a list of them or the fields of a struct. */
  texts(name: string): string[] | undefined {
    const value = this.given.get(name)?.value;
    if (value === undefined) return undefined;
    const items = Array.isArray(value) ? (value as NestedValue) : [value];
    if (items.every((item) => typeof item === "string")) return [...items];
    throw badOption(name, "text");
  }

  /** A struct of types' names, or a list of them, whose fields then have no names. */
  fields(name: string): (Omit<Field, "name"> & { readonly name: string | undefined })[] | undefined {
    const type = this.given.get(name)?.type;
    return this.texts(name)?.map((text, i) => ({
      name: type?.id === "STRUCT" ? type.fields[i]!.name : undefined,
      type: this.typeNamed(text),
    }));
  }

  /** The option `columns`. */
  columns(): Field[] | undefined {
    const fields = this.fields("columns");
    if (!fields || (fields.length > 0 && fields.every(({ name }) => name))) return fields as Field[] | undefined;
    throw badOption("columns", "a struct, such as {id: 'INTEGER'}");
  }
}
