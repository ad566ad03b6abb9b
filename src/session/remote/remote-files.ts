import { inFolderOrder, isPattern, matchingNames } from "../../io/glob.ts";
import { type Location, requestKey, type Step, type Version } from "../../io/remote/protocol.ts";
import type { Visit, Visits } from "../../io/remote/visit.ts";
import type { ByteSource } from "../../io/source.ts";
import type { Relation, ScanRequest } from "../../storage/scan/relation.ts";
import { QueryError } from "../../types/diagnostic.ts";
import { urlsWithoutSecrets } from "../../types/secrets.ts";
import { bucketUrl, locate, locateBucket } from "./locate.ts";
import type { Secrets } from "./secrets.ts";

export function notFetchedYet(name: string): QueryError {
  return new QueryError({
    code: "needs-data",
    message: `"${urlsWithoutSecrets(name)}" is not fetched until a query reads it.`,
  });
}

/** The remote files that one table of one statement stands for, by names that hold no key. */
export class RemoteFiles {
  readonly visits: Visits;
  private readonly mayFetchUrls: boolean;
  private begun: Visit | undefined;
  private readonly secrets: Secrets;
  private readonly found = new Map<string, { location: Location; version?: Version | undefined }>();

  constructor(visits: Visits, secrets: Secrets, mayFetchUrls: boolean) {
    this.visits = visits;
    this.secrets = secrets;
    this.mayFetchUrls = mayFetchUrls;
  }

  private get visit(): Visit {
    return (this.begun ??= this.visits.begin());
  }

  /** The names of what a URL stands for, in order. With `extensions`, one that ends in a slash is a folder of those. */
  async matching(url: string, extensions: readonly string[] = []): Promise<string[]> {
    if (!this.mayFetchUrls) throw notFetchedYet(url);
    const inBucket = bucketUrl(url);
    const isFolder = inBucket && extensions.length > 0 && /(^|\/)$/.test(inBucket.path) && !isPattern(inBucket.path);
    if (!inBucket || !(isFolder || isPattern(inBucket.path))) return [this.register(locate(url, this.secrets))];
    const { root, path } = inBucket;
    const patterns = isFolder ? extensions.map((extension) => `${path}**/*.${extension}`) : [path];
    const [prefix] = path.split(/[*?[]/, 1) as [string];
    const isDeep = /\/|\*\*/.test(patterns[0]!.slice(prefix.length));
    const listed = await this.visit.list(locateBucket(inBucket, this.secrets), prefix, isDeep);
    const versions = new Map(
      listed.filter((each) => !each.path.endsWith("/")).map((each) => [each.path, each.version]),
    );
    const paths = versions.has(path)
      ? [path]
      : patterns.flatMap((pattern) => matchingNames(pattern, [...versions.keys()]));
    return inFolderOrder(paths).map((each) => this.register(locate(root + each, this.secrets), versions.get(each)));
  }

  /** As `matching`, for a URL that is a single file whatever its characters. */
  single(url: string): string {
    if (!this.mayFetchUrls) throw notFetchedYet(url);
    return this.register(locate(url, this.secrets));
  }

  /** Undefined unless `matching` or `single` gave the name. */
  source(name: string): Promise<ByteSource> | undefined {
    const { location, version } = this.found.get(name) ?? {};
    // Such an object is often stored with a Content-Encoding, and then is not of the size that was listed.
    return location && this.visit.open({ ...location, name }, name.endsWith(".gz") ? undefined : version);
  }

  /** A URL that goes by a name of the caller's. It is a single file, whatever its characters. */
  async registered(name: string, href: string): Promise<ByteSource> {
    const url = bucketUrl(href) ? href.replace(/(%[\da-f]{2})+/gi, decodeURIComponent) : href;
    return { ...(await this.visit.open({ ...locate(url, this.secrets), name })), href };
  }

  /** Its scans tell the network what they are about to read, and the plan what that took. */
  withReadAhead(relation: Relation, names: readonly string[]): Relation {
    const { visit } = this;
    return {
      name: relation.name,
      fields: relation.fields,
      get rowCount() {
        return relation.rowCount;
      },
      summary: (column) => relation.summary(column),
      fieldOf: (column, field) => relation.fieldOf?.(column, field),
      narrowed: (column, parts) => relation.narrowed?.(column, parts),
      ...(relation.prepare && { prepare: relation.prepare.bind(relation) }),
      ...(relation.verifyGuesses && { verifyGuesses: relation.verifyGuesses.bind(relation) }),
      async scan(request) {
        const steps = new Map<string, Step[]>(names.map((name) => [name, []]));
        const announce: ScanRequest["announce"] = (file, plan) => {
          if (file.kind !== "remote") return request.announce?.(file, plan) ?? file;
          steps.set(
            file.name,
            plan().map((ranges) => ({ identity: file.identity, ranges })),
          );
          return { ...file, visit: visit.id };
        };
        const scan = await relation.scan({ ...request, announce });
        visit.expect([...steps.values()].flat(), request.mayStopEarly === true);
        return { ...scan, traffic: visit.traffic };
      },
    };
  }

  private register(location: Location, version?: Version): string {
    let { name } = location;
    // Two URLs may differ only in what their names leave out.
    for (let copy = 2; requestKey(this.found.get(name)?.location ?? location) !== requestKey(location); copy++)
      name = `${location.name}#${copy}`;
    this.found.set(name, { location, version });
    return name;
  }
}
