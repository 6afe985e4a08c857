-- Generated CASE expressions and aggregates must give stock's rows, or stock's error.
-- To search further: PGOPTIONS='-c test.seed=0.7 -c test.queries=20000'.
CREATE SCHEMA case_property;
SET search_path = case_property;
SET caseopt.case_min_rows = 0;
SET caseopt.enable_preimage = off;
SET max_parallel_workers_per_gather = 0;
SET enable_sort = off;
SET jit = off;
SET TimeZone = 'America/Havana';
DO $$ BEGIN PERFORM setseed(coalesce(current_setting('test.seed', true), '0.25')::float8); END $$;

CREATE TYPE mood AS ENUM ('sad', 'calm', 'glad');
CREATE FUNCTION any_of(anyarray) RETURNS anyelement LANGUAGE sql
  AS $$ SELECT $1[1 + floor(random() * cardinality($1))::int] $$;

-- Each type, with its ordinary values and those at its edges.
CREATE TABLE types (name text, col text, ordinary text[], edges text[]);
INSERT INTO types VALUES
  ('bool', 'b', '{t,f}', '{t}'),
  ('int2', 'i2', '{-7,1,2,3,5,9,12}', '{0,-1,32767,-32768}'),
  ('text', 't', '{"",a,ab,abc,abd,abcdefg,abcdefgh,abcdefgi,"ab ",été,"a longer string with a middle A and a long end",
     "a longer string with a middle B and a long end"}', ARRAY[repeat('abc', 2000)]),
  ('int4', 'i4', '{-40,1,2,3,4,5,6,7,8,100}', '{0,-1,2147483647,-2147483648,46341}'),
  ('numeric', 'n', '{1,1.0,1.00,-2.5,0.125,10000,99999999,0.00001,123456.789,3}',
     '{0,0.000,NaN,Infinity,-Infinity,1e30,1e-25,288230376151711743,288230376151711744,-0.288230376151711743,1e300}'),
  ('int8', 'i8', '{-3,1,2,3,1000,70000}', '{0,-1,9223372036854775807,-9223372036854775808,9000000000000000001}'),
  ('char(4)', 'c', '{"",a,ab,"ab ",abcd}', '{" a"}'),
  ('float4', 'f4', '{0.1,1,-2.5,3,1000.25}', '{0,-0,NaN,Infinity,-Infinity,3e38,1e-38}'),
  ('numeric(12,2)', 'p', '{0.01,1,-19.99,250.50,7,100}', '{0,NaN,9999999999.99}'),
  ('date', 'd', '{2020-02-29,2021-03-14,1999-12-31,2020-11-01}', '{infinity,-infinity,5874897-12-31,"0044-03-15 BC"}'),
  ('float8', 'f8', '{0.1,1,-2.5,3,1e9,0.5}', '{0,-0,NaN,Infinity,-Infinity,1.7e308,1e-308,1e200}'),
  ('varchar(9)', 'v', '{a,ab,abcdefgh}', '{""}'),
  ('mood', 'm', '{sad,calm,glad}', '{sad}'),
  ('timestamp', 'ts', '{2020-02-29,"2020-11-01 00:30","1969-07-20 20:17"}', '{infinity,-infinity,294276-12-31}'),
  ('uuid', 'u', '{00000000-0000-0000-0000-000000000001,10000000-0000-0000-0000-000000000000}', '{ffffffff-ffff-ffff-ffff-ffffffffffff}'),
  ('timestamptz', 'tz', '{2020-02-29,"2020-11-01 00:30-04","2020-11-01 00:30-05"}', '{infinity,-infinity}');

-- Three batches of rows.  The first 600 are ordinary, and the first 300 have no NULL.
DO $$
BEGIN
  EXECUTE (SELECT format('CREATE TABLE sample AS SELECT id, %s FROM generate_series(1, 1100) id',
    string_agg(format('any_of(CASE WHEN id > 300 AND random() < 0.15 THEN ''{NULL}''
                       WHEN id > 600 AND random() < 0.03 THEN %L ELSE %L::text[] END)::%s AS %I',
                      edges, ordinary, name, col), ', ')) FROM types);
END $$;
CREATE TABLE parts (LIKE sample) PARTITION BY RANGE (id);
CREATE TABLE part_1 PARTITION OF parts FOR VALUES FROM (1) TO (514);
CREATE TABLE part_2 PARTITION OF parts DEFAULT;
INSERT INTO parts SELECT * FROM sample;
ANALYZE sample, parts;

