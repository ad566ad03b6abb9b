/** The operators of a query's plan that run here, and the SQL of those that do not. */
export async function partsOf(db, sql, options?) {
  const nodesOf = (node) => [node, ...node.children.flatMap(nodesOf)];
  const nodes = nodesOf((await db.explain(sql, options)).plan);
  return {
    local: nodes.filter(({ operator }) => !/^(Trino|Project)$/.test(operator)).map(({ operator }) => operator),
    isWhole: nodes.length === 1,
    sent: nodes.flatMap(({ scan }) => scan?.trino?.sql ?? []),
  };
}
