// The stored format, which docs/workspace.md describes. Whatever an earlier release has written must stay readable.

import * as v from "valibot";
import { type Folder, textOf } from "../../io/folder.ts";
import type { Expression, QueryNode } from "../../lang/sql/ast.ts";
import type { Constraint, MacroOverload } from "../../lang/sql/statements/ast.ts";
import { QueryError } from "../../types/diagnostic.ts";
import { typeSchema as type } from "./type-schema.ts";

export const MANIFEST = "manifest.json";
const FORMAT = "x128-workspace";
const VERSION = 1;

const DATA_FILE = /^[\da-f-]{36}\.(parquet|bin)$/;
/** What Node and Chromium leave of a write that never ended. */
const UNFINISHED = /\.(tmp|(\d+\.)?crswap)$/;

const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const bigInteger = v.pipe(v.string(), v.regex(/^-?\d{1,19}$/));
const comment = v.optional(v.string());

const syntax = <Tree>(): v.GenericSchema<Tree> => v.custom<Tree>((tree) => v.is(v.object({ kind: v.string() }), tree));
const expression = syntax<Expression>();
const field = { name: v.string(), type };
const names = v.array(v.string());
const dataFile = { file: v.pipe(v.string(), v.regex(DATA_FILE)), bytes: count };
const listed = { id: v.string(), schema: v.string(), name: v.string(), comment };

const constraint = v.variant("kind", [
  v.object({ kind: v.picklist(["primary", "unique", "not-null"]), columns: names }),
  v.object({ kind: v.literal("check"), condition: expression }),
  v.object({
    kind: v.literal("foreign"),
    columns: names,
    table: v.object({ text: v.string(), path: names }),
    referenced: names,
  }),
]);
const overload = v.object({
  parameters: v.array(v.object({ name: v.string(), type: v.optional(type), default: v.optional(expression) })),
  body: syntax(),
});

const table = v.object({
  ...listed,
  kind: v.literal("table"),
  columns: v.pipe(
    v.array(v.object({ ...field, default: v.optional(expression), generated: v.optional(expression), comment })),
    v.nonEmpty(),
  ),
  constraints: v.custom<readonly Constraint[]>((each) => v.is(v.array(constraint), each)),
  /** It is as dbgen made it. */
  isSample: v.optional(v.boolean()),
  /** Changes with the rows. */
  stamp: v.optional(v.string()),
  /** Makes it a materialised view. */
  materialised: v.optional(
    v.object({ query: syntax<QueryNode>(), text: v.string(), sources: names, signature: v.optional(v.string()) }),
  ),
  files: v.array(v.object({ ...dataFile, rows: count })),
  /** The rows in their order: a position in `files`, and the rows of that from one up to another. */
  parts: v.array(v.tuple([count, count, count])),
});

const object = v.variant("kind", [
  table,
  v.object({
    ...listed,
    kind: v.literal("view"),
    query: syntax<QueryNode>(),
    fields: v.array(v.object(field)),
    text: v.string(),
  }),
  v.object({ ...listed, kind: v.literal("index"), table: v.string(), unique: v.boolean(), keys: v.array(expression) }),
  v.object({ ...listed, kind: v.literal("schema") }),
  v.object({
    ...listed,
    kind: v.literal("sequence"),
    start: bigInteger,
    increment: v.pipe(bigInteger, v.regex(/[1-9]/)),
    min: bigInteger,
    max: bigInteger,
    cycle: v.boolean(),
  }),
  v.object({ ...listed, kind: v.literal("type"), type }),
  v.object({
    ...listed,
    kind: v.picklist(["macro", "table macro"]),
    overloads: v.custom<readonly MacroOverload[]>((each) => v.is(v.pipe(v.array(overload), v.nonEmpty()), each)),
  }),
]);

const header = v.object({ format: v.literal(FORMAT), version: v.pipe(count, v.minValue(1)) });
const manifestSchema = v.object({
  ...header.entries,
  objects: v.array(object),
  /** How many values each sequence has given, by its id. */
  counters: v.record(v.string(), bigInteger),
  /** Those that SET has changed. */
  settings: v.record(v.string(), v.union([v.string(), v.number(), v.boolean()])),
  /** What COPY has written in a browser. */
  written: v.array(v.object({ ...dataFile, name: v.string() })),
});

export type Manifest = v.InferOutput<typeof manifestSchema>;
export type SavedObject = v.InferOutput<typeof object>;
export type SavedTable = v.InferOutput<typeof table>;

export const EMPTY: Manifest = {
  format: FORMAT,
  version: VERSION,
  objects: [],
  counters: {},
  settings: {},
  written: [],
};

export function damaged(reason: string): QueryError {
  return new QueryError({ code: "invalid-file", message: `The workspace is damaged: ${reason}.` });
}

/** It gives the JSON as it is, so fields that a later release has added are written back. */
export function parseManifest(text: string): Manifest {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    throw damaged("its manifest is not JSON");
  }
  if (v.is(header, json) && json.version > VERSION)
    throw new QueryError({
      code: "unsupported",
      message: `The workspace was saved by a newer release of X128, in format ${json.version}. This one reads format ${VERSION}.`,
    });
  const [issue] = v.safeParse(manifestSchema, json, { abortEarly: true }).issues ?? [];
  if (issue) throw damaged(`its manifest is wrong at "${v.getDotPath(issue) ?? "format"}"`);
  const manifest = json as Manifest;
  if (new Set(manifest.objects.map(({ id }) => id)).size < manifest.objects.length)
    throw damaged("two of its objects have one id");
  const broken = manifest.objects.find((each) => each.kind === "table" && !isConsistent(each));
  if (broken) throw damaged(`its manifest contradicts itself on the table "${broken.name}"`);
  return manifest;
}

function isConsistent({ files, parts, columns, constraints }: SavedTable): boolean {
  const known = new Set(columns.map(({ name }) => name.toLowerCase()));
  return (
    parts.every(([file, from, to]) => from < to && to <= (files[file]?.rows ?? 0)) &&
    constraints.every((each) => each.kind === "check" || each.columns.every((name) => known.has(name.toLowerCase())))
  );
}

/** Empty if there is none. */
export async function manifestText(folder: Folder): Promise<string> {
  const source = await folder.open(MANIFEST);
  return source ? textOf(source) : "";
}

export async function writeManifest(folder: Folder, manifest: Manifest): Promise<string> {
  const text = JSON.stringify(manifest);
  await folder.write(MANIFEST, [new TextEncoder().encode(text)]);
  return text;
}

export function newFileName(extension: "parquet" | "bin"): string {
  return `${crypto.randomUUID()}.${extension}`;
}

export function isWorkspaceFile(name: string): boolean {
  return DATA_FILE.test(name);
}

export function filesIn({ objects, written }: Manifest): { file: string; bytes: number }[] {
  return [...objects.flatMap((each) => (each.kind === "table" ? each.files : [])), ...written];
}

/** Under the lock, removes the files that the manifest does not name. What is not the workspace's own stays. */
export async function removeOrphans(folder: Folder, manifest: Manifest): Promise<void> {
  const needed = new Set([MANIFEST, ...filesIn(manifest).map(({ file }) => file)]);
  for (const name of await folder.list()) {
    const target = name.replace(UNFINISHED, "");
    // One that cannot go now goes at a later start.
    if (!needed.has(name) && (isWorkspaceFile(target) || target === MANIFEST))
      await folder.remove(name).catch(() => {});
  }
}
