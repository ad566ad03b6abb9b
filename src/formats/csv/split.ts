import { code } from "../../functions/text/bytes.ts";
import type { Builder, Variable } from "../../jit/builder.ts";
import type { Value } from "../../jit/value.ts";
import { CARRIAGE_RETURN, LINE_FEED, type Problem } from "../text/content.ts";
import { Cell, type IndexWriter, QUOTED, type Splitter, Stop } from "../text/split.ts";

/** All but the delimiter are one ASCII character, or empty for none. */
export interface Dialect {
  readonly delimiter: string;
  readonly quote: string;
  readonly escape: string;
  readonly comment: string;
}

/** Which records are rows. */
export interface RowRules {
  /** The number of columns. With 0, every record is a row. */
  readonly width: number;
  readonly padsRows: boolean;
  /** Of rows that are nothing but delimiters. */
  readonly skipsEmptyRows: boolean;
  readonly ignoresErrors: boolean;
  readonly maxRecordBytes: number;
}

const Fault = { openQuote: Stop.fault, afterQuote: Stop.fault + 1, width: Stop.fault + 2 } as const;
const BLOCK_BYTES = 64;
/** In place of the offset after a field's closing quote. */
const [NO_QUOTE, STRAY_QUOTE] = [-1, -2];
const FLAGS = ["padsRows", "skipsEmptyRows", "ignoresErrors"] as const;

export function csvSplitter(dialect: Dialect, rules: RowRules): Splitter {
  return {
    name: `split_csv_${JSON.stringify(Object.values(dialect))}`,
    maxRecordBytes: rules.maxRecordBytes,
    prepare: () => FLAGS.reduce((bits, flag, i) => bits | (Number(rules[flag]) << i), rules.width << FLAGS.length),
    emit: (b, out, argument) => new RecordScanner(b, out, dialect).emit(argument),
    describe(stop, count): Omit<Problem, "at"> {
      const hint = "Set the option quote or escape, or quote = '' if the file has no quoting.";
      if (stop === Fault.openQuote) return { cause: "opens a quote that is never closed", hint };
      if (stop === Fault.afterQuote) return { cause: "has text after a closing quote", hint };
      if (stop === Stop.needsBytes)
        return { cause: "is too long, or opens a quote that is never closed", hint: "Raise the option max_line_size." };
      const padding = count < rules.width ? "null_padding = true to fill such rows, " : "";
      return {
        cause: `has ${count} ${count === 1 ? "field" : "fields"} instead of ${rules.width}`,
        hint: `Set ${padding}ignore_errors = true to leave them out, or delim or skip if those were detected wrongly.`,
      };
    },
  };
}

function isLineEnd(bytes: Value): Value {
  return bytes.eq(LINE_FEED).or(bytes.eq(CARRIAGE_RETURN));
}

/** Marks the bytes that have a meaning, 64 at a time, and visits only those. */
class RecordScanner {
  private readonly b: Builder;
  private readonly out: IndexWriter;
  private readonly dialect: Dialect;
  private readonly delimiter: number[];
  private readonly block: Variable;
  /** Of the block's bytes that have not been visited. */
  private readonly marks: Variable;
  /** Of the block after it, so that the processor need not wait for them. */
  private readonly nextMarks: Variable;
  /** The byte that is being visited. */
  private readonly at: Variable;
  private readonly fault: Variable;

  constructor(b: Builder, out: IndexWriter, dialect: Dialect) {
    this.b = b;
    this.out = out;
    this.dialect = dialect;
    this.delimiter = [...new TextEncoder().encode(dialect.delimiter)];
    this.block = b.variable(b.i32(-BLOCK_BYTES));
    this.marks = b.variable(b.constant("u64", 0));
    this.nextMarks = b.variable(this.marksOf(b.i32(0)));
    this.at = b.variable(b.i32(0));
    this.fault = b.variable(b.i32(0));
  }

  emit(argument: Value): void {
    const { b, out, at, fault } = this;
    const width = argument.shr(FLAGS.length);
    const [padsRows, skipsEmptyRows, ignoresErrors] = FLAGS.map((_, i) => argument.and(1 << i).ne(0));
    b.loop(() => {
      out.stopIf(out.start.get().ge(out.limit), Stop.done);
      fault.set(0);
      const filled = this.scanFields();
      const [count, isBlank] = [out.cellCount, this.areSpaces(out.start.get(), at.get()).and(out.cellCount.eq(1))];
      const isComment = this.is(this.byte(out.start.get()), this.dialect.comment);
      b.if(
        this.byte()
          .eq(CARRIAGE_RETURN)
          .and(this.byte(at.get().add(1)).eq(LINE_FEED)),
        () => this.advance(),
      );
      out.stopIf(at.get().ge(out.length).and(out.isLast.not()), Stop.needsBytes);
      // In a file of one column, a blank line is a NULL.
      const isEmpty = isBlank.and(width.gt(1)).or(filled.eq(0).and(skipsEmptyRows!.or(count.lt(width))));
      b.if(isEmpty.or(isComment).and(fault.get().eq(0)).not(), () => {
        const isMismatch = count
          .lt(width)
          .and(padsRows!.not())
          .or(filled.gt(width).and(width.gt(0)));
        fault.set(b.select(isMismatch.and(fault.get().eq(0)), b.i32(Fault.width), fault.get()));
        out.stopIf(fault.get().ne(0).and(ignoresErrors!.not()), fault.get(), count);
        b.if(
          fault.get().eq(0),
          () => out.addRow(),
          () => out.countDropped(),
        );
      });
      out.begin(at.get().add(1));
    });
  }

