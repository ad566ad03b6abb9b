import { scan } from "../../lang/sql/bind/from.ts";
import { bindQuery } from "../../lang/sql/bind/binder.ts";
import type { CreateFromQuery, RefreshStatement } from "../../lang/sql/statements/ast.ts";
import { type FreshView, substituteViews } from "../../plan/materialised/substitute.ts";
import { normalised } from "../../plan/optimise.ts";
import type { Plan, Query } from "../../plan/plan.ts";
import type { Table } from "../../storage/table/table.ts";
import { invalidQuery, QueryError } from "../../types/diagnostic.ts";
import { displayName, type Materialisation, type QualifiedName, type TableEntry } from "../catalog.ts";
import { plainTable, refuseParameters } from "../define/create.ts";
import { claimName, placeFor, requireMaterialised } from "../define/entries.ts";
import type { Run } from "../run/run.ts";
import { scansOf, Versions } from "./versions.ts";

type Definition = Pick<Materialisation, "query" | "text">;

/** Gives the number of rows. */
export async function createMaterialised(run: Run, statement: CreateFromQuery): Promise<number | void> {
  const planned = placeFor(run.catalog, "table", statement);
  if (!planned) return undefined;
  refuseParameters(statement.query);
  const { relation, materialised } = await compute(run, planned, statement);
  return run.writer.change(() => {
    const place = claimName(run.catalog, "table", statement);
    if (place) run.catalog.put({ ...plainTable(place, relation), materialised });
    return place && relation.rowCount;
  });
}

/** Other statements go on meanwhile, and read the old rows. */
export async function refresh(run: Run, { name, span }: RefreshStatement): Promise<number> {
  const entry = requireMaterialised(run.catalog, name);
  const { relation, materialised } = await compute(run, entry, entry.materialised);
  return run.writer.change(() => {
    const latest = requireMaterialised(run.catalog, name);
    if (latest.oid !== entry.oid) throw invalidQuery(`"${name.text}" was replaced while it was refreshed.`, span);
    const { schema, oid, comment } = latest;
    run.catalog.put({ ...plainTable({ schema, name: latest.name, oid }, relation), comment, materialised });
    return relation.rowCount;
  });
}

function bindDefinition(run: Run, { schema }: QualifiedName, { query }: Definition): Promise<Query> {
  return bindQuery(query, run.bindContextIn(schema));
}

async function compute(
  run: Run,
  place: QualifiedName,
  definition: Definition,
): Promise<{ relation: Table; materialised: Materialisation }> {
  // A statement that is only being checked reads no file.
  const signatureOf = async (bound: Query): Promise<string | undefined> =>
    run.visits && new Versions(run).signatureOf(normalised(bound));
  // A file is opened as it is bound, so its version is taken both before that and after the rows have been read.
  const before = await signatureOf(await bindDefinition(run, place, definition));
  const bound = await bindDefinition(run, place, definition);
  const relation = await run.executor.load(place.name, run.planner.optimise(bound));
  const signature = before === (await signatureOf(bound)) ? before : undefined;
  const sources = [...new Set(scansOf(bound.plan).map((each) => each.relation.name))];
  return { relation, materialised: { query: definition.query, text: definition.text, sources, signature } };
}

/** The rewrite that puts into a query those of the views whose sources it reads, and that have not changed. */
export async function substitutionFor(
  run: Run,
  views: readonly TableEntry[],
  bound: Query,
): Promise<((plan: Plan) => Plan) | undefined> {
  const read = new Set(scansOf(bound.plan).map(({ relation }) => relation.name));
  const versions = new Versions(run);
  const fresh: FreshView[] = [];
  for (const entry of views.toSorted((x, y) => x.relation.rowCount - y.relation.rowCount)) {
    const { materialised, relation } = entry;
    if (!materialised?.signature || !materialised.sources.every((name) => read.has(name))) continue;
    // Constants are no quicker to read than to compute.
    if (materialised.sources.length === 0) continue;
    try {
      const definition = normalised(await bindDefinition(run, entry, materialised));
      if ((await versions.signatureOf(definition)) !== materialised.signature) continue;
      const origin = { kind: "table", name: displayName(entry), isSubstitute: true } as const;
      fresh.push({ definition, read: () => scan(relation, origin, undefined) });
    } catch (error) {
      // A view whose definition no longer binds is as good as stale.
      if (!(error instanceof QueryError) || error.code === "cancelled") throw error;
    }
  }
  if (fresh.length === 0) return undefined;
  await versions.learn(bound.plan);
  return (plan) => substituteViews(plan, { views: fresh, fingerprints: versions.fingerprints() });
}
