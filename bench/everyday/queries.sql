-- generous_tippers
SELECT trip, pickup, fare, tip FROM trips WHERE fare >= 10 ORDER BY tip / fare DESC, trip LIMIT 25;
-- recent_errors
SELECT id, logged, email, message, tags FROM logs WHERE level IN ('error', 'fatal') ORDER BY logged DESC, id LIMIT 100;
-- directory_page
SELECT c_last_name, c_first_name, c_email_address, c_customer_sk FROM customer
ORDER BY c_last_name NULLS LAST, c_first_name NULLS LAST, c_customer_sk LIMIT 50 OFFSET 20000;
-- sort_by_route
SELECT sum(trip) FROM (SELECT trip FROM trips ORDER BY origin, destination DESC, pickup, trip OFFSET 100);
-- sort_by_referer
SELECT count(*), min(visit) FROM (SELECT visit FROM visits ORDER BY referer DESC NULLS FIRST, title, visit OFFSET 100);
-- balance
SELECT max(balance) FROM (SELECT sum(charge) OVER (PARTITION BY account ORDER BY id) AS balance FROM logs);
-- idle_minutes
SELECT vendor, avg(idle) FROM (
  SELECT vendor, date_diff('minute', pickup, lead(pickup) OVER (PARTITION BY vendor, origin ORDER BY pickup)) AS idle FROM trips
) GROUP BY vendor;
-- wettest_weeks
SELECT station, max(rain) FROM (
  SELECT station, sum(precip) OVER (PARTITION BY station ORDER BY observed RANGE INTERVAL 7 DAY PRECEDING) AS rain FROM weather
) GROUP BY station;
-- dry_spells
SELECT station, max(hours) FROM (
  SELECT station, count(*) AS hours FROM (
    SELECT station, sum((precip > 0)::INTEGER) OVER (PARTITION BY station ORDER BY observed) AS spell FROM weather
  ) GROUP BY station, spell
) GROUP BY station;
-- landing_pages
SELECT title, count(*) AS n FROM (FROM visits QUALIFY row_number() OVER (PARTITION BY visitor ORDER BY seen, visit, title) = 1)
GROUP BY title ORDER BY n DESC, title LIMIT 15;
-- best_sellers
SELECT i_category, i_brand, revenue FROM (
  SELECT i_category, i_brand, sum(ss_net_paid) AS revenue FROM store_sales JOIN item ON i_item_sk = ss_item_sk GROUP BY ALL
) QUALIFY rank() OVER (PARTITION BY i_category ORDER BY revenue DESC) <= 3;
-- heavy_accounts
SELECT count(*) FROM (
  SELECT sum(n) OVER (ORDER BY n DESC, account) / sum(n) OVER () AS share FROM (SELECT account, count(*) AS n FROM logs GROUP BY 1)
) WHERE share <= 0.8;
-- fare_quartiles
SELECT borough, quantile_cont(fare, 0.25), median(fare), quantile_cont(fare, 0.75) FROM trips JOIN zones ON id = destination GROUP BY 1;
-- daily_tail_latency
SELECT max(p99), min(p99) FROM (SELECT quantile_disc(latency, 0.99) AS p99 FROM logs GROUP BY logged::DATE);
-- outliers
WITH bounds AS (SELECT station, quantile_cont(wind_speed, 0.75) AS high, quantile_cont(wind_speed, 0.25) AS low FROM weather GROUP BY 1)
SELECT station, count(*) FROM weather JOIN bounds USING (station) WHERE wind_speed > high + 1.51 * (high - low) GROUP BY 1;
-- weekly_active
SELECT yearweek(logged) AS week, count(DISTINCT account), count(DISTINCT code) FROM logs GROUP BY 1;
-- reach_by_region
SELECT region, count(DISTINCT address) AS n, count(DISTINCT site), avg(response_ms) FROM visits GROUP BY 1 ORDER BY n DESC, region LIMIT 20;
-- mailboxes
SELECT count(DISTINCT lower(split_part(email, '@', 1))) FROM logs WHERE level = 'warning';
-- masked_mail
SELECT min(left(email, 2) || repeat('*', strpos(email, '@') - 3) || substr(email, strpos(email, '@'))) FROM logs;
-- topics
SELECT CASE WHEN message ILIKE '%payment%' THEN 'payments' WHEN message LIKE '%login%' OR message LIKE '%session%' THEN 'accounts'
  ELSE 'other' END AS topic, count(*), avg(latency)
