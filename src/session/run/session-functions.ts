import { type Expr, literal } from "../../expr/expr.ts";
import { sequenceFunction } from "../../functions/scalar/sequence.ts";
import { apply, type Operand } from "../../lang/sql/bind/expressions/operand.ts";
import { QueryError, type Span, unsupported } from "../../types/diagnostic.ts";
import { listType } from "../../types/nested-type.ts";
import { BIGINT, NULL, VARCHAR } from "../../types/sql-type.ts";
import { type Catalog, DATABASE, MAIN } from "../catalog.ts";
import { splitName } from "../names.ts";
import type { Running } from "./bind-context.ts";

/** The functions that read the catalog. All but those of sequences are constants. */
export function callSessionFunction(
  name: string,
  args: readonly Operand[],
  span: Span,
  catalog: Catalog,
  running: Running | undefined,
): Expr | undefined {
  const { searchPath, variables, used } = catalog.preferences;
  const constant = (type: "VARCHAR" | "BOOLEAN" | undefined): string | boolean | null => {
    const [arg] = args;
    if (args.length !== (type ? 1 : 0) || (arg && arg.type.id !== type && arg.type.id !== "NULL"))
      throw new QueryError({
        code: "type-mismatch",
        message: `${name} takes ${type ? `a ${type}` : "no argument"}.`,
        span,
      });
    if (arg && arg.constant === undefined) throw unsupported(`${name} of anything but a constant`, span);
    return (arg?.constant ?? null) as string | boolean | null;
  };
  switch (name) {
    case "current_schema":
    case "current_database":
    case "current_catalog":
      constant(undefined);
      return literal(
        name === "current_schema" ? (used?.schema ?? searchPath[0]!) : (used?.attachment.name ?? DATABASE),
        VARCHAR,
        span,
      );
    case "current_schemas": {
      const chosen = searchPath.length === 1 && searchPath[0] === MAIN ? [] : searchPath;
      return literal(
        constant("BOOLEAN") ? [MAIN, ...chosen, MAIN, MAIN, "pg_catalog"] : chosen,
        listType(VARCHAR),
        span,
      );
    }
    case "getvariable": {
      const variable = variables.get(String(constant("VARCHAR")).toLowerCase());
      return literal(variable?.value ?? null, variable?.type ?? NULL, span);
    }
    case "nextval":
    case "currval": {
      const text = constant("VARCHAR") as string | null;
      if (text === null) return literal(null, BIGINT, span);
      if (name === "nextval") running?.visits?.versions.stopPresuming();
      const { sequence } = catalog.require("sequence", { ...splitName(text), span });
      return apply(sequenceFunction(name, running?.draws.from(sequence) ?? sequence), [], span);
    }
    default:
      return undefined;
  }
}
