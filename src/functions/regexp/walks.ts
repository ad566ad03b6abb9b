// The generated routines that run an automaton's table over a string.
import type { Builder, Variable } from "../../jit/builder.ts";
import { BYTE_INDEXES } from "../../jit/element.ts";
import { defineRoutine } from "../../jit/routine.ts";
import type { Value } from "../../jit/value.ts";
import { characterBytes, codePointAt, lanesBefore } from "../text/bytes.ts";
import { ASCII_END } from "./alphabet.ts";
import { MATCHED } from "./automaton.ts";
import { FAILED, HEADER, MOVE, NO_LOOP, RUN_BYTES, STATE } from "./table.ts";

export const MAX_GROUP = 9;
export const SLOT_BYTES = 8 * (MAX_GROUP + 1);

/** A move that was taken, and the position that it was taken at. */
export const TRAIL_BYTES = 8;

/** The column of a character past ASCII. */
function searchColumn(table: Value, character: Value, bytes: Value): Value {
  const { b } = table;
  const run = b.variable(table.add(table.load("i32", HEADER.runs)));
  const count = b.variable(table.load("i32", HEADER.runCount));
  b.if(count.get().gt(1), () => {
    const point = codePointAt(character, bytes);
    b.while(
      () => count.get().gt(1),
      () => {
        const half = count.get().shr(1);
        const middle = run.get().at(half, RUN_BYTES);
        run.set(b.select(middle.load("i32").le(point), middle, run.get()));
        count.set(count.get().sub(half));
      },
    );
  });
  return run.get().load("i32", 4);
}

/** Passes the characters that only lead back to `state`, sixteen bytes at a time, up to the first mark. */
function skipLoop(state: Value, data: Value, length: Value, at: Variable, marks?: Value): void {
  const { b } = state;
  const floor = state.load("i32", STATE.loopFloor);
  b.if(floor.ne(NO_LOOP), () =>
    b.loop(({ exit }) => {
      const bytes = data.add(at.get()).load("u8", 0, 16);
      const bit = b.bytes(BYTE_INDEXES.map((high) => (1 << high) & 0xff)).swizzle(bytes.shr(4));
      const loops = state.load("u8", STATE.loops, 16).swizzle(bytes.and(15)).and(bit);
      let stops = loops.eq(0).and(bytes.reinterpret("i8").ge(floor.to("i8")));
      const seen = marks?.add(at.get()).load("u8", 0, 16);
      if (seen) stops = stops.or(seen.ne(0));
      const passed = lanesBefore(stops).min(length.sub(at.get()));
      marks?.add(at.get()).store(seen!.or(b.bytes(BYTE_INDEXES).lt(passed.to("u8")).to("u8")));
      b.if(passed.lt(16), () => {
        at.set(at.get().add(passed));
        exit();
      });
      at.set(at.get().add(16));
    }),
  );
}

/** The first move of `state` at a position, and the position after the character there. */
function firstMove(table: Value, state: Value, data: Value, length: Value, at: Value): [Value, Value] {
  const { b } = table;
  const first = data.add(at).load("u8");
  const index = b.select(at.lt(length), first.to("i32"), (HEADER.endColumn - HEADER.columns) / 4);
  const [column, next] = [b.variable(table.at(index, 4).load("i32", HEADER.columns)), b.variable(at.add(1))];
  b.if(first.ge(ASCII_END), () =>
    b.if(at.lt(length), () => {
      column.set(searchColumn(table, data.add(at), characterBytes(first)));
      next.set(at.add(characterBytes(first)));
    }),
  );
  return [state.add(column.get()), next.get()];
}

/** The state in which a search from a byte offset begins. */
function startAt(table: Value, data: Value, from: Value): Value {
  const before = data.add(from.max(1).sub(1)).load("u8").to("i32").min(ASCII_END);
  return table.add(table.b.select(from.eq(0), HEADER.textStart, before.mul(4).add(HEADER.starts))).load("i32");
}

/** To try to skip a loop costs about as much as this many steps. */
const STEPS_PER_SKIP = 6;

