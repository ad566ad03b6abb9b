import type { BigIntStats } from "node:fs";
import { hasCode, QueryError } from "../types/diagnostic.ts";
import type { Room } from "./byte-range.ts";
import { fs, isNode, nodeModule } from "./node.ts";

/** One version of a file on disk. */
export interface DiskFile {
  /** Absolute. */
  readonly path: string;
  readonly size: number;
  readonly identity: string;
}

const MAX_READ_BYTES = 2 ** 30;

function notFound(name: string, hint?: string): QueryError {
  return new QueryError({ code: "file-not-found", message: `There is no file named "${name}".`, hint });
}

/** Runs `work` where there is a disk. */
function onDisk<T>(name: string, work: () => T): T {
  if (!isNode) throw notFound(name, "A page can read only the files that have been added to it.");
  try {
    return work();
  } catch (error) {
    if (error instanceof QueryError) throw error;
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENOTDIR") throw notFound(name);
    throw new QueryError({ code: "io", message: `"${name}" could not be read: ${message}.` });
  }
}

function identityOf({ dev, ino, size, mtimeNs, ctimeNs }: BigIntStats): string {
  return [dev, ino, size, mtimeNs, ctimeNs].join("-");
}

export function pathOfUrl(url: URL, name: string): string {
  return onDisk(name, () => nodeModule("node:url").fileURLToPath(url.href));
}

export function statPath(path: string, name: string): DiskFile {
  return onDisk(name, () => {
    const stats = fs.statSync(path, { bigint: true });
    if (!stats.isFile()) throw new QueryError({ code: "io", message: `"${name}" is not a regular file.` });
    const absolute = nodeModule("node:path").resolve(path);
    return { path: absolute, size: Number(stats.size), identity: identityOf(stats) };
  });
}

/** It blocks, as only workers call it, and a read from the page cache takes less than a hand-over to the thread pool. */
export function readPath({ path, identity }: DiskFile, name: string, rooms: readonly Room[]): void {
  const changed = (how: string): QueryError =>
    new QueryError({ code: "io", message: `"${name}" ${how} while the query was reading it.` });
  onDisk(name, () => {
    if (!fs.existsSync(path)) throw changed("was removed");
    const file = fs.openSync(path, "r");
    try {
      for (const { from, bytes } of rooms)
        for (let done = 0; done < bytes.length;) {
          const count = fs.readSync(file, bytes, done, Math.min(bytes.length - done, MAX_READ_BYTES), from + done);
          if (count === 0) throw changed("changed");
          done += count;
        }
      // Checked last, so that a write during the reads is seen too.
      if (identityOf(fs.fstatSync(file, { bigint: true })) !== identity) throw changed("changed");
    } finally {
      fs.closeSync(file);
    }
  });
}

/** Where a source's bytes lie in a temporary file. A descriptor holds on every thread. */
export interface Spooled {
  readonly descriptor: number;
  readonly offset: number;
}

export function readSpooled({ descriptor, offset }: Spooled, name: string, rooms: readonly Room[]): void {
  for (const { from, bytes } of rooms)
    onDisk(name, () => fs.readSync(descriptor, bytes, 0, bytes.length, offset + from));
}

export interface FolderEntry {
  readonly name: string;
  /** Of what it leads to, if it is a link. */
  readonly kind: "file" | "folder" | "other";
  readonly isLink: boolean;
}

/** `folder` ends in a slash, or is empty for the current one. Where there is no such folder, it has no entries. */
export function listFolder(folder: string): FolderEntry[] {
  const list = (): FolderEntry[] =>
    fs.readdirSync(folder || ".", { withFileTypes: true }).map((entry) => {
      const isLink = entry.isSymbolicLink();
      const target = isLink && fs.existsSync(folder + entry.name) ? fs.statSync(folder + entry.name) : entry;
      return { name: entry.name, kind: target.isFile() ? "file" : target.isDirectory() ? "folder" : "other", isLink };
    });
  return ifOnDisk(folder, list) ?? [];
}

export function isFile(path: string): boolean {
  return ifOnDisk(path, () => fs.existsSync(path) && fs.statSync(path).isFile()) ?? false;
}

function ifOnDisk<T>(name: string, work: () => T): T | undefined {
  try {
    return onDisk(name, work);
  } catch (error) {
    if (hasCode(error, "file-not-found")) return undefined;
    throw error;
  }
}
