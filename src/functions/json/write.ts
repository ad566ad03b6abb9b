import { defineRoutine } from "../../jit/routine.ts";
import type { Value } from "../../jit/value.ts";
import { type Datum, present, type Staged } from "../../storage/staged/datum.ts";
import { fieldsOf, List } from "../../storage/staged/nested.ts";
import type { Text } from "../../storage/staged/text.ts";
import { DOUBLE, isFloat, isInteger, isJson, type SqlType, VARCHAR } from "../../types/sql-type.ts";
import type { Library } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { between, byteAt, type Bytes, code, hasByte } from "../text/bytes.ts";
import { GrowingWriter, rewriteBytes, Writer } from "../text/writer.ts";
import { SAFE_DIGITS, writeCanonical } from "./canonical.ts";
import { doubleText } from "./numbers.ts";
import { ESCAPE_BYTES, isAt, needsEscape, writeEscape } from "./tokens.ts";

/** A DOUBLE that is smaller is written with an exponent. */
const MAX_PLAIN_PLACES = 6;

const quote = defineRoutine("json_quote", ["ptr", "ptr", "i32"], ["i32"], (_, to, data, length) => {
  const out = new Writer(to);
  out.put('"');
  rewriteBytes(out, { data, length }, needsEscape, (at) => {
    writeEscape(out, byteAt({ data }, at));
    return 1;
  });
  out.put('"');
  return [out.length];
});

/** Its own digits are those of its DOUBLE, which has no exponent, and they are quicker to find. */
function isPlainDecimal(type: SqlType): boolean {
  return type.id === "DECIMAL" && type.precision <= SAFE_DIGITS && type.scale > 0 && type.scale <= MAX_PLAIN_PLACES;
}

/** One digit stays after the point. */
function withoutLastZeros(text: Bytes): Bytes {
  const { b } = text.data;
  const last = b.variable(text.length.sub(1));
  b.while(
    () => isAt(text, last.get(), "0").and(isAt(text, last.get().sub(1), ".").not()),
    () => last.set(last.get().sub(1)),
  );
  return { data: text.data, length: last.get().add(1) };
}

/** Stages the JSON text of SQL values. */
export class JsonWriter {
  private readonly k: Kernel;
  private readonly cast: Library["cast"];
  private readonly out: GrowingWriter;

  private readonly isStrict: boolean;

  /** A strict one writes each number as a cast to text does, and NaN and the infinities as strings. */
  constructor(k: Kernel, cast: Library["cast"], isStrict = false, room = 64) {
    this.isStrict = isStrict;
    this.k = k;
    this.cast = cast;
    this.out = new GrowingWriter(k, k.b.i32(room));
  }

  text(): Text {
    return this.out.text();
  }

  verbatim(ascii: string): void {
    this.out.push(ascii);
  }

  /** `write` ends each child with `comma`, and the last of those is taken back. */
  enclose(brackets: "[]" | "{}", write: () => void): void {
    this.out.push(brackets[0]!);
    write();
    this.close(brackets[1]!);
  }

  /** In place of the last child's comma. */
  close(ascii: string): void {
    const { out } = this;
    out.skip(out.end.get().add(-1).load("u8").eq(code(",")).to("i32").neg());
    out.push(ascii);
  }

  element(datum: Datum, type: SqlType): void {
    this.k.b.if(
      datum.valid,
      () => this.value(datum.value, type),
      () => this.out.push("null"),
    );
    this.out.push(",");
  }

  member(key: Bytes | string, datum: Datum, type: SqlType): void {
    if (typeof key !== "string" || /["\\\p{Cc}]/u.test(key)) {
      this.string(typeof key === "string" ? this.k.text(key) : key);
      this.out.push(":");
    } else this.out.push(this.k.text(`"${key}":`));
    this.element(datum, type);
  }

  value(value: Staged, type: SqlType): void {
    if (isJson(type)) return writeCanonical(this.k, this.out, value as Text);
    if (type.id === "STRUCT") {
      const fields = fieldsOf(value as Text);
      return this.enclose(type.isTuple ? "[]" : "{}", () =>
        type.fields.forEach((field, i) =>
          type.isTuple ? this.element(fields[i]!, field.type) : this.member(field.name, fields[i]!, field.type),
        ),
      );
    }
    if (type.id === "MAP") {
      const writeEntry = (entry: Datum): void => {
        const [key, item] = fieldsOf(entry.value as Text);
        this.member(this.converted(key!.value, type.key, VARCHAR) as Text, item!, type.value);
      };
      return this.enclose("{}", () => new List(value as Text).forEach(writeEntry));
    }
    if ("element" in type) {
      return this.enclose("[]", () => new List(value as Text).forEach((each) => this.element(each, type.element)));
    }
    if (!this.isStrict && isPlainDecimal(type))
      return this.decimal(withoutLastZeros(this.converted(value, type, VARCHAR) as Text));
    if (!this.isStrict && (isFloat(type) || (type.id === "DECIMAL" && type.precision <= SAFE_DIGITS))) {
      return this.out.push(doubleText(this.k, this.converted(value, type, DOUBLE) as Value));
    }
    const text = this.converted(value, type, VARCHAR) as Text;
    if (type.id === "DECIMAL") this.decimal(text);
    else if (isFloat(type))
      this.k.b.if(
        (value as Value).abs().lt(Infinity),
        () => this.out.push(text),
        () => this.string(text),
      );
    else if (isInteger(type) || /^(BOOLEAN|UHUGEINT)$/.test(type.id)) this.out.push(text);
    else this.string(text);
  }

  private converted(value: Staged, from: SqlType, to: SqlType): Staged {
    return this.k.apply(this.cast(from, to), present(this.k.b, value)).value;
  }

  private string(text: Bytes): void {
    const { out, k } = this;
    const most = k.b.select(hasByte(text, needsEscape), text.length.to("i64").mul(ESCAPE_BYTES), text.length.to("i64"));
    out.reserve(most.add(2));
    out.skip(quote(k.b, out.end.get(), text.data, text.length)[0]);
  }

  /** JSON needs a digit before the point. */
  private decimal(text: Bytes): void {
    const sign = isAt(text, 0, "-").to("i32");
    this.out.push({ data: text.data, length: sign });
    this.k.b.if(isAt(text, sign, "."), () => this.out.push("0"));
    this.out.push(between(text, sign, text.length));
  }
}

export function toJson(k: Kernel, cast: Library["cast"], value: Staged, type: SqlType): Text {
  const writer = new JsonWriter(k, cast);
  writer.value(value, type);
  return writer.text();
}
