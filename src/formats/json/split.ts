import { contentOf, extentOf, forEachChild, hasValue } from "../../functions/json/nodes.ts";
import { isAt, skipSpace } from "../../functions/json/tokens.ts";
import { validLength } from "../../functions/json/validate.ts";
import { between, type Bytes, firstByte } from "../../functions/text/bytes.ts";
import type { Builder } from "../../jit/builder.ts";
import type { Value } from "../../jit/value.ts";
import { VIEW_BYTES, viewBytes } from "../../storage/layout.ts";
import { Text } from "../../storage/staged/text.ts";
import { LINE_FEED, type Problem } from "../text/content.ts";
import { Cell, type IndexWriter, type Splitter, Stop } from "../text/split.ts";

export interface JsonLayout {
  /** The records are the elements of one array. Otherwise they follow each other, as in JSON Lines. */
  readonly isArray: boolean;
  /** Each has a cell. Without them, the whole record is one. */
  readonly keys: readonly string[] | undefined;
  /** No record is expected to have another key. */
  readonly hasAllKeys: boolean;
  readonly ignoresErrors: boolean;
  readonly maxRecordBytes: number;
}

const Fault = {
  malformed: Stop.fault,
  unclosed: Stop.fault + 1,
  afterArray: Stop.fault + 2,
  notObject: Stop.fault + 3,
  newKey: Stop.fault + 4,
  repeatedKey: Stop.fault + 5,
} as const;

/** What the splitter is handed: room as large as its bytes, and the views of the keys. */
const Argument = { room: 0, keyCount: 4, keys: VIEW_BYTES } as const;

export function jsonSplitter(layout: JsonLayout): Splitter {
  const { isArray, keys, hasAllKeys, ignoresErrors, maxRecordBytes } = layout;
  const code = hasAllKeys ? "stale-plan" : "conversion";
  const problems: Record<number, Omit<Problem, "at">> = {
    [Stop.needsBytes]: { cause: "starts a value that is too long", hint: "Raise the option maximum_object_size." },
    [Fault.malformed]: {
      cause: "starts a value that is not valid JSON, or is cut off",
      hint: isArray ? undefined : "With ignore_errors = true, such lines are left out.",
    },
    [Fault.unclosed]: { cause: "is where the array ends without its closing bracket" },
    [Fault.afterArray]: {
      cause: "has more after the array",
      hint: "Set format = 'unstructured' for a row of each array.",
    },
    [Fault.notObject]: { cause: "starts a value that is not an object", code, hint: "Set records = false." },
    [Fault.newKey]: { cause: "has a key that no earlier record has", code },
    [Fault.repeatedKey]: {
      cause: "starts an object that has a key twice",
      hint: "With ignore_errors = true, the first counts.",
    },
  };
  const hasPlainKeys = keys?.every((key) => JSON.stringify(key) === `"${key}"`) ?? false;
  return {
    name: `split_json_${[isArray, keys !== undefined, hasPlainKeys, hasAllKeys, ignoresErrors].map(Number).join("")}`,
    maxRecordBytes,
    describe: (stop) => problems[stop]!,
    prepare(heap, arena, bytes): number {
      const names = (keys ?? []).map((key) => new TextEncoder().encode(key));
      const argument = heap.allocate(arena, Argument.keys + names.length * VIEW_BYTES);
      heap.setWord(argument + Argument.room, heap.allocate(arena, bytes + 1));
      heap.setWord(argument + Argument.keyCount, names.length);
      names.forEach((name, i) => {
        const copy = heap.allocate(arena, name.length);
        heap.write(copy, name);
        heap.write(argument + Argument.keys + i * VIEW_BYTES, viewBytes(name, copy));
      });
      return argument;
    },
    emit(b, out, argument): void {
      const given = argument.to("ptr");
      const room = given.load("ptr", Argument.room);
      const add = (record: Bytes): void => {
        if (keys) addMembers(b, out, record, given, layout);
        else pointAt(out.addCells(1), out, record);
        out.addRow();
      };
      const records = {
        room,
        add,
        tryUsual: (from: Value): Value => (hasPlainKeys ? tryUsualRecord(b, out, from, given) : b.i32(0)),
      };
      if (isArray) splitArray(b, out, records);
      else splitValues(b, out, records, ignoresErrors);
    },
  };
}

