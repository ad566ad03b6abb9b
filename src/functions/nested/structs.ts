import type { Value } from "../../jit/value.ts";
import { type Datum, present } from "../../storage/staged/datum.ts";
import { buildList, buildStruct, fieldOf, fieldsOf } from "../../storage/staged/nested.ts";
import type { Text } from "../../storage/staged/text.ts";
import { QueryError, typeMismatch } from "../../types/diagnostic.ts";
import { didYouMean } from "../../types/names/nearest-name.ts";
import {
  childTypes,
  fieldPosition,
  listType,
  type StructType,
  structType,
  tupleType,
} from "../../types/nested-type.ts";
import { BOOLEAN, type Field, INTEGER, type SqlType, typeName, VARCHAR } from "../../types/sql-type.ts";
import type { Argument, ScalarDefinition, ScalarOverload } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { nullAware, strict } from "../overload.ts";
import { matcher, positionOf } from "./search.ts";
import { alwaysNull } from "./support.ts";

function typesOf(args: readonly Argument[]): SqlType[] {
  return args.map(({ type }) => type);
}

function checkedStruct(fields: readonly Field[]): StructType {
  const seen = new Set<string>();
  const repeated = fields.find(({ name }) => seen.size === seen.add(name.toLowerCase()).size);
  if (repeated) throw typeMismatch(`A struct cannot have two fields named "${repeated.name}".`);
  return structType(fields);
}

function namedFields(args: readonly Argument[]): Field[] {
  return args.map(({ name, type }) => {
    if (!name) throw typeMismatch("Each field of a struct needs a name, as in name := value.");
    return { name, type };
  });
}

export function packing(type: StructType): ScalarOverload {
  return {
    ...nullAware(childTypes(type), type, (k, ...fields) => present(k.b, buildStruct(k, type, fields))),
    packs: true,
  };
}

/** Its second argument, a constant, has been read as `position`. */
function extracting([struct, key]: readonly Argument[], position: number): ScalarOverload {
  const { type } = (struct!.type as StructType).fields[position]!;
  return {
    ...nullAware([struct!.type, key!.type], type, (_, { value }) => fieldOf(value as Text, position)),
    extracts: position,
  };
}

function byPosition(args: readonly Argument[], { fields }: StructType): ScalarOverload {
  const position = args[1]!.constant;
  if (typeof position !== "bigint" || position < 1 || position > fields.length)
    throw typeMismatch(`The position of a field must be a constant from 1 to ${fields.length}.`);
  return extracting(args, Number(position) - 1);
}

function byName(args: readonly Argument[], type: StructType): ScalarOverload {
  const name = args[1]!.constant;
  if (typeof name !== "string") throw typeMismatch("The name of a struct's field must be constant text.");
  const position = fieldPosition(type, name);
  if (position >= 0) return extracting(args, position);
  const hint = didYouMean(
    name,
    type.fields.map((field) => field.name),
  );
  throw new QueryError({ code: "unknown-column", message: `${typeName(type)} has no field named "${name}".`, hint });
}

function overStruct(
  arity: number,
  overload: (args: readonly Argument[], type: StructType) => ScalarOverload,
): ScalarDefinition["overloads"] {
  return (args) => {
    if (args.length !== arity) return [];
    const { type } = args[0]!;
    return type.id === "STRUCT" ? [overload(args, type)] : type.id === "NULL" ? [alwaysNull(args)] : [];
  };
}

/** `place` gives the position of a new field, which may be that of an old one. */
function adding(place: (fields: readonly Field[], name: string) => number): ScalarDefinition["overloads"] {
  return (args) => {
    const [first, ...rest] = args;
    if (first?.type.id !== "STRUCT" || first.type.isTuple || rest.length === 0) return [];
    const fields = [...first.type.fields];
    const positions = checkedStruct(namedFields(rest)).fields.map((field) => {
      const position = place(fields, field.name);
      fields[position] = field;
      return position;
    });
    const type = checkedStruct(fields);
    const emit = (k: Kernel, struct: Datum, ...added: Datum[]): Datum => {
      const values = fieldsOf(struct.value as Text);
      positions.forEach((position, i) => (values[position] = added[i]!));
      return present(k.b, buildStruct(k, type, values));
    };
    return [nullAware(typesOf(args), type, emit)];
  };
}

function concatenating(args: readonly Argument[]): ScalarOverload[] {
  const structs = typesOf(args);
  if (structs.length === 0 || !structs.every((type) => type.id === "STRUCT")) return [];
  const { isTuple } = structs.find(({ fields }) => fields.length > 0) ?? structType([]);
  if (structs.some((each) => each.fields.length > 0 && each.isTuple !== isTuple))
    throw typeMismatch("Structs cannot be joined to tuples, whose fields have no names.");
  const type = isTuple
    ? tupleType(structs.flatMap(childTypes))
    : checkedStruct(structs.flatMap(({ fields }) => fields));
  const emit = (k: Kernel, ...parts: Datum[]): Datum =>
    present(
      k.b,
      buildStruct(
        k,
        type,
        parts.flatMap(({ value }) => fieldsOf(value as Text)),
      ),
    );
  return [nullAware(structs, type, emit)];
}

