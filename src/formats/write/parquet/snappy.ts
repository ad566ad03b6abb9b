import { Writer } from "../../../functions/text/writer.ts";
import type { Value } from "../../../jit/value.ts";
import type { Arena, Heap } from "../../../storage/memory/heap.ts";
import { allocateZeroed, kernel } from "../../../storage/memory/runtime.ts";
import type { Extent } from "../../binary/workspace.ts";
import { putVarint } from "./runs.ts";

const TABLE_BITS = 14;
const HASH_MULTIPLIER = 0x9e3779b1;
const MIN_MATCH = 4;
const MAX_DISTANCE = 65535;
const MAX_SHORT_LITERAL = 60;
const MAX_MATCH = 64;
const NEAR_MATCH = { length: 12, distance: 2048 };

export function snappy(heap: Heap, arena: Arena, { from, to }: Extent): Extent {
  const compress = kernel(heap, "snappy", ["ptr", "i32", "ptr", "ptr"], (b, data, length, table, start) => {
    const out = new Writer(start);
    const [at, pending] = [b.variable(b.i32(1)), b.variable(b.i32(0))];
    const putPending = (end: Value): void =>
      b.if(end.gt(pending.get()), () => putLiteral(out, data.add(pending.get()), end.sub(pending.get())));
    putVarint(out, length);
    b.while(
      () => at.get().le(length.sub(MIN_MATCH)),
      ({ repeat }) => {
        const here = at.get();
        const word = data.add(here).load("u32");
        const slot = table.at(word.mul(HASH_MULTIPLIER).shr(32 - TABLE_BITS), 4);
        const earlier = slot.load("i32");
        slot.store(here);
        // The longer nothing has matched, the more is passed over.
        at.set(here.add(here.sub(pending.get()).shr(5)).add(1));
        repeat(data.add(earlier).load("u32").ne(word).or(here.sub(earlier).gt(MAX_DISTANCE)));
        const matched = commonBytes(data.add(earlier), data.add(here), length.sub(here));
        putPending(here);
        putMatch(out, here.sub(earlier), matched);
        at.set(here.add(matched));
        pending.set(at.get());
      },
    );
    putPending(length);
    return [out.end.get()];
  });
  const out = heap.allocate(arena, 32 + Math.ceil((to - from) * 1.2));
  return { from: out, to: compress(from, to - from, allocateZeroed(heap, arena, 4 << TABLE_BITS), out) >>> 0 };
}

function commonBytes(x: Value, y: Value, most: Value): Value {
  const count = x.b.variable(x.b.i32(0));
  x.b.loop(({ exit }) => {
    const difference = x.add(count.get()).load("u64").xor(y.add(count.get()).load("u64"));
    count.set(count.get().add(difference.unary("ctz").to("i32").shr(3)));
    exit(difference.ne(0).or(count.get().ge(most)));
  });
  return count.get().min(most);
}

function putLiteral(out: Writer, data: Value, length: Value): void {
  const last = length.sub(1);
  const putLong = (): void => {
    const lengthBytes = data.b.i32(39).sub(last.unary("clz")).shr(3);
    out.put(lengthBytes.add(MAX_SHORT_LITERAL - 1).shl(2));
    out.end.get().store(last);
    out.skip(lengthBytes);
  };
  data.b.if(length.le(MAX_SHORT_LITERAL), () => out.put(last.shl(2)), putLong);
  out.append({ data, length });
}

function putMatch(out: Writer, distance: Value, length: Value): void {
  const { b } = distance;
  const putNear = (): void => {
    out.put(distance.shr(8).shl(5).or(length.sub(MIN_MATCH).shl(2)).or(1));
    out.put(distance);
  };
  const putPiece = (done: Value): void => {
    out.end.get().store(distance.shl(8).or(length.sub(done).min(MAX_MATCH).sub(1).shl(2)).or(2));
    out.skip(3);
  };
  const isNear = length.lt(NEAR_MATCH.length).and(distance.lt(NEAR_MATCH.distance));
  b.if(isNear, putNear, () => b.for(0, length, putPiece, MAX_MATCH));
}