interface Records {
  readonly room: Value;
  /** Makes a row of valid text. */
  readonly add: (record: Bytes) => void;
  /** See `tryUsualRecord`. */
  readonly tryUsual: (from: Value) => Value;
}

function pointAt(cell: Value, out: IndexWriter, { data, length }: Bytes): void {
  cell.store(data.sub(out.data), Cell.from);
  cell.store(length, Cell.length);
}

function isValid({ data, length }: Bytes, room: Value): Value {
  return validLength(data.b, data, length, room)[0].eq(length);
}

function needsBytesAt(out: IndexWriter, at: Value): void {
  out.stopIf(at.ge(out.length).and(out.isLast.not()), Stop.needsBytes);
}

/** A record starts after the bracket or comma before it. */
function splitArray(b: Builder, out: IndexWriter, { room, add, tryUsual }: Records): void {
  b.loop(({ repeat }) => {
    out.stopIf(out.start.get().ge(out.length).and(out.isLast), Fault.unclosed);
    out.stopIf(out.start.get().ge(out.limit), Stop.done);
    const from = skipSpace(out, out.start.get());
    const end = tryUsual(from);
    const comma = skipSpace(out, end);
    b.if(
      end
        .gt(0)
        .and(isAt(out, comma, ","))
        .and(comma.add(1).lt(out.length)),
      () => {
        out.start.set(from);
        out.addRow();
        out.begin(comma.add(1));
        repeat();
      },
    );
    out.begin(out.start.get());
    const record = extentOf(between(out, from, out.length));
    const after = skipSpace(out, from.add(record.length));
    const isEnd = isAt(out, after, "]");
    const next = b.variable(after.add(1));
    b.if(isEnd, () => next.set(skipSpace(out, next.get())));
    needsBytesAt(out, next.get());
    out.start.set(from);
    b.if(isEnd.and(after.eq(from)).not(), () => {
      out.stopIf(from.ge(out.length), Fault.unclosed);
      out.stopIf(isValid(record, room).not(), Fault.malformed);
      out.stopIf(after.ge(out.length), Fault.unclosed);
      out.stopIf(isAt(out, after, ",]").not(), Fault.malformed);
      add(record);
    });
    out.begin(next.get());
    out.stopIf(isEnd, b.select(next.get().lt(out.length), b.i32(Fault.afterArray), Stop.done));
  });
}

/** A record is first taken to be a line, whose end is far quicker to find than its closing brace. */
function splitValues(b: Builder, out: IndexWriter, { room, add, tryUsual }: Records, skipsBad: boolean): void {
  const [hasLines, hasOnlyLines] = [b.variable(b.bool(true)), b.variable(b.bool(false))];
  b.loop(({ repeat }) => {
    const from = skipSpace(out, out.start.get());
    needsBytesAt(out, from);
    out.begin(from);
    out.stopIf(from.ge(out.limit), Stop.done);
    const end = tryUsual(from);
    b.if(end.gt(0), () => {
      out.addRow();
      out.begin(end);
      repeat();
    });
    out.begin(from);
    const lineEnd = (): Value => firstByte(out, (bytes) => bytes.eq(LINE_FEED), from);
    const to = b.variable(from);
    b.block((found) => {
      b.if(hasLines.get().or(hasOnlyLines.get()), () => {
        to.set(lineEnd());
        needsBytesAt(out, to.get());
        found(isValid(between(out, from, to.get()), room));
      });
      b.if(hasOnlyLines.get().not(), () => {
        to.set(from.add(extentOf(between(out, from, out.length)).length));
        const isWhole = isValid(between(out, from, to.get()), room);
        // A line that lacks its closing brace would otherwise ask for the rest of the file.
        b.if(isWhole.or(hasLines.get().and(out.hasRows).and(b.bool(skipsBad)).not()), () =>
          needsBytesAt(out, to.get()),
        );
        hasLines.set(hasLines.get().and(isWhole.not()));
        found(isWhole);
        // Looking to the end of the bytes for each bad line would take quadratic time.
        hasOnlyLines.set(to.get().ge(out.length));
      });
      out.stopIf(b.bool(!skipsBad), Fault.malformed);
      needsBytesAt(out, lineEnd());
      out.begin(lineEnd());
      repeat();
    });
    add(between(out, from, to.get()));
    out.begin(to.get());
  });
}

