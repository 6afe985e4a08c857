"""Filters on printed values, sums of fields, ages, letter case and keyset pages."""

import itertools
import re

import harness

# Every six hours for four years, and the same calendar days in years that print out of order.
SETUP = """
    CREATE TYPE pay AS ENUM ('voucher', 'card', 'Cash');
    CREATE TABLE sale AS
    SELECT i - 100 AS id, md5(i::text)::uuid AS token,
           (CASE i % 100 WHEN 0 THEN 'voucher' WHEN 1 THEN 'Cash' ELSE 'card' END)::pay,
           t AS ts, t AT TIME ZONE 'UTC' AS tz, t::date AS day
    FROM generate_series(1, 5844) i, LATERAL (SELECT timestamp '2022-01-01' + i * interval '6 h') s(t);
    INSERT INTO sale (ts, tz, day)
    SELECT t::timestamp, t::timestamptz, t::date
    FROM unnest('{2024-03-10 BC, 0001-01-01, 0001-12-31 BC, 9999-12-31 23:59:59.5, 10000-01-01,
                  20240-03-10, 202403-10-01, 2024-03-10 12:00:00.25, NULL}'::text[]) t;
    INSERT INTO sale (id) VALUES (2147483647), (-2147483648), (47110);
    CREATE TABLE endless AS TABLE sale;
    INSERT INTO endless (ts, tz, day)
    VALUES ('infinity', 'infinity', 'infinity'), ('-infinity', '-infinity', '-infinity'),
           (NULL, NULL, '5874897-12-31');
    CREATE TABLE note AS
    SELECT unnest(ARRAY['4711', '04711', ' 12', 'x', NULL, md5('7')::uuid::text, md5('8'),
                        upper(md5('9')::uuid::text), 'voucher', 'VOUCHER']) AS ref;
    CREATE TABLE person AS
    SELECT i AS id, (ARRAY[n, upper(n), initcap(n)])[1 + i % 3] AS name
    FROM generate_series(1, 3000) i, LATERAL (SELECT 'customer-' || i / 3) s(n);
    INSERT INTO person
    SELECT 3000 + n, name FROM unnest('{cUsToMeR-7, CUSTOMEr-7, a_b%, a_B%c, axb%, "", NULL, müller,
                                        MÜLLER}'::text[]) WITH ORDINALITY s(name, n);
    ALTER TABLE person ADD PRIMARY KEY (id);
    CREATE INDEX ON person (name text_pattern_ops);
    DO $$ DECLARE t text; c text; BEGIN
        FOREACH t IN ARRAY '{sale, endless}'::text[] LOOP
            FOREACH c IN ARRAY '{id, token, pay, ts, tz, day}'::text[] LOOP
                EXECUTE format('CREATE INDEX ON %I (%I)', t, c);
            END LOOP;
        END LOOP;
    END $$;
    ANALYZE;
"""
OPERATORS = ["=", "<", "<=", ">", ">=", "<>"]


def field(name, column):
    return f"CAST(trunc(extract({name} FROM {column})) AS integer)"


class Forms(harness.TestCase):
    table = "sale"

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        settings = {"jit": "off", "enable_seqscan": "off", "TimeZone": "America/New_York"}
        cls.db = cls.database(SETUP).connect(settings=settings)

    def setUp(self):
        self.db.run("BEGIN; SET LOCAL plan_cache_mode = force_generic_plan")
        self.addCleanup(self.db.run, "ROLLBACK; DEALLOCATE ALL")

    def query(self, condition):
        return f"SELECT * FROM {self.table} WHERE {condition}"

    def same(self, condition):
        with self.subTest(condition):
            return self.rows_as_in_stock(self.db, self.query(condition))

    def assertReadsFew(self, statement, spare=20):
        """The rows are stock's, and few others are read."""
        rows = self.rows_as_in_stock(self.db, statement)
        plan = self.db.plan(statement, "ANALYZE, COSTS OFF, TIMING OFF")
        self.assertNotEqual(rows, [])
        self.assertIn("Index Cond", plan)
        self.assertLessEqual(sum(map(int, re.findall(r"Removed by .*: (\d+)", plan))), spare, plan)
        return rows

    def narrowed(self, *conditions, spare=20, cached=True):
        """Planned for one run, and then as a cached plan."""
        for condition in conditions:
            with self.subTest(condition):
                self.assertReadsFew(self.query(condition), spare)
                if cached:
                    self.db.run(f"DEALLOCATE ALL; PREPARE q AS {self.query(condition)}")
                    self.assertReadsFew("EXECUTE q", spare)

    def with_parameters(self, condition, types, values, spare=20):
        self.db.run(f"DEALLOCATE ALL; PREPARE q({types}) AS {self.query(condition)}")
        return self.assertReadsFew(f"EXECUTE q({values})", spare)

    def untouched(self, *conditions):
        for condition in conditions:
            self.same(condition)
            self.assertNotRegex(self.db.plan(self.query(condition)), "Index Cond|One-Time")

    def require_icu(self):
        self.require_collation(self.db, "tr-x-icu")


