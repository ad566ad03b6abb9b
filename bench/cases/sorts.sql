-- sort_integer
SELECT sum(l_partkey) FROM (SELECT l_partkey FROM lineitem ORDER BY l_partkey OFFSET 10);
-- sort_in_order
SELECT sum(l_orderkey) FROM (SELECT l_orderkey FROM lineitem ORDER BY l_orderkey OFFSET 10);
-- sort_double
SELECT max(x) FROM (SELECT l_extendedprice::DOUBLE * l_discount::DOUBLE AS x FROM lineitem ORDER BY x DESC OFFSET 10);
-- sort_text
SELECT min(o_comment) FROM (SELECT o_comment FROM orders ORDER BY o_comment OFFSET 10);
-- sort_keys
SELECT sum(l_orderkey) FROM (
  SELECT l_orderkey FROM lineitem ORDER BY l_shipmode, l_shipdate DESC, l_extendedprice, l_orderkey OFFSET 10
);
-- sort_wide_rows
SELECT sum(o_totalprice), min(o_comment), min(o_clerk), max(o_orderdate) FROM (
  FROM orders ORDER BY o_custkey, o_orderkey OFFSET 10
);
-- sort_lists
SELECT min(x) FROM (SELECT [o_custkey % 100, o_orderkey] AS x FROM orders ORDER BY x OFFSET 10);
-- top_latest
SELECT * FROM orders ORDER BY o_orderkey DESC LIMIT 50;
-- top_deep_page
SELECT o_orderkey, o_comment FROM orders ORDER BY o_comment, o_orderkey LIMIT 20 OFFSET 100000;
