import { clustersOf } from "../cluster.ts";
import { type QueryRule, queryRule } from "../rule.ts";
import { pruneColumns } from "./prune.ts";

export const gatherRemoteJoins: QueryRule = queryRule(
  "Keeps together the tables of an attached catalog that are joined to each other.",
  ({ plan }) => clustersOf(plan).reduce((rest, cluster) => cluster.gatherJoins(rest), plan),
);

export const runOnTrino: QueryRule = queryRule(
  "Sends Trino the largest parts of the plan that read only its tables and mean the same there.",
  (query) => {
    const plan = clustersOf(query.plan).reduce((rest, cluster) => cluster.delegate(rest), query.plan);
    return plan === query.plan ? plan : pruneColumns({ ...query, plan });
  },
);
