import { exprKey } from "../../expr/expr.ts";
import type { FileFormat, FileOptions, FileReader } from "../../formats/format.ts";
import { openMany } from "../../formats/many/open.ts";
import { formatOfFile, formatOfFunction, FORMATS } from "../../formats/registry.ts";
import { isFile, listFolder } from "../../io/disk.ts";
import { inFolderOrder, isPattern, matchingNames, matchingPaths } from "../../io/glob.ts";
import { prepareToRead } from "../../io/remote/blob-scan.ts";
import type { Visits } from "../../io/remote/visit.ts";
import { type ByteSource, currentSource, sourceOf } from "../../io/source.ts";
import { typeNamed } from "../../lang/sql/parse/type.ts";
import type { Heap } from "../../storage/memory/heap.ts";
import type { Relation } from "../../storage/scan/relation.ts";
import { hasCode, QueryError } from "../../types/diagnostic.ts";
import { isUrl } from "../../types/file-names.ts";
import { nearestName } from "../../types/names/nearest-name.ts";
import { urlsWithoutSecrets } from "../../types/secrets.ts";
import type { RemoteAccess } from "../remote/access.ts";
import type { RemoteFiles } from "../remote/remote-files.ts";

/** The files that a database can read: those registered by name, URLs and, in Node, any path. */
export class Files {
  /** Grows whenever a name comes to stand for another file. */
  revision = 0;
  private readonly registered = new Map<string, ByteSource>();
  readonly remote: RemoteAccess;
  /** The identities of registered URLs, as a query last found them. */
  private readonly lastSeen = new Map<string, string>();
  /** Files that proved to have columns which the others of their pattern lack. */
  private readonly filesThatAddColumns = new Set<string>();
  readonly readers: ReadonlyMap<FileFormat, FileReader>;

  constructor(heap: Heap, remote: RemoteAccess) {
    this.remote = remote;
    this.readers = new Map(FORMATS.map((format) => [format, format.createReader(heap)]));
  }

  names(): string[] {
    return [...this.registered.keys()];
  }

  identityOf(name: string): string | undefined {
    return this.lastSeen.get(name) ?? this.registered.get(name)?.identity;
  }

  async register(name: string, input: Blob | Uint8Array | URL): Promise<ByteSource> {
    const source = await (input instanceof URL && input.protocol !== "file:"
      ? this.remote.withFiles(undefined, (remote) => remote.registered(name, input.href))
      : sourceOf(input, name));
    this.restore(source);
    prepareToRead(source);
    return source;
  }

  restore(source: ByteSource): void {
    this.forget(source.name);
    this.registered.set(source.name, source);
  }

  unregister(name: string): void {
    this.registered.delete(name);
    this.forget(name);
  }

  /**
   * Reads names and patterns as one relation. The format is that of the table function, or else of the first name.
   * Without the `visits` of a running statement, a remote one gives only its columns.
   */
  async open(
    given: readonly string[],
    timeZone: string,
    called?: string,
    options: FileOptions = new Map(),
    visits?: Visits,
  ): Promise<Relation> {
    const key = JSON.stringify([given, timeZone, called, [...options].map(([name, value]) => [name, exprKey(value)])]);
    const knownSchema = !visits && this.remote.knownSchemas.get(key);
    if (knownSchema) return knownSchema;
    return this.remote.withFiles(visits, async (remote) => {
      const chosen = called ? formatOfFunction(called) : undefined;
      const names = await this.resolveNames(given, chosen, remote);
      const format = chosen ?? formatOfFile(names[0]!);
      const reader = this.readers.get(format)!;
      const isRemote = names.some(
        (name) => this.isUnregisteredUrl(name) || this.registered.get(name)?.kind === "remote",
      );
      const label = urlsWithoutSecrets(given[0]!);
      const relation = await openMany({
        label: given.length > 1 ? `${label} and ${given.length - 1} more` : label,
        names,
        format,
        options,
        timeZone,
        open: async (name, own, textColumns) => {
          const file = await this.currentSource(name, remote);
          const opening = reader.open({ file, called, options: own, timeZone, textColumns, typeNamed });
          return visits?.untilClosed(opening) ?? opening;
        },
        telling: this.filesThatAddColumns,
        isRemote,
        parseType: typeNamed,
      });
      if (!isRemote) return relation;
      this.remote.rememberSchema(key, relation);
      return remote.withReadAhead(relation, names);
    });
  }

