import { type Literal, literal } from "../../expr/expr.ts";
import { partitionsOf } from "../../formats/many/hive.ts";
import { formatOfFile, FORMATS } from "../../formats/registry.ts";
import { inFolderOrder, matchingNames } from "../../io/glob.ts";
import type { UnreadableFile } from "../../types/api/results.ts";
import { groupBy, sumOf } from "../../types/collections.ts";
import { outcomeOf } from "../../types/diagnostic.ts";
import { BOOLEAN, type Field, typeName } from "../../types/sql-type.ts";
import type { Files } from "./files.ts";

/** Enough to hide the wait for each read, and few enough to leave room for the user's query. */
const OPENED_AT_ONCE = 16;
const ICEBERG_METADATA = /^(.+)\/metadata\/[^/]+\.metadata\.json(\.gz)?$/s;
const OWN_COLUMNS = new Map<string, Literal>([["hive_partitioning", literal(false, BOOLEAN)]]);
const UNITED_COLUMNS = new Map([...OWN_COLUMNS, ["union_by_name", literal(true, BOOLEAN)]]);

/** Files of a folder that are one table, or a file of it that stands alone. */
export interface Dataset {
  readonly folder: string;
  readonly names: readonly string[];
  /** The folder of the Iceberg table that they make up. */
  readonly icebergTable?: string;
  readonly union?: {
    readonly pattern: string;
    readonly unitesByName: boolean;
    readonly rowCount: number;
    readonly fields: () => Promise<readonly Field[]>;
  };
}

interface Member {
  readonly name: string;
  readonly fields: readonly Field[];
  readonly rowCount: number;
}

interface Folder {
  /** What it came with. */
  readonly paths: readonly string[];
  /** The identities of its files when they were last opened, and what they were found to hold. */
  surveyed?: { readonly contents: string; readonly datasets: Promise<Dataset[]> };
}

/** Such as `.csv.gz`, and empty for a name that does not tell its format. */
function suffixOf(name: string): string {
  const [suffix, extension] = /\.(\w+?)(?:\.gz|\.zst)?$/i.exec(name) ?? [];
  return FORMATS.some(({ extensions }) => extensions.includes(extension?.toLowerCase() ?? "")) ? suffix! : "";
}

function signatureOf(fields: readonly Field[]): string {
  return JSON.stringify(fields.map(({ name, type }) => [name, typeName(type)]));
}

/** As when columns have been added over time: most of the shorter list are in the longer. */
function haveSimilarColumns(x: readonly Field[], y: readonly Field[]): boolean {
  const names = new Set(x.map(({ name }) => name.toLowerCase()));
  const shared = y.filter(({ name }) => names.has(name.toLowerCase())).length;
  return shared > Math.min(x.length, y.length) * 0.75 && shared * 2 >= Math.max(x.length, y.length);
}

/** The folders that have been registered whole. The catalog lists the tables in each, in place of its files. */
export class Folders {
  private readonly files: Files;
  private readonly known = new Map<string, Folder>();

  constructor(files: Files) {
    this.files = files;
  }

  holds(file: string): boolean {
    return this.known.has(file.slice(0, Math.max(0, file.indexOf("/"))));
  }

  /** Opens every file. One that cannot be read stays, so that a pattern fails on it instead of lacking its rows. */
  async register(
    name: string,
    contents: ReadonlyMap<string, Blob | Uint8Array | URL>,
    timeZone: string,
  ): Promise<UnreadableFile[]> {
    this.unregister(name);
    const folder: Folder = { paths: [...contents.keys()] };
    this.known.set(name, folder);
    await Promise.all([...contents].map(([path, input]) => this.files.register(path, input)));
    const { members, unreadable } = await this.open(name, folder, timeZone);
    if (this.known.get(name) !== folder) return [];
    folder.surveyed = {
      contents: this.contentsOf(name),
      datasets: Promise.resolve(this.groupIntoDatasets(name, members, timeZone)),
    };
    return unreadable;
  }

  unregister(name: string): void {
    for (const path of this.known.get(name)?.paths ?? []) this.files.unregister(path);
    this.known.delete(name);
  }

  /** A folder that is still being registered has none. */
  async datasets(timeZone: string): Promise<Dataset[]> {
    const all = [...this.known].map(async ([name, folder]) => {
      if (!folder.surveyed) return [];
      const contents = this.contentsOf(name);
      // `COPY` may have written into it.
      if (contents !== folder.surveyed.contents) {
        const datasets = this.open(name, folder, timeZone).then(({ members }) =>
          this.groupIntoDatasets(name, members, timeZone),
        );
        folder.surveyed = { contents, datasets };
      }
      return folder.surveyed.datasets;
    });
    return (await Promise.all(all)).flat();
  }

  private namesIn(folder: string): string[] {
    return this.files.names().filter((name) => name.startsWith(`${folder}/`));
  }

