"""<script>: settings, then the statements of one transaction."""

from soak.compare import EXACT
from soak.grammar import Grammar

TYPES = "int, date, text, int[], numeric"
PLAN_MODE = "SET LOCAL plan_cache_mode = force_{generic|generic|custom}_plan;\n"


def local(*settings: str) -> str:
    return "".join(f"SET LOCAL {setting};\n" for setting in settings)


def define(grammar: Grammar) -> None:
    _settings(grammar)
    _reads(grammar)
    _writes(grammar)

    # With the trait "ranges" the order of rows is free. With "exact" it is stock's.
    add = grammar.add
    add("script", "<settings><read +ranges>", weight=50)
    add("script", "<settings><parallel><read +ranges>", weight=22)
    add("script", "<settings><dear_filters>{|<parallel>}<read +ranges +spans>", weight=14)
    add("dear_filters", local("cpu_operator_cost = 0.5", "cpu_index_tuple_cost = 0"))
    add("script", "<settings><write>", weight=10)
    add("script", "<settings>{|<parallel>}<typed>", weight=4)
    add("script", f"{EXACT};\n<settings><read +exact>", weight=12)
    add("script", f"{EXACT};\n<settings><read +exact +risky>", weight=12)

    add("hash_joins", local("enable_mergejoin = off", "enable_nestloop = off"))
    add("joined", "<force_nodes><settings><hash_joins><memory><joined_report>")
    add("memory", "", weight=3)
    add("memory", local("work_mem = '64kB'", "hash_mem_multiplier = 1"))
    add("script", "{|<parallel>}<joined +ranges>", weight=6)
    add("script", f"{EXACT};\n{{<joined +exact>|<joined +exact +risky>}}", weight=5)


def _settings(grammar: Grammar) -> None:
    add = grammar.add
    add("zone", "'{UTC|America/Havana|America/New_York|Asia/Kolkata|Pacific/Kiritimati}'", weight=6)
    add("zone", "'{Pacific/Apia|Australia/Lord_Howe}'")
    add("new_zone", local("TimeZone = <zone>"))
    add("setting", local("enable_{seqscan|seqscan|bitmapscan|indexscan} = off"), weight=4)
    add("setting", local("enable_{hashjoin|mergejoin|material|hashagg|sort} = off"), weight=5)
    add("setting", local("enable_partitionwise_{join|aggregate} = on"), weight=2)
    add("setting", local("ROLE visitor"), weight=2)
    add("setting", local("min_eager_agg_group_size = 0"), weight=3, needs="pg19")
    add(
        "setting",
        local("constraint_exclusion = on"),
        local("geqo_threshold = 2"),
        local("join_collapse_limit = 1"),
        local("random_page_cost = 0.1"),
        local("enable_partition_pruning = off"),
        local("work_mem = '64kB'"),
        local("caseopt.enable_{case_node|case_lookup|batch_join} = off"),
        weight=0.3,
    )
    add("force_nodes", "")
    add("force_nodes", local("caseopt.case_min_rows = 0"), weight=5)
    add("settings", "", weight=0)
    add("settings", "<force_nodes>{|<new_zone>|<new_zone>}{<setting>}*3")
    add("all_in_worker", "")
    add("all_in_worker", local("force_parallel_mode = on"), needs="before16")
    add("all_in_worker", local("debug_parallel_query = on"), needs="pg16")
    add("parallel", "", weight=0)
    add(
        "parallel",
        local(
            "max_parallel_workers_per_gather = 2",
            "parallel_setup_cost = 0",
            "parallel_tuple_cost = 0",
            "min_parallel_table_scan_size = 0",
            "min_parallel_index_scan_size = 0",
        )
        + "{|SET LOCAL parallel_leader_participation = off;\n}<all_in_worker>",
    )


