import { QueryError } from "../types/diagnostic.ts";
import { fs, isNode, openNameless } from "./node.ts";
import { type Chunks, collect } from "./sink.ts";
import { type ByteSource, newIdentity, sharedCopy, sourceOf, sourceOfShared } from "./source.ts";

/** Small sources share a file up to this size, or thousands of them would use up the process's descriptors. */
const SHARED_BYTES = 2 ** 26;
const MAX_RESIDENT_BYTES = 2 ** 27;

interface SpoolFile {
  readonly descriptor: number;
  size: number;
  /** Its sources, and whoever writes to it. */
  users: number;
}

let withRoom: SpoolFile | undefined;

function leave(file: SpoolFile): void {
  if (--file.users > 0) return;
  fs.closeSync(file.descriptor);
  if (withRoom === file) withRoom = undefined;
}

/** A running query refers to its sources, so their bytes outlast the cache that made them. */
const unreferenced = new FinalizationRegistry(leave);

/**
 * Keeps bytes out of memory, where every thread can read them at any offset: in a temporary file, or in a browser in a
 * Blob, which it moves to disk. A Blob is slow to read, so there the first few sources stay in memory.
 */
export async function spool(name: string, chunks: Chunks, likelyBytes = 0): Promise<ByteSource> {
  if (!isNode) return keepInBrowser(name, chunks, likelyBytes);
  const file = withRoom ?? { descriptor: writing(name, () => openNameless()), size: 0, users: 0 };
  const { descriptor, size: offset } = file;
  withRoom = undefined;
  file.users++;
  try {
    for await (const chunk of chunks) {
      writing(name, () => fs.writeFileSync(descriptor, chunk));
      file.size += chunk.length;
    }
  } catch (error) {
    leave(file);
    throw error;
  }
  const source = {
    kind: "spooled",
    name,
    size: file.size - offset,
    identity: newIdentity(),
    descriptor,
    offset,
  } as const;
  unreferenced.register(source, file);
  if (file.size < SHARED_BYTES) withRoom = file;
  return source;
}

let residentBytes = 0;
const unreferencedBytes = new FinalizationRegistry((bytes: number) => (residentBytes -= bytes));

async function keepInBrowser(name: string, chunks: Chunks, likelyBytes: number): Promise<ByteSource> {
  const fits = (bytes: number): boolean => residentBytes + bytes <= MAX_RESIDENT_BYTES;
  let [room, size] = [sharedCopy(new Uint8Array(), fits(likelyBytes) ? likelyBytes : 0), 0];
  async function* withEarlier(chunk: Uint8Array): Chunks {
    yield* [room.slice(0, size), chunk];
    yield* chunks;
  }
  for await (const chunk of chunks) {
    const end = size + chunk.length;
    if (!fits(end)) return sourceOf(await collect(withEarlier(chunk)), name);
    if (end > room.length) room = sharedCopy(room.subarray(0, size), 2 * end);
    room.set(chunk, size);
    size = end;
  }
  const source = sourceOfShared(room.subarray(0, size), name);
  residentBytes += size;
  unreferencedBytes.register(source, size);
  return source;
}

function writing<T>(name: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const message = `"${name}" could not be kept in a temporary file: ${(error as Error).message}.`;
    throw new QueryError({ code: "io", message });
  }
}
