/*
 * extension.c
 *		Whether the extension exists in this database, and where its objects are.
 *
 * The library can be loaded in a database without the extension, and the
 * extension can come and go at any time, from any connection.  Objects are
 * found by membership, so that nothing else in a schema named caseopt is ever
 * taken for ours.  Creating or dropping the extension creates or drops
 * functions, which makes pg_proc invalidations the signal to look again.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/dependency.h"
#include "catalog/pg_class.h"
#include "catalog/pg_extension.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "commands/extension.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/syscache.h"

#include "common/dependents.h"
#include "common/extension.h"

/* A member that no query calls, so that only plans ever depend on it. */
#define ANCHOR_FUNCTION "opaque_out"

/* A member that came with EXTENSION_VERSION. */
#define NEWEST_RELATION "statements"

#define LOCK_TABLE "registration"
#define LOCK_ALIAS "caseopt lock"

typedef struct Member
{
	Oid catalog;
	Oid oid;
	char *name;
} Member;

uint64 extension_holds = 0;

static MemoryContext members_context = NULL;
static List *members = NIL;
static Oid extension = InvalidOid;
static Oid anchor = InvalidOid;
static bool updated = false;

/* The cache is current while these are equal, even if an invalidation arrives during a load. */
static uint64 invalidations_seen = 1;
static uint64 invalidations_loaded = 0;

/* The pg_proc hash value that cached plans depend on: the anchor's, even when it is InvalidOid. */
static uint32 plan_hash = 0;
static bool invalidating_plans = false;

static void
forget_members(Datum arg, int cacheid, uint32 hashvalue)
{
	if (!invalidating_plans)
		invalidations_seen++;
}

static char *
member_name(Oid catalog, Oid oid)
{
	HeapTuple tuple;
	char *name;

	if (catalog == ProcedureRelationId)
		return get_func_name(oid);
	if (catalog == RelationRelationId)
		return get_rel_name(oid);
	if (catalog != TypeRelationId)
		return NULL;

	tuple = SearchSysCache1(TYPEOID, ObjectIdGetDatum(oid));
	if (!HeapTupleIsValid(tuple))
		return NULL;
	name = pstrdup(NameStr(((Form_pg_type) GETSTRUCT(tuple))->typname));
	ReleaseSysCache(tuple);
	return name;
}

static bool
remember_member(const FormData_pg_depend *entry, void *context)
{
	char *name =
		entry->deptype == DEPENDENCY_EXTENSION ? member_name(entry->classid, entry->objid) : NULL;
	MemoryContext caller;
	Member *member;

	if (name == NULL)
		return false;

	caller = MemoryContextSwitchTo(members_context);
	member = palloc(sizeof(Member));
	*member = (Member){entry->classid, entry->objid, pstrdup(name)};
	members = lappend(members, member);
	MemoryContextSwitchTo(caller);
	return false;
}

static Oid
find_member(Oid catalog, const char *name)
{
	ListCell *lc;

	foreach(lc, members)
	{
		const Member *member = lfirst(lc);

		if (member->catalog == catalog && strcmp(member->name, name) == 0)
			return member->oid;
	}
	return InvalidOid;
}

static pg_attribute_hot void
load_members(void)
{
	uint64 invalidations = invalidations_seen;
	uint32 hash;

	if (invalidations_loaded == invalidations)
		return;

	members = NIL;
	MemoryContextReset(members_context);

	/* pg_upgrade builds the extension piece by piece, and must see a stock server. */
	extension = IsBinaryUpgrade ? InvalidOid : get_extension_oid("caseopt", true);
	if (OidIsValid(extension))
		visit_dependents(ExtensionRelationId, extension, remember_member, NULL);
	anchor = find_member(ProcedureRelationId, ANCHOR_FUNCTION);
	updated = OidIsValid(find_member(RelationRelationId, NEWEST_RELATION));

	hash = GetSysCacheHashValue1(PROCOID, ObjectIdGetDatum(anchor));
	if (hash != plan_hash)
		extension_invalidate_plans();
	plan_hash = hash;
	invalidations_loaded = invalidations;
}

void
extension_init(void)
{
	members_context =
		AllocSetContextCreate(TopMemoryContext, "caseopt members", ALLOCSET_SMALL_SIZES);
	CacheRegisterSyscacheCallback(PROCOID, forget_members, (Datum) 0);
}

