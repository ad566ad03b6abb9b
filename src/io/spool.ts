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

/** By the sources' names. One stops counting when it is collected, or when another takes its name, which may be far sooner. */
const resident = new Map<string, Pick<ByteSource, "name" | "size">>();
let residentBytes = 0;
const collected = new FinalizationRegistry(discount);

function discount(entry: Pick<ByteSource, "name" | "size"> | undefined): void {
  if (!entry || resident.get(entry.name) !== entry) return;
  resident.delete(entry.name);
  residentBytes -= entry.size;
}

async function keepInBrowser(name: string, chunks: Chunks, likelyBytes: number): Promise<ByteSource> {
  const fits = (bytes: number): boolean =>
    residentBytes - (resident.get(name)?.size ?? 0) + bytes <= MAX_RESIDENT_BYTES;
  if (!fits(likelyBytes)) return sourceOf(await collect(chunks), name);
  let [room, size] = [sharedCopy(new Uint8Array(), likelyBytes), 0];
  async function* withEarlier(chunk: Uint8Array): Chunks {
    yield* [room.slice(0, size), chunk];
    yield* chunks;
  }
  for await (const chunk of chunks) {
    const end = size + chunk.length;
    if (!fits(end)) return sourceOf(await collect(withEarlier(chunk)), name);
    if (end > room.length) room = sharedCopy(room.subarray(0, size), 2 * end);
    room.set(alignedFor(chunk, size), size);
    size = end;
  }
  const source = sourceOfShared(room.subarray(0, size), name);
  discount(resident.get(name));
  resident.set(name, { name, size });
  residentBytes += size;
  collected.register(source, resident.get(name));
  return source;
}

const detour = new Uint8Array(2 ** 17);

/** A copy into shared memory goes a byte at a time unless both sides are aligned alike, which is worth a second copy. */
function alignedFor(bytes: Uint8Array, offset: number): Uint8Array {
  const start = offset % 8;
  if (start === bytes.byteOffset % 8 || start + bytes.length > detour.length) return bytes;
  detour.set(bytes, start);
  return detour.subarray(start, start + bytes.length);
}

function writing<T>(name: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const message = `"${name}" could not be kept in a temporary file: ${(error as Error).message}.`;
    throw new QueryError({ code: "io", message });
  }
}
