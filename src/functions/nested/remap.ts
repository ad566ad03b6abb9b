import type { Datum } from "../../storage/staged/datum.ts";
import { buildStruct, fieldOf } from "../../storage/staged/nested.ts";
import type { Text } from "../../storage/staged/text.ts";
import { typeMismatch } from "../../types/diagnostic.ts";
import { childTypes, fieldPosition, isNested, type StructType, structType } from "../../types/nested-type.ts";
import { NULL, sameType, type SqlType, typeName } from "../../types/sql-type.ts";
import type { NestedValue } from "../../types/value.ts";
import type { Argument, Library, ScalarDefinition } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { nullAware } from "../overload.ts";
import { listOf, mapElements } from "./support.ts";

/** `defaults` is the struct of the values of the children that have no source. */
type Remap = (k: Kernel, source: Datum, defaults: Datum) => Datum;

/** The children by the names that a mapping knows them by. */
function namedChildren(type: SqlType): StructType {
  if (type.id === "NULL") return structType([]);
  if (!isNested(type) || (type.id === "STRUCT" && type.isTuple))
    throw typeMismatch(`remap_struct needs named children, which ${typeName(type)} lacks.`);
  return type.id === "STRUCT"
    ? type
    : type.id === "MAP"
      ? type.element
      : structType([{ name: "list", type: type.element }]);
}

function positionIn(type: StructType, name: unknown): number {
  const position = typeof name === "string" ? fieldPosition(type, name) : -1;
  if (position < 0) throw typeMismatch(`remap_struct names a child that ${typeName(type)} does not have.`);
  return position;
}

function remapOf(from: SqlType, to: SqlType, mapping: Argument, defaultsType: SqlType, library: Library): Remap {
  const [sources, targets, mapped, defaulted] = [from, to, mapping.type, defaultsType].map(namedChildren) as [
    StructType,
    StructType,
    StructType,
    StructType,
  ];
  if (from.id !== to.id) throw typeMismatch(`remap_struct cannot make ${typeName(to)} of ${typeName(from)}.`);
  for (const { name } of [...mapped.fields, ...defaulted.fields]) positionIn(targets, name);
  const children = targets.fields.map(({ name, type }) => {
    const [entry, fallback] = [fieldPosition(mapped, name), fieldPosition(defaulted, name)];
    const fallbackOf = (defaults: Datum): Datum =>
      fallback < 0 ? defaults : fieldOf(defaults.value as Text, fallback);
    const fallbackType = defaulted.fields[fallback]?.type ?? NULL;
    if (entry < 0) {
      if (fallback < 0 || !sameType(fallbackType, type))
        throw typeMismatch(`remap_struct needs a source for "${name}", or a default of the type ${typeName(type)}.`);
      return (_k: Kernel, _child: unknown, defaults: Datum): Datum => fallbackOf(defaults);
    }
    const given = (mapping.constant as NestedValue)[entry]!;
    const [sourceName, inner] = Array.isArray(given) ? (given as NestedValue) : [given];
    const source = positionIn(sources, sourceName);
    const sourceType = sources.fields[source]!.type;
    if (fallback >= 0 && (inner === undefined || fallbackType.id === "NULL"))
      throw typeMismatch(`remap_struct has both a source and a default for "${name}".`);
    const innerMapping = { type: childTypes(mapped.fields[entry]!.type)[1]!, constant: inner };
    const convert: Remap =
      inner === undefined
        ? (k, child): Datum => k.apply(library.cast(sourceType, type), child)
        : remapOf(sourceType, type, innerMapping, fallbackType, library);
    return (k: Kernel, child: (position: number) => Datum, defaults: Datum): Datum =>
      convert(k, child(source), fallbackOf(defaults));
  });
  return (k, { value, valid }, defaults) => {
    const rebuild = (struct: Datum): Datum => {
      const fields = children.map((child) => child(k, (position) => fieldOf(struct.value as Text, position), defaults));
      return { value: buildStruct(k, targets, fields), valid: struct.valid };
    };
    if (!("element" in to)) return rebuild({ value, valid });
    const change = to.id === "MAP" ? rebuild : (element: Datum): Datum => children[0]!(k, () => element, defaults);
    return { value: mapElements(k, to, listOf(value), change), valid };
  };
}

export const REMAP_STRUCT: ScalarDefinition = {
  name: "remap_struct",
  signatures: ["(STRUCT, T, STRUCT, STRUCT) → T"],
  doc: "Rebuilds a value in the type of the second argument. The third names the source of each field, and the fourth gives the other fields.",
  example: {
    sql: "remap_struct({'i': 1}, NULL::STRUCT(a INT, b INT), {'a': 'i'}, {'b': 2})",
    result: "{'a': 1, 'b': 2}",
  },
  overloads(args, library) {
    const [source, target, mapping, defaults] = args;
    if (!source || !target || !mapping || !defaults || target.type.id === "NULL") return [];
    if (mapping.constant === undefined || defaults.constant === undefined)
      throw typeMismatch("The mapping and the defaults of remap_struct must be constants.");
    const remap = remapOf(
      source.type,
      target.type,
      mapping.constant === null ? { type: NULL } : mapping,
      defaults.type,
      library,
    );
    return [
      nullAware(
        [source, target, mapping, defaults].map(({ type }) => type),
        target.type,
        (k, value, _, __, given) => remap(k, value, given),
      ),
    ];
  },
};
