import { inspectProgram } from "../../lang/dsl/tables/query.ts";
import { lexSql } from "../../lang/sql/parse/lexemes.ts";
import { bindQuery } from "../../lang/sql/bind/binder.ts";
import type { BindContext } from "../../lang/sql/context.ts";
import { checkLimit } from "../../lang/sql/limits.ts";
import { splitStatements } from "../../lang/sql/parse/split.ts";
import { keyOf } from "../../lang/vocabulary.ts";
import type { Query } from "../../plan/plan.ts";
import { Table } from "../../storage/table.ts";
import { type Diagnostic, toDiagnostic } from "../../types/diagnostic.ts";
import type { Analysis } from "../../types/editing.ts";
import type { Request } from "../../types/request.ts";
import type { Settings } from "../../types/settings.ts";
import { bindContextOf } from "../run/bind-context.ts";
import type { Catalog } from "../catalog.ts";
import { bindCopy } from "../statements/copy.ts";
import { kindCreatedBy } from "../define/create.ts";
import { type Command, parseRequest } from "../languages.ts";
import { bindSecret } from "../remote/secrets.ts";
import { Run } from "../run/run.ts";
import type { Session } from "../session.ts";
import { withSettings } from "../settings.ts";
import { perform } from "../statements/perform.ts";

const DEFINING = new Set(["create", "alter", "drop", "use", "set", "reset", "call", "attach", "detach"]);

/** Parses and binds a text, and changes nothing. */
export async function analyse(session: Session, request: Request): Promise<Analysis> {
  const { text, language = "sql" } = request;
  const diagnostics: Diagnostic[] = [];
  const rehearsal = new Rehearsal(session, { ...request, queriesOnly: false });
  try {
    rehearsal.begin();
    // Binding a program that reads no table would run it.
    if (language === "dsl") return { diagnostics, ir: await inspectProgram(request, rehearsal.bindContext) };
    checkLimit("text", text.length);
    for (const { from, to } of language === "sql" ? splitStatements(text) : [{ from: 0, to: text.length }]) {
      const statement = text.slice(from, to);
      try {
        await rehearsal.rehearse(statement);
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
    rehearsal.endStatement();
  }
  return { diagnostics: diagnostics.filter(({ code }) => code !== "needs-data") };
}

/** Does the work with the names that there would be after a text of SQL, less those of statements that fail. */
export async function afterDefinitions<T>(
  session: Session,
  request: Request,
  work: (catalog: Catalog, context: BindContext) => Promise<T>,
): Promise<T> {
  const rehearsal = new Rehearsal(session, { ...request, queriesOnly: false });
  try {
    rehearsal.begin();
    for (const { from, to } of splitStatements(request.text)) {
      const statement = request.text.slice(from, to);
      if (DEFINING.has(firstWord(statement))) await rehearsal.rehearse(statement).catch(() => undefined);
    }
    return await work(rehearsal.catalog, rehearsal.bindContext);
  } finally {
    rehearsal.endStatement();
  }
}

function firstWord(statement: string): string {
  return keyOf(lexSql(statement).find(({ kind }) => kind !== "comment"));
}

/**
 * Statements take effect on a copy of the catalog and the settings, where tables have columns and no rows. A name that is
 * taken or already dropped is let pass, or every script would be in error from the moment that it had run.
 */
class Rehearsal extends Run {
  private isEmptied = false;

  begin(): void {
    this.snapshot = this.session.catalog.snapshot();
    this.settings = withSettings(this.session.settings, this.request.settings ?? {});
  }

  async rehearse(text: string): Promise<void> {
    for (const commandIn of parseRequest({ ...this.request, text }).commands)
      await this.perform(commandIn(this.catalog));
  }

  private async perform(command: Command): Promise<void> {
    const { catalog } = this;
    if (command.kind === "parsed-query") await command.bind(this.bindContext);
    else if (command.kind === "copy") await bindCopy(this, command);
    else if (command.kind === "create-secret") bindSecret(command, this.bindContext);
    else if (command.kind === "explain") await bindQuery(command.query, this.bindContext);
    else if (
      !["begin", "commit", "rollback", "prepare", "execute", "deallocate", "drop-secret"].includes(command.kind)
    ) {
      for (const entry of this.isEmptied ? [] : catalog.all("table"))
        catalog.put({ ...entry, relation: Table.empty(entry.name, entry.relation.fields) });
      this.isEmptied = true;
      if ("temporary" in command && command.onConflict !== "ignore") {
        const taken = catalog.find(kindCreatedBy(command), command.name);
        if (taken && command.kind === "create-schema") return;
        if (taken && command.onConflict === "error") catalog.remove(taken);
      }
      const mayHaveRun = command.kind === "drop" || command.kind === "alter";
      await perform(this, command).catch((error: unknown) => {
        if (!mayHaveRun || /^(unsupported|internal)$/.test(toDiagnostic(error).code)) throw error;
      });
    }
  }

  override bindContextIn(home: string | undefined): BindContext {
    return bindContextOf(this.session, this.catalog, this.settings, this.params, home);
  }

  override checkTransaction(): void {}

  override async changeSettings(change: (settings: Settings) => Settings): Promise<void> {
    this.settings = change(this.settings);
  }

  override async inTurn<T>(work: () => Promise<T> | T): Promise<T> {
    return work();
  }

  override optimise(bound: Query): Query {
    return bound;
  }

  override async *batches(): AsyncGenerator<never, void> {}

  override load(name: string, { columns }: Query): Promise<Table> {
    return Promise.resolve(Table.empty(name, columns));
  }

  protected override latestCatalog(): Catalog {
    return this.catalog;
  }

  protected override async publish(): Promise<void> {}
}