FROM logs GROUP BY 1;
-- search_terms
SELECT term, count(*) AS n FROM (SELECT trim(unnest(string_split(phrase, ' ')), '.,?') AS term FROM visits)
WHERE length(term) > 3 GROUP BY 1 ORDER BY n DESC, term LIMIT 25;
-- url_depth
SELECT length(url) - length(replace(url, '/', '')) AS depth, count(*), max(length(title)) FROM visits GROUP BY 1;
-- subnets
SELECT regexp_extract(message, 'from (10\.\d+\.\d+)\.', 1) AS subnet, count(*) AS n FROM logs WHERE level <> 'info'
GROUP BY 1 ORDER BY n DESC, subnet LIMIT 10;
-- referring_sites
SELECT regexp_replace(referer, '^\w+://(www\.)?([^/?]+).*', '\2') AS site, count(*) AS n FROM visits WHERE referer IS NOT NULL
GROUP BY 1 ORDER BY n DESC, site LIMIT 10;
-- odd_addresses
SELECT count(*) FROM logs WHERE NOT regexp_full_match(email, '[\w.]+@\w+\.[a-z]{2,}');
-- price_bands
SELECT floor(log10(TRY_CAST(translate(price, '$,', '') AS DOUBLE) + 0.001)) AS band, count(*) FROM logs GROUP BY 1;
-- birthdays
SELECT count(*) FROM logs WHERE strftime(strptime(born, '%d/%m/%Y'), '%m-%d') = strftime(logged, '%m-%d');
-- rush_hours
SELECT isodow(pickup) AS day, count(*) FILTER (hour(pickup) BETWEEN 7 AND 9), count(*) FILTER (pickup::DATE <> dropoff::DATE)
FROM trips GROUP BY 1;
-- frost_days
SELECT year(day), station, count(*) FROM (
  SELECT observed::DATE AS day, station FROM weather GROUP BY ALL HAVING min(temperature) < 32
) GROUP BY ALL;
-- receipts
SELECT max(concat('#', lpad(trip::VARCHAR, 7, '0'), ' ', pickup::DATE, ' $', total::DECIMAL(8, 2))) FROM trips WHERE payment = 2;
-- tag_pairs
SELECT least(tags[1], tags[2]) AS a, greatest(tags[1], tags[2]) AS b, count(*) AS n FROM logs WHERE len(tags) > 1
GROUP BY ALL ORDER BY n DESC, a, b LIMIT 10;
-- level_paths
SELECT path, count(*) AS n FROM (SELECT array_to_string(list(level ORDER BY id)[:3], ' > ') AS path FROM logs GROUP BY account)
GROUP BY 1 ORDER BY n DESC, path LIMIT 10;
-- baskets
SELECT geo.continent, device.operating_system, sum(list_sum(list_transform(items, lambda i: i.price))), max(len(event_params))
FROM events GROUP BY ALL;
-- funnel
SELECT traffic_source.medium, count(DISTINCT user_pseudo_id), count(DISTINCT user_pseudo_id) FILTER (event_name = 'purchase')
FROM events GROUP BY 1;
-- loyal_accounts
SELECT count(*) FROM (
  SELECT account FROM logs WHERE month(logged) = 2 INTERSECT SELECT account FROM logs WHERE month(logged) = 7
  EXCEPT SELECT account FROM logs WHERE level = 'fatal'
);
-- levels_by_month
SELECT * FROM (
  PIVOT (SELECT monthname(logged) AS month, level FROM logs) ON level IN ('info', 'warning', 'error') USING count(*) GROUP BY month
);
-- missing_readings
SELECT station, reading, count(*) - count(value) FROM weather UNPIVOT INCLUDE NULLS (value FOR reading IN (humid, wind_gust, pressure))
GROUP BY ALL;
-- customers_by_state
SELECT ca_state, count(*), count(spent), sum(spent) FROM customer
LEFT JOIN customer_address ON ca_address_sk = c_current_addr_sk
LEFT JOIN (SELECT ss_customer_sk, sum(ss_net_paid) AS spent FROM store_sales GROUP BY 1) ON ss_customer_sk = c_customer_sk
GROUP BY 1;
-- dearer_than_usual
SELECT count(*) FROM trips JOIN (SELECT origin, destination, vendor, min(fare) AS least FROM trips GROUP BY ALL) USING (origin, destination, vendor)
WHERE fare > 2 * least;
-- followed_links
SELECT count(url), count(referer), count(*) FROM (SELECT DISTINCT url FROM visits)
FULL JOIN (SELECT DISTINCT referer FROM visits) ON url = referer;
