// Random joins and filters that the X100 algebra can express.
import fc from "fast-check";

export const CREATE_TABLES = Object.entries({ none: 0, small: 4, medium: 9, large: 17 })
  .map(
    ([name, rows]) => `CREATE TABLE ${name} AS
      SELECT nullif(range * 7 % 5, 4)::INT AS a, nullif((range * range + ${rows}) % 6, 5) AS b FROM range(${rows})`,
  )
  .join(";");

const table = fc.constantFrom("small", "medium", "large", "small", "medium", "large", "none");

/** Each has the columns `a` and `b`. */
const source = fc
  .tuple(table, table)
  .chain(([t, u]) =>
    fc.constantFrom(
      t,
      t,
      t,
      `(SELECT coalesce(b, 1) AS a, a + 1 AS b FROM ${t} WHERE a <> 2)`,
      `(SELECT a, 2 AS b FROM ${t})`,
      `(SELECT a, count(b) AS b FROM ${t} GROUP BY a)`,
      `(SELECT max(a) AS a, count(*) AS b FROM ${t})`,
      `(FROM ${t} ORDER BY a, b LIMIT 5)`,
      `(SELECT l.a, r.b FROM ${t} l LEFT JOIN ${u} r ON l.b = r.a)`,
    ),
  );

function predicateOver(tables) {
  const column = fc.tuple(fc.nat(tables - 1), fc.constantFrom("a", "b")).map(([i, name]) => `t${i}.${name}`);
  const atom = fc
    .tuple(column, column, column, fc.nat(4))
    .chain(([x, y, z, n]) =>
      fc.constantFrom(
        `${x} = ${y}`,
        `${x} = ${y}`,
        `${x} = ${y}`,
        `${x} + 1 = ${y}`,
        `${x} + ${y} = ${z}`,
        `${x} <= ${y}`,
        `${x} <> ${n}`,
        `${x} < ${n}.5`,
        `${x} IS NULL`,
        `${x} IS NOT NULL`,
        `${x} IN (${n}, ${y})`,
        `coalesce(${x}, ${n}) >= 2`,
        `${x} IS DISTINCT FROM ${y}`,
      ),
    );
  const term = fc
    .tuple(atom, atom, atom)
    .chain(([p, q, r]) =>
      fc.constantFrom(p, p, p, `NOT (${p} AND ${q})`, `(${p} OR ${q} AND ${r})`, `(${p} AND ${q} OR ${r} AND ${p})`),
    );
  return fc.array(term, { minLength: 1, maxLength: 2 }).map((terms) => terms.join(" AND "));
}

function joinTo(tables) {
  return fc
    .tuple(fc.constantFrom("INNER", "INNER", "LEFT", "RIGHT", "CROSS"), source, predicateOver(tables + 1))
    .map(([type, from, on]) => `${type} JOIN ${from} t${tables}${type === "CROSS" ? "" : ` ON ${on}`}`);
}

export const randomJoin = fc.integer({ min: 1, max: 4 }).chain((tables) => {
  const last = `t${tables - 1}`;
  const joins = Array.from({ length: tables - 1 }, (_, i) => joinTo(i + 1));
  return fc.tuple(predicateOver(tables), source, ...joins).chain(([where, first, ...rest]) => {
    const from = `FROM ${first} t0 ${rest.join(" ")} WHERE ${where}`;
    return fc.constantFrom(
      `SELECT t0.a AS x, ${last}.b AS y ${from}`,
      `SELECT ${last}.a AS x, x - 1 AS y, count(*) AS n, sum(t0.b) AS s ${from} GROUP BY ALL HAVING x <> 1`,
    );
  });
});
