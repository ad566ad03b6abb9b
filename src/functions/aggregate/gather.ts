import type { Value } from "../../jit/value.ts";
import type { Layout } from "../../storage/layout.ts";
import { type Datum, present } from "../../storage/staged/datum.ts";
import { RecordFormat } from "../../storage/staged/record-format.ts";
import { copyOverrunning } from "../../storage/staged/text.ts";
import type { Accumulator, Cell } from "../accumulators.ts";
import type { Fold } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { addressIn, type Intake, keptIn, setWord, WORD } from "./intake.ts";
import { Records } from "./records.ts";

/** It follows a chunk's records. The latest chunk's `used` end is in the state instead. */
const Footer = { start: 0, used: 4, previous: 8, bytes: 12 } as const;

const FIRST_CHUNK_RECORDS = 4;
const LARGE_CHUNK_RECORDS = 2048;
/** So few bytes are copied in less time than a call takes. */
const SHORT_COPY = 128;

/**
 * Keeps every row, in a chain of chunks that double in size up to a bound, so that nothing moves and little is spare.
 * Its cells are where the next record goes and the latest chunk's footer. It is read as `Records` in the intake's order.
 */
function gather(intake: Intake): Accumulator {
  return {
    ...intake.traits("gather"),
    holistic: true,
    layouts: () => [WORD, WORD],
    update(k, [cursor, footer], isRow, args, position, layouts) {
      const format = new RecordFormat(intake.layouts(layouts));
      k.b.if(intake.takes(isRow, args), () => {
        const isFull = addressIn(cursor!.get()).eq(addressIn(footer!.get()));
        k.b.if(isFull.note("seldom"), () => addChunk(cursor!, footer!, format.bytes));
        const record = addressIn(cursor!.get());
        new Records(format, record, k.b.i32(1)).write(record, keptIn(cursor!.memory!, intake.record(args, position)));
        setWord(cursor!, record.add(format.bytes));
      });
    },
    merge({ b }, [cursor, footer], [otherCursor, otherFooter]) {
      b.if(addressIn(otherFooter!).ne(0), () => {
        const own = addressIn(footer!.get());
        b.if(own.ne(0), () => {
          own.store(addressIn(cursor!.get()), Footer.used);
          const oldest = b.variable(addressIn(otherFooter!));
          const previous = (): Value => oldest.get().load("ptr", Footer.previous);
          b.while(
            () => previous().ne(0),
            () => oldest.set(previous()),
          );
          oldest.get().store(own, Footer.previous);
        });
        cursor!.set(otherCursor!);
        footer!.set(otherFooter!);
      });
    },
    read(k, [cursor, footer], args) {
      const records = copyChain(k, addressIn(cursor!), addressIn(footer!), intake.layouts(args));
      if (intake.order.length > 0) records.sort(k, intake.order);
      return [present(k.b, records)];
    },
  };
}

function addChunk(cursor: Cell, footer: Cell, recordBytes: number): void {
  const full = addressIn(footer.get());
  const { b } = full;
  const bytes = b.variable(b.i32(FIRST_CHUNK_RECORDS * recordBytes));
  b.if(full.ne(0), () => {
    full.store(full, Footer.used);
    bytes.set(
      full
        .sub(full.load("ptr", Footer.start))
        .shl(1)
        .min(LARGE_CHUNK_RECORDS * recordBytes),
    );
  });
  const start = cursor.memory!.allocate(bytes.get().add(Footer.bytes));
  const added = start.add(bytes.get());
  added.store(start, Footer.start);
  added.store(full, Footer.previous);
  setWord(cursor, start);
  setWord(footer, added);
}

function copyChain(k: Kernel, cursor: Value, latest: Value, layouts: readonly Layout[]): Records {
  const { b } = k;
  const eachChunk = (body: (start: Value, bytes: Value) => void): void => {
    const footer = b.variable(latest);
    b.while(
      () => footer.get().ne(0),
      () => {
        const start = footer.get().load("ptr", Footer.start);
        body(start, b.select(footer.get().eq(latest), cursor, footer.get().load("ptr", Footer.used)).sub(start));
        footer.set(footer.get().load("ptr", Footer.previous));
      },
    );
  };
  const total = b.variable(b.i32(0));
  eachChunk((_, bytes) => total.set(total.get().add(bytes)));
  const records = Records.scratch(k, layouts, total.get().to("u32").div(new RecordFormat(layouts).bytes).to("i32"));
  eachChunk((start, bytes) => {
    total.set(total.get().sub(bytes));
    const to = records.start.add(total.get());
    // Only the last chunk has room after it to overrun.
    b.if(
      bytes.le(SHORT_COPY).and(to.add(bytes).eq(records.end)),
      () => copyOverrunning(to, start, bytes),
      () => to.copyFrom(start, bytes),
    );
  });
  return records;
}

/** An aggregate of all its rows at once. `compute` may reorder the records, and gets them even if there are none. */
export function collecting(intake: Intake, compute: (k: Kernel, records: Records) => Datum): Fold {
  return {
    accumulators: [gather(intake)],
    finish: (k, { value }: Datum<Records>) => compute(k, value),
    orderedBy: (keys) => collecting(intake.orderedBy(keys), compute),
  };
}
