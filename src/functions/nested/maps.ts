import type { Value } from "../../jit/value.ts";
import { type Datum, present, type Staged } from "../../storage/staged/datum.ts";
import { buildStruct, fieldOf, List } from "../../storage/staged/nested.ts";
import { Text } from "../../storage/staged/text.ts";
import { listType, type MapType, mapType } from "../../types/nested-type.ts";
import { BOOLEAN, NULL, type SqlType } from "../../types/sql-type.ts";
import { commonType } from "../coercion.ts";
import type { Argument, ScalarDefinition, ScalarOverload } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { nullAware, strict } from "../overload.ts";
import { ElementSet } from "./element-set.ts";
import { firstWhere, matcher } from "./search.ts";
import { alwaysNull, asList, casting, collect, listOf, mapElements } from "./support.ts";

const [KEY, VALUE] = [0, 1];

function partOf(entry: Datum, part: number): Datum {
  return fieldOf(entry.value as Text, part);
}

function keySet(k: Kernel, entries: List): ElementSet {
  return new ElementSet(k, entries.length, (position) => partOf(entries.at(position), KEY).value);
}

/** Fails unless the keys are distinct and not NULL. */
export function checkedMap(k: Kernel, map: Text): Text {
  const { b } = k;
  const entries = new List(map);
  const keys = keySet(k, entries);
  const [hasNull, hasRepeat] = [b.variable(b.bool(false)), b.variable(b.bool(false))];
  entries.forEach((entry, index) => {
    const key = partOf(entry, KEY);
    b.if(
      key.valid,
      () => hasRepeat.set(hasRepeat.get().or(keys.add(key.value, index).not())),
      () => hasNull.set(1),
    );
  });
  k.fail(hasNull.get(), "invalid-input", "The keys of a map cannot be NULL.");
  k.fail(hasRepeat.get(), "invalid-input", "The keys of a map must be unique.");
  return map;
}

function asMap(arg: Argument | undefined): MapType | undefined {
  return arg?.type.id === "NULL" ? mapType(NULL, NULL) : arg?.type.id === "MAP" ? arg.type : undefined;
}

function overMap(
  overloads: (type: MapType, args: readonly Argument[]) => ScalarOverload[],
): ScalarDefinition["overloads"] {
  return (args) => {
    const type = asMap(args[0]);
    return type ? overloads(type, args) : [];
  };
}

function zipMap(args: readonly Argument[]): ScalarOverload[] {
  if (args.length === 0) return [strict([], mapType(NULL, NULL), (k) => Text.empty(k.b))];
  const [keyList, valueList] = args.map(asList);
  if (!keyList || !valueList) return [];
  const type = mapType(keyList.element, valueList.element);
  const zip = (k: Kernel, x: Staged, y: Staged): Text => {
    const [keys, values] = [listOf(x), listOf(y)];
    k.fail(keys.length.ne(values.length), "invalid-input", "A map needs as many values as keys.");
    const entryOf = (key: Datum, i: Value): Datum => present(k.b, buildStruct(k, type.element, [key, values.at(i)]));
    return checkedMap(k, mapElements(k, type, keys, entryOf));
  };
  return [strict([keyList, valueList], type, zip)];
}

/**
 * A function that looks for the entry whose `parts` equal its other arguments. `finish` gets that entry, which is NULL
 * if there is none, and the validity of the map and of the arguments.
 */
function lookUp(
  parts: readonly number[],
  returns: (type: MapType) => SqlType,
  finish: (k: Kernel, entry: Datum, valid: { map: Value; args: Value }, type: MapType) => Datum,
): ScalarDefinition["overloads"] {
  return (args, library) => {
    const type = asMap(args[0]);
    if (!type || args.length !== 1 + parts.length) return [];
    const matchers = parts.map((part, i) => matcher(type.element.fields[part]!.type, args[i + 1]!, library));
    if (!matchers.every((each) => each !== undefined)) return [];
    const emit = (k: Kernel, map: Datum, ...wanted: Datum[]): Datum => {
      const entries = listOf(map.value);
      const position = firstWhere(entries, (entry) =>
        matchers.map((each, i) => each.matches(k, partOf(entry, parts[i]!), wanted[i]!)).reduce((x, y) => x.and(y)),
      );
      const valid = { map: map.valid, args: wanted.length > 1 ? k.b.bool(true) : wanted[0]!.valid };
      return finish(k, entries.at(position, position.ge(0)), valid, type);
    };
    return [casting(nullAware([type, ...matchers.map((each) => each.type)], returns(type), emit))];
  };
}

function containing(...parts: number[]): ScalarDefinition["overloads"] {
  return lookUp(
    parts,
    () => BOOLEAN,
    (_, entry, { map, args }) => ({ value: entry.valid, valid: map.and(args) }),
  );
}

function listing(part: number): ScalarDefinition["overloads"] {
  return overMap((type) => {
    const returns = listType(type.element.fields[part]!.type);
    return [strict([type], returns, (k, map) => mapElements(k, returns, listOf(map), (entry) => partOf(entry, part)))];
  });
}

function fromEntries(args: readonly Argument[]): ScalarOverload[] {
  if (args[0]?.type.id === "NULL") return [alwaysNull(args)];
  const entry = asList(args[0])?.element;
  const parts =
    entry?.id === "STRUCT" ? entry.fields.map(({ type }) => type) : entry?.id === "NULL" ? [NULL, NULL] : [];
  if (parts.length !== 2) return [];
  const type = mapType(parts[KEY]!, parts[VALUE]!);
  const param = listType(entry!.id === "NULL" ? type.element : entry!);
  return [strict([param], type, (k, list: Text) => checkedMap(k, list.as(type)))];
}

