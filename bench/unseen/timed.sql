-- constant
SELECT 6 * n AS answer FROM (VALUES (7)) t(n)
-- everything
SELECT * FROM trips LIMIT 20
-- count
SELECT count(*) AS n FROM trips
-- lookup
SELECT rider, fare FROM trips WHERE id = 417
-- range
SELECT id, started, miles FROM trips WHERE miles BETWEEN 3 AND 3.5 AND payment <> 'cash'
-- arithmetic
SELECT id, fare + tip AS paid, round(tip / fare * 100, 1) AS percent FROM trips WHERE fare > 55
-- totals
SELECT sum(fare) AS fares, max(miles) AS longest, min(started) AS first FROM trips
-- group
SELECT payment, count(*) AS n, avg(fare) AS mean FROM trips GROUP BY payment
-- group and sort
SELECT zone, sum(tip) AS tips FROM trips GROUP BY zone ORDER BY tips DESC NULLS LAST, zone
-- two keys
SELECT rider, payment, max(fare) AS most FROM trips GROUP BY ALL HAVING count(*) > 2
-- distinct
SELECT DISTINCT passengers FROM trips
-- distinct count
SELECT payment, count(DISTINCT rider) AS riders FROM trips GROUP BY payment
-- top
SELECT id, rider, miles FROM trips ORDER BY miles DESC, id LIMIT 5
-- sort
SELECT name, borough FROM zones ORDER BY borough, name
-- like
SELECT id, note FROM trips WHERE note LIKE '%77%'
-- text
SELECT upper(name) || ' (' || borough || ')' AS label, length(name) AS letters FROM zones
-- case
SELECT CASE WHEN miles < 2 THEN 'short' WHEN miles < 8 THEN 'middling' ELSE 'long' END AS kind, count(*) AS n FROM trips GROUP BY kind
-- by month
SELECT date_trunc('month', started)::DATE AS month, sum(fare) AS fares FROM trips GROUP BY month ORDER BY month
-- in list
SELECT count(*) AS n FROM trips WHERE zone IN (3, 5, 8, 13) AND tip IS NOT NULL
-- join
SELECT t.id, z.name FROM trips t JOIN zones z ON z.id = t.zone WHERE t.passengers = 6
-- join and group
SELECT borough, count(*) AS n, sum(miles) AS miles FROM trips JOIN zones ON zones.id = zone GROUP BY borough ORDER BY n DESC, borough
-- left join
SELECT z.name, count(t.id) AS n FROM zones z LEFT JOIN trips t ON t.zone = z.id AND t.fare > 50 GROUP BY z.name
-- subquery
SELECT id FROM trips WHERE fare > 1.9 * (SELECT avg(fare) FROM trips)
-- exists
SELECT name FROM zones z WHERE NOT EXISTS (SELECT 1 FROM trips WHERE zone = z.id AND miles > 11)
-- with
WITH spent AS (SELECT rider, sum(fare) AS total FROM trips GROUP BY rider) SELECT min(total) AS least, max(total) AS most FROM spent
-- union
SELECT name FROM zones WHERE id < 4 UNION SELECT payment FROM trips
-- rank
SELECT zone, id, fare FROM trips QUALIFY row_number() OVER (PARTITION BY zone ORDER BY fare DESC, id) = 1
-- running total
SELECT id, sum(fare) OVER (ORDER BY id) AS so_far FROM trips WHERE zone = 7
-- median
SELECT passengers, median(miles) AS middle FROM trips GROUP BY passengers
-- strings of a group
SELECT borough, string_agg(name, ', ' ORDER BY name) AS names FROM zones GROUP BY borough
