import { type Datum, present } from "../../storage/staged/datum.ts";
import { fieldsOf, List } from "../../storage/staged/nested.ts";
import type { Text } from "../../storage/staged/text.ts";
import { childTypes, isListOrArray } from "../../types/nested-type.ts";
import { JSON_TYPE, type SqlType, VARCHAR } from "../../types/sql-type.ts";
import type { ScalarDefinition } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { nullAware, strict } from "../overload.ts";
import { invalidInput } from "../../types/diagnostic.ts";
import { JsonWriter, toJson } from "./write.ts";

function converting(accepts: (type: SqlType) => boolean): ScalarDefinition["overloads"] {
  return (args, { cast }) =>
    args
      .slice(0, 1)
      .filter(({ type }) => type.id === "NULL" || accepts(type))
      .map(({ type }) => strict([type], JSON_TYPE, (k, value) => toJson(k, cast, value, type)));
}

function failOnNullKey(k: Kernel, { valid }: Datum): void {
  k.fail(valid.not(), "invalid-input", "A key of a JSON object cannot be NULL.");
}

export const JSON_BUILDING: readonly ScalarDefinition[] = [
  {
    name: "to_json",
    aliases: ["json_quote"],
    doc: "Any value as JSON. A list becomes an array, and a struct or a map an object.",
    example: { sql: "to_json({a: [1, NULL], b: 'c'})", result: '{"a":[1,null],"b":"c"}' },
    overloads: converting(() => true),
  },
  {
    name: "array_to_json",
    signatures: ["(T[]) → JSON"],
    doc: "`to_json` of a list.",
    example: { sql: "array_to_json([1, 2])", result: "[1,2]" },
    overloads: converting(isListOrArray),
  },
  {
    name: "row_to_json",
    signatures: ["(STRUCT) → JSON"],
    doc: "`to_json` of a struct.",
    example: { sql: "row_to_json({a: 1})", result: '{"a":1}' },
    overloads: converting(({ id }) => id === "STRUCT"),
  },
  {
    name: "json_array",
    doc: "A JSON array of any number of values.",
    example: { sql: "json_array(1, 'a', NULL)", result: '[1,"a",null]' },
    overloads(args, { cast }) {
      const emit = (k: Kernel, ...values: Datum[]): Datum => {
        const writer = new JsonWriter(k, cast);
        writer.enclose("[]", () => values.forEach((value, i) => writer.element(value, args[i]!.type)));
        return present(k.b, writer.text());
      };
      return [
        nullAware(
          args.map(({ type }) => type),
          JSON_TYPE,
          emit,
        ),
      ];
    },
  },
  {
    name: "json_object",
    doc: "A JSON object of keys and values in turn.",
    example: { sql: "json_object('a', 1, 'b', [true])", result: '{"a":1,"b":[true]}' },
    overloads(args, { cast }) {
      if (args.length % 2 === 1) throw invalidInput("json_object needs a value for each key.");
      const params = args.map(({ type }, i) => (i % 2 === 0 ? VARCHAR : type));
      const emit = (k: Kernel, ...values: Datum[]): Datum => {
        const writer = new JsonWriter(k, cast);
        writer.enclose("{}", () => {
          for (let i = 0; i < values.length; i += 2) {
            const { constant } = args[i]!;
            failOnNullKey(k, values[i]!);
            writer.member(
              typeof constant === "string" ? constant : (values[i]!.value as Text),
              values[i + 1]!,
              params[i + 1]!,
            );
          }
        });
        return present(k.b, writer.text());
      };
      return [nullAware(params, JSON_TYPE, emit)];
    },
  },
];

/** An object of a list of pairs, whose keys may repeat. */
export const objectOfEntries: ScalarDefinition["overloads"] = ([entries], { cast }) => {
  const [key, item, other] = entries?.type.id === "LIST" ? childTypes(entries.type.element) : [];
  if (key?.id !== "VARCHAR" || !item || other) return [];
  const emit = (k: Kernel, list: Text): Text => {
    const writer = new JsonWriter(k, cast);
    const writeEntry = (entry: Datum): void => {
      const [name, value] = fieldsOf(entry.value as Text);
      failOnNullKey(k, name!);
      writer.member(name!.value as Text, value!, item);
    };
    writer.enclose("{}", () => new List(list).forEach(writeEntry));
    return writer.text();
  };
  return [strict([entries!.type], JSON_TYPE, emit)];
};