class Sums(Forms):
    def test_monotonic_sums(self):
        for column in ["ts", "tz", "day", "(tz AT TIME ZONE 'Asia/Tokyo')"]:
            year, month, day = (field(name, column) for name in ["year", "month", "day"])
            self.narrowed(
                f"{year} * 100 + {month} = 202403",
                f"{day} + 100 * ({month} + 100 * {year}::int8) BETWEEN 20240230 AND 20240332",
                f"(2024 - {year}) * 12 + (6 - {month}) IN (1, 14)",
                f"-{year} * 4 - extract(quarter FROM {column}) < -8103",
                f"date_part('isoyear', {column}) * 53 + date_part('week', {column}) = 107220",
            )

    def test_exact_range_replaces_the_filter(self):
        plan = self.db.plan(
            self.query("extract(year FROM ts) * 12 + extract(month FROM ts) = 24291")
        )
        self.assertRegex(plan, "ts >= '2024-03-01 00:00:00.*ts < '2024-04-01 00:00:00")
        self.assertNotIn("Filter", plan)

    def test_addends_and_zones_known_at_run_time(self):
        year, month = (field(name, "tz AT TIME ZONE $3") for name in ["year", "month"])
        self.with_parameters(
            f"($1 - {year}) * 12 + ($2 - {month}) = 1", "int, int, text", "2024, 4, 'Asia/Tokyo'"
        )
        self.assertEqual(self.rows_as_in_stock(self.db, "EXECUTE q(NULL, 4, 'UTC')"), [])

    def test_other_years_and_infinities(self):
        self.table = "endless"
        for operator, value in itertools.product(OPERATORS, [-202397, -88, 101, 999912, 2024003]):
            self.same(f"extract(year FROM tz) * 100 + extract(month FROM tz) {operator} {value}")
        self.same("extract(year FROM day) * 100 + extract(month FROM day) IS NULL")
        self.same("extract(year FROM day) + extract(year FROM day) = 'Infinity'")

    def test_sums_that_go_back(self):
        self.untouched(
            "extract(year FROM ts) * 10 + extract(month FROM ts) = 20241",
            "extract(year FROM ts) * 100 - extract(month FROM ts) = 202397",
            "extract(year FROM ts) * 100 + extract(day FROM ts) = 202405",
            "extract(year FROM ts) * 100 + extract(week FROM ts) = 202401",
            "extract(year FROM ts) * 100 + extract(month FROM tz) = 202412",
            "round(extract(year FROM ts), -1) * 100 + extract(month FROM ts) = 202003",
            "trunc(extract(year FROM ts) * 0.5) * 24 + extract(month FROM ts) = 24291",
            "trunc(extract(year FROM ts) + 0.5) * 12 + extract(month FROM ts) = 24291",
            "date_part('year', ts) * 1e13 + date_part('month', ts) = 2.024e16",
            "(extract(year FROM ts) * 100000 + extract(month FROM ts))::real::int8 + 0 * id = 0",
        )

    def test_overflow_within_the_range_is_reported(self):
        condition = f"{field('year', 'ts')} * 2000000 - {field('year', 'ts')} * 1999900"
        with self.assertSqlstate("22003"):
            self.db.run(self.query(f"{condition} + {field('month', 'ts')} = 202403"))