-- In a rule, <type> stands for an expression, <=type> for a constant, and <cmp> and <op> for operators.
CREATE TABLE rules (type text, rule text);
INSERT INTO rules SELECT name, replace(rule, '@', name) FROM types, unnest(ARRAY[
  'CASE WHEN <bool> THEN <@> ELSE <@> END',
  'CASE WHEN <bool> THEN <@> WHEN <bool> THEN <@> WHEN <bool> THEN <=@> END',
  'coalesce(<@>, <@>)', 'nullif(<@>, <@>)']) rule;
INSERT INTO rules SELECT 'bool', replace(rule, '@', name) FROM types, unnest(ARRAY[
  '<@> <cmp> <@>', '<@> <cmp> <=@>', '<=@> <cmp> <@>', '<@> IS NULL', '<@> IS DISTINCT FROM <@>',
  '<@> IN (<=@>, <=@>, <@>)', '<@> NOT IN (<=@>, <=@>)', '<@> BETWEEN <=@> AND <=@>',
  '<@> IN (' || repeat('<=@>, ', 9) || '<=@>)', '<@> NOT IN (' || repeat('<=@>, ', 9) || '<=@>)']) rule;
INSERT INTO rules SELECT result, replace(replace(rule, '@', name), '#', result)
FROM types, unnest('{int4,numeric,text,float8}'::text[]) result, unnest(ARRAY[
  'CASE <@> WHEN <@> THEN <#> WHEN <=@> THEN <#> END',
  'CASE <@> ' || repeat('WHEN <=@> THEN <=#> ', 8) || 'ELSE <#> END']) rule WHERE name <> 'bool' AND random() < 0.3;
INSERT INTO rules SELECT type, rule FROM (VALUES
  ('bool', 12, ARRAY['<bool> AND <bool>', '<bool> OR <bool>', 'NOT <bool>', '<bool> AND <bool> OR <bool>']),
  ('bool', 2, ARRAY['<bool> IS TRUE', '<bool> IS NOT FALSE', '<bool> IS UNKNOWN', '<bool> IS FALSE', '<text> IS NOT NULL',
     '<int2> <cmp> <int8>', '<int8> <cmp> <int4>', '<float4> <cmp> <float8>', '<int4> <cmp> <numeric>',
     '<numeric(12,2)> <cmp> <numeric>', '<date> <cmp> <timestamptz>', '<timestamp> <cmp> <date>',
     '<text> LIKE ''ab%''', '<text> NOT LIKE ''a longer string with a middle A%''', '<text> LIKE ''%b_''',
     '<text> ILIKE ''AB%''', '<text> NOT ILIKE ''%É''', 'left(<text>, <int2>) = right(btrim(<text>), <int2>)',
     '<char(4)> LIKE ''ab %''', '<char(4)> = <text>', '<varchar(9)> = <text>', '<int4> < ALL (''{5,7,NULL}'')',
     '<timestamp> - <timestamp> > interval ''300 days''',
     '<date> < current_date - 2000', 'id > (SELECT 700)', 'id > 1 / (SELECT 0)']),
  ('int2', 2, ARRAY['<int2> <op> <int2>', '-<int2>', '<int4>::int2', '<float4>::int2', 'abs(<int2>)']),
  ('int4', 2, ARRAY['<int4> <op> <int4>', '<int2> <op> <int4>', '<int4> % <int4>', '-<int4>', '<int8>::int4',
     '<numeric>::int4', '<numeric(12,2)>::int2::int4', '(<int4> & <int4>)', 'length(<char(4)>)', 'char_length(<text>)',
     '<float8>::int4', '<bool>::int4', '<date> - <date>', 'length(<text>)', 'greatest(<int4>, <int4>)',
     'least(<int4>, <int4>, <int4>)', 'CASE i4 ' || repeat('WHEN <=int4> THEN i2 * <=int4> + id ', 7) || 'END',
     'CASE ' || repeat('WHEN t = <=text> THEN <int4> ', 7) || 'WHEN b THEN 0 END']),
  ('int8', 2, ARRAY['<int8> <op> <int8>', '<int4> <op> <int8>', '<int8> % <int8>', 'abs(<int8>)', '<int2>::int8',
     '<float8>::int8']),
  ('float4', 2, ARRAY['<float4> <op> <float4>', '-<float4>', '<float8>::float4', '<int8>::float4']),
  ('float8', 2, ARRAY['<float8> <op> <float8>', '<float4> <op> <float8>', 'abs(<float8>)', 'floor(<float8>)',
     'round(<float8>)', 'ceil(<float8>)', '<int8>::float8', '<numeric>::float8', 'date_part(''dow'', <timestamp>)',
     'greatest(<float8>, <float8>)']),
  ('numeric', 2, ARRAY['<numeric> <op> <numeric>', '<numeric(12,2)> <op> <numeric>', '<int8>::numeric',
     '<numeric>::numeric(8,2)', '<numeric>::numeric(25,0)', '<numeric(12,2)>::numeric(30,12)', '-<numeric>',
     'abs(<numeric>)', 'round(<numeric>, <int2>)', 'floor(<numeric>)', '<numeric(12,2)> * <int4>',
     'extract(month FROM <date>)', 'extract(year FROM <date>)', 'extract(quarter FROM <timestamp>)',
     'extract(week FROM <date>)', 'extract(doy FROM <timestamptz>)', 'extract(isoyear FROM <date>)',
     'extract(minute FROM <timestamptz>)', 'extract(day FROM <timestamptz>)', 'extract(hour FROM <timestamp>)', 'extract(isodow FROM <date>)',
     'least(<numeric>, <numeric>)', 'CASE i2 ' || repeat('WHEN <=int2> THEN p * <=numeric> ', 7) || 'END']),
  ('numeric(12,2)', 1, ARRAY['<numeric>::numeric(12,2)']),
  ('text', 1, ARRAY['lower(<text>)', '<text> || <text>', '<char(4)>::text']),
  ('date', 1, ARRAY['<date> + <int4>', '<date> - <int4>', '<timestamp>::date', '<timestamptz>::date']),
  ('timestamp', 1, ARRAY['<date>::timestamp', '<timestamp> + interval ''1 mon 1 day''', '<date> - interval ''1 hour''', 'date_trunc(''month'', <timestamp>)']),
  ('timestamptz', 1, ARRAY['<date>::timestamptz', '<timestamptz> - interval ''1 day''', 'date_trunc(''day'', <timestamptz>)'])
) v(type, weight, some_rules), unnest(some_rules) rule, generate_series(1, weight);
CREATE TABLE grammar AS
SELECT name, col, ordinary, edges, (SELECT array_agg(rule) FROM rules WHERE type = name) AS rules FROM types;

