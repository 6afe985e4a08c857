-- What common/numeric_layout.h and common/calendar.h take for granted about the server.
CREATE SCHEMA core_formats;
SET search_path = core_formats, shared;
SET caseopt.case_min_rows = 0;
SET caseopt.keep_typmod = on;

-- A kernel reads each numeric and writes its negation, which has the bytes that the server gives it.
CREATE TABLE number AS
SELECT round(sign * digits * 10::numeric ^ exponent, scale) AS n
FROM unnest('{-1,0,1}'::int[]) sign, unnest('{1,9999,10001,123456789}'::int[]) digits,
     generate_series(-9, 9) exponent, generate_series(0, 9) scale;
ANALYZE number;
SELECT 'SELECT n, CASE WHEN n > 0 THEN 0 - n WHEN n <= 0 THEN 0 - n END AS negated FROM number' AS query \gset
SELECT plan_has(:'query', 'CaseScan');
CREATE TABLE written AS :query;
SELECT count(*), bool_and(record_image_eq(ROW(negated), ROW(0 - n))) AS same_bytes FROM written;

-- A literal is measured against the precision and scale in a typmod.
CREATE TABLE price (f bool, p numeric(7,2), q numeric(5,4));
CREATE TABLE measured AS
SELECT CASE WHEN f THEN p ELSE 99999.99 END AS fits, CASE WHEN f THEN p ELSE 100000.00 END AS too_large,
       CASE WHEN f THEN p ELSE 0.001 END AS too_fine, CASE WHEN f THEN q ELSE 0.0001 END AS fraction
FROM price;
SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute
WHERE attrelid = 'measured'::regclass AND attnum > 0 ORDER BY attnum;

-- Each field, in a kernel and as a range.  These years begin on every day of the week.
CREATE TABLE moment AS SELECT t FROM generate_series(timestamp '1995-12-20', '2006-01-10', '31 hours 7 minutes') t;
CREATE INDEX ON moment (t);
ANALYZE moment;
SET enable_seqscan = off;
SELECT field, NOT plan_has(filter, 'Filter') AS exact_range, value_is_stock('caseopt.enabled', filter) AS as_stock
FROM unnest('{decade,century,millennium,year,isoyear,quarter,month,week,day,doy,dow,isodow,hour}'::text[]) field,
     format($$SELECT array_agg(t ORDER BY t) FROM moment
              WHERE extract(%1$s FROM t) = extract(%1$s FROM timestamp %2$L) AND date_trunc('week', t) = '1999-12-27'$$,
            field, (SELECT min(t) FROM moment WHERE t >= '2000-01-01')) filter;
SELECT unit, plan_has(filter, 'Index Cond') AS has_range, value_is_stock('caseopt.enabled', filter) AS as_stock
FROM unnest('{millennium,century,decade,year,quarter,month,week,day,hour,minute,second,ms,us}'::text[]) unit,
     format($$SELECT count(*) FROM moment WHERE date_trunc(%L, t) < '2000-05-17 12:30'$$, unit) filter;
RESET enable_seqscan;
SELECT field, plan_has(query, 'CaseAgg') AS in_batches, value_is_stock('caseopt.enabled', query) AS as_stock
FROM unnest('{year,isoyear,quarter,month,week,day,doy,dow,isodow,hour,minute}'::text[]) field,
     format($$SELECT sum(CASE WHEN t > '1990-01-01' THEN extract(%s FROM t) END) FROM moment$$, field) query;

SET client_min_messages = warning;
DROP SCHEMA core_formats CASCADE;