  /** Adds a record's cells, up to its line end. Gives how many there are without the empty ones at its end. */
  private scanFields(): Value {
    const { b, out, at, dialect, delimiter } = this;
    const [from, lastFilled] = [b.variable(out.start.get()), b.variable(out.firstCell.get())];
    const addField = (length: Value): void => {
      const cell = out.addCells(1);
      cell.store(from.get(), Cell.from);
      cell.store(length, Cell.length);
      lastFilled.set(b.select(length.eq(0), lastFilled.get(), out.nextCell.get()));
    };
    const passDelimiter = (): void => {
      from.set(at.get().add(delimiter.length));
      for (const byte of delimiter.slice(1)) if (this.marked.includes(byte)) this.advance();
    };
    b.loop(({ exit }) => {
      const [length, closed] = [b.variable(b.i32(0)), b.variable(b.i32(NO_QUOTE))];
      // Most fields end at the first byte that is marked.
      b.loop(({ exit: isUnusual }) => {
        this.advance();
        isUnusual(this.isAtDelimiter().not());
        addField(at.get().sub(from.get()));
        passDelimiter();
      });
      b.loop(({ exit: endField }) => {
        endField(this.isAtDelimiter().or(isLineEnd(this.byte())).or(this.is(this.byte(), dialect.comment)));
        // A quote amid a field, as in `5" nails`, is text.
        b.if(this.is(this.byte(), dialect.quote).and(closed.get().eq(NO_QUOTE)), () => {
          closed.set(STRAY_QUOTE);
          b.if(this.areSpaces(from.get(), at.get()), () => {
            from.set(at.get().add(1));
            length.set(this.scanQuoted(endField).or(QUOTED));
            closed.set(at.get().add(1));
          });
        });
        this.advance();
      });
      b.if(
        closed.get().lt(0),
        () => length.set(at.get().sub(from.get())),
        () => b.if(this.areSpaces(closed.get(), at.get()).not(), () => this.fault.set(Fault.afterQuote)),
      );
      addField(length.get());
      exit(this.isAtDelimiter().not());
      passDelimiter();
    });
    if (dialect.comment)
      b.while(
        () => isLineEnd(this.byte()).not(),
        () => this.advance(),
      );
    return lastFilled.get().sub(out.firstCell.get()).shr(Math.log2(Cell.bytes));
  }

  /** Goes to the closing quote, closes up the escapes in place, and gives the length of what is left. */
  private scanQuoted(endField: () => void): Value {
    const { b, out, at } = this;
    const { quote, escape } = this.dialect;
    const first = at.get().add(1);
    const [kept, removed] = [b.variable(first), b.variable(b.i32(0))];
    const closeUp = (): void =>
      b.if(removed.get().gt(0), () =>
        out.data.add(kept.get().sub(removed.get())).copyFrom(out.data.add(kept.get()), at.get().sub(kept.get())),
      );
    b.loop(({ exit, repeat }) => {
      this.advance();
      b.if(at.get().ge(out.length), () => {
        this.fault.set(Fault.openQuote);
        endField();
      });
      const next = this.byte(at.get().add(1));
      b.if(this.is(this.byte(), escape).and(this.is(next, quote).or(this.is(next, escape))), () => {
        closeUp();
        removed.set(removed.get().add(1));
        this.advance();
        kept.set(at.get());
        repeat();
      });
      exit(this.is(this.byte(), quote));
    });
    closeUp();
    return at.get().sub(first).sub(removed.get());
  }

  private get marked(): number[] {
    const { quote, escape, comment } = this.dialect;
    return [
      ...new Set([this.delimiter[0]!, LINE_FEED, CARRIAGE_RETURN, ...Array.from(quote + escape + comment, code)]),
    ];
  }

  /** The line feed after the bytes ends the search. */
  private advance(): void {
    const { b, block, marks, nextMarks } = this;
    b.while(
      () => marks.get().eq(0),
      () => {
        block.set(block.get().add(BLOCK_BYTES));
        marks.set(nextMarks.get());
        nextMarks.set(this.marksOf(block.get().add(BLOCK_BYTES)));
      },
    );
    this.at.set(block.get().add(marks.get().unary("ctz").to("i32")));
    marks.set(marks.get().and(marks.get().sub(1)));
  }

  private marksOf(block: Value): Value {
    const quarters = [0, 16, 32, 48].map((offset) => {
      const bytes = this.out.data.add(block).load("u8", offset, 16);
      const isMarked = this.marked.map((byte) => bytes.eq(byte)).reduce((any, each) => any.or(each));
      return isMarked.bitmask().to("u32").to("u64").shl(offset);
    });
    return quarters.reduce((all, each) => all.or(each));
  }

  private byte(at = this.at.get()): Value {
    return this.out.data.add(at).load("u8");
  }

  private is(byte: Value, character: string): Value {
    return character ? byte.eq(code(character)) : this.b.bool(false);
  }

  private isAtDelimiter(): Value {
    return this.delimiter
      .map((byte, i) => this.byte(this.at.get().add(i)).eq(byte))
      .reduce((all, each) => all.and(each));
  }

  private areSpaces(from: Value, to: Value): Value {
    const at = this.b.variable(from);
    this.b.while(
      () =>
        at
          .get()
          .lt(to)
          .and(this.is(this.byte(at.get()), " ")),
      () => at.set(at.get().add(1)),
    );
    return at.get().eq(to);
  }
}
