import { readRange } from "../../io/ranges.ts";
import type { ByteSource } from "../../io/source.ts";
import type { Heap } from "../../storage/memory/heap.ts";
import type { Checkpoint } from "../../storage/scan/morsel.ts";
import type { Relation } from "../../storage/scan/relation.ts";
import { formatBytes, concatBytes } from "../../types/bytes.ts";
import { QueryError } from "../../types/diagnostic.ts";
import { check, CorruptData, invalidFile, namingFile } from "../binary/errors.ts";
import type { ParquetRelation } from "../parquet/scan/relation.ts";

/** Of a metadata file, a manifest list or a manifest, packed or unpacked. */
const MAX_METADATA_BYTES = 256 * 2 ** 20;
/** So that the waits for files overlap. */
const FILES_AT_ONCE = 32;

/** One statement's way to a table's files, wherever they are. */
export interface Store {
  readonly heap: Heap;
  /** The name is never taken for a pattern. */
  open(name: string): Promise<ByteSource>;
  /** The names of a folder's files, without the folder. Undefined where files cannot be listed. */
  list(folder: string): Promise<string[] | undefined>;
  parquet(file: ByteSource): Promise<ParquetRelation>;
  /** Has the reads of these files, in this order, fetched ahead if they are remote. */
  watched(relation: Relation, files: readonly ByteSource[]): Relation;
}

export async function openIfThere(store: Store, name: string): Promise<ByteSource | undefined> {
  try {
    return await store.open(name);
  } catch (error) {
    if (error instanceof QueryError && error.code === "file-not-found") return undefined;
    throw error;
  }
}

/** Gives `parse` a copy of the file's bytes. */
export async function parseFile<T>(file: ByteSource, parse: (bytes: Uint8Array) => T | Promise<T>): Promise<T> {
  if (file.size > MAX_METADATA_BYTES) {
    const message = `"${file.name}" has more than ${formatBytes(MAX_METADATA_BYTES)} of metadata, which is the limit.`;
    throw new QueryError({ code: "limit-exceeded", message });
  }
  const bytes = file.size > 0 ? (await readRange(file, 0, file.size)).slice() : new Uint8Array();
  return blaming(file.name, () => parse(bytes));
}

/** Reports the damage that `work` finds as this file's. A RangeError is a read past the end, or nesting without one. */
export async function blaming<T>(name: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof RangeError) throw invalidFile(name, "is damaged: a size or a depth in it is out of range");
    throw error instanceof CorruptData ? invalidFile(name, `is damaged: ${error.message}`) : namingFile(name, error);
  }
}

export async function unpacked(chunks: AsyncIterable<Uint8Array>): Promise<Uint8Array> {
  const pieces: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of chunks) {
      if ((size += chunk.length) > MAX_METADATA_BYTES) break;
      pieces.push(chunk);
    }
  } catch {
    throw new CorruptData("it cannot be decompressed");
  }
  checkUnpackedSize(size);
  return concatBytes(pieces);
}

export function checkUnpackedSize(size: number): void {
  check(size <= MAX_METADATA_BYTES, `it unpacks to more than the limit of ${formatBytes(MAX_METADATA_BYTES)}`);
}

/** Works on several items at a time. After a failure it starts no more, and waits for those that have begun. */
export async function mapSideBySide<Item, Result>(
  items: readonly Item[],
  checkpoint: Checkpoint | undefined,
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const failures: unknown[] = [];
  let next = 0;
  const lane = async (): Promise<void> => {
    while (next < items.length && failures.length === 0) {
      const index = next++;
      await checkpoint?.();
      results[index] = await work(items[index]!);
    }
  };
  const lanes = Math.min(FILES_AT_ONCE, items.length);
  await Promise.all(Array.from({ length: lanes }, () => lane().catch((error: unknown) => failures.push(error))));
  if (failures.length > 0) throw failures[0];
  return results;
}
