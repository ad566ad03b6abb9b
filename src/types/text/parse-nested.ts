import type { NestedType, StructType } from "../nested-type.ts";
import type { NestedValue } from "../value.ts";

const CLOSERS: Readonly<Record<string, string>> = { "[": "]", "{": "}", "(": ")" };
const SPACE = /[ \t-\r]/;

function isQuote(character: string | undefined): boolean {
  return character === "'" || character === '"';
}

/** Reads the text of a nested value one level deep. Once it has met a fault it stays at the end, and `isValid` is false. */
class Splitter {
  isValid = true;
  private at = 0;
  private readonly text: string;

  constructor(text: string) {
    this.text = text;
  }

  accept(character: string): boolean {
    while (SPACE.test(this.text[this.at] ?? "")) this.at++;
    const found = this.text[this.at] === character;
    if (found) this.at++;
    return found;
  }

  expect(holds: boolean): void {
    if (!holds) [this.isValid, this.at] = [false, this.text.length];
  }

  /** The items between `opener`, which has been read, and its closer, which must end the text. */
  items<Item>(opener: string, read: (ends: string) => Item, mayEndInComma = false): Item[] {
    const closer = CLOSERS[opener]!;
    const items: Item[] = [];
    for (let isClosed = this.accept(closer); this.isValid && !isClosed;) {
      items.push(read(`,${closer}`));
      isClosed = this.accept(closer) || (this.accept(",") && mayEndInComma && this.accept(closer));
    }
    this.accept("");
    this.expect(this.at === this.text.length);
    return items;
  }

  /** Up to one of `ends`, without its quotes and the spaces around it. Except in the name of a field, brackets keep what is in them as it is. */
  child(ends: string, isName = false): string | null {
    this.accept("");
    const { text, at: start } = this;
    let [result, kept] = ["", 0];
    while (this.at < text.length && !ends.includes(text[this.at]!)) {
      const character = text[this.at]!;
      if (isQuote(character)) result += this.quoted().slice(1, -1).replace(/\\(.)/gs, "$1");
      else if (character in CLOSERS && !isName) result += this.bracketed();
      else result += this.plain().at(-1)!;
      if (!SPACE.test(character)) kept = result.length;
    }
    this.expect(this.at < text.length);
    return !isName && /^null[ \t-\r]*$/i.test(text.slice(start, this.at)) ? null : result.slice(0, kept);
  }

  /** One character, or a quote with the backslash that makes it an ordinary one. */
  private plain(): string {
    const start = this.at;
    this.at += this.text[start] === "\\" && isQuote(this.text[start + 1]) ? 2 : 1;
    return this.text.slice(start, this.at);
  }

  private quoted(): string {
    const { text, at: start } = this;
    do this.at += text[this.at] === "\\" ? 2 : 1;
    while (this.at < text.length && text[this.at] !== text[start]);
    this.expect(this.at++ < text.length);
    return text.slice(start, this.at);
  }

  private bracketed(): string {
    const { text, at: start } = this;
    const closers: string[] = [];
    do {
      const character = text[this.at]!;
      if (character in CLOSERS) closers.push(CLOSERS[character]!);
      else if (character === closers.at(-1)) closers.pop();
      if (isQuote(character)) this.quoted();
      else this.plain();
    } while (closers.length > 0 && this.at < text.length);
    return text.slice(start, this.at);
  }
}

function splitStruct(splitter: Splitter, { fields }: StructType): NestedValue {
  if (splitter.accept("(")) {
    const given = splitter.items("(", (ends) => splitter.child(ends), true);
    splitter.expect(given.length <= fields.length);
    return fields.map((_, i) => given[i] ?? null);
  }
  const values = new Map<string | null, string | null>(splitPairs(splitter, ":"));
  splitter.expect([...values.keys()].every((key) => fields.some(({ name }) => name === key)));
  return fields.map(({ name }) => values.get(name) ?? null);
}

function splitPairs(splitter: Splitter, separator: string): [string | null, string | null][] {
  splitter.expect(splitter.accept("{"));
  return splitter.items("{", (ends) => {
    const key = splitter.child(separator, separator === ":");
    splitter.expect(splitter.accept(separator) && key !== null);
    return [key, splitter.child(ends)];
  });
}

/** A value of the type's shape whose children are still text. Undefined if the text is not of that shape. */
export function splitNested(text: string, type: NestedType): NestedValue | undefined {
  const splitter = new Splitter(text);
  const split = (): NestedValue => {
    if (type.id === "STRUCT") return splitStruct(splitter, type);
    if (type.id === "MAP") return splitPairs(splitter, "=");
    splitter.expect(splitter.accept("["));
    return splitter.items("[", (ends) => splitter.child(ends));
  };
  const children = split();
  return splitter.isValid ? children : undefined;
}
