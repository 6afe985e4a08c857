/*
 * advice_view.c
 *		The rows of caseopt.advice.
 *
 * The counters say which indexes were missing when the statements were
 * planned.  The catalogs say which of them still are.  No table is locked, so
 * that a look at the advice never waits for DDL, and any object may be gone.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/namespace.h"
#include "catalog/pg_authid.h"
#include "catalog/pg_index.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_namespace.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/ruleutils.h"
#include "utils/syscache.h"
#include "utils/typcache.h"

#include "common/compat.h"
#include "track/statement_table.h"

PG_FUNCTION_INFO_V1(caseopt_list_advice);

typedef struct Advice
{
	IndexNeed need; /* the one that the command must meet */
	CallTotals at_stake;
	Oid schema;
	const char *schema_name;
	const char *table_name;
	FormData_pg_attribute column;
} Advice;

/* Returns false if the column has been dropped, or is in another connection's temporary table. */
static bool
look_up_column(Advice *advice)
{
	HeapTuple tuple = SearchSysCacheAttNum(advice->need.relation, advice->need.column);

	if (!HeapTupleIsValid(tuple))
		return false;
	memcpy(&advice->column, GETSTRUCT(tuple), ATTRIBUTE_FIXED_PART_SIZE);
	ReleaseSysCache(tuple);

	advice->schema = get_rel_namespace(advice->need.relation);
	advice->schema_name = get_namespace_name(advice->schema);
	advice->table_name = get_rel_name(advice->need.relation);
	return advice->schema_name != NULL && advice->table_name != NULL &&
		   !isOtherTempNamespace(advice->schema);
}

static bool
may_see(const Advice *advice)
{
	const IndexNeed *need = &advice->need;
	Oid role = GetUserId();
	bool dropped = false;

	if (has_privs_of_role(role, ROLE_PG_READ_ALL_STATS))
		return true;
	return schema_aclcheck(advice->schema, role) == ACLCHECK_OK &&
		   (pg_class_aclcheck_ext(need->relation, role, ACL_SELECT, &dropped) == ACLCHECK_OK ||
			pg_attribute_aclcheck_ext(need->relation, need->column, role, ACL_SELECT, &dropped) ==
				ACLCHECK_OK);
}

static Oid
first_key_oid(HeapTuple index, AttrNumber field)
{
	bool isnull;
	Datum oids = SysCacheGetAttr(INDEXRELID, index, field, &isnull);

	return ((oidvector *) DatumGetPointer(oids))->values[0];
}

/* Only the next plan can tell whether a partial index, or a later key, serves a statement. */
static bool
serves_any_statement(HeapTuple index, AttrNumber column, const IndexNeed *need)
{
	const FormData_pg_index *form = (Form_pg_index) GETSTRUCT(index);

	return form->indisvalid && form->indkey.values[0] == column &&
		   heap_attisnull(index, Anum_pg_index_indpred, NULL) &&
		   index_key_meets(need, get_opclass_family(first_key_oid(index, Anum_pg_index_indclass)),
						   first_key_oid(index, Anum_pg_index_indcollation));
}

static bool
table_has_index(Oid table, AttrNumber column, const IndexNeed *need)
{
	Relation catalog = table_open(IndexRelationId, AccessShareLock);
	bool found = false;
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple index;

	ScanKeyInit(&key, Anum_pg_index_indrelid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(table));
	scan = systable_beginscan(catalog, IndexIndrelidIndexId, true, NULL, 1, &key);
	while (!found && HeapTupleIsValid(index = systable_getnext(scan)))
		found = serves_any_statement(index, column, need);
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return found;
}

/* Partitions may have been indexed one by one.  Their columns agree in name, not in number. */
static bool
is_met_now(const Advice *advice, const IndexNeed *need)
{
	bool partitioned = get_rel_relkind(need->relation) == RELKIND_PARTITIONED_TABLE;
	List *tables = partitioned ? find_all_inheritors(need->relation, NoLock, NULL)
							   : list_make1_oid(need->relation);
	ListCell *lc;

	foreach(lc, tables)
	{
		Oid table = lfirst_oid(lc);
		char kind = get_rel_relkind(table);

		if ((kind == RELKIND_RELATION || kind == RELKIND_MATVIEW) &&
			!table_has_index(table, get_attnum(table, NameStr(advice->column.attname)), need))
			return false;
	}
	return true;
}

