import { BYTE_INDEXES, bytesOf, integerElement, REGISTER_BYTES } from "../../../jit/element.ts";
import type { Value } from "../../../jit/value.ts";
import type { Heap } from "../../../storage/memory/heap.ts";
import { codeElement, type DictionaryLayout } from "../../../storage/layout.ts";
import type { Address } from "../../../storage/memory/memory.ts";
import { kernel } from "../../../storage/memory/runtime.ts";
import { check } from "../../binary/errors.ts";
import type { Extent } from "../../binary/workspace.ts";
import { Cursor } from "../../binary/cursor.ts";

export type CodeElement = DictionaryLayout["stored"];

/** Values are packed in groups of eight, so a group is a whole number of bytes. */
const GROUP = 8;

/** What `decodeRuns` writes values of `bits` bits as. */
export function runElement(bits: number): CodeElement {
  return codeElement(2 ** bits);
}

/** Decodes `count` values of the hybrid of repeated and bit-packed runs. It may write a few more. */
export function decodeRuns(heap: Heap, bits: number, input: Extent, count: number, out: Address): void {
  const element = runElement(bits);
  const width = bytesOf(element);
  const decode = kernel(heap, `decode_runs_${bits}`, ["ptr", "ptr", "u32", "ptr"], (b, from, to, total, first) => {
    const cursor = new Cursor(from, to);
    const done = b.variable(total.like(0));
    b.while(
      () => done.get().lt(total),
      () => {
        const header = cursor.varint();
        const isPacked = header.and(1).ne(0);
        const claimed = header.to("u32").shr(1).to("u64");
        const length = b.select(isPacked, claimed.mul(GROUP), claimed).min(total.sub(done.get()).to("u64"));
        const at = first.at(done.get(), width);
        const end = at.at(length, width);
        b.if(
          isPacked,
          () => unpack(cursor.take(length.mul(bits).add(7).shr(3)), bits, at, end),
          () => {
            const value = cursor
              .take(Math.ceil(bits / 8))
              .load("u32")
              .and(2 ** bits - 1);
            const repeated = value.to(element).broadcast(REGISTER_BYTES / width);
            b.for(at, end, (next) => next.store(repeated), REGISTER_BYTES);
          },
        );
        done.set(done.get().add(length.to("u32")));
      },
    );
    return [cursor.at];
  });
  check(decode(input.from, input.to, count, out), "a page's runs end before its values do");
}

export function unpackBooleans(heap: Heap, input: Address, count: number, out: Address): void {
  kernel(heap, "unpack_booleans", ["ptr", "i32", "ptr"], (_, from, total, to) => unpack(from, 1, to, to.add(total)))(
    input,
    count,
    out,
  );
}

function unpack(input: Value, bits: number, from: Value, to: Value): void {
  const { b } = input;
  const element = runElement(bits);
  const width = bytesOf(element);
  // The narrowest lane that holds each value together with the bits that precede it in its first byte.
  const reach = Math.max(...BYTE_INDEXES.map((i) => ((i * bits) % 8) + bits));
  const laneBytes = reach <= 16 ? 2 : reach <= 32 ? 4 : 8;
  const lanes = laneBytes === 8 || bits === 0 ? 1 : REGISTER_BYTES / laneBytes;
  const group = b.variable(input);
  const unpackGroup = (out: Value): void => {
    for (let first = 0; first < GROUP; first += lanes) {
      const values =
        lanes === 1 ? unpackOne(group.get(), bits, first) : unpackLanes(group.get(), bits, first, laneBytes);
      out.store(values.to(element), first * width);
    }
    group.set(group.get().add(bits));
  };
  b.for(from, to, unpackGroup, GROUP * width);
}

function unpackOne(group: Value, bits: number, index: number): Value {
  return group
    .load("u64", (index * bits) >> 3)
    .shr((index * bits) % 8)
    .and(2 ** bits - 1);
}

/** Wasm shifts all lanes alike, so each value is multiplied up to the top of its lane, and then all are shifted down. */
function unpackLanes(group: Value, bits: number, first: number, laneBytes: number): Value {
  const { b } = group;
  const element = integerElement(laneBytes, false);
  const offset = (first * bits) >> 3;
  const firstBit = (byte: number): number => (first + Math.floor(byte / laneBytes)) * bits - 8 * offset;
  const sources = BYTE_INDEXES.map((byte) => (firstBit(byte) >> 3) + (byte % laneBytes));
  const factors = BYTE_INDEXES.map((byte) => {
    const factor = 2 ** (8 * laneBytes - bits - (firstBit(byte) % 8));
    return (factor >>> (8 * (byte % laneBytes))) & 0xff;
  });
  const spaced = group.load("u8", offset, REGISTER_BYTES).swizzle(b.bytes(sources)).reinterpret(element);
  return spaced.mul(b.bytes(factors).reinterpret(element)).shr(8 * laneBytes - bits);
}
