import type { ByteSource } from "../../io/source.ts";
import { QueryError } from "../../types/diagnostic.ts";
import { isUrl, withoutQuery } from "../../types/file-names.ts";
import { openIfThere, type Store } from "./store.ts";

const S3_SCHEME = /^s3[an]?:/i;
const MOVED_HINT = "If the table has been copied or moved, add allow_moved_paths = true.";

/** Hadoop writes `file:/a` and `file:///a`, and escapes nothing in either. */
export function withoutFileScheme(path: string): string {
  return path.replace(/^file:(\/\/(localhost)?(?=\/))?/i, "");
}

/** The folder in which a table was found. */
export class Folder {
  /** It is empty or ends in a slash. */
  readonly path: string;
  private readonly query: string;

  /** `given` is the folder or a metadata file. */
  constructor(given: string, isFile: boolean) {
    const path = withoutQuery(given);
    this.query = given.slice(path.length);
    this.path = isFile ? path.replace(/((?<=^|\/)metadata\/)?[^/]*$/, "") : path.replace(/(?<=[^/])$/, "/");
  }

  fileAt(relative: string): string {
    if (!/^https?:\/\//i.test(this.path)) return this.path + relative;
    const escaped = relative.split("/").map((segment) => encodeURIComponent(segment).replaceAll("%3D", "="));
    return this.path + escaped.join("/") + this.query;
  }
}

/** Opens files by the paths that a table's metadata has for them. */
export class Paths {
  private readonly store: Store;
  private readonly folder: Folder;
  private readonly location: string;
  private readonly isMoved: boolean | undefined;

  /** `location` is where the table was written, and `isMoved` is the option `allow_moved_paths`. */
  constructor(store: Store, folder: Folder, location: string, isMoved: boolean | undefined) {
    this.store = store;
    this.folder = folder;
    this.isMoved = isMoved;
    this.location = this.normalised(location).replace(/\/*$/, "/");
  }

  async open(written: string): Promise<ByteSource> {
    const name = (this.isMoved ? this.inFolder(written) : undefined) ?? this.normalised(written);
    if (isUrl(this.folder.path) && !isUrl(name)) {
      const message = `The remote table "${this.folder.path}" names the local file "${written}", which is not read.`;
      throw new QueryError({ code: "invalid-file", message, hint: MOVED_HINT });
    }
    try {
      return await this.store.open(name);
    } catch (error) {
      const mayHaveMoved = !this.isMoved && error instanceof QueryError && name !== this.inFolder(written);
      throw mayHaveMoved ? new QueryError({ code: error.code, message: error.message, hint: MOVED_HINT }) : error;
    }
  }

  /** Reading the copy of a table should not reach out to the original's server unless the query says so. */
  async refuseIfCopied(written: string): Promise<void> {
    const [original, copy] = [this.normalised(written), this.inFolder(written)];
    if (this.isMoved !== undefined || !isUrl(original) || !copy || withoutQuery(copy) === original) return;
    if (!(await openIfThere(this.store, copy))) return;
    throw new QueryError({
      code: "invalid-input",
      message: `"${this.folder.path}" is a copy of the table at "${this.location}". Add allow_moved_paths = true to read the copy.`,
      hint: "With allow_moved_paths = false, the files are read from where the table was written.",
    });
  }

  /** One bucket goes by several schemes, and a secret's scope has only one. */
  private normalised(path: string): string {
    return withoutFileScheme(path).replace(S3_SCHEME, S3_SCHEME.exec(this.folder.path)?.[0] ?? "s3:");
  }

  /** Where the file is if it was moved with the table. Undefined if it does not seem to have lain inside it. */
  private inFolder(written: string): string | undefined {
    const path = this.normalised(written);
    const relative = path.startsWith(this.location)
      ? path.slice(this.location.length).replace(/^\/+/, "")
      : /^(?:.*\/)?((?:meta)?data\/.*)$/s.exec(path)?.[1];
    return relative === undefined || relative.split("/").includes("..") ? undefined : this.folder.fileAt(relative);
  }
}