/* Returns NULL if no index would meet the need, as after a change of the column's type. */
static char *
create_index_command(const Advice *advice)
{
	const IndexNeed *need = &advice->need;
	Oid family = lookup_type_cache(advice->column.atttypid, TYPECACHE_BTREE_OPFAMILY)->btree_opf;
	const char *key = quote_identifier(NameStr(advice->column.attname));

	if (!index_key_meets(need, family, need->collation))
		return NULL;
	if (!index_key_meets(need, family, advice->column.attcollation))
	{
		if (!SearchSysCacheExists1(COLLOID, ObjectIdGetDatum(need->collation)))
			return NULL;
		key = psprintf("%s COLLATE %s", key, generate_collation_name(need->collation));
	}
	return psprintf("CREATE INDEX ON %s (%s);",
					quote_qualified_identifier(advice->schema_name, advice->table_name), key);
}

/* "missing" lists the MissingIndexes on one column, with like needs next to each other. */
static void
advise_column(const ReturnSetInfo *result, List *missing)
{
	Advice advice = {.need = ((MissingIndex *) linitial(missing))->need};
	const IndexNeed *checked = NULL;
	bool met = false;
	const char *command;
	ListCell *lc;

	if (!look_up_column(&advice) || !may_see(&advice))
		return;

	foreach(lc, missing)
	{
		const MissingIndex *one = lfirst(lc);

		if (checked == NULL || memcmp(checked, &one->need, sizeof(IndexNeed)) != 0)
			met = is_met_now(&advice, &one->need);
		checked = &one->need;
		if (met)
			continue;
		if (advice.at_stake.calls == 0 || need_covers(&one->need, &advice.need))
			advice.need = one->need;
		advice.at_stake.calls += one->at_stake.calls;
		advice.at_stake.time += one->at_stake.time;
	}

	command = advice.at_stake.calls > 0 ? create_index_command(&advice) : NULL;
	if (command != NULL)
	{
		Datum values[] = {ObjectIdGetDatum(advice.need.relation),
						  NameGetDatum(&advice.column.attname),
						  Int64GetDatum(advice.at_stake.calls),
						  Float8GetDatum(advice.at_stake.time), CStringGetTextDatum(command)};
		bool nulls[lengthof(values)] = {0};

		tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
	}
}

/* Any order will do that brings the needs of a column together, and the equal ones among them. */
static int
compare_needs(const ListCell *a, const ListCell *b)
{
	return memcmp(&((MissingIndex *) lfirst(a))->need, &((MissingIndex *) lfirst(b))->need,
				  sizeof(IndexNeed));
}

static List *
missing_in_this_database(void)
{
	int count;
	StatementCounters *statements = statement_table_copy(&count);
	List *missing = NIL;

	for (int i = 0; i < count; i++)
		if (statements[i].key.database == MyDatabaseId)
			for (int j = 0; j < statements[i].nmissing; j++)
				missing = lappend(missing, &statements[i].missing[j]);
	list_sort(missing, compare_needs);
	return missing;
}

Datum
caseopt_list_advice(PG_FUNCTION_ARGS)
{
	List *missing = missing_in_this_database();
	List *column = NIL;
	ListCell *lc;

	InitMaterializedSRF(fcinfo, 0);
	foreach(lc, missing)
	{
		MissingIndex *one = lfirst(lc);
		const ListCell *next = lnext(missing, lc);

		CHECK_FOR_INTERRUPTS();
		column = lappend(column, one);
		if (next == NULL || !needs_share_column(&one->need, &((MissingIndex *) lfirst(next))->need))
		{
			advise_column((ReturnSetInfo *) fcinfo->resultinfo, column);
			column = NIL;
		}
	}
	return (Datum) 0;
}
