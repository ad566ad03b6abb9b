import { type Span, unsupported } from "../../../types/diagnostic.ts";
import type { Expression, Identifier } from "../ast.ts";
import type { Cursor } from "../parse/cursor.ts";
import { parsePrimary } from "../parse/primary.ts";
import { parseIfExistsPolicy } from "./parse-create.ts";
import { type KeyOption, parseKeyOptions } from "./parse-secret.ts";

export interface AttachStatement {
  readonly kind: "attach";
  readonly address: Expression;
  readonly name: Identifier | undefined;
  readonly onConflict: "error" | "replace" | "ignore";
  readonly options: readonly KeyOption[];
  readonly span: Span;
}

export interface DetachStatement {
  readonly kind: "detach";
  readonly name: Identifier;
  readonly ifExists: boolean;
  readonly span: Span;
}

export function parseAttach(cursor: Cursor, start: Span): AttachStatement {
  const replaces = cursor.accept("or", "replace");
  const onConflict = parseIfExistsPolicy(cursor, replaces);
  cursor.accept("database");
  const address = parsePrimary(cursor);
  const name = cursor.accept("as") ? cursor.name() : undefined;
  if (!cursor.at("(")) throw unsupported("ATTACH without (TYPE trino)", cursor.spanFrom(start));
  const options = parseKeyOptions(cursor, start, "ATTACH", "(TYPE trino, USER '…', PASSWORD '…')");
  return { kind: "attach", address, name, onConflict, options, span: cursor.spanFrom(start) };
}

export function parseDetach(cursor: Cursor, start: Span): DetachStatement {
  cursor.accept("database");
  const ifExists = cursor.accept("if", "exists");
  return { kind: "detach", name: cursor.name(), ifExists, span: cursor.spanFrom(start) };
}