class PrintedTimes(Forms):
    table = "endless"

    def test_order_of_to_char(self):
        self.narrowed(
            "to_char(tz, 'YYYY-MM-DD') BETWEEN '2024-03-09' AND '2024-03-11'",
            "to_char(ts, 'YYYY-MM-DD HH24:MI') COLLATE \"C\" >= '2025-12-30 06'",
            "to_char(ts, 'YYYYMM') < '202202'",
            "to_char(tz, 'YYYY-MM-DD') LIKE '2024-03%'",
            "left(to_char(ts, 'YYYY-MM-DD'), 7) = '2024-03'",
        )
        self.with_parameters(
            "to_char(tz, 'YYYYMMDD') BETWEEN $1 AND $2", "text, text", "'20240301', '20240331'"
        )
        self.untouched("to_char(ts, 'DD.MM.YYYY') < '02.01.2024'")

    def test_bounds_of_any_shape_under_any_collation(self):
        self.require_icu()
        self.db.run("CREATE COLLATION numbers (provider = icu, locale = 'und-u-kn-ka-shifted')")
        for collation, value in itertools.product(
            ['"C"', '"default"', '"und-x-icu"', "numbers"],
            ["2024-3-9", "20240310", "2024-03-10x", "2024", "", "-", "z", "20240"],
        ):
            self.same(f"to_char(ts, 'YYYY-MM-DD') COLLATE {collation} >= '{value}'")
            self.same(f"day::text COLLATE {collation} < '{value}'")
        self.narrowed(
            "to_char(ts, 'YYYY-MM-DD') COLLATE numbers BETWEEN '2024-3-9' AND '2024-3-11'"
        )
        printed = "to_char(ts, 'YYYY-MM')"
        self.same(
            f"{printed} OPERATOR(pg_catalog.>) '2024-9' COLLATE numbers AND {printed} < '2024-2' COLLATE \"C\""
        )

    def test_collation_with_rules(self):
        self.require_icu()
        if self.major < 16:
            self.skipTest("collations have rules from 16")
        self.db.run("CREATE COLLATION odd (provider = icu, locale = 'und', rules = '&9 < 3')")
        self.untouched("to_char(ts, 'YYYY') COLLATE odd > '2024'")

    def test_date_keys(self):
        self.narrowed(
            "to_char(tz, 'YYYYMMDD')::int = 20240310",
            "to_char(ts, 'YYYYMMDD')::int = 202400310",
            "to_char(ts, 'YYYYMMDD')::int IN (10101, 11231)",
            "to_char(ts, 'YYYYMMDDHH24')::bigint BETWEEN 2024031000 AND 2024031199",
            "to_char(ts, 'YYYYMMDD')::int / 100 = 202403",
        )
        self.with_parameters("to_char(tz, 'YYYYMMDD')::int = $1", "int", "20240310")
        self.untouched("to_char(ts, 'MMYYYY')::int = 32024", "to_char(ts, ' YYYY')::int = 2024")

    def test_casts_to_text(self):
        self.narrowed(
            "tz::text LIKE '2024-03-10%'",
            "ts::varchar LIKE '2024-03-10 12:00:00.2%'",
            "ts::text ILIKE '2024-03-10 % bc'",
            "ts::text = '2024-03-10 12:00:00.25'",
            "tz::text ^@ '-inf'",
            "day::text IN ('2024-03-10 BC', '5874897-12-31', 'infinity', '2024-03-11')",
            "day::text BETWEEN '2024-03-09' AND '2024-03-11'",
            "substr(tz::text, 1, 7) = '2024-03'",
        )
        self.untouched("ts::text LIKE '%-03-10%'", "ts::text NOT LIKE '2024%'")

    def test_a_short_start_does_not_raise_the_estimate(self):
        plan = self.db.plan(self.query("ts::text LIKE '2%-03-10%'"), "COSTS")
        self.assertLess(int(re.search(r"rows=(\d+)", plan)[1]), 100)

    def test_cached_plan_follows_date_style_and_zone(self):
        self.db.run(f"""PREPARE q AS {self.query("ts::text LIKE '10%'")}""")
        before = self.assertReadsFew("EXECUTE q")
        self.db.run("SET DateStyle = German")
        self.assertGreater(len(self.db.rows("EXECUTE q")), len(before))
        self.untouched("tz::text LIKE '10.03.2024%'")

        self.db.run(
            f"""RESET DateStyle; PREPARE r AS {self.query("tz::text LIKE '2024-03-09%'")}"""
        )
        self.db.run("EXECUTE r; SET TimeZone = 'Pacific/Auckland'")
        self.assertEqual(
            sorted(self.db.rows("EXECUTE r"), key=repr), self.same("tz::text LIKE '2024-03-09%'")
        )

    def test_date_style_changes_between_two_scans(self):
        self.db.run("""
            CREATE FUNCTION restyle(text) RETURNS text LANGUAGE plpgsql
                AS $$ BEGIN RETURN set_config('DateStyle', $1, true); END $$;
            CREATE FUNCTION styled(text) RETURNS text STABLE LANGUAGE plpgsql
                AS $$ BEGIN RETURN restyle($1); END $$""")
        query = """
            SELECT (SELECT count(*) FROM endless WHERE ts::text LIKE '10%' AND style <> '')
            FROM (SELECT styled(s) FROM unnest('{ISO, German}'::text[]) s OFFSET 0) s(style)"""
        self.assertIn("lower_bound", self.db.plan(query))
        self.assertEqual(len(set(self.rows_as_in_stock(self.db, query))), 2)


