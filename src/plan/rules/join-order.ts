import { withCheaperBuild } from "../join-order/cost.ts";
import { JoinGraph } from "../join-order/graph.ts";
import { isReorderable, Region } from "../join-order/region.ts";
import { cheapestTree } from "../join-order/search.ts";
import { outputOf, type Plan, type SharedTable } from "../plan.ts";
import { mapInputs } from "../rewrite.ts";
import { type QueryRule, queryRule } from "../rule.ts";

export const orderJoins: QueryRule = queryRule(
  "Reorders joins so that few rows flow through them, and builds the smaller side of each.",
  (query) => {
    const definitions = new Map<SharedTable, Plan>();
    const reorder = (plan: Plan): Plan => {
      if (plan.kind === "with") {
        const definition = reorder(plan.definition);
        definitions.set(plan.table, definition);
        return { ...plan, definition, input: reorder(plan.input) };
      }
      if (plan.kind === "shared") return { ...plan, like: definitions.get(plan.table) ?? plan.like };
      if (isReorderable(plan)) return reorderRegion(plan, reorder);
      const reordered = mapInputs(plan, reorder);
      return reordered.kind === "join" ? withCheaperBuild(reordered) : reordered;
    };
    return reorder(query.plan);
  },
);

function reorderRegion(root: Plan, reorderInput: (input: Plan) => Plan): Plan {
  const region = new Region(root, reorderInput);
  const graph = new JoinGraph(region);
  const input = graph.planOf(cheapestTree(graph), root.span);
  if (region.definitions.size === 0) return input;
  const bindings = outputOf(root).map((column) => ({ column, expr: region.definitions.get(column.id) ?? column }));
  return { kind: "project", input, bindings, span: root.span };
}