/**
 * Runs an automaton that has no choices and no captures. Gives -1 without a match, and otherwise an offset before which
 * none begins: the last at which it was in a state that searches begin in.
 */
export const walk = defineRoutine(
  "regexp_walk",
  ["ptr", "ptr", "i32", "i32"],
  ["i32"],
  (b, table, data, length, from) => {
    const [to, at, idle] = [b.variable(startAt(table, data, from)), b.variable(from), b.variable(from)];
    const lastStart = table.load("i32", HEADER.lastStart);
    b.loop(({ exit }) => {
      skipLoop(table.add(to.get()), data, length, at);
      b.for(0, STEPS_PER_SKIP, () => {
        idle.set(b.select(to.get().le(lastStart), at.get(), idle.get()));
        const [move, next] = firstMove(table, table.add(to.get()), data, length, at.get());
        to.set(move.load("i32", MOVE.to));
        at.set(next);
        exit(to.get().le(FAILED));
      });
    });
    return [b.select(to.get().eq(MATCHED), idle.get(), -1)];
  },
);

function replayCaptures(b: Builder, trail: Value, top: Value, slots: Value): void {
  for (let at = 0; at < SLOT_BYTES; at += 16) slots.store(b.i32(-1).broadcast(4), at);
  const replay = (entry: Value): void => {
    const captures = b.variable(entry.load("ptr").load("i32", MOVE.captures));
    b.while(
      () => captures.get().ne(0),
      () => {
        slots.at(captures.get().unary("ctz"), 4).store(entry.load("i32", 4));
        captures.set(captures.get().and(captures.get().sub(1)));
      },
    );
  };
  b.for(trail, top, replay, TRAIL_BYTES);
}

/**
 * Follows the best move, and on failure goes back along its trail to the latest move with an alternative. A state that
 * is marked at a position has already failed there, so none is tried twice and the time is linear.
 */
export const backtrack = defineRoutine(
  "regexp_backtrack",
  ["ptr", "ptr", "i32", "i32", "ptr", "ptr", "ptr"],
  ["bool"],
  (b, table, data, length, from, slots, marks, trail) => {
    const [to, at, top] = [b.variable(startAt(table, data, from)), b.variable(from), b.variable(trail)];
    const take = (move: Value, next: Value): void => {
      top.get().store(move);
      top.get().store(at.get(), 4);
      const isKept = move.load("i32", MOVE.captures).or(move.load("i32", MOVE.otherwise)).ne(0);
      top.set(top.get().at(isKept, TRAIL_BYTES));
      to.set(move.load("i32", MOVE.to));
      at.set(next);
    };
    b.loop(({ exit, repeat }) => {
      b.block((fail) => {
        fail(to.get().eq(FAILED));
        const state = table.add(to.get());
        const row = state.load("i32", STATE.row);
        b.if(
          row.lt(0),
          () => skipLoop(state, data, length, at),
          () => {
            const own = marks.add(row.mul(length.add(1)));
            fail(own.add(at.get()).load("u8").ne(0));
            skipLoop(state, data, length, at, own);
            fail(own.add(at.get()).load("u8").ne(0));
            own.add(at.get()).store(b.constant("u8", 1));
          },
        );
        take(...firstMove(table, state, data, length, at.get()));
        exit(to.get().eq(MATCHED));
        repeat();
      });
      b.loop(({ exit: resume }) => {
        b.if(top.get().eq(trail), () => b.return(b.bool(false)));
        top.set(top.get().add(-TRAIL_BYTES));
        resume(top.get().load("ptr").load("i32", MOVE.otherwise).ne(0));
      });
      at.set(top.get().load("i32", 4));
      const otherwise = table.add(top.get().load("ptr").load("i32", MOVE.otherwise));
      take(otherwise, at.get().add(characterBytes(data.add(at.get()).load("u8"))));
      exit(to.get().eq(MATCHED));
    });
    replayCaptures(b, trail, top.get(), slots);
    return [b.bool(true)];
  },
);
