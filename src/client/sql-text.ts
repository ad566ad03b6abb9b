// What the page knows of SQL without asking the engine's thread.
export { lexSql } from "../lang/sql/parse/lexemes.ts";
export { splitStatements } from "../lang/sql/parse/split.ts";