pg_attribute_hot bool
extension_exists(void)
{
	load_members();

	/* While its own script runs, some of the members are still missing. */
	if (creating_extension && CurrentExtensionObject == extension)
		return false;
	return OidIsValid(anchor);
}

pg_attribute_hot bool
extension_is_updated(void)
{
	return extension_exists() && updated;
}

Oid
extension_function(const char *name)
{
	load_members();
	return find_member(ProcedureRelationId, name);
}

Oid
extension_type(const char *name)
{
	load_members();
	return find_member(TypeRelationId, name);
}

Oid
extension_relation(const char *name)
{
	load_members();
	return find_member(RelationRelationId, name);
}

/* SQL cannot make the opaque value that such a function takes first. */
bool
extension_function_is_for_plans(Oid function)
{
	ListCell *lc;

	load_members();
	foreach(lc, members)
	{
		const Member *member = lfirst(lc);
		Oid *types;
		int count;

		if (member->catalog != ProcedureRelationId || member->oid != function)
			continue;
		get_func_signature(function, &types, &count);
		return count > 0 && types[0] == extension_type("opaque");
	}
	return false;
}

/*
 * Nothing stops a function from being dropped between planning and execution.
 * A table is different: the plan cache locks it before each use of a plan, and
 * the lock reaches a standby.  So a plan that calls our functions holds a lock
 * on our table, which DROP EXTENSION needs too.
 */
bool
extension_hold(void)
{
	Oid table = extension_relation(LOCK_TABLE);

	if (!OidIsValid(table))
		return false;

	extension_holds++;
	LockRelationOid(table, AccessShareLock);
	return extension_relation(LOCK_TABLE) == table;
}

static void
lock_with_plan(PlannedStmt *stmt, Oid table)
{
	RangeTblEntry *rte = makeNode(RangeTblEntry);

	rte->rtekind = RTE_RELATION;
	rte->relid = table;
	rte->relkind = RELKIND_RELATION;
	rte->rellockmode = AccessShareLock;
	rte->eref = makeAlias(LOCK_ALIAS, NIL);
	stmt->rtable = lappend(stmt->rtable, rte);
	stmt->relationOids = lappend_oid(stmt->relationOids, table);

	/* The executor expects every table in a plan to be locked. */
	LockRelationOid(table, AccessShareLock);
}

bool
extension_is_locked_by(const PlannedStmt *stmt)
{
	const RangeTblEntry *rte = stmt->rtable != NIL ? llast(stmt->rtable) : NULL;

	return rte != NULL && rte->rtekind == RTE_RELATION && rte->eref->colnames == NIL &&
		   strcmp(rte->eref->aliasname, LOCK_ALIAS) == 0 &&
		   rte->relid == extension_relation(LOCK_TABLE);
}

pg_attribute_hot void
extension_track_plan(PlannedStmt *stmt, bool uses_members)
{
	PlanInvalItem *item = makeNode(PlanInvalItem);

	if (uses_members && OidIsValid(extension_relation(LOCK_TABLE)))
		lock_with_plan(stmt, extension_relation(LOCK_TABLE));

	item->cacheId = PROCOID;
	item->hashValue = plan_hash;
	stmt->invalItems = lappend(stmt->invalItems, item);
}

/*
 * ResetPlanCache() would also parse the statements again, and so read a
 * zone-less literal in today's time zone.  An item that only plans carry
 * leaves the analyzed queries alone.
 */
void
extension_invalidate_plans(void)
{
	if (plan_hash == 0)
		return;

	invalidating_plans = true;
	PG_TRY();
	{
		CallSyscacheCallbacks(PROCOID, plan_hash);
	}
	PG_FINALLY();
	{
		invalidating_plans = false;
	}
	PG_END_TRY();
}

void
extension_invalidate_all_plans(void)
{
	Relation functions = table_open(ProcedureRelationId, AccessShareLock);
	HeapTuple tuple =
		SearchSysCache1(PROCOID, ObjectIdGetDatum(extension_function(ANCHOR_FUNCTION)));

	if (HeapTupleIsValid(tuple))
	{
		CacheInvalidateHeapTuple(functions, tuple, NULL);
		ReleaseSysCache(tuple);
	}
	table_close(functions, AccessShareLock);
}
