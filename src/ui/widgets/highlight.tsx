import type { ReactNode } from "react";

function anyOf(...patterns: readonly RegExp[]): RegExp {
  return new RegExp(patterns.map((pattern) => pattern.source).join("|"), "g");
}

const NUMBER = /(?<number>(?<![\w$%.])-?\d[\w.]*)/;

/** A group's name is the syntax colour of what it matches. `code` serves IR and WAT alike. */
const SYNTAXES = {
  code: anyOf(
    /(?<comment>(?:;|\/\/).*)/,
    /(?<type>\b(?:v128|[iuf]\d+x\d+)\b(?:\.\w+)*)/,
    /(?<function>\b(?:[if](?:32|64)|ptr|memory)(?:\.\w+)+|(?<=\bcall )[\w$.]+|\bselect\b)/,
    /(?<keyword>(?<![.$%])\b(?:func|function|param|result|local|block\d*|loop\d*|if|when|else|end|br|br_if|exit|repeat|call|return)\b(?!\.))/,
    NUMBER,
  ),
  sql: anyOf(/(?<string>'[^']*')|"[^"]*"/, /(?<function>\b[a-z_]+(?=\())/, /(?<keyword>\b[A-Z]{2,}\b)/, NUMBER),
  algebra: anyOf(/(?<string>'[^']*'|"[^"]*")/, /(?<keyword>\b[A-Z]\w*(?=\())/, /(?<function>\w+(?=\())/, NUMBER),
};

export type Syntax = keyof typeof SYNTAXES;

export function highlight(code: string, syntax: Syntax = "code"): ReactNode[] {
  const parts: ReactNode[] = [];
  let end = 0;
  for (const { 0: text, index, groups = {} } of code.matchAll(SYNTAXES[syntax])) {
    const kind = Object.keys(groups).find((name) => groups[name]);
    parts.push(
      code.slice(end, index),
      <span key={index} style={{ color: kind && `var(--syntax-${kind})` }}>
        {text}
      </span>,
    );
    end = index + text.length;
  }
  return [...parts, code.slice(end)];
}
