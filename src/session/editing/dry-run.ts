import { bindQuery } from "../../lang/sql/bind/binder.ts";
import type { BindContext } from "../../lang/sql/context.ts";
import type { Query } from "../../plan/plan.ts";
import { Table } from "../../storage/table/table.ts";
import { toDiagnostic } from "../../types/diagnostic.ts";
import type { Settings } from "../../types/settings.ts";
import { kindCreatedBy } from "../define/create.ts";
import { type Command, parseRequest } from "../languages.ts";
import { bindSecret } from "../remote/secrets.ts";
import { bindContextOf } from "../run/bind-context.ts";
import { Executor } from "../run/executor.ts";
import { Planner } from "../run/planner.ts";
import { Run } from "../run/run.ts";
import { Writer } from "../run/writer.ts";
import { withSettings } from "../settings.ts";
import { bindCopy } from "../statements/copy.ts";
import { perform } from "../statements/perform.ts";

/**
 * Statements take effect on a copy of the catalog and the settings, where tables have columns and no rows. A name that is
 * taken or already dropped is let pass, or every script would be in error from the moment that it had run.
 */
export class DryRun extends Run {
  override readonly planner = new DryPlanner(this);
  override readonly executor = new DryExecutor(this);
  override readonly writer = new DryWriter(this);
  private isEmptied = false;

  begin(): void {
    this.snapshot = this.session.catalog.snapshot();
    this.settings = withSettings(this.session.settings, this.request.settings ?? {});
  }

  async check(text: string): Promise<void> {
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

  override catchUp(): void {}
}

class DryPlanner extends Planner {
  override optimise(bound: Query): Query {
    return bound;
  }
}

class DryExecutor extends Executor {
  override async *batches(): AsyncGenerator<never, void> {}

  override async load(name: string, { columns }: Query): Promise<Table> {
    return Table.empty(name, columns);
  }
}

class DryWriter extends Writer {
  override checkTransaction(): void {}

  override async changeSettings(change: (settings: Settings) => Settings): Promise<void> {
    this.run.settings = change(this.run.settings);
  }

  override async inTurn<T>(work: () => Promise<T> | T): Promise<T> {
    return work();
  }

  protected override async publish(): Promise<void> {}
}
