import { duckdb, formatDialect } from "sql-formatter";
import { lexSql, splitStatements } from "../../client/sql-text.ts";

export interface Formatted {
  readonly text: string;
  /** How many statements were left as they are. */
  readonly refused: number;
}

/** Changes nothing but the space between tokens. */
export function formatSql(text: string): Formatted {
  let [formatted, end, refused] = ["", 0, 0];
  for (const { from, to } of splitStatements(text)) {
    const statement = text.slice(from, to);
    const laidOut = layOut(statement);
    if (laidOut === undefined) refused++;
    const gap = text.slice(end, from).trimEnd();
    formatted += gap + (end > 0 || gap ? "\n\n" : "") + (laidOut ?? statement);
    end = to;
  }
  return { text: formatted + text.slice(end), refused };
}

function tokensOf(text: string): string[] {
  return lexSql(text).map(({ from, to }) => text.slice(from, to));
}

/** The library reads some tokens otherwise than the engine does, so only the spaces between ours are taken from it. */
function layOut(statement: string): string | undefined {
  const tokens = tokensOf(statement);
  const model = formatByLibrary(statement);
  if (model === undefined) return undefined;
  const spaces = Array.from(model.matchAll(/(\s*)\S/g), (match) => match[1]!);
  let [laidOut, position] = ["", 0];
  for (const token of tokens) {
    laidOut += (spaces[position] ?? "") + token;
    position += token.replace(/\s/g, "").length;
  }
  const again = tokensOf(laidOut);
  return again.length === tokens.length && again.every((token, i) => token === tokens[i]) ? laidOut : undefined;
}

function formatByLibrary(statement: string): string | undefined {
  try {
    return formatDialect(statement, { dialect: duckdb, expressionWidth: 80 });
  } catch {
    return undefined;
  }
}