CREATE FUNCTION expand(template text, depth int) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  result text := '';
  piece text[];
  g grammar;
BEGIN
  FOR piece IN SELECT regexp_matches(template, '<(=?)([a-z][a-z0-9(),]*)>|([^<]+|<)', 'g') LOOP
    SELECT * INTO g FROM grammar WHERE name = piece[2];
    result := result || CASE
      WHEN piece[2] IS NULL THEN piece[3]
      WHEN piece[2] = 'cmp' THEN any_of('{=,<>,<,<=,>,>=}'::text[])
      WHEN piece[2] = 'op' THEN any_of('{+,-,*,/}'::text[])
      WHEN piece[1] = '=' OR random() < 0.1 THEN format('(%L::%s)', any_of(CASE
        WHEN random() < 0.02 THEN '{NULL}' WHEN random() < 0.1 THEN g.edges ELSE g.ordinary END), g.name)
      WHEN depth <= 0 OR (g.name <> 'bool' AND random() < 0.4) THEN g.col
      ELSE '(' || expand(any_of(g.rules), depth - 1) || ')' END;
  END LOOP;
  RETURN result;
END $$;

CREATE FUNCTION some_case(type text) RETURNS text LANGUAGE sql AS $$
  SELECT expand(replace(any_of(ARRAY['CASE WHEN <bool> THEN <@> WHEN <bool> THEN <@> ELSE <@> END',
    'CASE WHEN b THEN <@> WHEN <bool> THEN <@> END']), '@', type), 2) $$;

CREATE FUNCTION some_aggregate() RETURNS text LANGUAGE sql AS $$
  SELECT CASE WHEN random() < 0.7 THEN format('%s(%s)', name, some_case(type))
    ELSE expand(format('%s(<%s>) FILTER (WHERE <bool>)', name, type), 2) END
  FROM (SELECT any_of('{sum,avg,sum,min,max,count}'::text[]), any_of('{int2,int4,int8,float4,float8,numeric,"numeric(12,2)"}'::text[])
        UNION ALL SELECT any_of('{min,max}'::text[]), any_of('{date,timestamp,timestamptz,text,char(4)}'::text[]) WHERE random() < 0.3
        UNION ALL SELECT any_of('{bool_and,bool_or}'::text[]), 'bool' WHERE random() < 0.1) a(name, type)
  ORDER BY random() LIMIT 1 $$;