/** A key keeps its first place and takes its last value. */
function concatenate(k: Kernel, type: MapType, maps: readonly Datum[]): Text {
  const { b } = k;
  const lists = maps.map(({ value }) => listOf(value));
  const total = lists.map(({ length }) => length).reduce((x, y) => x.add(y));
  const all = new List(
    collect(k, type, total, (out) => lists.forEach((list) => list.forEach((entry) => out.append(entry)))),
  );
  const [firsts, lasts] = [keySet(k, all), keySet(k, all)];
  b.for(0, total, (i) => {
    const position = total.sub(1).sub(i);
    lasts.add(partOf(all.at(position), KEY).value, position);
  });
  return collect(k, type, total, (out) =>
    all.forEach((entry, i) => {
      const { value: key } = partOf(entry, KEY);
      b.if(firsts.add(key, i), () => out.append(all.at(lasts.find(key))));
    }),
  );
}

function concatenating(args: readonly Argument[]): ScalarOverload[] {
  const type = args.length > 1 ? commonType(args) : undefined;
  if (type?.id !== "MAP") return type?.id === "NULL" ? [alwaysNull(args)] : [];
  const emit = (k: Kernel, ...maps: Datum[]): Datum => ({
    value: concatenate(k, type, maps),
    valid: maps.map(({ valid }) => valid).reduce((x, y) => x.or(y)),
  });
  return [
    casting(
      nullAware(
        args.map(() => type),
        type,
        emit,
      ),
    ),
  ];
}

export const MAPS: readonly ScalarDefinition[] = [
  {
    name: "map",
    signatures: ["(K[], V[]) → MAP"],
    doc: "A map from a list of keys and a list of values.",
    example: { sql: "map(['a', 'b'], [1, 2])", result: "{a=1, b=2}" },
    overloads: zipMap,
  },
  {
    name: "map_from_entries",
    signatures: ["(TUPLE[]) → MAP"],
    doc: "A map from a list of pairs.",
    example: { sql: "map_from_entries([('a', 1)])", result: "{a=1}" },
    overloads: fromEntries,
  },
  {
    name: "map_entries",
    signatures: ["(MAP) → STRUCT[]"],
    doc: "The entries of a map, as a list of structs.",
    example: { sql: "map_entries(MAP {'a': 1})", result: "[{'key': a, 'value': 1}]" },
    overloads: overMap((type) => [strict([type], listType(type.element), (_, map) => map)]),
  },
  {
    name: "map_keys",
    signatures: ["(MAP) → K[]"],
    doc: "The keys of a map, as a list.",
    example: { sql: "map_keys(MAP {'a': 1})", result: "[a]" },
    overloads: listing(KEY),
  },
  {
    name: "map_values",
    signatures: ["(MAP) → V[]"],
    doc: "The values of a map, as a list.",
    example: { sql: "map_values(MAP {'a': 1})", result: "[1]" },
    overloads: listing(VALUE),
  },
  {
    name: "map_extract_value",
    signatures: ["(MAP, K) → V"],
    doc: "The value of a key, or NULL. It is also written `map[key]`.",
    example: { sql: "MAP {'a': 1}['a']", result: "1" },
    overloads: lookUp(
      [KEY],
      (type) => type.value,
      (_, entry) => partOf(entry, VALUE),
    ),
  },
  {
    name: "map_extract",
    aliases: ["element_at"],
    signatures: ["(MAP, K) → V[]"],
    doc: "A list of the value of a key, which is empty if the map lacks the key.",
    example: { sql: "map_extract(MAP {'a': 1}, 'a')", result: "[1]" },
    overloads: lookUp(
      [KEY],
      (type) => listType(type.value),
      (k, entry, { map }, type) => ({
        value: collect(k, listType(type.value), k.b.i32(1), (out) =>
          k.b.if(entry.valid, () => out.append(partOf(entry, VALUE))),
        ),
        valid: map,
      }),
    ),
  },
  {
    name: "map_contains",
    signatures: ["(MAP, K) → BOOLEAN"],
    doc: "Whether a map has a key.",
    example: { sql: "map_contains(MAP {'a': 1}, 'b')", result: "false" },
    overloads: containing(KEY),
  },
  {
    name: "map_contains_value",
    signatures: ["(MAP, V) → BOOLEAN"],
    doc: "Whether a map has a value.",
    example: { sql: "map_contains_value(MAP {'a': 1}, 1)", result: "true" },
    overloads: containing(VALUE),
  },
  {
    name: "map_contains_entry",
    signatures: ["(MAP, K, V) → BOOLEAN"],
    doc: "Whether a map has a key with a value.",
    example: { sql: "map_contains_entry(MAP {'a': 1}, 'a', 2)", result: "false" },
    overloads: containing(KEY, VALUE),
  },
  {
    name: "map_concat",
    signatures: ["(MAP, …) → MAP"],
    doc: "Merges maps. A key that several have takes its last value.",
    example: { sql: "map_concat(MAP {'a': 1, 'b': 2}, MAP {'a': 3})", result: "{a=3, b=2}" },
    overloads: concatenating,
  },
];