class Ages(Forms):
    def test_days_ago(self):
        self.narrowed(
            "date_part('day', timestamptz '2025-12-31 12:00' - tz) BETWEEN 0 AND 3",
            "extract(day FROM ts - timestamp '2024-03-10 03:00') = 0",
            "extract(day FROM ts - timestamp '2024-03-10 03:00')::int IN (-2, 5)",
            spare=0,
        )

    def test_age(self):
        self.narrowed(
            "age(timestamptz '2025-12-31', tz) BETWEEN '1 month' AND '40 days'",
            "age(ts, timestamp '2022-01-31') < '3 days'",
            "date_part('year', age(timestamp '2025-03-01', day)) = 1",
            "age(ts) > age(timestamp '2022-01-10')",
            spare=70,
        )
        self.untouched("extract(month FROM age(timestamp '2025-03-01', ts)) = 1")

    def test_ends_of_months(self):
        for other, length, operator in itertools.product(
            ["2023-03-01", "2023-01-31 18:00", "2024-02-29", "2023-03-31"],
            ["1 month", "-29 days", "-1 year 1 day", "11 months 30 days"],
            ["<=", ">="],
        ):
            self.same(f"age(timestamp '{other}', ts) {operator} '{length}'")
            self.same(f"age(tz, timestamptz '{other}') {operator} '{length}'")
        for other, years in itertools.product(["2024-01-30 23:00", "2023-02-28"], [-1, 0, 1]):
            self.same(f"extract(year FROM age(timestamp '{other}', ts)) = {years}")

    def test_infinite_age(self):
        if self.major < 17:
            self.skipTest("intervals can be infinite from 17")
        self.table = "endless"
        for operator in "<>":
            self.same(f"age(timestamp '2024-01-01', ts) {operator} '1 day'")
            self.same(f"extract(year FROM age(ts, timestamp '2024-01-01')) {operator} 1")
        self.same("age(timestamp '2024-01-01', ts) = 'infinity'")


class PrintedValues(Forms):
    def test_integers(self):
        self.narrowed(
            "id::text = '4711'",
            "upper(id::varchar) IN ('-7', '0', '-0', '+1', '2147483647', '-2147483648', 'A')",
            "id::text LIKE '47%'",
            "id::text LIKE '-2%'",
            "id::text COLLATE \"C\" BETWEEN '-99' AND '100'",
            spare=0,
        )
        for spelling in ["04711", " 4711", "4711.0", "", "2147483648", "4_711", "0x10"]:
            self.assertEqual(self.same(f"id::text = '{spelling}'"), [])
        self.with_parameters("upper(id::text) = upper($1)", "text", "'4711'")
        self.untouched("id::text COLLATE \"POSIX\" LIKE '%11'")

    def test_uuids(self):
        token = self.db.value("SELECT md5('7')::uuid")
        self.narrowed(
            f"token::text = '{token}'",
            f"upper(token::text) = upper('{token}')",
            f"token::text ILIKE '{token[:10].upper()}%'",
        )
        for value in [
            token.upper(),
            token.replace("-", ""),
            token + "0",
            token[:8] + ".",
            "8:",
            "g",
        ]:
            for operator in ["=", "<", ">"]:
                self.same(f"token::text COLLATE \"C\" {operator} '{value}'")
        self.with_parameters("token::text = $1", "text", f"'{token}'")
        between = 'token::text COLLATE "C" BETWEEN $1 AND $2'
        self.with_parameters(between, "text, text", "'8f', '8z'")
        self.assertEqual(len(self.rows_as_in_stock(self.db, "EXECUTE q('', 'z')")), 5844)

    def test_enums(self):
        self.narrowed(
            "pay::text = 'voucher'", "lower(pay::text) = 'cash'", "pay::text IN ('voucher', 'x')"
        )
        self.assertEqual(self.same("pay::text = 'cash'"), [])

    def test_cached_plan_follows_the_labels(self):
        db = self.database(SETUP).connect(settings={"enable_seqscan": "off"})
        db.run("PREPARE q AS SELECT count(*) FROM sale WHERE pay::text = 'gift'")
        db.run("PREPARE r AS SELECT count(*) FROM sale WHERE pay::text IS NOT NULL")
        self.assertIn("Index Cond", db.plan("EXECUTE q"))
        self.assertEqual((db.value("EXECUTE q"), db.value("EXECUTE r")), ("0", "5844"))
        db.run("ALTER TYPE pay RENAME VALUE 'voucher' TO 'gift'; ALTER TYPE pay ADD VALUE 'new'")
        db.run("INSERT INTO sale (pay) VALUES ('new')")
        self.assertEqual((db.value("EXECUTE q"), db.value("EXECUTE r")), ("58", "5845"))

    def test_joins(self):
        self.db.run("SET enable_hashjoin = off; SET enable_mergejoin = off")
        for key in ["id::text", "token::text", "upper(token::text)", "pay::text"]:
            with self.subTest(key):
                self.assertReadsFew(f"SELECT * FROM note JOIN sale ON {key} = ref")

    def test_index_on_the_cast_is_kept(self):
        self.db.run(
            "CREATE INDEX partly ON sale (ts) WHERE id::text = '4711'; DROP INDEX sale_id_idx"
        )
        self.assertIn("partly", self.db.plan(self.query("id::text = '4711'")))


