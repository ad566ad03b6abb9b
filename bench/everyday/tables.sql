-- The real files, repeated over later months or years where they are small.
CREATE TABLE trips AS
SELECT row_number() OVER () AS trip, * FROM (
  SELECT VendorID AS vendor, lpep_pickup_datetime + to_days(30 * n::INTEGER) AS pickup,
    lpep_dropoff_datetime + to_days(30 * n::INTEGER) AS dropoff, store_and_fwd_flag AS forwarded,
    PULocationID AS origin, DOLocationID AS destination, passenger_count AS passengers, trip_distance AS miles,
    fare_amount AS fare, tip_amount AS tip, tolls_amount AS tolls, total_amount + n / 100 AS total, payment_type AS payment
  FROM read_parquet(getvariable('corpus') || '/real/green_tripdata_2025-11.parquet', file_row_number = true), range(22) AS months(n)
  ORDER BY n, file_row_number
);

CREATE TABLE zones AS
SELECT LocationID AS id, Borough AS borough, Zone AS zone, service_zone
FROM read_parquet(getvariable('corpus') || '/real/taxi_zone_lookup.parquet');

CREATE TABLE airports AS FROM read_parquet(getvariable('corpus') || '/real/airports.parquet');

CREATE TABLE weather AS
SELECT origin AS station, time_hour::TIMESTAMP + to_years(n::INTEGER) AS observed, temp + n / 10 AS temperature, humid,
  wind_dir, wind_speed, wind_gust, precip, pressure
FROM read_csv(getvariable('corpus') || '/real/nyc_weather_2013.csv', nullstr = 'NA'), range(20) AS years(n)
ORDER BY station, observed;

CREATE TABLE visits AS
SELECT WatchID AS visit, UserID AS visitor, make_timestamp(EventTime * 1000000) AS seen, CounterID AS site,
  RegionID AS region, ClientIP AS address, Title AS title, URL AS url, nullif(Referer, '') AS referer,
  nullif(SearchPhrase, '') AS phrase, ResolutionWidth AS width, nullif(ResponseEndTiming, 0) AS response_ms
FROM read_parquet(getvariable('corpus') || '/real/hits_sample.parquet');

CREATE TABLE events AS
SELECT event_date, event_timestamp + n AS event_timestamp, event_name, event_params, user_pseudo_id || n AS user_pseudo_id,
  device, geo, traffic_source, items
FROM read_parquet(getvariable('corpus') || '/real/ga4_events.parquet'), range(4) AS copies(n)
ORDER BY event_timestamp;

-- Generated: skewed keys, long strings, many NULLs, and numbers and dates as text.
CREATE TEMPORARY MACRO draw(i, salt) AS (hash(i * 31 + salt) % 1000003) / 1000003;
CREATE TEMPORARY MACRO skewed(i, salt, most) AS floor(pow(most, draw(i, salt)))::INTEGER;
CREATE TEMPORARY MACRO word(i, salt) AS
  ['alpha', 'Billing', 'cache', 'déjà', 'export', 'failed', 'gateway', 'HTTP', 'index', 'journal', 'key', 'login',
   'migration', 'node', 'order', 'payment', 'queue', 'retry', 'session', 'timeout', 'upload', 'vault'][skewed(i, salt, 23)];

CREATE TABLE logs AS
SELECT i AS id, TIMESTAMP '2024-01-01' + to_milliseconds(i * 31000 + floor(draw(i, 0) * 90000)::BIGINT) AS logged,
  skewed(i, 1, 200000) AS account, ['info', 'debug', 'warning', 'error', 'fatal'][skewed(i, 2, 6)] AS level,
  word(i, 3) || '.' || word(i, 4) || skewed(i, 1, 200000) || '@' || word(i, 5) || '.example' AS email,
  concat_ws(' ', word(i, 6), word(i, 7), 'for request', md5(i::VARCHAR), 'from', printf('10.%d.%d.%d', i % 7, skewed(i, 8, 255), i % 251),
    'took', skewed(i, 9, 9000) || 'ms:', repeat(word(i, 10) || ' ' || word(i, 11) || ', ', skewed(i, 12, 16))) AS message,
  CASE WHEN draw(i, 13) < 0.3 THEN exp(draw(i, 14) * 9) END AS latency,
  CASE WHEN draw(i, 15) < 0.1 THEN (draw(i, 16) * 5000)::DECIMAL(12, 2) END AS charge,
  CASE WHEN draw(i, 17) < 0.05 THEN 'E' || skewed(i, 18, 5000) END AS code,
  CASE WHEN draw(i, 19) < 0.9 THEN printf('$%,d.%02d', skewed(i, 20, 900000), i % 100) ELSE 'n/a' END AS price,
  strftime(DATE '1950-01-01' + floor(draw(i, 21) * 25000)::INTEGER, '%d/%m/%Y') AS born,
  [word(i, 22), word(i, 23), word(i, 24), word(i, 25)][:skewed(i, 26, 6) - 1] AS tags,
  printf('{"user": {"id": %d, "plan": "%s"}, "ok": %s, "sizes": [%d, %d], "score": %.3f}', skewed(i, 1, 200000), word(i, 27),
    (i % 9 > 0)::VARCHAR, i % 1000, i % 77, draw(i, 28)) AS payload
FROM range(1000000) AS numbers(i);
