-- rollup
SELECT l_returnflag, l_linestatus, l_shipmode, sum(l_quantity), avg(l_extendedprice), count(*)
FROM lineitem GROUP BY ROLLUP (l_returnflag, l_linestatus, l_shipmode) ORDER BY ALL;

-- cube_many_groups
SELECT level, count(*), max(total)
FROM (SELECT grouping(l_suppkey, l_shipmode, l_linenumber) AS level, sum(l_quantity) AS total
      FROM lineitem GROUP BY CUBE (l_suppkey, l_shipmode, l_linenumber))
GROUP BY level ORDER BY level;

-- rollup_distinct
SELECT l_returnflag, l_linestatus, count(DISTINCT l_suppkey) FROM lineitem GROUP BY ROLLUP (1, 2) ORDER BY ALL;

-- median
SELECT median(l_extendedprice), quantile_cont(l_partkey, [0.1, 0.5, 0.9]) FROM lineitem;

-- median_few_groups
SELECT l_shipmode, median(l_extendedprice), mad(l_quantity) FROM lineitem GROUP BY ALL ORDER BY ALL;

-- median_many_groups
SELECT sum(m) FROM (SELECT median(l_extendedprice) AS m FROM lineitem GROUP BY l_partkey);

-- mode_entropy
SELECT l_returnflag, mode(l_shipdate) IS NOT NULL, round(entropy(l_suppkey), 6), cardinality(histogram(l_shipmode))
FROM lineitem GROUP BY ALL ORDER BY ALL;

-- mode_many_groups
SELECT count(m) FROM (SELECT mode(l_shipmode) AS m FROM lineitem GROUP BY l_orderkey);

-- arg_max
SELECT max(c) FROM (SELECT arg_max(l_comment, l_orderkey * 8 + l_linenumber) AS c FROM lineitem GROUP BY l_suppkey);

-- first_ordered
SELECT sum(q) FROM (SELECT first(l_quantity ORDER BY l_shipdate, l_orderkey, l_linenumber) AS q FROM lineitem GROUP BY l_partkey);

-- top_n
SELECT sum(top[3]) FROM (SELECT max(l_extendedprice, 3) AS top FROM lineitem GROUP BY l_suppkey);

-- list
SELECT sum(len(parts)) FROM (SELECT list(l_partkey) AS parts FROM lineitem GROUP BY l_orderkey);

-- list_ordered
SELECT sum(keys[2]) FROM (SELECT list(l_orderkey ORDER BY l_shipdate, l_orderkey) AS keys FROM lineitem GROUP BY l_suppkey);

-- string_agg
SELECT sum(strlen(s)) FROM (SELECT string_agg(l_comment, '; ') AS s FROM lineitem GROUP BY l_suppkey);

-- string_agg_distinct
SELECT max(s) FROM (SELECT string_agg(DISTINCT l_shipmode, ',' ORDER BY l_shipmode) AS s FROM lineitem GROUP BY l_partkey);

-- statistics
SELECT l_returnflag, round(corr(l_quantity, l_extendedprice), 6), round(regr_slope(l_extendedprice, l_quantity), 4),
       round(skewness(l_extendedprice), 6), round(kurtosis(l_extendedprice), 6)
FROM lineitem GROUP BY ALL ORDER BY ALL;

-- approximate
SELECT approx_count_distinct(l_partkey), approx_count_distinct(l_comment), approx_top_k(l_returnflag, 1) FROM lineitem;

-- bits_and_sums
SELECT bit_xor(l_partkey), bit_or(l_suppkey), round(fsum(l_tax), 2), round(weighted_avg(l_discount, l_quantity), 9) FROM lineitem;

-- histogram_bins
SELECT histogram(l_partkey, [1000, 10000, 50000, 100000, 150000])[50000] FROM lineitem;

-- group_by_labels
SELECT dayname(o_orderdate), CASE WHEN o_totalprice < 50000 THEN 'small' ELSE 'of a larger size' END, count(*) FROM orders GROUP BY ALL;