-- The query's rows as one text, in the order that they come if that is stock's too.
CREATE FUNCTION some_query(node text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  names text[] := ARRAY(SELECT name FROM types);
  filter text := expand(any_of(ARRAY['true', 'id <= 600', 'id <= 600 AND <bool>', '<bool> AND <bool>', 'id % 512 < 2']), 2);
  keys text;
BEGIN
  IF node = 'CaseScan' THEN
    RETURN format('SELECT string_agg(q::text, '' '') FROM (SELECT id, %s a, %s b, %s c FROM %s WHERE %s LIMIT %s OFFSET 0) q',
      some_case(any_of(names)), expand(format('<%s>', any_of(names)), 2), some_case(any_of(names)),
      any_of('{sample,parts}'::text[]), filter, any_of('{ALL,ALL,513,700}'::text[]));
  END IF;
  keys := any_of(ARRAY[NULL, some_case(any_of(names)), expand(format('<%s>', any_of(names)), 1),
    (SELECT string_agg(col, ', ') FROM (SELECT col FROM types ORDER BY random() LIMIT 3) c)]);
  keys := CASE WHEN keys !~ '^\([''N][^<]*\)$' THEN keys END; -- a lone constant is no key
  RETURN format('SELECT string_agg(q::text, '' '' ORDER BY q::text COLLATE "C") FROM (SELECT %s %s, %s, %s FROM %s WHERE %s %s) q',
    keys || ',', some_aggregate(), some_aggregate(),
    expand(any_of(ARRAY['sum(CASE WHEN i4 = 3 THEN p ELSE 0 END)', 'sum(CASE WHEN i2 = 1 THEN f8 ELSE 0 END)',
      'sum(CASE WHEN t = ''a'' THEN i8 ELSE 0 END), count(*)', 'sum(CASE WHEN b THEN n END), avg(CASE WHEN b THEN n END)']), 0),
    any_of(ARRAY['sample', 'sample', 'parts', '(SELECT * FROM sample OFFSET 0) s']), filter,
    'GROUP BY ' || CASE WHEN keys ~ '^\w+, \w+, \w+$' THEN '1, 2, 3' WHEN keys IS NOT NULL THEN '1' END);
END $$;

CREATE FUNCTION outcome(query text, with_nodes bool, OUT result text, OUT failed bool)
LANGUAGE plpgsql SET caseopt.enabled = on AS $$
BEGIN
  PERFORM set_config('caseopt.enabled', with_nodes::text, true);
  EXECUTE query INTO result;
  failed := false;
EXCEPTION WHEN data_exception OR feature_not_supported THEN
  result := SQLSTATE || ' ' || SQLERRM;
  failed := true;
END $$;

CREATE FUNCTION plan_of(query text) RETURNS text LANGUAGE plpgsql SET caseopt.enabled = on AS $$
DECLARE
  plan text;
BEGIN
  EXECUTE 'EXPLAIN (VERBOSE, FORMAT JSON) ' || query INTO plan;
  RETURN plan;
EXCEPTION WHEN data_exception OR feature_not_supported THEN
  RETURN '';
END $$;

CREATE TABLE trials AS
SELECT node, query, stock.result AS stock, ours.result AS ours, stock.failed, strpos(plan_of(query), node) > 0 AS used
FROM (SELECT node, some_query(node) AS query FROM unnest('{CaseScan,CaseAgg}'::text[]) node,
        generate_series(1, coalesce(current_setting('test.queries', true), '400')::int / 2) OFFSET 0) q,
     outcome(query, false) stock, outcome(query, true) ours;

SELECT query, left(stock, 300), left(ours, 300) FROM trials WHERE stock IS DISTINCT FROM ours ORDER BY length(query) LIMIT 3;

-- The comparison means something only if the nodes ran, on queries that succeed and on some that fail.
SELECT node, avg(used::int) > 0.7 AS mostly_used, avg((used AND NOT failed)::int) > 0.4 AS gave_rows,
       avg((used AND failed)::int) > 0.03 AS gave_errors
FROM trials GROUP BY node ORDER BY node;

SET client_min_messages = warning;
DROP SCHEMA case_property CASCADE;