  /** The folders of its Iceberg tables. Their files are no tables by themselves, as they hold deleted and replaced rows. */
  private tablesIn(folder: string): string[] {
    return [...new Set(this.namesIn(folder).flatMap((name) => ICEBERG_METADATA.exec(name)?.[1] ?? []))];
  }

  private contentsOf(folder: string): string {
    return this.namesIn(folder)
      .map((name) => this.files.identityOf(name))
      .join();
  }

  /** It stops early if the folder is replaced or unregistered. */
  private async open(
    name: string,
    folder: Folder,
    timeZone: string,
  ): Promise<{ members: Member[]; unreadable: UnreadableFile[] }> {
    const tables = this.tablesIn(name);
    const names = inFolderOrder(
      this.namesIn(name).filter((file) => !tables.some((table) => file.startsWith(`${table}/`))),
    );
    const members: Member[] = [];
    const unreadable: UnreadableFile[] = [];
    for (let from = 0; from < names.length && this.known.get(name) === folder; from += OPENED_AT_ONCE) {
      const some = names.slice(from, from + OPENED_AT_ONCE);
      const outcomes = await Promise.all(
        some.map((file) => outcomeOf(() => this.files.open([file], timeZone, undefined, OWN_COLUMNS))),
      );
      for (const [i, outcome] of outcomes.entries()) {
        if ("value" in outcome)
          members.push({ name: some[i]!, fields: outcome.value.fields, rowCount: outcome.value.rowCount });
        // A lack of memory is not the file's fault.
        else if (suffixOf(some[i]!) && outcome.error.code !== "out-of-memory")
          unreadable.push({ name: some[i]!, cause: outcome.error.message });
      }
    }
    return { members, unreadable };
  }

  /** Files of one kind under a path are one table if they are partitions or have similar columns. If not, each folder in it is tried. */
  private groupIntoDatasets(folder: string, all: readonly Member[], timeZone: string): Dataset[] {
    const tables = this.tablesIn(folder);
    const under = (path: string, suffix: string, members: readonly Member[]): Dataset[] => {
      const names = members.map(({ name }) => name);
      if (names.length === 1) return [{ folder, names }];
      const inner = groupBy(members, ({ name }) => name.slice(0, name.indexOf("/", path.length) + 1));
      const isPartitioned = [...inner.keys()].every((child) => child.includes("=", path.length));
      if (inner.size === 1 && !inner.has("") && !isPartitioned) return under([...inner.keys()][0]!, suffix, members);
      const pattern = `${path.replaceAll(/[*?[]/g, "[$&]")}${inner.size === 1 && inner.has("") ? "" : "**/"}*${suffix}`;
      const isOneTable =
        (isPartitioned || members.every(({ fields }) => haveSimilarColumns(members[0]!.fields, fields))) &&
        ((suffix !== "" && tables.length === 0) ||
          matchingNames(pattern, this.namesIn(folder)).length === names.length);
      if (isOneTable) return [{ folder, names, union: this.unionOf(pattern, members, timeZone) }];
      return [...inner].flatMap(([child, own]) =>
        child ? under(child, suffix, own) : own.map(({ name }) => ({ folder, names: [name] })),
      );
    };
    return [
      ...tables.map((icebergTable) => ({ folder, names: this.namesIn(icebergTable), icebergTable })),
      ...[...groupBy(all, ({ name }) => suffixOf(name))].flatMap(([suffix, own]) => under(`${folder}/`, suffix, own)),
    ];
  }

  private unionOf(pattern: string, members: readonly Member[], timeZone: string): NonNullable<Dataset["union"]> {
    const { guessesTypes, omitsColumns } = formatOfFile(members[0]!.name);
    // One file stands for all that have the same columns.
    const kinds = [...groupBy(members, ({ fields }) => signatureOf(fields)).values()].map(([first]) => first!);
    const namings = new Set(kinds.map(({ fields }) => fields.map(({ name }) => name).join("\0")));
    const unitesByName = !omitsColumns && (guessesTypes ? namings.size : kinds.length) > 1;
    const read = async (): Promise<readonly Field[]> => {
      const namesOf = (list: readonly Member[]): string[] => list.map(({ name }) => name);
      const { fields } = await this.files.open(namesOf(kinds), timeZone, undefined, UNITED_COLUMNS);
      const partitions = partitionsOf(namesOf(members), { isOn: undefined, types: [], detectsTypes: true, timeZone });
      return [...new Map([...fields, ...partitions].map((field) => [field.name.toLowerCase(), field])).values()];
    };
    let fields: ReturnType<typeof read> | undefined;
    const rowCount = sumOf(members, (member) => member.rowCount);
    return { pattern, unitesByName, rowCount, fields: () => (fields ??= read()) };
  }
}
