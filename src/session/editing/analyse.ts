import { inspectProgram } from "../../lang/dsl/tables/query.ts";
import type { BindContext } from "../../lang/sql/context.ts";
import { checkLimit } from "../../lang/sql/limits.ts";
import { lexSql } from "../../lang/sql/parse/lexemes.ts";
import { splitStatements } from "../../lang/sql/parse/split.ts";
import { keyOf } from "../../lang/vocabulary.ts";
import type { Analysis } from "../../types/api/editing.ts";
import type { Request } from "../../types/api/request.ts";
import { type Diagnostic, toDiagnostic } from "../../types/diagnostic.ts";
import type { Catalog } from "../catalog.ts";
import type { Session } from "../session.ts";
import { DryRun } from "./dry-run.ts";

const DEFINING = new Set(["create", "alter", "drop", "use", "set", "reset", "call", "attach", "detach"]);

/** Parses and binds a text, and changes nothing. */
export async function analyse(session: Session, request: Request): Promise<Analysis> {
  const { text, language = "sql" } = request;
  const diagnostics: Diagnostic[] = [];
  const dryRun = new DryRun(session, { ...request, queriesOnly: false });
  try {
    dryRun.begin();
    // Binding a program that reads no table would run it.
    if (language === "dsl") return { diagnostics, ir: await inspectProgram(request, dryRun.bindContext) };
    checkLimit("text", text.length);
    for (const { from, to } of language === "sql" ? splitStatements(text) : [{ from: 0, to: text.length }]) {
      const statement = text.slice(from, to);
      try {
        await dryRun.check(statement);
      } catch (error) {
        const { span, ...diagnostic } = toDiagnostic(error);
        diagnostics.push({ ...diagnostic, ...(span && { span: { from: from + span.from, to: from + span.to } }) });
        // Later statements would be blamed for what it did not create.
        if (DEFINING.has(firstWord(statement))) break;
      }
    }
  } catch (error) {
    diagnostics.push(toDiagnostic(error));
  } finally {
    dryRun.endStatement();
  }
  return { diagnostics: diagnostics.filter(({ code }) => code !== "needs-data") };
}

/** Does the work with the names that there would be after a text of SQL, less those of statements that fail. */
export async function afterDefinitions<T>(
  session: Session,
  request: Request,
  work: (catalog: Catalog, context: BindContext) => Promise<T>,
): Promise<T> {
  const dryRun = new DryRun(session, { ...request, queriesOnly: false });
  try {
    dryRun.begin();
    for (const { from, to } of splitStatements(request.text)) {
      const statement = request.text.slice(from, to);
      if (DEFINING.has(firstWord(statement))) await dryRun.check(statement).catch(() => undefined);
    }
    return await work(dryRun.catalog, dryRun.bindContext);
  } finally {
    dryRun.endStatement();
  }
}

function firstWord(statement: string): string {
  return keyOf(lexSql(statement).find(({ kind }) => kind !== "comment"));
}
