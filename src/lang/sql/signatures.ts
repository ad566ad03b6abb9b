import type { Definition, Signature } from "../../functions/definition.ts";
import { LIBRARY } from "../../functions/resolve.ts";
import { QueryError } from "../../types/diagnostic.ts";
import * as types from "../../types/sql-type.ts";

/** One of each family. Narrower numbers and other timestamps are cast to these, or treated alike. */
const SAMPLES: readonly types.SqlType[] = [
  types.BIGINT,
  types.DOUBLE,
  types.decimal(9, 2),
  types.VARCHAR,
  types.DATE,
  types.TIMESTAMP,
  types.TIME,
  types.INTERVAL,
  types.BOOLEAN,
];
const FAMILIES: readonly string[] = SAMPLES.map(({ id }) => id);
const SHOWN = new Set([...FAMILIES, "INTEGER"]);

/** A function that takes this many arguments takes any number. */
const MANY = 9;
const PROBES: readonly (readonly types.SqlType[])[] = [
  [],
  ...SAMPLES.flatMap((first) => [[first], ...SAMPLES.map((second) => [first, second])]),
  ...[3, 4].flatMap((count) => SAMPLES.map((type) => Array<types.SqlType>(count).fill(type))),
];

/** A definition computes its overloads from a call's arguments, so they are listed by asking it about many calls. */
export function signaturesOf(definition: Definition<Signature>): string[] {
  if (definition.signatures) return definition.signatures.map((line) => definition.name + line);
  const isVariadic = overloadsFor(definition, Array<types.SqlType>(MANY).fill(types.VARCHAR)).some(
    ({ params }) => params.length === MANY,
  );
  const all = (definition.overloads.length === 0 ? [[]] : PROBES).flatMap((args) => overloadsFor(definition, args));
  const common = all.filter(({ params }) => params.every(({ id }) => SHOWN.has(id)));
  const overloads = common.length > 0 ? common : all;
  const fewest = Math.max(1, Math.min(...overloads.map(({ params }) => params.length)));
  const makesText = overloads.every(({ params }) => params.every(({ id }) => id === "VARCHAR"));
  const lines = overloads
    // A function that would take any pair of types is described well enough by the pairs of one type.
    .filter(({ params, castsAny }) => !castsAny || params.every(({ id }) => id === params[0]!.id))
    .filter(({ params }) => !isVariadic || params.length === fewest)
    .toSorted((a, b) => a.params.length - b.params.length)
    .map(({ params, returns, castsAny }) => {
      const names = params.map(({ id }) => (castsAny && makesText ? "ANY" : id));
      return `(${[...names, ...(isVariadic ? ["…"] : [])].join(", ")}) → ${returns.id}`;
    });
  return generalise(new Set(lines)).map((line) => definition.name + line);
}

function overloadsFor(definition: Definition<Signature>, args: readonly types.SqlType[]): readonly Signature[] {
  try {
    // A NULL constant satisfies a function that needs its format or its unit while compiling.
    return definition.overloads(
      args.map((type) => ({ type, constant: type.id === "VARCHAR" ? null : undefined })),
      LIBRARY,
    );
  } catch (error) {
    if (error instanceof QueryError) return [];
    throw error;
  }
}

/** Lines that differ only in one type, and have every type there, become one line with `T`. */
function generalise(lines: ReadonlySet<string>): string[] {
  const instances = (pattern: string, ids: Iterable<string>): string[] =>
    Array.from(ids, (id) => pattern.replaceAll(/\bT\b/g, id));
  const patterns = [...lines]
    .filter((line) => line.includes("INTERVAL"))
    .map((line) => line.replaceAll("INTERVAL", "T"))
    .filter((pattern) => instances(pattern, FAMILIES).every((line) => lines.has(line)));
  const covered = new Set(patterns.flatMap((pattern) => instances(pattern, SHOWN)));
  return [...patterns, ...[...lines].filter((line) => !covered.has(line))];
}
