-- strftime
SELECT count(*) FROM lineitem WHERE strftime(l_shipdate, '%Y-%m') = strftime(l_commitdate, '%Y-%m')

-- strptime
SELECT max(strptime(strftime(o_orderdate, '%d/%m/%Y'), '%d/%m/%Y')) FROM orders

-- strptime-names
SELECT max(strptime(strftime(o_orderdate, '%-d %b %Y'), '%-d %b %Y')) FROM orders

-- cast-timestamp-text
SELECT max(make_timestamp(o_orderkey * 100000007)::VARCHAR::TIMESTAMP) FROM orders

-- cast-decimal-text
SELECT sum(o_totalprice::VARCHAR::DECIMAL(18, 2)) FROM orders

-- cast-double-text
SELECT max(o_totalprice::DOUBLE::VARCHAR::DOUBLE) FROM orders

-- cast-long-double-text
SELECT max((o_totalprice / 7)::VARCHAR::DOUBLE) FROM orders

-- cast-float-text
SELECT max(o_totalprice::FLOAT::VARCHAR::FLOAT) FROM orders

-- cast-time-text
SELECT max(make_timestamp(o_orderkey * 100000007)::TIME::VARCHAR::TIME) FROM orders

-- cast-boolean-text
SELECT count(*) FROM orders WHERE (o_orderkey % 3 = 0)::VARCHAR::BOOLEAN

-- cast-interval-text
SELECT max(to_minutes(o_orderkey)::VARCHAR::INTERVAL) FROM orders

-- cast-hugeint-text
SELECT max((o_orderkey::HUGEINT * 1000000000000000000007)::VARCHAR::HUGEINT) FROM orders

-- time-bucket
SELECT time_bucket(INTERVAL 26 WEEK, l_shipdate) AS bucket, count(*) FROM lineitem GROUP BY bucket

-- date-sub
SELECT sum(date_sub('month', l_shipdate, l_receiptdate))::BIGINT FROM lineitem

-- age
SELECT sum(day(age(l_receiptdate, l_commitdate)))::BIGINT FROM lineitem

-- scale-interval
SELECT max(to_minutes(o_orderkey) / 7) FROM orders

-- time-zone
SELECT hour(to_timestamp(o_orderkey * 100) AT TIME ZONE 'America/New_York') AS h, count(*) FROM orders GROUP BY h

-- time-zone-by-row
SELECT max(to_timestamp(o_orderkey * 100) AT TIME ZONE (CASE WHEN o_custkey % 2 = 0 THEN 'Europe/Paris' ELSE 'Asia/Tokyo' END))
FROM orders

-- enum
SELECT l_shipmode::ENUM('AIR', 'FOB', 'MAIL', 'RAIL', 'REG AIR', 'SHIP', 'TRUCK')::VARCHAR AS mode, count(*) FROM lineitem GROUP BY mode

-- uuid
SELECT max(o_orderkey::UHUGEINT::UUID::VARCHAR::UUID)::VARCHAR FROM orders

-- uhugeint
SELECT max(l_orderkey::UHUGEINT * 18446744073709551629::UHUGEINT + l_partkey::UHUGEINT)::VARCHAR FROM lineitem

-- base64
SELECT count(*) FROM orders WHERE decode(from_base64(to_base64(encode(o_comment)))) = o_comment

-- bit
SELECT sum(bit_count(o_orderkey::BIT & o_custkey::BIT))::BIGINT FROM orders

-- range-timestamps
SELECT count(*), max(range) FROM range(TIMESTAMP '2000-01-01', TIMESTAMP '2020-01-01', INTERVAL 1 MINUTE)

-- try-cast-words
SELECT count(TRY_CAST(o_comment AS INTEGER)), count(TRY_CAST(o_comment AS DOUBLE)) FROM orders WHERE o_orderkey < 1000000

-- strptime-formats
SELECT max(strptime(strftime(o_orderdate, '%d/%m/%Y'), ['%Y-%m-%d', '%d/%m/%Y'])) FROM orders

-- cast-built-text
SELECT sum(('1' || o_custkey)::INTEGER), sum((o_custkey || '.5')::DOUBLE) FROM orders

-- cast-built-date
SELECT max(((1900 + o_custkey % 200) || '-' || (1 + o_orderkey % 12) || '-' || (1 + o_custkey % 28))::DATE) FROM orders

-- lgamma
SELECT round(avg(lgamma(o_totalprice / 5000)), 6) FROM orders

-- cast-zone-name-text
SELECT max(epoch((make_timestamp(c_custkey * 1000000000) || ' Europe/Paris')::TIMESTAMPTZ)) FROM customer

-- cast-short-interval-text
SELECT max((c_custkey || ' hrs ' || c_nationkey || ' min')::INTERVAL), max((c_custkey || 'd')::INTERVAL) FROM customer

-- date-part-by-row
SELECT sum(date_part(['year', 'month', 'day'][o_custkey % 3 + 1], o_orderdate))::BIGINT FROM orders

-- date-trunc-by-row
SELECT max(date_trunc(['year', 'month', 'week'][o_custkey % 3 + 1], o_orderdate::TIMESTAMP)) FROM orders
