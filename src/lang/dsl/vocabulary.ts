import type { Reference, ReferenceEntry } from "../../types/api/editing.ts";
import { type Lexeme, unclosed, type WordVocabulary } from "../vocabulary.ts";
import { OPERATORS, SECTIONS } from "./builtins/index.ts";
import { type Definition, overloadsOf, signaturesOf } from "./definition.ts";
import { KEYWORDS, NAME, tokenise } from "./lexer.ts";
import { itemOf, type Type } from "./types.ts";

/** Of the types that a function takes, an example has those that are written without a suffix, if it can. */
const PLAIN_TYPES: readonly Type[] = ["i32", "f64", "string", "i32list", "f64list", "stringlist"];

/** A literal of that type, which differs with the argument's position. Lists ascend, as some functions need. */
function sample(type: Type, position: number): string {
  if (type === "string") return position === 0 ? '"12 apples"' : '"apple"';
  if (type === "stringlist") return position === 0 ? '["1", "2", "3"]' : '["2", "3", "4"]';
  if (type === "u8list") return "[5u8]";
  if (type === "u32list") return "[0u32, 1u32, 1u32]";
  const item = itemOf(type) ?? type;
  const number = (value: number): string =>
    item === "f64" ? `${value}.5` : item === "i32" ? `${value}` : value + item;
  if (item === type) return number([4, 2, 7][position] ?? 1);
  return `[${(position === 0 ? [1, 2, 9] : [2, 4, 6]).map(number).join(", ")}]`;
}

function entry(names: readonly string[], signatures: readonly string[], doc: string, code: string): ReferenceEntry {
  return { names, signatures, doc, example: { code, program: `r = ${code};\n`, language: "dsl" } };
}

function functionEntry(definition: Definition): ReferenceEntry {
  const { name, doc, patterns } = definition;
  const oddness = (types: readonly Type[]): number =>
    types.reduce((sum, type) => sum + (PLAIN_TYPES.includes(type) ? PLAIN_TYPES.indexOf(type) : 10), 0);
  const [params] = overloadsOf({ ...definition, patterns: patterns.slice(0, 1) })
    .map((overload) => overload.params)
    .toSorted((a, b) => oddness(a) - oddness(b));
  return entry([name], signaturesOf(definition), doc, `${name}(${params!.map(sample).join(", ")})`);
}

function operators(names: string, doc: string, code: string): ReferenceEntry {
  const signatures = OPERATORS.filter(({ name }) => names.split(" ").includes(name)).flatMap((each) =>
    signaturesOf({ ...each, doc }),
  );
  return entry(names.split(" "), signatures, doc, code);
}

function overTable(signature: string, doc: string, code: string): ReferenceEntry {
  const { example, ...rest } = entry([signature.slice(0, signature.indexOf("("))], [signature], doc, code);
  return { ...rest, example: { ...example, table: "nation" } };
}

function reference(): Reference {
  const syntax = [
    entry(
      ["if"],
      ["if(N, T, T) → T"],
      "The second argument if the first is true, else the third. Only that one is computed.",
      "if(2 > 1, 10, 20)",
    ),
    entry(
      ["switch"],
      ["switch(N, T, …, T) → T"],
      "The value after the first condition that is true, or else the last argument.",
      "switch(1 > 2, 10, 2 > 1, 20, 30)",
    ),
    entry(
      ["and", "or", "&&", "||"],
      ["N and N → u8", "N or N → u8"],
      "The right side is computed only if the left does not decide.",
      "1 < 2 and 2 < 3",
    ),
    operators("not", "Whether a number is zero. Also written `!`.", "not 0"),
    operators("+", "Adds numbers, and joins strings or lists. Integers wrap.", "[1, 2] + [3]"),
    operators("- *", "Subtracts or negates; multiplies. Integers wrap.", "2 * 3 - 4"),
    operators("/ %", "Divides integers toward zero. A remainder has the dividend's sign.", "-7 / 2"),
    operators("== != < <= > >=", "Compares two numbers, or two strings by their bytes.", '"a" < "b"'),
    operators("& | ^ ~ << >>", "Works on the bits of integers.", "1 << 4 | 1"),
    operators("in", "Whether a list holds the value.", "2 in [1, 2, 3]"),
  ];
  return {
    introduction: [
      "A program is a series of `name = expression;`, and the last gives its result. Over a table it runs once for " +
        "each row, and other names are the table's columns.",
      "`1` is an i32, `1.0` an f64 and `1u8` a u8. Operators promote numbers, and functions take exactly their types.",
      "`N` is any number, `I` an integer, `F` a float, `T` a number or string, `W` is `N` widened to 64 bits, `[T]` a " +
        "list and `bits` a `[u8]`. † allows `exec_ctx` as a last argument.",
    ],
    keywords: [...KEYWORDS],
    types: [],
    sections: [
      { title: "Operators and control", entries: syntax },
      {
        title: "Over a table",
        entries: [
          overTable(
            "load(entry_arg, i32|string) → T",
            "This row's value in a column, given by its position from 0 or its name, as a literal.",
            'load(entry_arg, "n_name")',
          ),
          overTable(
            "store(output, i32|string, T) → i32",
            "Writes a column of the result. A program that stores is a pipeline, and may use `when`.",
            'store(output, "twice", n_nationkey * 2)',
          ),
        ],
      },
      ...Object.entries(SECTIONS).map(([title, group]) => ({ title, entries: group.map(functionEntry) })),
    ],
  };
}

function lex(text: string): Lexeme[] {
  return Array.from(tokenise(text), ({ kind, ...token }): Lexeme => {
    if (kind === "invalid" && text.startsWith("/*", token.from)) return unclosed(text, token.from);
    if (kind === "name" || kind === "keyword") return { ...token, kind: "word" };
    return { ...token, kind: kind === "symbol" || kind === "comment" ? kind : "other" };
  });
}

export const DSL_VOCABULARY: WordVocabulary = {
  isCaseSensitive: true,
  reference,
  lex,
  spellName: (name) => (NAME.exec(name)?.[0] === name && !KEYWORDS.has(name) ? name : undefined),
};
