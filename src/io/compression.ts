// The codecs that run outside the engine's memory: the platform's DEFLATE, and a library that writes Zstd.

import type * as Zstd from "@bokuweb/zstd-wasm";
import { concatBytes } from "../types/bytes.ts";
import { nodeModule } from "./node.ts";
import type { Chunks } from "./sink.ts";

const zlib = nodeModule("node:zlib");
const ZLIB_OPTIONS = { chunkSize: 2 ** 18 };
/** How a member starts. The one before it ends in its unpacked size. */
const MAGIC = [0x1f, 0x8b, 0x08];
const SIZE_BYTES = 4;

type Input = Chunks | readonly Uint8Array[];

let zstd: Promise<typeof Zstd> | undefined;

/** Its import must stay in a module that loads first, as an app's bundler does not look into the other chunks. */
export async function compressZstd(bytes: Uint8Array, level: number): Promise<Uint8Array> {
  zstd ??= import("@bokuweb/zstd-wasm").then(async (library) => (await library.init(), library));
  return (await zstd).compress(bytes, level);
}

export function gzipped(chunks: Input): Chunks {
  return zlib ? throughZlib(chunks, zlib.createGzip(ZLIB_OPTIONS)) : transformed(chunks, new CompressionStream("gzip"));
}

/** It reads every member of the file, as `cat a.gz b.gz` and bgzip make several. */
export function gunzipped(chunks: Input): Chunks {
  return zlib ? throughZlib(chunks, zlib.createGunzip(ZLIB_OPTIONS)) : gunzipMembers(chunks);
}

/** Of DEFLATE without a header. */
export function inflated(chunks: Input): Chunks {
  return zlib
    ? throughZlib(chunks, zlib.createInflateRaw())
    : transformed(chunks, new DecompressionStream("deflate-raw"));
}

/** Node's web streams would queue thousands of chunks. */
async function* throughZlib(chunks: Input, codec: NodeJS.ReadWriteStream): Chunks {
  // The reader gets any error, as the codec is destroyed with it.
  const output = nodeModule("node:stream").pipeline(chunks, codec, () => {});
  yield* output as AsyncIterable<Uint8Array>;
}

async function* transformed(chunks: Input, codec: CompressionStream | DecompressionStream): Chunks {
  const [reader, writer] = [codec.readable.getReader(), codec.writable.getWriter()];
  const feed = async (): Promise<void> => {
    for await (const chunk of chunks) await writer.write(chunk as Uint8Array<ArrayBuffer>);
    await writer.close();
  };
  const feeding = feed().catch((error: unknown) => writer.abort(error).catch(() => {}));
  try {
    for (let next; !(next = await reader.read()).done;) yield next.value;
  } finally {
    await reader.cancel().catch(() => {});
    await feeding;
  }
}

interface Piece {
  readonly bytes: Uint8Array;
  /** If it may start a member, the size that the one before would have. */
  readonly sizeBefore: number | undefined;
}

/** A browser fails on whatever follows a member. Where it does so at the start of another, a new stream takes over. */
async function* gunzipMembers(chunks: Input): Chunks {
  const pieces = cutAtMembers(chunks);
  let current = (await pieces.next()).value;
  async function* fromCurrent(): Chunks {
    for (; current; current = (await pieces.next()).value) yield current.bytes;
  }
  do {
    const first = current;
    let size = 0;
    try {
      for await (const bytes of transformed(fromCurrent(), new DecompressionStream("gzip"))) {
        size += bytes.length;
        yield bytes;
      }
    } catch (error) {
      if (!(error instanceof TypeError) || current === first || current?.sizeBefore !== size % 2 ** 32) throw error;
    }
  } while (current);
}

/** The last bytes of each chunk are held back, so that no magic or size is seen in halves. */
async function* cutAtMembers(chunks: Input): AsyncGenerator<Piece, undefined> {
  let [held, sizeBefore]: [Uint8Array, number | undefined] = [new Uint8Array(), undefined];
  for await (const chunk of chunks) {
    const bytes = concatBytes([held, chunk]);
    let from = 0;
    for (let at = SIZE_BYTES - 1; (at = bytes.indexOf(MAGIC[0]!, at + 1)) >= 0;) {
      if (bytes[at + 1] !== MAGIC[1] || bytes[at + 2] !== MAGIC[2]) continue;
      yield { bytes: bytes.subarray(from, at), sizeBefore };
      [from, sizeBefore] = [at, new DataView(bytes.buffer).getUint32(at - SIZE_BYTES, true)];
    }
    const to = Math.max(from, bytes.length - SIZE_BYTES - MAGIC.length + 1);
    if (to > from) yield { bytes: bytes.subarray(from, to), sizeBefore };
    [held, sizeBefore] = [bytes.subarray(to), to > from ? undefined : sizeBefore];
  }
  yield { bytes: held, sizeBefore };
}
