import type { Expr } from "../../../expr/expr.ts";
import type { Span } from "../../../types/diagnostic.ts";
import type { Scope } from "../../sql/bind/scope.ts";
import type { FreeNames, TypedProgram } from "../check.ts";
import type { Type } from "../types.ts";
import { asInput, athenaTypeOf } from "./types.ts";

/** The columns in scope, as a program's free names. */
export class ColumnNames implements FreeNames {
  /** Every name that the program has asked about and that is a column. */
  readonly bound = new Map<string, Expr>();
  readonly place: FreeNames["place"];
  protected readonly scope: Scope;
  private readonly resolve: (name: string, span: Span) => Expr | undefined;

  constructor(scope: Scope, resolve: ColumnNames["resolve"], place?: FreeNames["place"]) {
    this.scope = scope;
    this.resolve = resolve;
    this.place = place;
  }

  get(name: string, span: Span): Type | undefined {
    if (!this.bound.has(name)) {
      const expr = this.resolve(name, span);
      if (!expr) return undefined;
      this.bound.set(name, asInput(expr));
    }
    return athenaTypeOf(this.bound.get(name)!.type);
  }

  argumentsOf({ inputs }: TypedProgram): Expr[] {
    return inputs.map(({ name }) => this.bound.get(name)!);
  }

  keys(): string[] {
    return this.scope.expand().map(({ column }) => column.name);
  }
}
