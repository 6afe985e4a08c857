/*
 * store.c
 *		The table caseopt.registration.
 *
 * It is read and written as the server does its own catalogs: directly, with
 * the latest committed rows and the transaction's own, and with an
 * invalidation message for each change.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/indexing.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/rel.h"

#include "common/extension.h"
#include "preimage/registration/store.h"

enum
{
	COLUMN_NAME,
	COLUMN_SIGNATURE,
	COLUMN_SUPPORT_NAME,
	COLUMN_SUPPORT_SIGNATURE,
	COLUMN_ARGUMENT,
	COLUMN_DIGEST,
	COLUMN_BY_EXTENSION,
	COLUMN_COUNT
};

PG_FUNCTION_INFO_V1(caseopt_registration_changing);

static Oid
store_oid(void)
{
	return extension_relation("registration");
}

static FunctionName
read_name(const Datum *values)
{
	return (FunctionName){TextDatumGetCString(values[0]), TextDatumGetCString(values[1])};
}

static void
write_name(Datum *values, FunctionName name)
{
	values[0] = CStringGetTextDatum(name.name);
	values[1] = CStringGetTextDatum(name.signature);
}

static StoredRule *
read_row(Relation table, HeapTuple tuple)
{
	StoredRule *rule = palloc0(sizeof(StoredRule));
	Datum values[COLUMN_COUNT];
	bool nulls[COLUMN_COUNT];

	for (int i = 0; i < COLUMN_COUNT; i++)
		values[i] = heap_getattr(tuple, i + 1, RelationGetDescr(table), &nulls[i]);

	/* The table's constraints say which columns can be NULL together. */
	rule->function = read_name(&values[COLUMN_NAME]);
	if (nulls[COLUMN_ARGUMENT])
		rule->support = read_name(&values[COLUMN_SUPPORT_NAME]);
	else
		rule->argument = DatumGetInt32(values[COLUMN_ARGUMENT]);
	rule->digest = DatumGetByteaPCopy(values[COLUMN_DIGEST]);
	rule->by_extension = DatumGetBool(values[COLUMN_BY_EXTENSION]);
	rule->tid = tuple->t_self;
	return rule;
}

/* The caller has a lock, but the table may have been dropped before it was granted. */
static List *
read_rows(Oid oid)
{
	Relation table = try_table_open(oid, NoLock);
	List *rules = NIL;
	SysScanDesc scan;
	HeapTuple tuple;

	if (table == NULL)
		return NIL;

	scan = systable_beginscan(table, InvalidOid, false, NULL, 0, NULL);
	while (HeapTupleIsValid(tuple = systable_getnext(scan)))
		rules = lappend(rules, read_row(table, tuple));
	systable_endscan(scan);
	table_close(table, NoLock);
	return rules;
}

bool
store_try_read(List **rules)
{
	Oid oid = store_oid();

	*rules = NIL;
	if (!OidIsValid(oid))
		return true;
	if (!ConditionalLockRelationOid(oid, AccessShareLock))
		return false;
	*rules = read_rows(oid);
	UnlockRelationOid(oid, AccessShareLock);
	return true;
}

List *
store_read_for_update(void)
{
	Oid oid = store_oid();

	LockRelationOid(oid, ShareRowExclusiveLock);
	return read_rows(oid);
}

/* What makes every connection plan again also makes it drop its cache of registrations. */
static void
finish_change(Relation table)
{
	table_close(table, NoLock);
	extension_invalidate_all_plans();
	CommandCounterIncrement();
}

void
store_insert(const StoredRule *rule)
{
	Relation table = table_open(store_oid(), RowExclusiveLock);
	bool monotonic = rule->support.name == NULL;
	Datum values[COLUMN_COUNT] = {0};
	bool nulls[COLUMN_COUNT] = {[COLUMN_SUPPORT_NAME] = monotonic,
								[COLUMN_SUPPORT_SIGNATURE] = monotonic,
								[COLUMN_ARGUMENT] = !monotonic};

	if (RelationGetNumberOfAttributes(table) != COLUMN_COUNT)
		elog(ERROR, "the columns of caseopt.registration have been altered");

	write_name(&values[COLUMN_NAME], rule->function);
	if (!monotonic)
		write_name(&values[COLUMN_SUPPORT_NAME], rule->support);
	values[COLUMN_ARGUMENT] = Int32GetDatum(rule->argument);
	values[COLUMN_DIGEST] = PointerGetDatum(rule->digest);
	values[COLUMN_BY_EXTENSION] = BoolGetDatum(rule->by_extension);
	CatalogTupleInsert(table, heap_form_tuple(RelationGetDescr(table), values, nulls));
	finish_change(table);
}

void
store_delete(StoredRule *rule)
{
	Relation table = table_open(store_oid(), RowExclusiveLock);

	CatalogTupleDelete(table, &rule->tid);
	finish_change(table);
}

/*
 * The trigger for changes made in SQL, as by a restore.  A row can name any C
 * function to be called, so a privilege on the table is not enough: default
 * privileges and pg_write_all_data hand those out wholesale.
 */
Datum
caseopt_registration_changing(PG_FUNCTION_ARGS)
{
	if (!superuser())
		ereport(ERROR, (errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
						errmsg("must be superuser to change caseopt.registration directly"),
						errhint("Use caseopt.register_monotonic() and caseopt.unregister().")));
	extension_invalidate_all_plans();
	return PointerGetDatum(NULL);
}
