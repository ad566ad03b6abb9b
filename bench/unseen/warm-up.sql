-- 1
SELECT 'a' || 'b' AS joined FROM range(1)
-- 2
SELECT * FROM items WHERE price > 90
-- 3
SELECT colour, min(price) AS least, count(made) AS dated FROM items GROUP BY colour ORDER BY least, colour
-- 4
SELECT code, weight * 2 + 1 AS packed FROM items ORDER BY weight, code LIMIT 7
-- 5
SELECT a.code, b.code AS other FROM items a JOIN items b ON a.stock = b.stock AND a.colour = b.colour WHERE a.price < 3
-- 6
SELECT year(made) AS year, avg(weight) AS mean FROM items GROUP BY year
-- 7
SELECT lower(code) AS small FROM items WHERE code LIKE 'A%' OR stock IS NULL
-- 8
SELECT code, rank() OVER (ORDER BY stock) AS place FROM items WHERE colour = 'red'
-- 9
SELECT count(DISTINCT stock) AS levels, sum(price * stock) AS worth FROM items
-- 10
SELECT code FROM items WHERE stock IN (SELECT max(stock) FROM items GROUP BY colour) ORDER BY code
