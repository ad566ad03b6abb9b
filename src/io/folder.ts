import { QueryError } from "../types/diagnostic.ts";
import { diskFolder } from "./disk-folder.ts";
import { isNode } from "./node.ts";
import { opfsFolder } from "./opfs-folder.ts";
import { readRange } from "./ranges.ts";
import type { ByteSource } from "./source.ts";
import type { StopFlag } from "./stop-flag.ts";

export type Bytes = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** Files that outlast the program, and that other tabs or processes may be using too. */
export interface Folder {
  list(): Promise<string[]>;
  /** Undefined if there is no such file. */
  open(name: string): Promise<ByteSource | undefined>;
  /** The name stands for all the new bytes or for what it did before, however the program ends. Gives their count. */
  write(name: string, bytes: Bytes): Promise<number>;
  remove(name: string): Promise<void>;
  /**
   * Waits until nobody else holds the folder's lock, and gives a way to let go of it. A holder that dies lets go too.
   * With a flag that is raised already, it tries once.
   */
  lock(stop?: StopFlag): Promise<() => void>;
}

export const CHUNK_BYTES = 8 * 2 ** 20;

/** A path in Node, and a name in the origin's private file system in a browser. It is made if it is not there. */
export async function openFolder(name: string): Promise<Folder> {
  const folder = await explaining("opened", async () => (isNode ? diskFolder(name) : opfsFolder(name)));
  return {
    list: () => explaining("read", () => folder.list()),
    open: (file) => explaining("read", () => folder.open(file)),
    write: (file, bytes) => explaining("saved", () => folder.write(file, bytes)),
    remove: (file) => explaining("changed", () => folder.remove(file)),
    lock: (stop) => explaining("locked", () => folder.lock(stop)),
  };
}

async function explaining<T>(done: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof QueryError) throw error;
    const { name, code, message } = error as NodeJS.ErrnoException;
    const isFull = name === "QuotaExceededError" || code === "ENOSPC" || code === "EDQUOT";
    throw new QueryError({
      code: "io",
      message: `The workspace could not be ${done}: ${isFull ? "its storage is full" : message.replace(/\.$/, "")}.`,
      hint: isFull ? "Drop a table to make room, or use CREATE TEMP TABLE, which is not saved." : undefined,
    });
  }
}

/** Each but the last has `CHUNK_BYTES`. */
export async function* chunksOf(source: ByteSource): AsyncGenerator<Uint8Array, void> {
  for (let from = 0; from < source.size; from += CHUNK_BYTES)
    yield await readRange(source, from, Math.min(source.size, from + CHUNK_BYTES));
}

export async function textOf(source: ByteSource): Promise<string> {
  return new TextDecoder().decode(await readRange(source, 0, source.size));
}
