import type { languages } from "monaco-editor/editor";
import type { Reference } from "../../types/api/editing.ts";
import type { Language } from "../../types/api/request.ts";

type Rules = languages.IMonarchLanguageRule[];

const SQL_STYLE: Rules = [
  [/--.*/, "comment"],
  [/"[^"]*"?/, "identifier"],
];

/** Comments, strings and quoted names, in which the languages differ. */
const QUOTING: Readonly<Record<Language, Rules>> = {
  sql: [...SQL_STYLE, [/\/\*/, "comment", "@nestingComment"], [/'/, "string", "@string"]],
  algebra: [
    ...SQL_STYLE,
    [/\/\*/, "comment", "@comment"],
    [/'/, "string", "@string"],
    [/[‘’“”]+[^‘’“”']*[‘’“”']*/, "string"],
  ],
  dsl: [
    [/\/\/.*/, "comment"],
    [/\/\*/, "comment", "@comment"],
    [/["']/, "string", "@escapingString.$0"],
  ],
};

export function configurationOf(language: Language): languages.LanguageConfiguration {
  return {
    comments: { lineComment: language === "dsl" ? "//" : "--", blockComment: ["/*", "*/"] },
    brackets: [
      ["(", ")"],
      ["[", "]"],
      ["{", "}"],
    ],
    colorizedBracketPairs: [],
  };
}

/** Monaco's own SQL is Transact-SQL, whose keywords and quoting are not ours. */
export function tokensOf(language: Language, { keywords, types, sections }: Reference): languages.IMonarchLanguage {
  // The algebra's operators give a query its shape, as keywords do in SQL.
  const operators = language === "algebra" ? sections[0]!.entries.flatMap(({ names }) => names) : [];
  const known = { "@keywords": "keyword", "@types": "type" };
  return {
    ignoreCase: language !== "dsl",
    keywords,
    types,
    operators,
    tokenizer: {
      root: [
        ...QUOTING[language],
        [/(\d[\d_]*\.?\d*|\.\d+)(e[-+]?\d+|[uif]\d+)?/, "number"],
        [/\w+(?=\()/, { cases: { ...known, "@operators": "keyword", "@default": "function" } }],
        [/\w+/, { cases: { ...known, "@default": "identifier" } }],
      ],
      comment: [
        [/\*\//, "comment", "@pop"],
        [/[^*/]+|./, "comment"],
      ],
      nestingComment: [[/\/\*/, "comment", "@push"], { include: "@comment" }],
      string: [
        [/[^']+/, "string"],
        [/'/, "string", "@pop"],
      ],
      escapingString: [
        [/[^\\"']+|\\.?/, "string"],
        [/./, { cases: { "$0==$S2": { token: "string", next: "@pop" }, "@default": "string" } }],
      ],
    },
  };
}
