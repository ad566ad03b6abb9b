-- list-build
SELECT sum(len(l)), sum(l[2]) FROM (SELECT [l_partkey, l_suppkey, l_orderkey] AS l FROM lineitem)

-- list-transform
SELECT sum(list_sum(list_transform(range(l_linenumber), lambda x: x * l_suppkey))) FROM lineitem

-- list-filter
SELECT sum(len([word FOR word IN string_split(o_comment, ' ') IF length(word) > 5])) FROM orders

-- list-reduce
SELECT sum(list_reduce(generate_series(1, p_size), lambda total, x: total + x % 7)) FROM part

-- list-contains
SELECT count(*) FROM orders WHERE list_contains(range(o_custkey % 40), o_orderkey % 50)

-- list-sort
SELECT max(list_sort(string_split(o_comment, ' '))[2]) FROM orders

-- list-distinct
SELECT sum(list_unique(string_split(o_comment, ' '))) FROM orders

-- list-slice-concat
SELECT sum(len(list_concat(l[2:], l[:-3]))) FROM (SELECT range(o_custkey % 20) AS l FROM orders)

-- list-distance
SELECT round(max(list_cosine_similarity([x::FLOAT FOR x IN range(p_size, p_size + 64)], range(64)::FLOAT[])), 4) FROM part

-- list-to-text
SELECT sum(length([o_custkey, o_orderkey, o_shippriority]::VARCHAR)) FROM orders

-- text-to-list
SELECT sum(list_sum(('[' || o_custkey || ', ' || o_orderkey || ']')::BIGINT[])) FROM orders

-- unnest-words
SELECT word, count(*) AS n FROM (SELECT unnest(string_split(o_comment, ' ')) AS word FROM orders)
GROUP BY word ORDER BY n DESC, word LIMIT 5

-- unnest-numbers
SELECT sum(x + l_suppkey) FROM (SELECT l_suppkey, unnest(range(l_linenumber)) AS x FROM lineitem)

-- struct-fields
SELECT sum(s.price) FROM (SELECT {'price': l_extendedprice, 'note': l_comment, 'day': l_shipdate} AS s FROM lineitem)
WHERE s.day < DATE '1995-01-01'

-- struct-group
SELECT count(*), max(n) FROM (SELECT {'supplier': l_suppkey, 'mode': l_shipmode} AS s, count(*) AS n FROM lineitem GROUP BY s)

-- struct-compare
SELECT count(*) FROM lineitem WHERE (l_shipdate, l_partkey) > (DATE '1995-01-01', 1000)

-- list-order
SELECT l FROM (SELECT [o_custkey, o_orderkey] AS l FROM orders) ORDER BY l LIMIT 2 OFFSET 1000000

-- map-lookup
SELECT sum(MAP {'AIR': 1, 'RAIL': 2, 'SHIP': l_linenumber}[l_shipmode]) FROM lineitem WHERE l_suppkey < 2000

-- list-sort-one-group
SELECT list_sort(list(o_comment))[1000] FROM orders WHERE o_orderkey < 1000000

-- text-to-struct
SELECT max(('{''key'': ' || c_custkey || ', ''name'': ' || c_name || '}')::STRUCT(key INTEGER, name VARCHAR)) FROM customer

-- text-to-map
SELECT sum((('{a=' || c_custkey || ', b=' || c_nationkey || '}')::MAP(VARCHAR, INTEGER))['b'])::BIGINT FROM customer

-- text-to-nested-list
SELECT max(('[[' || c_custkey || ', 2], [' || c_nationkey || ']]')::INTEGER[][]) FROM customer
