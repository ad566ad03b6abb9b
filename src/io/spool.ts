import { joined } from "../types/bytes.ts";
import { QueryError } from "../types/diagnostic.ts";
import { fs, isNode, openNameless } from "./node.ts";
import { type Chunks, collectBlob } from "./sink.ts";
import { type ByteSource, newIdentity, sourceOf } from "./source.ts";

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
export async function spool(name: string, chunks: Chunks): Promise<ByteSource> {
  if (!isNode) return keepInBrowser(name, chunks);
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

async function keepInBrowser(name: string, chunks: Chunks): Promise<ByteSource> {
  const held: Uint8Array[] = [];
  async function* all(): Chunks {
    yield* held.splice(0);
    yield* chunks;
  }
  for (let size = 0, next; !(next = await chunks.next()).done;) {
    held.push(next.value);
    if (residentBytes + (size += next.value.length) > MAX_RESIDENT_BYTES)
      return sourceOf(await collectBlob(all()), name);
  }
  const source = await sourceOf(joined(held), name);
  residentBytes += source.size;
  unreferencedBytes.register(source, source.size);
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