class LetterCase(Forms):
    table = "person"

    def test_spellings(self):
        self.narrowed(
            "lower(name) = 'customer-7'",
            "upper(name) = upper('customer-7')",
            "upper(name) LIKE 'CUSTOMER-99%'",
            "name ILIKE 'Customer-99%'",
            "name ILIKE 'CUSTOMER-99%' AND name ILIKE 'customer-99_'",
            r"name ILIKE 'A\_b\%%'",
            "lower(name) IN ('', 'müller', 'customer-12')",
        )
        self.untouched("name ILIKE '%7'", "lower(name) <> 'customer-7'", "lower(name) = 'über'")

    def test_letters_that_become_ascii(self):
        """Each that the server knows of, between two letters, and each letter with each mark."""
        self.require_icu()
        collations = ['"default"', '"und-x-icu"', '"tr-x-icu"', '"lt-x-icu"']
        changed = " || ' ' || ".join(
            f'{function}(chr(n) COLLATE {collation}) COLLATE "C"'
            for function, collation in itertools.product(["lower", "upper"], collations)
        )
        self.db.run(rf"""
            INSERT INTO person
            SELECT 4000 + row_number() OVER (), 'x' || letter || tail
            FROM (SELECT chr(n) FROM generate_series(128, 65535) n
                  WHERE (n < 11904 OR n > 64255) AND {changed} ~ '[!-~]'
                  UNION ALL
                  SELECT chr(a) || mark
                  FROM unnest('{{73, 74, 105, 106}}'::int[]) a, unnest(ARRAY['', U&'\0307', U&'\0300']) mark
                 ) s(letter), unnest('{{"", y}}'::text[]) tail""")
        for function, collation in itertools.product(["lower", "upper"], collations):
            folded = f"{function}(name COLLATE {collation})"
            for (value,) in self.db.rows(f"SELECT DISTINCT {folded} FROM person WHERE id > 4000"):
                self.assertTrue(self.same(f"id > 4000 AND {folded} = '{value}'"))
            for letter in "afhijkstwy":
                self.same(
                    f"id > 4000 AND {folded} LIKE {function}('x{letter}%' COLLATE {collation})"
                )
                self.same(f"id > 4000 AND name COLLATE {collation} ILIKE 'X{letter.upper()}%'")
        self.narrowed("upper(name COLLATE \"und-x-icu\") = 'XSSY'", spare=50)

    def test_no_range_where_no_index_gains(self):
        def reason(condition):
            query = self.query(condition).replace("'", "''")
            return self.db.value(f"SELECT detail FROM caseopt.explain('{query}')")

        self.assertIn("unique index", reason("id = 7 AND lower(name) = 'x'"))
        self.db.run("DROP INDEX person_name_idx")
        self.assertIn("no index in byte order", reason("lower(name) = 'x'"))

    def test_wide_prefixes_do_not_raise_the_estimate(self):
        plan = self.db.plan(self.query("lower(name) = 'custoü'"), "COSTS")
        self.assertLess(int(re.search(r"rows=(\d+)", plan)[1]), 100, plan)

    def test_other_encodings(self):
        with self.server.connect() as admin:
            admin.run("CREATE DATABASE latin ENCODING LATIN1 LOCALE 'C' TEMPLATE template0")
        with self.server.connect("latin") as db:
            db.run("CREATE EXTENSION caseopt; CREATE TABLE word (s text); CREATE INDEX ON word (s)")
            db.run("SET enable_seqscan = off")
            for condition in ["lower(s) = 'is'", "s ILIKE 'is%'"]:
                self.assertNotIn("Index Cond", db.plan(f"SELECT * FROM word WHERE {condition}"))


