import type { Value } from "../../jit/value.ts";
import { type Datum, nullOf, present, type Staged } from "../../storage/staged/datum.ts";
import { buildList, buildStruct, fieldOf, List } from "../../storage/staged/nested.ts";
import type { Text } from "../../storage/staged/text.ts";
import {
  isListOrArray,
  type MapType,
  type NestedType,
  type SequenceType,
  type StructType,
} from "../../types/nested-type.ts";
import { sameType, type SqlType, typeName, VARCHAR } from "../../types/sql-type.ts";
import { type QueryError, typeMismatch } from "../../types/diagnostic.ts";
import type { BoundScalar } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { fieldSources } from "./coercion.ts";
import { piecesOf, splitInto } from "./from-text.ts";
import { checkedMap } from "./maps.ts";
import { mapElements } from "./support.ts";

type Conversion = (k: Kernel, value: Staged) => Staged;
/** Gives the cast of a child. Under TRY_CAST, a child that cannot be converted is NULL in a value that is not. */
type ChildCast = (from: SqlType, to: SqlType) => BoundScalar;

export function nestedConversion(from: SqlType, to: NestedType, castOf: ChildCast): Conversion | undefined {
  if (from.id === "VARCHAR") return fromText(to, castOf);
  if (to.id === "STRUCT") return from.id === "STRUCT" ? convertStruct(from, to, castOf) : undefined;
  if (to.id === "MAP" && from.id === "STRUCT") return from.isTuple ? undefined : structToMap(from, to, castOf);
  if (to.id === "MAP") {
    if (from.id !== "MAP") return undefined;
    const convert = convertElements(from, to, castOf);
    return sameType(from.key, to.key) ? convert : (k, map): Staged => checkedMap(k, convert(k, map) as Text);
  }
  if (!isListOrArray(from)) return undefined;
  const convert = convertElements(from, to, castOf);
  if (to.id === "LIST" || (from.id === "ARRAY" && from.size === to.size)) return convert;
  return (k, list) => {
    const isMismatch: Value = new List(list as Text).length.ne(to.size);
    k.fail(isMismatch, "conversion", `Only a list of length ${to.size} can be cast to ${typeName(to)}.`);
    return convert(k, list);
  };
}

function convertElements(from: SequenceType, to: SequenceType, castOf: ChildCast): Conversion {
  if (sameType(from.element, to.element)) return (_, list) => (list as Text).as(to);
  const cast = castOf(from.element, to.element);
  return (k, list) => mapElements(k, to, new List(list as Text), (element) => k.apply(cast, element));
}

function convertStruct(from: StructType, to: StructType, castOf: ChildCast): Conversion {
  const sources = fieldSources(from, to);
  const refuse = (reason: string): QueryError =>
    typeMismatch(`${typeName(from)} cannot be cast to ${typeName(to)}: ${reason}.`);
  if (!sources) throw refuse("they have different numbers of fields");
  if (from.fields.length > 0 && sources.length > 0 && sources.every((source) => source < 0))
    throw refuse("they have no field in common");
  const isRenaming =
    from.fields.length === sources.length &&
    from.fields.every(({ type }, i) => sources[i] === i && sameType(type, to.fields[i]!.type));
  if (isRenaming) return (_, struct) => (struct as Text).as(to);
  const casts = sources.map((source, i) =>
    source < 0 ? undefined : castOf(from.fields[source]!.type, to.fields[i]!.type),
  );
  return (k, struct) =>
    buildStruct(
      k,
      to,
      casts.map((cast, i) =>
        cast ? k.apply(cast, fieldOf(struct as Text, sources[i]!)) : nullOf(k.b, to.fields[i]!.type),
      ),
    );
}

function structToMap(from: StructType, to: MapType, castOf: ChildCast): Conversion {
  const keyCast = castOf(VARCHAR, to.key);
  const casts = from.fields.map(({ type }) => castOf(type, to.value));
  return (k, struct) => {
    const entries = from.fields.map(({ name }, i): Datum => {
      const key = k.apply(keyCast, present(k.b, k.text(name)));
      return present(k.b, buildStruct(k, to.element, [key, k.apply(casts[i]!, fieldOf(struct as Text, i))]));
    });
    return checkedMap(k, buildList(k, to, entries));
  };
}

/** The children's texts are cast as any other text is. */
function fromText(to: NestedType, castOf: ChildCast): Conversion {
  const cast = castOf(piecesOf(to), to);
  return (k, text) => {
    const pieces = splitInto(k, text as Text, to);
    const hasTextKeys = to.id === "MAP" && sameType(to.key, VARCHAR);
    const result = k.apply(cast, present(k.b, hasTextKeys ? checkedMap(k, pieces) : pieces));
    k.nullWhen(result.valid.not());
    return result.value;
  };
}
