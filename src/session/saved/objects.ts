// The catalog's entries, to and from the manifest's objects.

import { newCounter } from "../../functions/scalar/sequence.ts";
import { replaceIn } from "../../lang/sql/syntax.ts";
import { rowsIn } from "../../storage/scan/morsel.ts";
import { urlsWithoutSecrets, withoutSecrets } from "../../types/secrets.ts";
import type { Entry, TableEntry } from "../catalog.ts";
import { fieldsOf } from "../define/table-definition.ts";
import { stampOf, withStamp } from "../stamps.ts";
import type { SavedObject, SavedTable } from "./manifest.ts";
import { type Piece, recordPieces } from "./pieces.ts";
import { filesOf } from "./table-files.ts";
import { UnloadedTable } from "./unloaded.ts";

export function savedTable(id: string, entry: TableEntry, pieces: readonly Piece[]): SavedTable {
  const { kind, schema, name, comment, definition, state, materialised } = entry;
  const [files, signature] = [filesOf(pieces), materialised?.signature];
  return {
    id,
    kind,
    schema,
    name,
    comment,
    columns: [...definition.columns],
    constraints: definition.constraints,
    isSample: state === "generated" || undefined,
    stamp: stampOf(entry.relation),
    materialised: materialised && {
      ...materialised,
      query: withoutKeys(materialised.query),
      text: withoutSecrets(materialised.text),
      sources: [...materialised.sources],
      // Blanked, it could pass for that of another query.
      signature: signature && urlsWithoutSecrets(signature) === signature ? signature : undefined,
    },
    files,
    parts: pieces.map(({ file, from, to }) => [files.indexOf(file!), from, to]),
  };
}

export function savedDefinition(id: string, entry: Exclude<Entry, TableEntry>): SavedObject {
  const { schema, name, comment } = entry;
  const listed = { id, schema, name, comment };
  switch (entry.kind) {
    case "view": {
      const { kind, query, fields, text } = entry;
      return { ...listed, kind, query: withoutKeys(query), fields: [...fields], text: withoutSecrets(text) };
    }
    case "index":
      return { ...listed, kind: entry.kind, table: entry.table, unique: entry.unique, keys: [...entry.keys] };
    case "schema":
      return { ...listed, kind: entry.kind };
    case "sequence": {
      const { start, increment, min, max, cycle } = entry.sequence;
      const numbers = { start: `${start}`, increment: `${increment}`, min: `${min}`, max: `${max}` };
      return { ...listed, kind: entry.kind, ...numbers, cycle };
    }
    case "type":
      return { ...listed, kind: entry.kind, type: entry.type };
    case "macro":
    case "table macro":
      return { ...listed, kind: entry.kind, overloads: withoutKeys(entry.overloads) };
  }
}

/** Takes the signatures and passwords out of the URLs that a query reads from. Its other strings are data. */
function withoutKeys<Tree>(tree: Tree): Tree {
  return replaceIn(tree, (node) => {
    const kind: string = node.kind;
    if (kind !== "named" && kind !== "function") return undefined;
    return JSON.parse(JSON.stringify(node), (_, value) =>
      typeof value === "string" ? urlsWithoutSecrets(value) : value,
    );
  });
}

export function entryOf(object: SavedObject, oid: number): Entry {
  const { schema, name, comment } = object;
  const listed = { schema, name, comment, oid };
  switch (object.kind) {
    case "table": {
      const { kind, columns, constraints, files, parts, isSample, stamp, materialised } = object;
      const definition = { columns, constraints };
      const pieces = parts.map(([file, from, to]) => ({ file: files[file], from, to }));
      const relation = withStamp(new UnloadedTable(name, fieldsOf(definition), rowsIn(pieces)), stamp);
      recordPieces(relation, pieces);
      const isCompact = parts.length <= 1 && relation.rowCount === (files[0]?.rows ?? 0);
      return {
        ...listed,
        kind,
        definition,
        relation,
        materialised,
        state: isSample ? "generated" : isCompact ? "loaded" : "changed",
      };
    }
    case "sequence": {
      const { kind, start, increment, min, max, cycle } = object;
      const numbers = { start: BigInt(start), increment: BigInt(increment), min: BigInt(min), max: BigInt(max) };
      return { ...listed, kind, sequence: { name, ...numbers, cycle, taken: newCounter() } };
    }
    default:
      return { ...object, oid };
  }
}
