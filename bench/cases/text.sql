-- upper_lower
SELECT max(upper(o_comment)), max(lower(o_clerk || o_comment)) FROM orders;

-- substring_trim
SELECT max(substring(o_comment, 5, 12)), sum(length(trim(o_comment))), max(right(o_comment, 7)) FROM orders;

-- replace_pad
SELECT max(replace(o_comment, 'the', 'a')), max(lpad(o_comment, 60, '*')) FROM orders;

-- like
SELECT count(*) FILTER (o_comment LIKE '%sp_cial%req%'), count(*) FILTER (o_comment ILIKE '%Final%') FROM orders;

-- glob
SELECT count(*) FROM orders WHERE o_comment GLOB '*[a-f]ly*s';

-- split
SELECT sum(length(string_split(o_comment, ' '))), max(split_part(o_comment, ' ', 3)) FROM orders;

-- regexp_extract_all
SELECT sum(length(regexp_extract_all(p_name, '[a-m]\w+'))), sum(length(string_split_regex(p_name, '[ ,]+'))) FROM part;

-- regexp_of_column
SELECT count(*) FROM part WHERE regexp_matches(p_name, ['gre+n', 'b.*ck', '^al'][p_partkey % 3 + 1]);

-- translate_reverse
SELECT max(translate(c_comment, 'aeiou', 'AEI')), max(reverse(c_comment)), max(translate(c_comment, 'ae', 'äë')) FROM customer;

-- beyond_ascii
SELECT max(upper(c_name || 'é')), max(strip_accents(c_name || 'é')), sum(length_grapheme(c_name || 'я')) FROM customer;

-- md5
SELECT max(md5(o_comment)) FROM orders;

-- sha
SELECT max(sha1(c_comment)), max(sha256(c_comment)) FROM customer;

-- codes
SELECT max(url_encode(c_comment)), max(hex(c_custkey)), max(format_bytes(c_custkey * 9999)), sum(hash(c_comment) % 7) FROM customer;

-- similarity
SELECT sum(levenshtein(p_name, p_comment)), round(sum(jaro_winkler_similarity(p_name, p_comment))) FROM part;

-- damerau
SELECT sum(damerau_levenshtein(p_name, p_comment)) FROM part;

-- printf
SELECT max(printf('%s #%06d: %,.2f', c_name, c_custkey, c_acctbal)) FROM customer;

-- printf_host
SELECT max(printf('%x %.3e', c_custkey, c_acctbal)), max(format('{}', c_acctbal)) FROM customer;

-- try
SELECT sum(try(substring(c_phone, 1, c_custkey % 4)::INTEGER)) FROM customer;

-- collate
SELECT count(*) FROM orders WHERE o_comment COLLATE nocase < 'Final';

-- maths
SELECT sum(gcd(o_orderkey, o_custkey)), sum(round_even(o_totalprice, 1)) FROM orders;

-- maths_host
SELECT round(sum(atan2(o_custkey, o_orderkey))), round(sum(asin(1 / o_orderkey))), round(sum(tanh(o_custkey / 1e5))) FROM orders;

-- json_build
SELECT max(json_object('key', c_custkey, 'balance', c_acctbal, 'tags', [c_name, c_comment])) FROM customer;

-- json_extract
SELECT sum((j ->> '$.a.key')::INTEGER), max(j ->> '$.tags[1]')
FROM (SELECT '{"tags": ["' || c_name || '", "' || c_comment || '"], "a": {"key": ' || c_custkey || '}}' AS j FROM customer);

-- json_transform
SELECT max(from_json('{"name": "' || c_name || '", "n": [1, ' || c_custkey || ']}', '{"n": ["INTEGER"], "name": "VARCHAR"}')) FROM customer;

-- json_host
SELECT count(*) FILTER (json_contains(j, '7')), max(json_merge_patch(j, '{"n": null}'))
FROM (SELECT ('{"name": "' || c_name || '", "n": [1, ' || c_nationkey || ']}')::JSON AS j FROM customer);

-- regexp_replace_by_column
SELECT max(regexp_replace(c_comment, '[aeiou]+', c_phone)), max(regexp_replace(c_comment, '(\w+) ', '\1' || c_custkey, 'g')) FROM customer;

-- regexp_extract_of_column
SELECT max(regexp_extract(p_name, ['g\w+n', 'b.*ck', '^a\w+'][p_partkey % 3 + 1])),
  max(regexp_replace(p_name, ['g\w+n', 'b.*ck', '^a\w+'][p_partkey % 3 + 1], '#')) FROM part;

-- printf_general
SELECT max(printf('%g', o_totalprice::DOUBLE)), max(printf('%.3g', o_totalprice / 7)) FROM orders WHERE o_orderkey < 1000000;

-- reverse_emoji
SELECT max(reverse(c_name || ' 🙂')), max(reverse(c_name || ' 👍🏽')) FROM customer;

-- json_descendants
SELECT max(json_extract('{"name": "' || c_name || '", "a": {"key": ' || c_custkey || ', "b": [{"key": 1}]}}', '$..key')) FROM customer;

-- json_set
SELECT max(json_set('{"name": "' || c_name || '", "n": [1, ' || c_nationkey || ']}', '$.key', c_custkey::JSON)) FROM customer;

-- json_structure
SELECT max(json_structure('{"name": "' || c_name || '", "n": [1, ' || c_custkey || ']}')) FROM customer;
