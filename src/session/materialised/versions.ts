import { exprKey, someExpr } from "../../expr/expr.ts";
import { formatOfFunction } from "../../formats/registry.ts";
import { Fingerprints } from "../../plan/fingerprint.ts";
import type { Plan, Query, ScanPlan } from "../../plan/plan.ts";
import { exprsOf, nodesOf } from "../../plan/rewrite.ts";
import { RangeRelation } from "../../storage/scan/range-relation.ts";
import type { Relation } from "../../storage/scan/relation.ts";
import { Table } from "../../storage/table/table.ts";
import { typeName } from "../../types/sql-type.ts";
import type { Run } from "../run/run.ts";
import { stampOf } from "../stamps.ts";

export function scansOf(plan: Plan): ScanPlan[] {
  return nodesOf(plan).filter((node) => node.kind === "scan");
}

/** Knows what some plans' sources hold now. Those that cannot say, such as a listing, are like no other. */
export class Versions {
  private readonly run: Run;
  private readonly known = new Map<Relation, string | undefined>();

  constructor(run: Run) {
    this.run = run;
  }

  async learn(plan: Plan): Promise<void> {
    for (const scan of scansOf(plan)) {
      const { relation } = scan;
      if (this.known.has(relation)) continue;
      const contents = await this.contentsOf(scan);
      // The types of a CSV file's columns may have been widened since.
      this.known.set(relation, contents && `${contents} ${relation.fields.map(({ type }) => typeName(type)).join()}`);
    }
  }

  fingerprints(): Fingerprints {
    return new Fingerprints(({ relation }) => this.known.get(relation) ?? relation);
  }

  /** Two queries with the same signature give the same rows, whenever they run. Not every query has one. */
  async signatureOf({ plan, columns }: Query): Promise<string | undefined> {
    const { settings, session } = this.run;
    const exprs = nodesOf(plan).flatMap(exprsOf);
    if (exprs.some((expr) => someExpr(expr, (part) => part.kind === "call" && part.fn.readsClock === true)))
      return undefined;
    await this.learn(plan);
    const text = this.fingerprints().spell({
      kind: "project",
      input: plan,
      bindings: columns.map((column) => ({ column, expr: column })),
    });
    return text && [text, settings.TimeZone, session.functions?.stamp ?? "[]"].join("\n");
  }

  private async contentsOf({ relation, origin }: ScanPlan): Promise<string | undefined> {
    if (relation instanceof Table) return stampOf(relation);
    const { kind, name, args = [], named = [] } = origin;
    const call = JSON.stringify([
      kind,
      name,
      args.map(exprKey),
      [...named].map(([key, value]) => key + exprKey(value)),
    ]);
    if (relation.version !== undefined || relation instanceof RangeRelation) return call + (relation.version ?? "");
    const format = kind === "function" ? formatOfFunction(name) : undefined;
    if (kind !== "file" && !format) return undefined;
    const given = format ? ([args[0]!.value].flat() as string[]) : [name];
    return call + JSON.stringify(await this.run.session.files.identities(given, format, this.run.visits));
  }
}
