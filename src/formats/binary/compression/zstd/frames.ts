// Zstandard, by RFC 8878, straight into the heap. Headers and tables are read here, and the bytes by generated code.

import type { Heap } from "../../../../storage/memory/heap.ts";
import type { Address } from "../../../../storage/memory/memory.ts";
import { fillBytes } from "../../../../storage/memory/runtime.ts";
import { check, CorruptData, Overflow, UNDECODABLE } from "../../errors.ts";
import type { Extent, Workspace } from "../../workspace.ts";
import { FIRST_STATES, xxhash64 } from "../../xxhash.ts";
import { Input } from "./input.ts";
import { Context, decodeHuffman, hashStripes, NO_SEQUENCES, type Sequences, State, writeSequences } from "./kernels.ts";
import { ALPHABETS, MAX_STATES, readHuffmanTable, readShares, statesOf } from "./tables.ts";

const MAGIC = 0xfd2fb528;
/** With any last four bits, it starts a frame that holds no data. */
const SKIPPABLE_MAGIC = 0x184d2a50;
const MAX_BLOCK_BYTES = 2 ** 17;
const FIRST_DISTANCES = [1, 4, 8];

/** The bits of a frame's first byte. A reserved one and a dictionary are refused. */
const Flag = { oneSegment: 0x20, reserved: 0x08, checksum: 0x04, dictionary: 0x03 } as const;
/** How a block, or its literals, are stored. Only literals can use the last table again. */
const Form = { raw: 0, repeated: 1, coded: 2, codedAsBefore: 3 } as const;
/** Where the table of a sequence's number comes from. */
const Mode = { usual: 0, oneSymbol: 1, described: 2, asBefore: 3 } as const;

/** Decompresses frames into `room`, and gives where they end. It may write 64 bytes past that. */
export function unzstd(space: Workspace, bytes: Uint8Array, room: Extent): Address {
  const base = space.copyIn(bytes, (size) => space.buffer("input", size)).from;
  const input = new Input(bytes);
  let out = room.from;
  do {
    const magic = input.number(4);
    if (magic >>> 4 === SKIPPABLE_MAGIC >>> 4) input.take(input.number(4));
    else {
      check(magic === MAGIC, UNDECODABLE);
      out = new Frame(space, base, { from: out, to: room.to }).decode(input);
    }
  } while (input.length > 0);
  return out;
}

class Frame {
  private readonly space: Workspace;
  private readonly heap: Heap;
  /** Where the compressed bytes lie in the heap. */
  private readonly base: Address;
  private readonly room: Extent;
  private readonly context: Address;
  /** For each number of a sequence that has a table, the bits of its first state. */
  private readonly accuracies: number[] = [];
  private hasHuffmanTable = false;

  constructor(space: Workspace, base: Address, room: Extent) {
    this.space = space;
    this.heap = space.heap;
    this.base = base;
    this.room = room;
    this.context = space.buffer("tables", Context.size);
    this.setWords(Context.recent, FIRST_DISTANCES);
  }

  decode(input: Input): Address {
    const flags = input.number(1);
    if (!(flags & Flag.oneSegment)) input.take(1);
    check(!(flags & Flag.reserved) && input.number((1 << (flags & Flag.dictionary)) >> 1) === 0, UNDECODABLE);
    const sizeBytes = flags >> 6 > 0 || flags & Flag.oneSegment ? 1 << (flags >> 6) : 0;
    const size = input.number(sizeBytes) + (sizeBytes === 2 ? 256 : 0);
    const { from } = this.room;
    let to = from;
    for (let header = 0; !(header & 1);) {
      header = input.number(3);
      to = this.block(input, (header >> 1) & 3, header >> 3, to);
    }
    check(sizeBytes === 0 || size === to - from, UNDECODABLE);
    if (flags & Flag.checksum)
      check(input.number(4) === this.checksum({ from, to }), "a page does not match its checksum");
    return to;
  }

  private block(input: Input, form: number, size: number, out: Address): Address {
    check(form <= Form.coded && size <= MAX_BLOCK_BYTES, UNDECODABLE);
    const start = input.at;
    const body = input.take(form === Form.repeated ? 1 : size);
    // Positions of bits are counted from the block's start, so that they fit 32 bits.
    const block = new Input(body.bytes.subarray(start, body.end));
    const address = this.base + start;
    const literals = form === Form.coded ? this.literals(block, address) : this.plain(block, address, form, size);
    const sequences = form === Form.coded ? this.sequences(block) : NO_SEQUENCES;
    const end = writeSequences(this.heap, this.context, address, sequences, literals, this.room, out);
    if (!end) throw new (this.room.to - out < MAX_BLOCK_BYTES ? Overflow : CorruptData)(UNDECODABLE);
    return end;
  }

