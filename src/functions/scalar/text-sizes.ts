import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import type { Text } from "../../storage/staged/text.ts";
import { parseBytes } from "../../types/bytes.ts";
import { quoteExcerpt } from "../../types/text/parse.ts";
import { BIGINT, DOUBLE, UBIGINT, VARCHAR } from "../../types/sql-type.ts";
import type { ScalarDefinition } from "../definition.ts";
import { defineHost, type Kernel } from "../kernel.ts";
import { decimalText } from "../casts/number-text.ts";
import { isFiniteFloat } from "../numeric/numbers.ts";
import { hosted, strict } from "../overload.ts";
import { byteAt } from "../text/bytes.ts";
import { writeText } from "../text/writer.ts";
import { invalidInput } from "../../types/diagnostic.ts";

const BAR = { usualWidth: 80, maxWidth: 1000 };
/** The UTF-8 of U+2590, read as a little-endian word. Each of the eight characters before it is an eighth fuller. */
const NO_EIGHTHS = 0x9096e2;

/** Keeps one digit of a fraction, and rounds it down. */
function readableSize(step: number, prefixes: string, suffix: string): ScalarDefinition["overloads"] {
  const emit = (k: Kernel, bytes: Exact): Text => {
    const { b } = k;
    const [rest, power] = [b.variable(bytes.abs().to("u64")), b.variable(b.i32(0))];
    const isPlain = rest.get().lt(step);
    b.while(
      () =>
        rest
          .get()
          .ge(step * step)
          .and(power.get().lt(prefixes.length - 1)),
      () => {
        rest.set(rest.get().div(step));
        power.set(power.get().add(1));
      },
    );
    return writeText(k, 32, (out) => {
      b.if(bytes.lt(0), () => out.put("-"));
      const inBytes = (): void => {
        out.append(decimalText(k, rest.get()));
        out.put(" byte");
        b.if(rest.get().ne(1), () => out.put("s"));
      };
      b.if(isPlain, inBytes, () => {
        out.append(decimalText(k, rest.get().mul(10).div(step), 1));
        out.put(" ");
        out.put(byteAt(k.text(prefixes), power.get()));
        out.put(suffix);
      });
    });
  };
  return () => [strict([BIGINT], VARCHAR, emit)];
}

const parseSize = defineHost({
  name: "parse_formatted_bytes",
  prepare: () => (text: string) => {
    const bytes = parseBytes(text);
    if (bytes === undefined || !/[a-z]\s*$/i.test(text))
      throw invalidInput(`${quoteExcerpt(text)} is not a size such as '2 GiB'.`);
    if (bytes >= 2 ** 64) throw invalidInput(`The size ${quoteExcerpt(text)} does not fit UBIGINT.`);
    return BigInt(bytes);
  },
});

function bar(k: Kernel, x: Value, min: Value, max: Value, ...[width = x.like(BAR.usualWidth)]: Value[]): Text {
  const { b } = k;
  k.fail(width.ge(1).and(width.le(BAR.maxWidth)).not(), "overflow", `A bar's width must be from 1 to ${BAR.maxWidth}.`);
  const inside = b.select(x.ge(max), width, width.mul(x.sub(min)).div(max.sub(min)));
  const filled = b.select(x.gt(min).and(max.eq(max)), inside, 0);
  k.fail(isFiniteFloat(filled).not(), "overflow", "A bar's bounds must be finite.");
  const eighths = filled.mul(8).to("i32");
  return writeText(k, Exact.of(width.to("i32")).add(2).mul(3), (out) => {
    const putBlock = (done: Value): void => {
      out.end.get().store(b.i32(NO_EIGHTHS).sub(eighths.sub(done).min(8).shl(16)));
      out.skip(3);
    };
    b.for(0, eighths, putBlock, 8);
    out.repeat(" ", width.to("i32").sub(eighths.add(7).shr(3)));
  });
}

export const TEXT_SIZES: readonly ScalarDefinition[] = [
  {
    name: "format_bytes",
    aliases: ["formatreadablesize", "pg_size_pretty"],
    doc: "A number of bytes in powers of 1,024.",
    example: { sql: "format_bytes(1536)", result: "1.5 KiB" },
    overloads: readableSize(1024, "KMGTP", "iB"),
  },
  {
    name: "formatreadabledecimalsize",
    doc: "A number of bytes in powers of 1,000.",
    example: { sql: "formatReadableDecimalSize(1536)", result: "1.5 kB" },
    overloads: readableSize(1000, "kMGTP", "B"),
  },
  {
    name: "parse_formatted_bytes",
    doc: "The number of bytes in a size with a unit.",
    example: { sql: "parse_formatted_bytes('1.5 KiB')", result: "1536" },
    overloads: () => [hosted(parseSize, [VARCHAR], UBIGINT)],
  },
  {
    name: "bar",
    doc: "Draws where a number lies between two others, as a bar of 80 characters or of a given width.",
    example: { sql: "bar(9, 0, 10, 3)", result: "██▋" },
    overloads: () => [3, 4].map((count) => strict(Array(count).fill(DOUBLE), VARCHAR, bar)),
  },
];