class Pages(Forms):
    def page(self, condition, order="ts DESC, id DESC"):
        return f"{condition} ORDER BY {order} LIMIT 5"

    def test_row_comparisons(self):
        self.narrowed(
            "(date_trunc('day', ts), id) > ('2025-12-30', 5735)",
            "(date '2022-01-05', 0) >= (tz::date, id)",
            "id = 9 OR (ts::date, id) < ('2022-01-03', NULL)",
        )
        self.with_parameters("(ts::date, id) <= ($1, $2)", "date, int", "'2022-01-05', -83")

    def test_or_starts_an_ordered_scan(self):
        self.narrowed(
            self.page("ts < '2023-01-01' OR (ts = '2023-01-01' AND id < 9999)"),
            self.page("('2023-01-01' = ts AND id > 0) OR '2023-01-01' < ts", "ts, id"),
            self.page(
                "day < '2023-01-01' OR day <= '2023-01-01' AND (ts < now() OR id < 0)",
                "day DESC, id",
            ),
            self.page("ts::date < '2023-01-01' OR (ts::date = '2023-01-01' AND id < 1362)"),
        )

    def test_one_value_sent_twice(self):
        page = self.page("ts < $1 OR (ts = $2 AND id < $3)")
        self.with_parameters(page, "timestamp, timestamp, int", "'2023-01-01', '2023-01-01', 9999")
        for values in ["'2023-01-01', '2024-01-01'", "NULL, '2024-01-01'", "'2023-01-01', NULL"]:
            self.assertTrue(self.rows_as_in_stock(self.db, f"EXECUTE q({values}, 9999)"))

    def test_arms_that_imply_no_bound(self):
        for condition in [
            "ts < '2023-01-01' OR (ts = '2024-01-01' AND id < 9999)",
            "ts < '2023-01-01' OR (ts >= '2023-01-01' AND id = 4000)",
            "ts < '2023-01-01' OR (tz = '2023-01-01' AND id < 9999) OR id = 4000",
            "ts < '2023-01-01' OR ts IS NULL",
        ]:
            self.same(self.page(condition))


class Buckets(Forms):
    table = "gauge"

    def test_nan_goes_with_infinity(self):
        if self.major < 19:
            self.skipTest("width_bucket() raises an error for NaN")
        self.db.run("""
            CREATE TABLE gauge AS SELECT n, n::float8 AS f
            FROM (SELECT generate_series(0, 999) UNION SELECT unnest('{NaN, Infinity}'::numeric[])) s(n);
            CREATE INDEX ON gauge (n);
            CREATE INDEX ON gauge (f)
        """)
        for column in "nf":
            rising, falling = (
                f"width_bucket({column}, {ends}, 9)" for ends in ["0, 990", "990, 0"]
            )
            for condition in [f"{rising} = 10", f"{rising} > 9", f"{falling} = 0"]:
                self.assertIn(("NaN", "NaN"), self.assertReadsFew(self.query(condition)))
            self.narrowed(f"{rising} < 2", f"{falling} = 1")


class NullSafe(Forms):
    def test_constants_and_parameters(self):
        self.narrowed("id IS NOT DISTINCT FROM 7", "date '2023-01-01' IS NOT DISTINCT FROM day")
        for value in ["7", "NULL"]:
            self.with_parameters("id IS NOT DISTINCT FROM $1", "int", value)
        self.untouched("id IS DISTINCT FROM 7", "ts IS NOT DISTINCT FROM day")

    def test_join(self):
        self.db.run(
            "CREATE TABLE wanted AS SELECT unnest('{7, NULL}'::int[]) AS key; ANALYZE wanted"
        )
        self.assertReadsFew("SELECT * FROM wanted JOIN sale ON id IS NOT DISTINCT FROM key")


