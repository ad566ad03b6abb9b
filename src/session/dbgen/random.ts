import { GRAMMAR } from "./words.ts";

/** A comment is a slice of one long text. Its start is found in two steps, as `substr` counts characters from the front. */
const PASSAGES = 1024;
const PASSAGE_STEP = 64;
const MAX_COMMENT_LENGTH = 198;

const ADDRESS_LETTERS = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ, ";
const ADDRESS_STARTS = 512;
const ADDRESS_HALF = { least: 5, most: 20 };

/** Lehmer's generator, for the texts that are sliced. It gives numbers between 0 and 1. */
function seededRandom(): () => number {
  let state = 128;
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}

function textOf(length: number, next: (random: () => number) => string): string {
  const random = seededRandom();
  let text = "";
  while (text.length < length) text += next(random);
  return text;
}

function expand(template: string, random: () => number): string {
  return template.replaceAll(/<(\w+)>/g, (_, name: string) => {
    const choices = GRAMMAR[name]!;
    return expand(choices[Math.floor(random() ** 1.5 * choices.length)]!, random);
  });
}

let passages: string | undefined;

/** The word at an index that counts from 0. */
export function wordAt(words: readonly string[], index: string): string {
  return `split_part('${words.join("|")}', '|', 1 + ${index})`;
}

/** Writes SQL for the random values of a row. Each is a function of the row's key alone, so any worker can make any row. */
export class RandomSql {
  private readonly key: string;
  private stream: number;

  /** Tables whose keys overlap take different seeds. */
  constructor(key: string, seed: number) {
    this.key = key;
    this.stream = 100 * seed;
  }

  /** A BIGINT, with both bounds included. Each call gives an independent one. */
  integer(least: number, most: number): string {
    // One round of `hash` spreads consecutive keys more evenly than chance would.
    const bits = `(hash(hash(${this.key}, ${this.stream++})) // 4294967296)::BIGINT`;
    return `(${least} + ${bits} % ${Math.max(1, most - least + 1)})`;
  }

  cents(least: number, most: number): string {
    return `(${this.integer(least, most)} * 0.01)::DECIMAL(15, 2)`;
  }

  word(words: readonly string[]): string {
    return wordAt(words, this.integer(0, words.length - 1));
  }

  /** A word from each list. */
  phrase(lists: readonly (readonly string[])[]): string {
    return `concat_ws(' ', ${lists.map((words) => this.word(words)).join(", ")})`;
  }

  /** Words that all differ: steps round the list, which together never come full circle. */
  differentWords(words: readonly string[], count: number): string {
    // Shuffled, or the words would follow the alphabet.
    const random = seededRandom();
    const shuffled = words.map((word) => ({ word, rank: random() })).sort((a, b) => a.rank - b.rank);
    const steps = [this.integer(0, words.length - 1)];
    while (steps.length < count) steps.push(this.integer(1, Math.floor((words.length - 1) / (count - 1))));
    const circle = shuffled.map(({ word }) => word);
    const picks = steps.map((_, i) => wordAt(circle, `(${steps.slice(0, i + 1).join(" + ")}) % ${words.length}`));
    return `concat_ws(' ', ${picks.join(", ")})`;
  }

  address(): string {
    const { least, most } = ADDRESS_HALF;
    const letters = textOf(ADDRESS_STARTS + most, (random) =>
      ADDRESS_LETTERS.charAt(random() * ADDRESS_LETTERS.length),
    );
    const half = (): string => `substr('${letters}', ${this.integer(1, ADDRESS_STARTS)}, ${this.integer(least, most)})`;
    return `${half()} || ${half()}`;
  }

  phone(nation: string): string {
    const local = [this.integer(100, 999), this.integer(100, 999), this.integer(1000, 9999)];
    return `concat_ws('-', ${nation} + 10, ${local.join(", ")})`;
  }

  comment(shortest: number, longest: number): string {
    const start = this.integer(1, PASSAGE_STEP);
    const length = this.integer(shortest, longest);
    return `substr(${(passages ??= writePassages())}[1 + ${this.integer(0, PASSAGES - 1)}], ${start}, ${length})`;
  }
}

function writePassages(): string {
  const length = PASSAGE_STEP + MAX_COMMENT_LENGTH;
  const prose = textOf(PASSAGES * PASSAGE_STEP + length, (random) => expand("<sentence><terminator> ", random));
  const starts = Array.from({ length: PASSAGES }, (_, i) => i * PASSAGE_STEP);
  return `[${starts.map((start) => `'${prose.slice(start, start + length)}'`).join(", ")}]`;
}