  private plain(block: Input, address: Address, form: number, size: number): Extent {
    const from = form === Form.raw ? address + block.take(size).at : this.roomForLiterals(size);
    if (form === Form.repeated) fillBytes(this.heap, from, block.number(1), size);
    return { from, to: from + size };
  }

  private literals(block: Input, address: Address): Extent {
    const [form, format] = [block.bitsAt(0, 2), block.bitsAt(2, 2)];
    if (form < Form.coded) {
      const size = format % 2 === 0 ? block.number(1) >> 3 : block.number(format === 1 ? 2 : 3) >> 4;
      return this.plain(block, address, form, size);
    }
    const sizeBits = 6 + 4 * Math.max(1, format);
    const sizes = Math.floor(block.number((4 + 2 * sizeBits) / 8) / 16);
    const [size, coded] = [sizes % 2 ** sizeBits, block.take(Math.floor(sizes / 2 ** sizeBits))];
    if (form === Form.coded)
      this.heap.write(this.context + Context.huffman, new Uint8Array(readHuffmanTable(coded).buffer));
    check((this.hasHuffmanTable ||= form === Form.coded), UNDECODABLE);
    // A single stream is decoded as the last of four.
    const lengths = format === 0 ? [] : [coded.number(2), coded.number(2), coded.number(2)];
    const streams = [...lengths.map((length) => coded.take(length)), coded];
    const positions = streams.flatMap((stream) => [stream.lastBit(), 8 * stream.at]);
    this.setWords(Context.given, format === 0 ? [0, 0, 0, 0, 0, 0, ...positions] : positions);
    const [quarter, from] = [format === 0 ? 0 : Math.ceil(size / 4), this.roomForLiterals(size)];
    const literals = { from, to: from + size };
    check(3 * quarter <= size && decodeHuffman(this.heap, this.context, address, quarter, literals), UNDECODABLE);
    return literals;
  }

  private sequences(block: Input): Sequences {
    const head = block.number(1);
    const count = head < 128 ? head : head < 255 ? 256 * (head - 128) + block.number(1) : block.number(2) + 0x7f00;
    if (count === 0) {
      check(block.length === 0, UNDECODABLE);
      return NO_SEQUENCES;
    }
    const modes = block.number(1);
    for (const number of ALPHABETS.keys()) this.loadTable(block, number, (modes >> (6 - 2 * number)) & 3);
    let position = block.lastBit();
    const firstStates = this.accuracies.map(
      (bits, number) => number * MAX_STATES + block.bitsAt((position -= bits), bits),
    );
    this.setWords(Context.given, firstStates);
    return { count, first: position, last: 8 * block.at };
  }

  private loadTable(block: Input, number: number, mode: number): void {
    if (mode === Mode.asBefore) return check(number in this.accuracies, UNDECODABLE);
    const { maxAccuracy, extraBits, leastValues, usualShares } = ALPHABETS[number]!;
    let shares = usualShares;
    if (mode === Mode.described) shares = readShares(block, maxAccuracy, extraBits.length);
    if (mode === Mode.oneSymbol) shares = [...new Uint8Array(block.number(1)), 1];
    check(shares.length <= extraBits.length, UNDECODABLE);
    const { words } = this.heap;
    const { accuracy, symbols, bits, next } = statesOf(shares);
    const first = number * MAX_STATES;
    this.accuracies[number] = accuracy;
    for (let state = 0; state < 1 << accuracy; state++) {
      const at = (this.context + Context.states + (first + state) * State.size) >>> 2;
      const symbol = symbols[state]!;
      words[at] =
        (first + next[state]!) | (bits[state]! << (8 * State.bits)) | (extraBits[symbol]! << (8 * State.extraBits));
      words[at + 1] = leastValues[symbol]!;
    }
  }

  private checksum(content: Extent): number {
    const at = this.context + Context.given;
    const states = new BigUint64Array(this.heap.bytes.buffer, at, FIRST_STATES.length);
    states.set(FIRST_STATES);
    const bytes = this.heap.bytes.subarray(content.from, content.to);
    hashStripes(this.heap, at, content);
    return Number(BigInt.asUintN(32, xxhash64(bytes, [...states])));
  }

  private roomForLiterals(size: number): Address {
    check(size <= MAX_BLOCK_BYTES, UNDECODABLE);
    return this.space.buffer("literals", size);
  }

  private setWords(offset: number, words: readonly number[]): void {
    this.heap.words.set(words, (this.context + offset) >>> 2);
  }
}