class JsonKeys(Forms):
    table = "doc"
    values = (
        *('"C7"', '"7"', "7", "7.0", "-0.5", "true", '"true"', "null", '"null"', '"07"', '"a\\"b"'),
        *("[1]", "[1, 2]", '"[1]"', "{}", '{"b": "C7"}', '{"0": 1}', '""', '"1e3"', "1e3"),
    )

    def setUp(self):
        super().setUp()
        rows = ", ".join(f"""('{{"a": {value}}}'), ('[{value}]')""" for value in self.values)
        self.db.run(f"""
            CREATE TABLE doc AS SELECT jsonb_build_object('a', -i) AS meta FROM generate_series(1, 999) i;
            INSERT INTO doc VALUES {rows}, (NULL);
            CREATE INDEX ON doc USING gin (meta jsonb_path_ops); ANALYZE doc""")

    def test_every_kind_of_value(self):
        self.narrowed(
            *(f"meta -> 'a' = '{value}'" for value in self.values), spare=1100, cached=False
        )
        for (text,) in self.db.rows(
            "SELECT DISTINCT meta ->> 'a' FROM doc WHERE meta ->> 'a' !~ '^-[1-9]'"
        ):
            self.assertTrue(self.same(f"meta ->> 'a' = '{text}'"))

    def test_paths_and_lists(self):
        self.narrowed(
            "'C7' = meta #>> '{a}'",
            "meta -> 'a' ->> 'b' = 'C7'",
            """meta #> '{a, b}' = '"C7"'""",
            "meta ->> 'a' IN ('C7', '7', 'true')",
        )

    def test_steps_into_arrays(self):
        self.untouched("meta #>> '{a, 0}' = '1'", "meta #>> '{a, -1}' = '1'", "meta ->> 0 = 'C7'")

    def test_equality_that_ignores_case(self):
        self.require_icu()
        self.db.run("""
            CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level1', deterministic = false)""")
        self.untouched("meta ->> 'a' = 'c7' COLLATE blind")


class RepeatingFields(Forms):
    def estimate(self, condition):
        return int(re.search(r"rows=(\d+)", self.db.plan(self.query(condition), "COSTS"))[1])

    def test_or_within_a_window(self):
        self.db.run("SET enable_indexscan = off")
        hours = "(extract(hour FROM ts) >= 18 OR extract(hour FROM ts) < 1)"
        window = f"ts >= '2024-01-08' AND ts < '2024-01-11' AND {hours}"
        self.assertEqual(len(self.same(window)), 6)
        self.assertIn("ts >= '2024-01-09 18:00:00'", self.db.plan(self.query(window)))
        self.narrowed(
            "extract(year FROM ts) = 2024 AND (extract(month FROM ts) = 1 OR extract(doy FROM ts) > 360)",
            spare=0,
        )
        self.same(f"(ts::date = '2024-01-08' AND id > 0 OR id = 7) AND {hours}")
        self.same(f"ts::date = '2024-01-08' AND {hours} IS NOT TRUE")

    def test_estimates(self):
        for condition in [
            "extract(month FROM tz) = 2",
            "extract(dow FROM day)::int + 1 IN (1, 7)",
            "extract(day FROM ts) BETWEEN 5 AND 20",
            "extract(month FROM ts) = 1 OR extract(month FROM ts) > 10",
            "ts >= '2024-01-01' AND ts < '2024-03-01' AND extract(dow FROM ts) IN (0, 6)",
        ]:
            self.assertAlmostEqual(
                self.estimate(condition) / len(self.same(condition)), 1, delta=0.2
            )

    def test_bitmap_is_credited_with_correlation(self):
        self.db.run("""
            CREATE TABLE hit AS
            SELECT timestamp '2024-01-01' + i * interval '2 min' AS ts, repeat('x', 200) AS pad
            FROM generate_series(1, 20000) i;
            CREATE INDEX ON hit (ts); ANALYZE hit""")
        self.table = "hit"
        self.narrowed(
            "ts >= '2024-01-08' AND ts < '2024-01-11' AND extract(hour FROM ts) = 3", spare=0
        )


if __name__ == "__main__":
    harness.main()
