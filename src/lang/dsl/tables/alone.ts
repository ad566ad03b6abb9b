// Gives `runAlone`: a program that reads no table is run at once, and its value becomes the rows of a query.
import { literal, newColumn } from "../../../expr/expr.ts";
import { calibration, clockGHz } from "../../../jit/cost/calibrate.ts";
import { estimate } from "../../../jit/cost/estimate.ts";
import { listModule } from "../../../jit/listing.ts";
import { optimise } from "../../../jit/optimise.ts";
import type { Query } from "../../../plan/plan.ts";
import type { PipelineReport } from "../../../types/api/report.ts";
import { formatBytes } from "../../../types/bytes.ts";
import { formatCount } from "../../../types/counts.ts";
import { hasCode, QueryError, type Span } from "../../../types/diagnostic.ts";
import { isInteger } from "../../../types/sql-type.ts";
import type { TypedProgram } from "../check.ts";
import { generateCode } from "../host/code.ts";
import { threadHeap } from "../host/context.ts";
import { Program } from "../host/program.ts";
import { stageProgram } from "../host/stage.ts";
import { itemOf, type Scalar, type ScalarType } from "../types.ts";
import { SQL_TYPES } from "./types.ts";

/** It runs outside the database's budget, and its rows are literals of a plan. */
const MAX_BYTES = 64 * 2 ** 20;
const MAX_ROWS = 100_000;

export interface ProgramQuery extends Query {
  /** The code that ran before the plan did. */
  readonly prelude?: (isMeasured: boolean) => PipelineReport;
}

export function runAlone(typed: TypedProgram, name: string, span: Span): ProgramQuery {
  const program = new Program(generateCode(typed));
  const started = performance.now();
  const result = execute(program, span);
  const milliseconds = performance.now() - started;

  const items = typeof result === "object" ? result : [result];
  if (items.length > MAX_ROWS) throw pastLimit(`gives more than ${formatCount(MAX_ROWS)} rows`, span);
  const type = SQL_TYPES[typeof result === "object" ? itemOf(typed.type)! : (typed.type as ScalarType)];
  const rows = Array.from(items, (item) => [literal(isInteger(type) ? BigInt(item) : item, type)]);
  const columns = [newColumn(name, type)];

  const prelude = (isMeasured: boolean): PipelineReport => {
    const fn = optimise(stageProgram(typed).fn);
    const { primitives, ...code } = listModule(program.code.module, [fn]);
    const listings = primitives[0]!;
    const measured = isMeasured && {
      calls: 1,
      rows: 1,
      workerMs: milliseconds,
      timedMs: milliseconds,
      cyclesPerRow: milliseconds * clockGHz() * 1e6,
    };
    const primitive = { ...listings, name: "run_athena", node: 0, span, simd: listings.ir.includes("v128") };
    return {
      ...code,
      name: "program → values",
      nodes: [0],
      primitives: [{ ...primitive, ...estimate(fn, calibration().costs), ...measured }],
    };
  };
  return { plan: { kind: "values", columns, rows, span }, columns, prelude };
}

function execute(program: Program, span: Span): Scalar | ArrayLike<Scalar> {
  threadHeap().limit = MAX_BYTES;
  try {
    return program.execute()!;
  } catch (error) {
    if (!hasCode(error, "out-of-memory")) throw error;
    throw pastLimit(`needs more than ${formatBytes(MAX_BYTES)}`, span);
  }
}

function pastLimit(problem: string, span: Span): QueryError {
  const message = `The program ${problem}, which is the limit for one that runs on its own.`;
  return new QueryError({ code: "limit-exceeded", message, span });
}