/**
 * Checks and splits in one pass an object whose keys come in the columns' order, as most do. Gives the offset after it,
 * or zero for any other text, whose cells are then to be forgotten.
 */
function tryUsualRecord(b: Builder, out: IndexWriter, from: Value, given: Value): Value {
  const [count, end] = [given.load("i32", Argument.keyCount), b.variable(b.i32(0))];
  b.block((leave) => {
    leave(isAt(out, from, "{").not());
    const [cells, at] = [addEmptyCells(b, out, count), b.variable(skipSpace(out, from.add(1)))];
    b.for(0, count, (i) => {
      const key = Text.load(given.at(i, VIEW_BYTES), Argument.keys, false);
      const quote = at.get().add(1).add(key.length);
      leave(quote.ge(out.length).or(isAt(out, at.get(), '"').not()));
      b.if(isAt(out, quote, '"').and(key.equals(Text.of(out.data.add(at.get().add(1)), key.length))), () => {
        const colon = skipSpace(out, quote.add(1));
        leave(isAt(out, colon, ":").not());
        const start = skipSpace(out, colon.add(1));
        const { data, length: left } = between(out, start, out.length);
        const [length] = validLength(b, data, left, given.load("ptr", Argument.room));
        leave(length.lt(0));
        pointAt(cells.at(i, Cell.bytes), out, { data, length });
        const next = start.add(length);
        end.set(b.select(isAt(out, next, "}"), next.add(1), 0));
        leave(isAt(out, next, ",").not());
        at.set(skipSpace(out, next.add(1)));
      });
    });
  });
  return end.get();
}

function addEmptyCells(b: Builder, out: IndexWriter, count: Value): Value {
  const cells = out.addCells(count);
  b.for(0, count, (i) => cells.at(i, Cell.bytes).store(b.constant("u64", 0)));
  return cells;
}

/** A member's cell runs to the end of its record. Keys mostly keep their order, so a search starts after the last hit. */
function addMembers(b: Builder, out: IndexWriter, record: Bytes, given: Value, layout: JsonLayout): void {
  const count = given.load("i32", Argument.keyCount);
  const cells = addEmptyCells(b, out, count);
  if (layout.hasAllKeys || !layout.ignoresErrors)
    out.stopIf(hasValue(record).and(isAt(record, 0, "{").not()), Fault.notObject);
  const next = b.variable(b.i32(0));
  forEachChild(record, "{", (child, quoted) => {
    const key = contentOf(quoted, () => given.load("ptr", Argument.room));
    b.block((done) => {
      b.for(0, count, () => {
        const at = next.get();
        next.set(b.select(at.add(1).eq(count), 0, at.add(1)));
        b.if(Text.load(given.at(at, VIEW_BYTES), Argument.keys, false).equals(key), () => {
          const cell = cells.at(at, Cell.bytes);
          const isRepeated = cell.load("i32", Cell.length).ne(0);
          if (layout.ignoresErrors) done(isRepeated);
          else out.stopIf(isRepeated, Fault.repeatedKey);
          pointAt(cell, out, child);
          done();
        });
      });
      out.stopIf(b.bool(layout.hasAllKeys), Fault.newKey);
    });
  });
}