  /** Each file that `open` would read now, with what changes whenever its content may. */
  identities(
    given: readonly string[],
    format: FileFormat | undefined,
    visits: Visits | undefined,
  ): Promise<string[][]> {
    return this.remote.withFiles(visits, async (remote) => {
      const names = await this.resolveNames(given, format, remote);
      return Promise.all(names.map(async (name) => [name, (await this.currentSource(name, remote)).identity]));
    });
  }

  private async resolveNames(
    given: readonly string[],
    format: FileFormat | undefined,
    remote: RemoteFiles,
  ): Promise<string[]> {
    const expanded = await this.expand(given, remote, format?.extensions);
    return expanded.flatMap((name) => (format ? this.inFolder(name, format) : undefined) ?? name);
  }

  isFolderInUse(folder: string): boolean {
    return this.names().some((name) => name.startsWith(`${folder}/`)) || listFolder(`${folder}/`).length > 0;
  }

  /** Each pattern must match a file. `extensions` are those that a remote folder is searched for. */
  async expand(given: readonly string[], remote: RemoteFiles, extensions?: readonly string[]): Promise<string[]> {
    const names: string[][] = [];
    for (const name of given) {
      const found = isPattern(name) || isUrl(name) ? await this.find(name, remote, extensions) : [name];
      if (found.length === 0) throw new QueryError({ code: "file-not-found", message: `No file matches "${name}".` });
      names.push(found);
    }
    return names.flat();
  }

  async find(pattern: string, remote: RemoteFiles, extensions?: readonly string[]): Promise<string[]> {
    return this.isUnregisteredUrl(pattern) ? remote.matching(pattern, extensions) : this.matching(pattern);
  }

  isUnregisteredUrl(name: string): boolean {
    return isUrl(name) && !this.registered.has(name);
  }

  /** The files of a format at any depth. Undefined unless the name is that of a folder with some. */
  private inFolder(name: string, { extensions }: FileFormat): string[] | undefined {
    if (this.registered.has(name) || isUrl(name) || name === "" || isFile(name)) return undefined;
    const folder = name.replace(/\/$/, "").replaceAll(/[*?[]/g, "[$&]");
    const endings = extensions.flatMap((extension) => [`.${extension}`, `.${extension}.gz`]);
    const found = this.matching(`${folder}/**`).filter((file) => endings.some((ending) => file.endsWith(ending)));
    return found.length > 0 ? found : undefined;
  }

  /** In order. A file whose very name is the pattern is its only match. */
  matching(pattern: string): string[] {
    if (this.registered.has(pattern) || isFile(pattern)) return [pattern];
    return inFolderOrder([...new Set([...matchingNames(pattern, this.names()), ...matchingPaths(pattern)])]);
  }

  async currentSource(name: string, remote: RemoteFiles): Promise<ByteSource> {
    const known = this.registered.get(name);
    if (known?.kind === "remote") {
      const source = await remote.registered(name, known.href!);
      if (source.identity !== this.identityOf(name)) this.revision++;
      if (this.registered.get(name) === known) this.lastSeen.set(name, source.identity);
      return source;
    }
    if (!known) return remote.source(name) ?? this.locate(name);
    return currentSource(known, (check) => remote.visits.versions.confirm(known.identity, check));
  }

  private forget(name: string): void {
    this.filesThatAddColumns.delete(name);
    this.lastSeen.delete(name);
    this.revision++;
    this.remote.knownSchemas.clear();
    for (const reader of this.readers.values()) reader.forget(name);
  }

  private async locate(name: string): Promise<ByteSource> {
    try {
      return await sourceOf(name, name);
    } catch (error) {
      if (!hasCode(error, "file-not-found")) throw error;
      const nearest = nearestName(name, this.registered.keys());
      throw nearest
        ? new QueryError({ code: error.code, message: error.message, hint: `Did you mean '${nearest}'?` })
        : error;
    }
  }
}
