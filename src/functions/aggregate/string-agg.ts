import type { Value } from "../../jit/value.ts";
import type { Datum } from "../../storage/staged/datum.ts";
import type { Text } from "../../storage/staged/text.ts";
import { VARCHAR } from "../../types/sql-type.ts";
import type { Accumulator, Cell } from "../accumulators.ts";
import type { AggregateOverload, Argument, Fold } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import type { Bytes } from "../text/bytes.ts";
import { Writer } from "../text/writer.ts";
import { constantOf } from "./constants.ts";
import { collecting } from "./gather.ts";
import { addressIn, countIn, Intake, setWord, WORD } from "./intake.ts";
import type { Records } from "./records.ts";

const MAX_TEXT_BYTES = 2 ** 31 - 1;
/** A run's text follows its length. */
const LENGTH_BYTES = 4;
/** A group's blocks of text double up to this size. */
const LARGE_BLOCK = 4096;
const OVERRUN = 16;

function joined(k: Kernel, records: Records, separator: Text, textOf: (field: Datum) => Bytes): Datum {
  const { b } = k;
  const length = b.variable(records.count.sub(1).max(0).to("i64").mul(separator.length.to("i64")));
  // The strings lie far apart. This short loop keeps many cache misses in flight, and the copying then has none.
  const touched = b.variable(b.i32(0));
  records.forEach(([field]) => {
    const text = textOf(field!);
    length.set(length.get().add(text.length.to("i64")));
    touched.set(touched.get().xor(text.data.load("i32")).xor(text.data.add(text.length).load("i32")));
  });
  k.scratch(4).store(touched.get());
  k.fail(length.get().gt(MAX_TEXT_BYTES), "limit-exceeded", "The result of string_agg would be longer than 2 GiB.");
  const out = new Writer(k.allocate(length.get()));
  records.forEach(([field], index) => {
    b.if(index.gt(0), () => out.append(separator));
    out.append(textOf(field!));
  });
  return { value: out.text(), valid: records.count.gt(0) };
}

/**
 * Joins a group's strings of one morsel as they come, and gathers only these runs. Its own cells are the open run, where
 * that ends, the room after it, the size of its block, and its morsel.
 */
function joiningRuns(between: string, required: readonly number[]): Fold {
  const intake = new Intake({ kept: [0], required: [], ties: "earliest" });
  const { accumulators, finish } = collecting(intake, (k, records) =>
    joined(k, records, k.text(between), (run) => ({
      data: addressIn(run).add(LENGTH_BYTES),
      length: addressIn(run).load("i32"),
    })),
  );
  const runs = accumulators[0]!;
  const writeLength = ([run, end]: readonly Datum[]): void => {
    const start = addressIn(run!);
    start.b.if(start.ne(0), () => start.store(addressIn(end!).sub(start).sub(LENGTH_BYTES)));
  };
  const accumulator: Accumulator = {
    ...runs,
    name: `join ${JSON.stringify(between)}`,
    layouts: () => [WORD, WORD, WORD, WORD, WORD, ...runs.layouts([WORD], 1)],
    update(k, cells, isRow, args, position) {
      const { b } = k;
      const [run, end, room, block, morsel, ...chain] = cells as [Cell, Cell, Cell, Cell, Cell, ...Cell[]];
      const [text, separator] = [args[0]!.value as Text, k.text(between)];
      const ownMorsel = position.to("u64").shr(32).to("i32");
      const append = (write: (out: Writer) => void): void => {
        const out = new Writer(addressIn(end.get()));
        write(out);
        setWord(end, out.end.get());
        setWord(room, countIn(room.get()).sub(out.length));
      };
      const fits = (more: Value | number): Value => countIn(room.get()).sub(text.length).ge(more);
      const startRun = (): void => {
        writeLength([run.get(), end.get()]);
        b.if(fits(LENGTH_BYTES).not(), () => {
          setWord(
            block,
            countIn(block.get())
              .min(LARGE_BLOCK / 2)
              .shl(1)
              .max(text.length.add(LENGTH_BYTES)),
          );
          room.set(block.get());
          setWord(end, end.memory!.allocate(countIn(block.get()).add(OVERRUN)));
        });
        run.set(end.get());
        setWord(morsel, ownMorsel);
        runs.update(k, chain, b.bool(true), [run.get()], position, [WORD]);
        append((out) => out.skip(LENGTH_BYTES));
      };
      b.if(
        required.reduce((all, arg) => all.and(args[arg]!.valid), isRow),
        () => {
          const continues = countIn(morsel.get())
            .eq(ownMorsel)
            .and(fits(separator.length.max(1)));
          b.if(continues, () => append((out) => out.append(separator)), startRun);
          append((out) => out.append(text));
        },
      );
    },
    merge(k, cells, other) {
      writeLength(other);
      runs.merge(k, cells.slice(-2), other.slice(-2), [WORD]);
    },
    read(k, cells) {
      writeLength(cells);
      return runs.read!(k, cells.slice(-2), [WORD]);
    },
  };
  return { accumulators: [accumulator], finish };
}

export function stringAgg([, separator]: readonly Argument[]): AggregateOverload[] {
  if (separator && separator.type.id !== "VARCHAR" && separator.type.id !== "NULL") return [];
  const between = separator ? ((constantOf(separator, "The separator of string_agg") ?? "") as string) : ",";
  const required = separator ? [0, 1] : [0];
  const fold = collecting(new Intake({ kept: [0], required, ties: "earliest" }), (k, records) =>
    joined(k, records, k.text(between), ({ value }) => value as Text),
  );
  const params = required.map(() => VARCHAR);
  return [{ params, returns: VARCHAR, castsAny: true, ...fold, ofMorsels: joiningRuns(between, required) }];
}