/** A field whose type has nothing in common with the wanted value's is passed over. */
function searching(
  returns: SqlType,
  finish: (index: Value, tuple: Datum, wanted: Datum) => Datum,
): ScalarDefinition["overloads"] {
  return (args, library) => {
    const [tuple, wanted] = args;
    if (!tuple || !wanted) return [];
    if (tuple.type.id === "NULL") return [alwaysNull(args, returns)];
    if (tuple.type.id !== "STRUCT" || !tuple.type.isTuple) return [];
    const tests = tuple.type.fields.map(({ type }) => {
      const test = matcher(type, { type: wanted.type }, library);
      return test && { ...test, cast: library.cast(wanted.type, test.type, true) };
    });
    const emit = (k: Kernel, struct: Datum, value: Datum): Datum => {
      const index = tests.reduceRight((later, test, i) => {
        if (!test) return later;
        const cast = k.apply(test.cast, value);
        const isEqual = test.matches(k, fieldOf(struct.value as Text, i), cast).and(cast.valid.eq(value.valid));
        return k.b.select(struct.valid.and(isEqual), i, later);
      }, k.b.i32(-1));
      return finish(index, struct, value);
    };
    return [nullAware([tuple.type, wanted.type], returns, emit)];
  };
}

export const STRUCTS: readonly ScalarDefinition[] = [
  {
    name: "struct_pack",
    signatures: ["(name := T, …) → STRUCT"],
    doc: "A struct of its named arguments. It is also written `{'a': 1}`.",
    example: { sql: "struct_pack(a := 1, b := 'x')", result: "{'a': 1, 'b': x}" },
    overloads: (args) => [packing(checkedStruct(namedFields(args)))],
  },
  {
    name: "row",
    signatures: ["(T, …) → TUPLE"],
    doc: "A tuple, which is a struct whose fields have no names. It is also written `(a, b)`.",
    example: { sql: "row(1, 'x')", result: "(1, x)" },
    overloads: (args) => [packing(tupleType(typesOf(args)))],
  },
  {
    name: "struct_extract",
    signatures: ["(STRUCT, VARCHAR) → T", "(TUPLE, BIGINT) → T"],
    doc: "A struct's field by its name, or a tuple's by its position. It is also written `s.a` or `s['a']`.",
    example: { sql: "struct_extract({'a': 1}, 'a')", result: "1" },
    overloads: overStruct(2, (args, type) => (type.isTuple ? byPosition : byName)(args, type)),
  },
  {
    name: "struct_extract_at",
    signatures: ["(STRUCT, BIGINT) → T"],
    doc: "A field by its position, counted from 1.",
    example: { sql: "struct_extract_at({'a': 1, 'b': 2}, 2)", result: "2" },
    overloads: overStruct(2, byPosition),
  },
  {
    name: "struct_insert",
    signatures: ["(STRUCT, name := T, …) → STRUCT"],
    doc: "Adds its named arguments to a struct.",
    example: { sql: "struct_insert({'a': 1}, b := 2)", result: "{'a': 1, 'b': 2}" },
    overloads: adding((fields) => fields.length),
  },
  {
    name: "struct_update",
    signatures: ["(STRUCT, name := T, …) → STRUCT"],
    doc: "Replaces fields of a struct by its named arguments, and adds those that are new.",
    example: { sql: "struct_update({'a': 1, 'b': 2}, a := 3)", result: "{'a': 3, 'b': 2}" },
    overloads: adding((fields, name) => {
      const position = fieldPosition(structType(fields), name);
      return position < 0 ? fields.length : position;
    }),
  },
  {
    name: "struct_concat",
    signatures: ["(STRUCT, …) → STRUCT"],
    doc: "A struct with the fields of several.",
    example: { sql: "struct_concat({'a': 1}, {'b': 2})", result: "{'a': 1, 'b': 2}" },
    overloads: concatenating,
  },
  {
    name: "struct_keys",
    signatures: ["(STRUCT) → VARCHAR[]"],
    doc: "The names of a struct's fields.",
    example: { sql: "struct_keys({'a': 1, 'b': 2})", result: "[a, b]" },
    overloads: overStruct(1, (_, type) => {
      if (type.isTuple) throw typeMismatch("The fields of a tuple have no names.");
      const returns = listType(VARCHAR);
      return strict([type], returns, (k) =>
        buildList(
          k,
          returns,
          type.fields.map(({ name }) => present(k.b, k.text(name))),
        ),
      );
    }),
  },
  {
    name: "struct_values",
    signatures: ["(STRUCT) → TUPLE"],
    doc: "A struct's fields as a tuple.",
    example: { sql: "struct_values({'a': 1, 'b': 2})", result: "(1, 2)" },
    overloads: overStruct(1, (_, type) => strict([type], tupleType(childTypes(type)), (_k, struct) => struct)),
  },
  {
    name: "struct_contains",
    aliases: ["struct_has"],
    signatures: ["(TUPLE, T) → BOOLEAN"],
    doc: "Whether a field of a tuple equals a value.",
    example: { sql: "struct_contains((1, 2), 2)", result: "true" },
    overloads: searching(BOOLEAN, (index, tuple, wanted) => ({
      value: index.ge(0),
      valid: tuple.valid.and(wanted.valid),
    })),
  },
  {
    name: "struct_position",
    aliases: ["struct_indexof"],
    signatures: ["(TUPLE, T) → INTEGER"],
    doc: "The position of the first field of a tuple that equals a value, or NULL.",
    example: { sql: "struct_position((1, 2), 2)", result: "2" },
    overloads: searching(INTEGER, positionOf),
  },
];
