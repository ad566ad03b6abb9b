import { BLOCK_BYTES, blockIn, MAX_RUN_BLOCKS, type Run, runsOf } from "./blocks.ts";
import type { Handle } from "./cache-folder.ts";

/** A record is these words, and then the bytes of a run of blocks. */
const Header = { version: 0, first: 4, bytes: 5, checksums: 6, words: 6 + MAX_RUN_BLOCKS } as const;
const HEADER_BYTES = 4 * Header.words;

/** The way to the file, which the cache may close, remove or refuse to grow at any time. */
interface Access {
  use<T>(work: (handle: Handle) => T): Promise<T | undefined>;
  grow(bytes: number, work: (handle: Handle) => void): Promise<void>;
  close(): void;
}

interface Place {
  readonly at: number;
  readonly bytes: number;
  readonly checksum: number;
}

function headerAt(handle: Handle, at: number): Uint32Array {
  const header = new Uint32Array(Header.words);
  handle.read(new Uint8Array(header.buffer), at);
  return header;
}

function isOf(header: Uint32Array, version: Uint32Array): boolean {
  return header.subarray(Header.version, Header.first).every((word, i) => word === version[i]);
}

export function holdsVersion(handle: Handle, version: Uint32Array | undefined): boolean {
  return handle.size() >= HEADER_BYTES && (!version || isOf(headerAt(handle, 0), version));
}

/**
 * The cached blocks of one version of an object, in a file that is only appended to. It takes no lock: each block is
 * checked as it is read, and one that a crash or another writer has spoilt empties the file.
 */
export class CacheFile {
  private readonly version: Uint32Array;
  private readonly access: Access;
  private readonly places = new Map<number, Place>();
  private indexedTo = 0;

  constructor(version: Uint32Array, access: Access) {
    this.version = version;
    this.access = access;
  }

  async load(): Promise<void> {
    await this.access.use((handle) => {
      this.index(handle);
      handle.touch();
    });
  }

  has(block: number): boolean {
    return this.places.has(block);
  }

  /** Undefined unless all the blocks turn out to be there. */
  async read({ first, end }: Run): Promise<Uint8Array | undefined> {
    const blocks = Array.from({ length: end - first }, (_, i) => first + i);
    const placeOf = (block: number): Place => this.places.get(block)!;
    const found = await this.access.use((handle) => {
      if (!blocks.every((block) => this.has(block))) return undefined;
      const bytes = new Uint8Array((blocks.length - 1) * BLOCK_BYTES + placeOf(end - 1).bytes);
      for (const run of runsOf(blocks, (_, next) => placeOf(next).at === placeOf(next - 1).at + BLOCK_BYTES))
        handle.read(
          bytes.subarray((run.first - first) * BLOCK_BYTES, (run.end - first) * BLOCK_BYTES),
          placeOf(run.first).at,
        );
      const isSound = blocks.every((block, i) => this.checksum(block, blockIn(bytes, i)) === placeOf(block).checksum);
      if (!isSound) this.empty(handle);
      return isSound ? bytes : undefined;
    });
    if (!found) this.forget();
    return found;
  }

  write(first: number, bytes: Uint8Array): Promise<void> {
    return this.access.grow(HEADER_BYTES + bytes.length, (handle) => {
      const header = new Uint32Array(Header.words);
      header.set([...this.version.subarray(0, Header.first), first, bytes.length]);
      for (let i = 0; i * BLOCK_BYTES < bytes.length; i++)
        header[Header.checksums + i] = this.checksum(first + i, blockIn(bytes, i));
      this.index(handle);
      handle.append([new Uint8Array(header.buffer), bytes]);
      this.index(handle);
    });
  }

  close(): void {
    this.access.close();
  }

  /** Takes in the records that have been added since the last time, by anyone. */
  private index(handle: Handle): void {
    const size = handle.size();
    if (size < this.indexedTo) this.forget();
    while (this.indexedTo + HEADER_BYTES <= size) {
      const header = headerAt(handle, this.indexedTo);
      const [start, first, bytes] = [this.indexedTo + HEADER_BYTES, header[Header.first]!, header[Header.bytes]!];
      if (!isOf(header, this.version) || bytes > MAX_RUN_BLOCKS * BLOCK_BYTES) return this.empty(handle);
      if (start + bytes > size) return;
      for (let i = 0, at = 0; at < bytes; i++, at += BLOCK_BYTES)
        this.places.set(first + i, {
          at: start + at,
          bytes: Math.min(BLOCK_BYTES, bytes - at),
          checksum: header[Header.checksums + i]!,
        });
      this.indexedTo = start + bytes;
    }
  }

  private empty(handle: Handle): void {
    this.forget();
    handle.empty();
  }

  private forget(): void {
    this.places.clear();
    this.indexedTo = 0;
  }

  /** It also binds the bytes to their version and place. Two chains of words let the processor overlap their steps. */
  private checksum(block: number, bytes: Uint8Array): number {
    const words = new Int32Array(bytes.buffer, bytes.byteOffset, 2 * (bytes.length >>> 3));
    let even = mix(this.version[4]!, block);
    let odd = mix(this.version[5]!, bytes.length);
    for (let i = 0; i < words.length; i += 2) {
      even = mix(even, words[i]!);
      odd = mix(odd, words[i + 1]!);
    }
    return bytes.subarray(words.byteLength).reduce(mix, mix(mix(even, 0), odd)) >>> 0;
  }
}

function mix(state: number, word: number): number {
  const product = Math.imul(state ^ word, 0x9e3779b1);
  return (product << 13) | (product >>> 19);
}
