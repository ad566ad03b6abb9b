-- dearest_trips
SELECT * FROM trips ORDER BY total DESC, trip LIMIT 20;
-- latest_logs
SELECT * FROM logs ORDER BY logged DESC, id LIMIT 50;
-- first_titles
SELECT * FROM visits WHERE title <> '' ORDER BY title, visit LIMIT 100;
-- deep_page
SELECT id, email, message FROM logs ORDER BY email, id LIMIT 20 OFFSET 50000;
-- slowest_logs
SELECT id, message, latency FROM logs ORDER BY latency DESC NULLS LAST, id LIMIT 10;
-- search_message
SELECT count(*) FROM logs WHERE message LIKE '%timeout%retry%';
-- search_any_case
SELECT count(*) FROM logs WHERE message ILIKE '%billing gateway%';
-- search_russian
SELECT count(*) FROM visits WHERE lower(title) LIKE '%москва%';
-- hosts
SELECT regexp_extract(url, '^https?://([^/]+)', 1) AS host, count(*) AS n FROM visits GROUP BY 1 ORDER BY n DESC, host LIMIT 10;
-- durations_in_text
SELECT level, avg(regexp_extract(message, 'took (\d+)ms', 1)::INTEGER) FROM logs GROUP BY 1;
-- mask_addresses
SELECT max(regexp_replace(message, '\d+\.\d+\.\d+\.\d+', '<ip>', 'g')) FROM logs WHERE level = 'error';
-- mail_domains
SELECT upper(split_part(email, '@', 2)) AS domain, count(DISTINCT account) FROM logs GROUP BY 1;
-- word_counts
SELECT word, count(*) AS n FROM (SELECT unnest(string_split(lower(title), ' ')) AS word FROM visits) GROUP BY 1 ORDER BY n DESC, word LIMIT 20;
-- clean_prices
SELECT sum(TRY_CAST(replace(replace(price, '$', ''), ',', '') AS DECIMAL(12, 2))) FROM logs;
-- dirty_casts
SELECT count(TRY_CAST(price AS DOUBLE)), count(TRY_CAST(email AS INTEGER)), count(TRY_CAST(born AS DATE)) FROM logs WHERE id < 200000;
-- ages
SELECT date_diff('year', strptime(born, '%d/%m/%Y'), logged) // 10 AS decade, count(*) FROM logs GROUP BY 1;
-- weekday_hours
SELECT dayname(pickup) AS day, hour(pickup) AS hour, count(*), avg(epoch(dropoff - pickup)) FROM trips GROUP BY ALL;
-- month_labels
SELECT strftime(pickup, '%Y-%m') AS month, round(sum(total)), median(miles) FROM trips GROUP BY 1;
-- longest_ride
SELECT vendor, max(dropoff - pickup), min(dropoff - pickup) FROM trips GROUP BY 1;
-- latency_quantiles
SELECT level, quantile_cont(latency, [0.5, 0.9, 0.99])[3] FROM logs GROUP BY 1;
-- fare_median
SELECT median(total), quantile_disc(miles, 0.95), mad(fare) FROM trips;
-- daily_visitors
SELECT seen::DATE AS day, count(DISTINCT visitor), count(DISTINCT url), count(DISTINCT phrase) FROM visits GROUP BY 1;
-- sessions
SELECT count(*) FILTER (gap IS NULL OR gap > INTERVAL 30 MINUTE) FROM (SELECT logged - lag(logged) OVER (PARTITION BY account ORDER BY logged) AS gap FROM logs);
-- moving_temperature
SELECT max(smooth) FROM (SELECT avg(temperature) OVER (PARTITION BY station ORDER BY observed RANGE INTERVAL 24 HOUR PRECEDING) AS smooth FROM weather);
-- fill_pressure
SELECT sum(known) FROM (SELECT last_value(pressure IGNORE NULLS) OVER (PARTITION BY station ORDER BY observed, pressure) AS known FROM weather);
-- latest_of_each
SELECT count(*), max(message) FROM (FROM logs QUALIFY row_number() OVER (PARTITION BY account ORDER BY logged DESC, id) = 1);
-- deciles
SELECT decile, min(total), max(total) FROM (SELECT total, ntile(10) OVER (ORDER BY total) AS decile FROM trips) GROUP BY 1;
-- share_of_zone
SELECT max(share) FROM (SELECT total / sum(total) OVER (PARTITION BY origin) AS share FROM trips);
-- sort_urls
SELECT max(visit) FROM (SELECT visit FROM visits ORDER BY url, seen OFFSET 5);
-- distances
SELECT count(*) FROM airports a, airports b WHERE a.major = 'Y' AND b.state = 'TX' AND 2 * 3959 * asin(sqrt(pow(sin(radians(b.latitude - a.latitude) / 2), 2) + cos(radians(a.latitude)) * cos(radians(b.latitude)) * pow(sin(radians(b.longitude - a.longitude) / 2), 2))) < 100;
-- event_pages
SELECT p.value.string_value AS page, count(*) AS n FROM (SELECT unnest(event_params) AS p FROM events) WHERE p.key = 'page_title' GROUP BY 1 ORDER BY n DESC, page LIMIT 10;
-- event_sessions
SELECT device.category, geo.country, count(DISTINCT list_filter(event_params, lambda p: p.key = 'ga_session_id')[1].value.int_value) FROM events GROUP BY ALL;
-- tag_sets
SELECT array_to_string(list_sort(list_distinct(tags)), ',') AS s, count(*) AS n FROM logs WHERE len(tags) > 0 GROUP BY 1 ORDER BY n DESC, s LIMIT 10;
-- tagged
SELECT count(*) FROM logs WHERE list_contains(tags, 'cache') AND NOT list_has_any(tags, ['retry', 'node']);
-- lapsed_accounts
SELECT count(*) FROM (SELECT email FROM logs WHERE id < 500000 EXCEPT SELECT email FROM logs WHERE id >= 500000);
-- payments_by_borough
SELECT * FROM (PIVOT (SELECT borough, payment, total FROM trips JOIN zones ON origin = id) ON payment IN (1, 2, 3, 4) USING round(sum(total)) GROUP BY borough);
-- returns
SELECT i_category, count(*), count(sr_item_sk), sum(coalesce(sr_return_amt, 0)) FROM store_sales LEFT JOIN store_returns ON ss_item_sk = sr_item_sk AND ss_ticket_number = sr_ticket_number JOIN item ON i_item_sk = ss_item_sk GROUP BY 1;
-- round_trips
WITH routes AS (SELECT origin, destination, pickup::DATE AS day, count(*) AS n FROM trips GROUP BY ALL)
SELECT count(*), sum(abs(coalesce(a.n, 0) - coalesce(b.n, 0))) FROM routes a FULL JOIN routes b ON a.origin = b.destination AND a.destination = b.origin AND a.day = b.day;
-- journeys
SELECT max(length(path)) FROM (SELECT string_agg(url, ' > ' ORDER BY seen, visit) AS path FROM visits GROUP BY visitor);
-- full_names
SELECT count(DISTINCT concat_ws(' ', trim(c_salutation), upper(left(c_first_name, 1)) || '.', c_last_name)) FROM customer;
