import { QueryError } from "../../types/diagnostic.ts";
import { withoutQuery } from "../../types/file-names.ts";
import { check } from "../binary/errors.ts";
import { type Metadata, readMetadata } from "./metadata.ts";
import type { Naming } from "./options.ts";
import { Folder, withoutFileScheme } from "./paths.ts";
import { openIfThere, parseFile, type Store } from "./store.ts";

const HINT_FILE = "version-hint.text";
const METADATA_FILE = /\.json(\.gz)?$/i;

export interface Found {
  readonly folder: Folder;
  readonly metadata: Metadata;
  /** Nothing said which metadata file is the current one. */
  readonly isGuessed: boolean;
}

/** `given` is a table's folder or one of its metadata files. */
export async function findTable(store: Store, given: string, naming: Naming): Promise<Found> {
  const path = withoutFileScheme(given);
  const isFile = METADATA_FILE.test(withoutQuery(path));
  const folder = new Folder(path, isFile);
  if (isFile) return { folder, metadata: await readMetadata(await store.open(path)), isGuessed: false };
  const version = await versionOf(store, folder, naming);
  for (const name of version ? namesOf(version, naming) : []) {
    const file = await openIfThere(store, folder.fileAt(`metadata/${name}`));
    if (file) return { folder, metadata: await readMetadata(file), isGuessed: false };
  }
  const listed = await store.list(`${folder.path}metadata/`);
  const numbers = (listed ?? []).map((name) => numberOf(name, naming));
  const wanted = version ? Number(version) : numbers.reduce((most, number) => Math.max(most, number), 0);
  const names = (listed ?? []).filter((_, i) => numbers[i] === wanted && wanted >= 0);
  if (names.length === 0) throw notFound(folder, version, listed !== undefined);
  // Writers that raced leave several files of one number.
  const rivals = await Promise.all(
    names.map(async (name) => readMetadata(await store.open(folder.fileAt(`metadata/${name}`)))),
  );
  const metadata = rivals.reduce((x, y) => (y.updatedMillis >= x.updatedMillis ? y : x));
  return { folder, metadata, isGuessed: !version };
}

/** Empty if neither the query nor a hint gives one. */
async function versionOf(store: Store, folder: Folder, { version }: Naming): Promise<string> {
  if (version !== undefined && !/\.te?xt$/.test(version)) return version;
  const name = folder.fileAt(`metadata/${version ?? HINT_FILE}`);
  const hint = await (version ? store.open(name) : openIfThere(store, name));
  if (!hint) return "";
  return parseFile(hint, (bytes) => {
    const text = new TextDecoder().decode(bytes).trim();
    check(/^[\w.-]{0,255}$/.test(text), "it does not hold a version");
    return text;
  });
}

function namesOf(version: string, { formats, suffixes }: Naming): string[] {
  if (METADATA_FILE.test(version)) return [version];
  return suffixes.flatMap((suffix) => formats.map(([start, middle, end]) => start + version + middle + suffix + end));
}

/** Of `v3.metadata.json` or `00003-….gz.metadata.json`. It is -1 for any other name. */
function numberOf(name: string, { formats }: Naming): number {
  const plain = name.replace(/\.gz$/, "");
  const numbers = formats.map(([start, , end]) =>
    plain.startsWith(start!) && plain.endsWith(end!)
      ? Number(/^\d+(?![\da-f])/.exec(plain.slice(start!.length))?.[0] ?? -1)
      : -1,
  );
  return Math.max(...numbers);
}

function notFound({ path }: Folder, version: string, canList: boolean): QueryError {
  const message = version
    ? `The Iceberg table "${path}" has no metadata file of the version ${version}.`
    : canList
      ? `"${path}" is not an Iceberg table: it has no metadata/*.metadata.json.`
      : `"${path}" has no metadata/${HINT_FILE} that gives a version, and HTTP cannot list files.`;
  return new QueryError({ code: "file-not-found", message, hint: "The path of a metadata file can be given instead." });
}
