-- slowest_requests
SELECT id, account, latency, left(message, 40) FROM logs WHERE code IS NULL ORDER BY latency DESC NULLS LAST, id LIMIT 30;
-- second_page_of_titles
SELECT title, url, visit FROM visits WHERE title <> '' ORDER BY title, url, visit LIMIT 40 OFFSET 400;
-- sort_by_mail
SELECT sum(id) FROM (SELECT id FROM logs ORDER BY email DESC, id OFFSET 1000);
-- sort_by_charge
SELECT count(charge), max(id) FROM (SELECT id, charge FROM logs ORDER BY charge NULLS FIRST, latency DESC, id OFFSET 50);
-- sessions
SELECT count(*) FILTER (gap IS NULL OR gap > INTERVAL 30 MINUTE), count(*) FROM (
  SELECT logged - lag(logged) OVER (PARTITION BY account ORDER BY logged) AS gap FROM logs
);
-- smoothed_pressure
SELECT station, min(smooth), max(smooth) FROM (
  SELECT station, avg(pressure) OVER (PARTITION BY station ORDER BY observed ROWS BETWEEN 12 PRECEDING AND 12 FOLLOWING) AS smooth
  FROM weather
) GROUP BY station;
-- record_highs
SELECT station, count(*) FROM (
  FROM weather QUALIFY temperature > max(temperature) OVER (
    PARTITION BY station, year(observed) ORDER BY observed ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
  )
) GROUP BY station;
-- share_of_origin
SELECT max(share) FROM (SELECT miles / nullif(sum(miles) OVER (PARTITION BY origin, pickup::DATE), 0) AS share FROM trips WHERE miles < 50);
-- first_and_latest_page
SELECT count(*) FROM (
  SELECT url, first_value(url) OVER (PARTITION BY visitor ORDER BY seen, visit, url) AS entry FROM visits
) WHERE url = entry;
-- growth_by_month
SELECT d_year, d_moy, sales - lag(sales, 12) OVER (ORDER BY d_year, d_moy) FROM (
  SELECT d_year, d_moy, sum(ss_ext_sales_price) AS sales FROM store_sales JOIN date_dim ON d_date_sk = ss_sold_date_sk GROUP BY ALL
);
-- busiest_hours
SELECT origin, hour, n FROM (SELECT origin, hour(pickup) AS hour, count(*) AS n FROM trips GROUP BY ALL)
QUALIFY dense_rank() OVER (PARTITION BY origin ORDER BY n DESC) = 1;
-- trip_minutes
SELECT hour(pickup), quantile_cont(epoch(dropoff - pickup) / 60, 0.5), quantile_cont(epoch(dropoff - pickup) / 60, 0.95) FROM trips GROUP BY 1;
-- typical_charge
SELECT count(*), max(middle) FROM (SELECT median(latency) AS middle FROM logs GROUP BY account HAVING count(latency) > 2);
-- humidity_spread
SELECT station, month(observed), mad(humid), stddev_samp(humid), quantile_disc(wind_gust, 0.9) FROM weather GROUP BY ALL;
-- daily_visitors
SELECT hour(seen), count(DISTINCT visitor), count(DISTINCT phrase), count(DISTINCT url) FROM visits GROUP BY 1;
-- routes_served
SELECT vendor, count(DISTINCT (origin, destination)), count(DISTINCT pickup::DATE) FROM trips GROUP BY 1;
-- repeated_mail
SELECT count(*), max(n) FROM (SELECT count(*) AS n FROM logs GROUP BY email HAVING count(DISTINCT level) > 1);
-- mail_domains
SELECT upper(substr(email, instr(email, '@') + 1)) AS domain, count(*), sum(charge) FROM logs GROUP BY 1;
-- word_counts
SELECT len(string_split(message, ' ')) AS words, count(*) FROM logs WHERE contains(message, 'retry') GROUP BY 1;
-- slugs
SELECT count(DISTINCT replace(lower(trim(title)), ' ', '-')) FROM visits WHERE length(title) BETWEEN 10 AND 80;
-- query_strings
SELECT ends_with(split_part(url, '?', 1), '/') AS is_folder, url LIKE '%?%=%' AS has_query, count(*), avg(strlen(url)) FROM visits GROUP BY ALL;
-- durations
SELECT level, max(regexp_extract(message, 'took (\d+)ms', 1)::INTEGER), avg(regexp_extract(message, 'took (\d+)ms', 1)::INTEGER)
FROM logs GROUP BY 1;
-- message_shapes
SELECT count(DISTINCT regexp_replace(left(message, 70), '[0-9a-f]{32}|\d+', '#', 'g')) FROM logs WHERE level = 'error';
-- search_engines
SELECT count(*) FROM visits WHERE regexp_matches(referer, '(google|yandex|bing|rambler)\.[a-z]+/', 'i');
-- ages
SELECT date_diff('year', strptime(born, '%d/%m/%Y'), logged) // 10 AS decade, count(*) FROM logs GROUP BY 1;
-- prices_in_cents
SELECT level, sum(TRY_CAST(replace(ltrim(price, '$'), ',', '') AS DECIMAL(12, 2))) FROM logs GROUP BY 1;
-- month_ends
SELECT last_day(pickup::DATE) - pickup::DATE AS days_left, count(*), max(total) FROM trips WHERE dayofweek(pickup) IN (0, 6) GROUP BY 1;
-- fare_histogram
SELECT least(floor(fare / 5) * 5, 100) AS band, count(*), avg(CASE WHEN payment = 1 AND fare > 0 THEN tip / fare END) FROM trips GROUP BY 1;
-- common_tags
SELECT tag, count(*), count(code) FROM (SELECT unnest(tags) AS tag, code FROM logs) GROUP BY tag;
-- tag_sets
SELECT count(DISTINCT list_sort(list_distinct(tags))) FROM logs WHERE list_has_any(tags, ['queue', 'cache']);
-- page_parameters
SELECT event_name, count(list_filter(event_params, lambda p: p.key = 'page_location')[1].value.string_value) FROM events GROUP BY 1;
-- codes_of_accounts
SELECT max(length(codes)) FROM (SELECT string_agg(DISTINCT code, ',' ORDER BY code) AS codes FROM logs GROUP BY account);
-- slow_and_charged
SELECT count(*) FROM (SELECT account, level FROM logs WHERE latency > 100 INTERSECT SELECT account, level FROM logs WHERE charge > 0);
-- every_address
SELECT count(*) FROM (SELECT url FROM visits UNION SELECT referer FROM visits UNION SELECT email FROM logs WHERE level = 'fatal');
-- subtotals
SELECT borough, zone, sum(total), count(*) FROM trips JOIN zones ON id = origin GROUP BY ROLLUP (borough, zone);
-- return_rates
SELECT i_class, count(*), count(sr_item_sk), sum(sr_return_amt) FROM store_sales
JOIN item ON i_item_sk = ss_item_sk
LEFT JOIN store_returns ON sr_item_sk = ss_item_sk AND sr_ticket_number = ss_ticket_number
GROUP BY 1;
-- between_boroughs
SELECT a.borough, b.borough, count(*), avg(miles) FROM trips
LEFT JOIN zones a ON a.id = origin LEFT JOIN zones b ON b.id = destination GROUP BY ALL;
-- stations_compared
SELECT count(*), count(a.station), count(b.station), max(abs(a.temperature - b.temperature))
FROM (FROM weather WHERE station = 'JFK') a FULL JOIN (FROM weather WHERE station = 'LGA') b USING (observed);
-- errors_never_charged
SELECT count(*) FROM logs a WHERE level = 'error'
  AND NOT EXISTS (SELECT 1 FROM logs b WHERE b.account = a.account AND month(b.logged) = month(a.logged) AND b.charge IS NOT NULL);
-- latest_code
SELECT count(b.code), count(*) FROM logs a ASOF LEFT JOIN (SELECT account, logged, code FROM logs WHERE code IS NOT NULL) b
  ON a.account = b.account AND a.logged > b.logged;