def _reads(grammar: Grammar) -> None:
    add = grammar.add
    add("statement", "<query>", weight=4, needs="ranges")
    add("statement", "<report>")
    add("statement", "<joined_report>", weight=0.3)
    add("arguments", "{3|0|6|NULL}, <a_day>, {'ab'|'a'|''|NULL}, <list>, <constant_numeric>")
    add("list", "'{1,5}'", "'{}'", "'{2,NULL}'", "NULL")

    add("read", "<statement>", weight=20)
    add(
        "read",
        f"{PLAN_MODE}PREPARE q({TYPES}) AS <statement +params>;\nEXECUTE q(<arguments>)"
        "{|;\n<new_zone>{|SET LOCAL DateStyle = German;\n}EXECUTE q(<arguments>)}",
        weight=10,
    )
    add(
        "read",
        "DECLARE c {SCROLL |}CURSOR FOR <statement>;\n{|<new_zone>}FETCH ALL c"
        "{;\nFETCH BACKWARD ALL c}*1",
        weight=4,
    )
    add(
        "read",
        f"{PLAN_MODE}CREATE FUNCTION made({TYPES}) RETURNS SETOF text LANGUAGE plpgsql AS $$"
        " DECLARE z record; BEGIN {FOR z IN <statement +params> LOOP RETURN NEXT z::text; END LOOP"
        "|RETURN NEXT (<conditional +params>)::text}; END $$;\n"
        "SELECT made(<arguments>);\n<new_zone>SELECT made(<arguments>)",
        "BIND <statement>;\n{|<new_zone>}RESUME",
        "EXPLAIN (ANALYZE, VERBOSE, FORMAT {text|json|xml|yaml}) <statement>",
        "<spilling><many_groups>",
        weight=1.5,
    )
    add("spilling", local("work_mem = '64kB'", "hash_mem_multiplier = 1", "enable_sort = off"))
    add(
        "read",
        "DECLARE c {NO SCROLL |SCROLL |}CURSOR FOR <listing>;\nFETCH 3 c;\nMOVE 520 c;\n"
        "<new_zone>FETCH 30 c;\n{|FETCH BACKWARD 5 c;\nFETCH ABSOLUTE 2 c;\n}FETCH ALL c",
        "SELECT *, enter_zone(CASE WHEN id % 2 = 0 THEN <zone> ELSE <zone> END)"
        " FROM (<listing> OFFSET 0) q(id, c)",
        "CREATE TEMP TABLE made (c text);\nINSERT INTO made SELECT q::text FROM (<report>) q;\n"
        "TABLE made",
        "<spilling>SELECT md5(string_agg(q::text, ' ')) FROM (<many_groups>{| ORDER BY 1}) q",
        "<spilling>SELECT md5(ARRAY(SELECT q::text FROM (<many_groups>) q)::text)",
        weight=1.5,
        needs="exact",
    )

    view = "CREATE VIEW made {|WITH (security_barrier) }AS"
    add(
        "read",
        f"{view} SELECT <outputs v> FROM <source> @v{{| WHERE <filter v>}};\n<query +made>",
        f"{view} <rows>;\n<query +made>",
        f"{view} SELECT <group_key V> AS c, <aggregate V> AS a FROM <wide_table> @V GROUP BY 1;\n"
        "TABLE made",
        f"{view} SELECT id, <conditional V> AS c FROM <wide_table> @V;\n"
        "SELECT * FROM made{| WHERE c IS NOT NULL}",
        local("enable_hashjoin = off", "enable_mergejoin = off") + "<split_join>",
        local("enable_partitionwise_join = on", "enable_partitionwise_aggregate = on")
        + "<partitionwise>",
        # The condition is a one-time filter, so the zone changes before the first row is read.
        "SELECT <result a> FROM <table> @a WHERE (SELECT <zone_change>) AND <filter a>",
        "WITH z AS (SELECT <zone_change> AS done)"
        " SELECT @a.id FROM <table> @a WHERE (SELECT done FROM z) AND <day a> <operator> <a_day>",
        weight=1.5,
        needs="ranges",
    )
    add("read", "<guarded>", weight=0.5, needs="ranges")
    add("zone_change", "enter_zone(<zone>)", "set_config('TimeZone', <zone>, true) <> ''")


def _writes(grammar: Grammar) -> None:
    add = grammar.add
    add("base_table", "plain", "ranged", "odd", "listed", "paired", "tenants", "secured", "zoned")
    add("target", "<base_table>", weight=5)
    add("target", "barred_{plain|ranged}", "{parent|hashed|secured_parts}")
    add("change", "n = 77", "ts = @t.ts + interval '2 days'", "n = <conditional_numeric>")

    def write(target: str, statement: str, weight: int = 1, needs: str = "") -> None:
        name = f"<{target}#name>"
        script = f"CALL renew('{name}');\n{statement.replace('TARGET', name)};\nTABLE {name}"
        add("write", script, weight=weight, needs=needs)

    returning = "{| RETURNING @a.id, <conditional a>}"
    write("target", "UPDATE TARGET @a SET <change a> WHERE <where a>" + returning)
    write("target", "UPDATE TARGET @a SET <change a> FROM few @b WHERE <join a b>")
    write("target", "DELETE FROM TARGET @a WHERE <where a>" + returning)
    write("target", "DELETE FROM TARGET @a USING <source> @b WHERE <join a b> AND <filter a>")
    write(
        "target",
        "WITH gone AS (DELETE FROM TARGET @a WHERE <filter a> RETURNING *)"
        " SELECT <result b> FROM gone @b WHERE <filter b>",
    )
    write(
        "target",
        f"{PLAN_MODE}PREPARE q({TYPES}) AS DELETE FROM TARGET @a WHERE <filter a +params>;\n"
        "EXECUTE q(<arguments>);\n<new_zone>EXECUTE q(<arguments>)",
    )
    write("target", "SELECT @a.id FROM TARGET @a, few @b WHERE <join a b> FOR {UPDATE|SHARE} OF @a")
    write(
        "base_table",
        "DECLARE c CURSOR FOR SELECT * FROM TARGET @a WHERE <filter a> FOR UPDATE;\n"
        "CALL update_each('c', 'TARGET')",
        weight=3,
    )
    write(
        "base_table",
        "MERGE INTO TARGET @a USING few @b ON @a.id = @b.id AND {<filter a b>|<join a b>}"
        " WHEN MATCHED{| AND <bool a b>} THEN {DELETE|UPDATE SET <change a b>}"
        " WHEN NOT MATCHED THEN INSERT (id, x, k) VALUES (@b.id + 900, 1, 1)<by_source>",
        needs="pg15",
    )
    add("by_source", "")
    add("by_source", " WHEN NOT MATCHED BY SOURCE THEN UPDATE SET n = 77", needs="pg17")
    add(
        "write",
        "CALL renew('plain');\nINSERT INTO plain AS @a SELECT * FROM ranged @b WHERE <filter b>"
        " ON CONFLICT (id) DO UPDATE SET <change a> WHERE <filter a>;\nTABLE plain",
    )
