/*
 * index_keys.c
 *		Whether an index or another key relies on the exact form of an expression.
 *
 * The planner matches keys with equal(), after it has pulled up subqueries and
 * views and folded constants.  The same is done here to a single expression,
 * which is then looked for in the keys of its table and of that table's children.
 *
 * The keys are read from the catalogs.  Opening an index or a partition would
 * wait for locks that the statement itself never asks for.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_index.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_partitioned_table.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_statistic_ext.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "common/dependents.h"
#include "common/guarded.h"
#include "typmod/cast.h"
#include "typmod/index_keys.h"

/*
 * Pulling up can double an expression at each level.  No key, being one catalog
 * row, is this large.
 */
#define MAX_KEY_NODES 5000

typedef struct PullUp
{
	Scope *scope;
	int branch;	  /* which branch of a set operation to follow */
	int branches; /* the most that any set operation on the way has */
	int nodes;
	Oid table;
	bool failed; /* no key can match */
} PullUp;

typedef struct KeySearch
{
	Node *expr;
	Oid table;
	int32 typmod; /* of the cast in question, or -1 */
	bool found;
} KeySearch;

/* The catalog columns that hold expressions, or column numbers, for the planner to match. */
static const struct
{
	Oid catalog;
	Oid index;
	AttrNumber table;
	AttrNumber keys;
} key_columns[] = {
	{IndexRelationId, IndexIndrelidIndexId, Anum_pg_index_indrelid, Anum_pg_index_indkey},
	{IndexRelationId, IndexIndrelidIndexId, Anum_pg_index_indrelid, Anum_pg_index_indexprs},
	{IndexRelationId, IndexIndrelidIndexId, Anum_pg_index_indrelid, Anum_pg_index_indpred},
	{PartitionedRelationId, PartitionedRelidIndexId, Anum_pg_partitioned_table_partrelid,
	 Anum_pg_partitioned_table_partattrs},
	{PartitionedRelationId, PartitionedRelidIndexId, Anum_pg_partitioned_table_partrelid,
	 Anum_pg_partitioned_table_partexprs},
	{StatisticExtRelationId, StatisticExtRelidIndexId, Anum_pg_statistic_ext_stxrelid,
	 Anum_pg_statistic_ext_stxexprs},
	{ConstraintRelationId, ConstraintRelidTypidNameIndexId, Anum_pg_constraint_conrelid,
	 Anum_pg_constraint_conbin},
};

typedef struct ChildMap
{
	Oid parent;
	Oid child;
} ChildMap;

static Node *pull_up(Node *node, void *context);

static Node *
pull_up_var(Var *var, PullUp *state)
{
	Scope *scope = state->scope;
	List *origins = var_origins(scope, var, true);
	RangeTblEntry *rte = scope_entry(scope, var);

	if (origins != NIL)
	{
		Origin *origin = list_nth(origins, state->branch % list_length(origins));
		Node *expr;

		state->branches = Max(state->branches, list_length(origins));
		state->failed |= exprType(origin->expr) != var->vartype;
		state->scope = origin->scope;
		expr = pull_up(origin->expr, state);
		state->scope = scope;
		return expr;
	}

	state->failed |= rte->rtekind != RTE_RELATION || var->varattno <= 0 ||
					 (OidIsValid(state->table) && state->table != rte->relid);
	state->table = rte->relid;
	return (Node *) makeVar(1, var->varattno, var->vartype, var->vartypmod, var->varcollid, 0);
}

/* Restates the expression over the columns of one table. */
static Node *
pull_up(Node *node, void *context)
{
	PullUp *state = context;

	check_stack_depth();

	if (node == NULL)
		return NULL;
	state->failed |= ++state->nodes > MAX_KEY_NODES || IsA(node, SubLink) || IsA(node, Aggref) ||
					 IsA(node, WindowFunc) || IsA(node, GroupingFunc);
	if (state->failed)
		return node;
	if (IsA(node, Var))
		return pull_up_var((Var *) node, state);
	return expression_tree_mutator(node, pull_up, context);
}

static List *
column_keys(Oid table, const int2vector *columns)
{
	List *keys = NIL;

	for (int i = 0; i < columns->dim1; i++)
	{
		Oid type;
		int32 typmod;
		Oid collation;

		if (columns->values[i] <= 0)
			continue;
		get_atttypetypmodcoll(table, columns->values[i], &type, &typmod, &collation);
		keys = lappend(keys, makeVar(1, columns->values[i], type, typmod, collation, 0));
	}
	return keys;
}

static List *
table_keys(Oid table)
{
	List *keys = NIL;

	for (size_t i = 0; i < lengthof(key_columns); i++)
	{
		Relation catalog = table_open(key_columns[i].catalog, AccessShareLock);
		TupleDesc columns = RelationGetDescr(catalog);
		ScanKeyData key;
		SysScanDesc scan;
		HeapTuple tuple;

		ScanKeyInit(&key, key_columns[i].table, BTEqualStrategyNumber, F_OIDEQ,
					ObjectIdGetDatum(table));
		scan = systable_beginscan(catalog, key_columns[i].index, true, NULL, 1, &key);
		while (HeapTupleIsValid(tuple = systable_getnext(scan)))
		{
			bool isnull;
			Datum value = heap_getattr(tuple, key_columns[i].keys, columns, &isnull);

			if (isnull)
				continue;
			if (TupleDescAttr(columns, key_columns[i].keys - 1)->atttypid == INT2VECTOROID)
				keys = list_concat(keys, column_keys(table, (int2vector *) DatumGetPointer(value)));
			else
				keys = lappend(keys, stringToNode(TextDatumGetCString(value)));
		}
		systable_endscan(scan);
		table_close(catalog, AccessShareLock);
	}
	return keys;
}

static Node *
map_to_child(Node *node, void *context)
{
	const ChildMap *map = context;
	Var *var;

	if (node == NULL || !IsA(node, Var))
		return expression_tree_mutator(node, map_to_child, context);

	var = (Var *) copyObject(node);
	var->varattno = get_attnum(map->child, get_attname(map->parent, var->varattno, false));
	return (Node *) var;
}

static bool
contains(Node *node, void *part)
{
	return node != NULL && (equal(node, part) || expression_tree_walker(node, contains, part));
}

static void
search_keys(void *arg)
{
	KeySearch *search = arg;
	Node *expr = eval_const_expressions(NULL, search->expr);
	Node *column = IsA(expr, RelabelType) ? (Node *) ((RelabelType *) expr)->arg : expr;
	ListCell *lc;

	if (IsA(expr, Const))
		return;

	/*
	 * A bare column can get an index any day, so it counts as a key.  A cast
	 * that folds away hides only the order of an index, and is worth that risk.
	 */
	search->found =
		IsA(column, Var) && search->typmod >= 0 && !cast_folds_away(search->expr, search->typmod);

	foreach(lc, find_all_inheritors(search->table, NoLock, NULL))
	{
		ChildMap map = {search->table, lfirst_oid(lc)};

		CHECK_FOR_INTERRUPTS();
		if (search->found)
			break;
		search->found = contains(eval_const_expressions(NULL, (Node *) table_keys(map.child)),
								 map_to_child(column, &map));
	}
}

/* Folding can raise, and with no lock held a key's function can be dropped meanwhile. */
static bool
is_in_table_key(Node *expr, Oid table, int32 typmod)
{
	KeySearch search = {expr, table, typmod, false};

	return guarded_call(search_keys, &search) == GUARDED_RETURNED && search.found;
}

bool
is_in_key(const Origin *origin, int32 typmod)
{
	for (int branch = 0, branches = 1; branch < branches; branch++)
	{
		PullUp state = {.scope = origin->scope, .branch = branch, .branches = branches};
		Node *expr = pull_up(origin->expr, &state);

		if (!state.failed && OidIsValid(state.table) && is_in_table_key(expr, state.table, typmod))
			return true;
		branches = state.branches;
	}
	return false;
}

/* An index or a partitioned table depends on each function in its key. */
static bool
is_from_relation(const FormData_pg_depend *entry, void *context)
{
	return entry->classid == RelationRelationId;
}

/* This runs while planning, so the cheap tests come before any partition is opened. */
bool
call_is_in_key(FuncExpr *call, Scope *scope)
{
	return func_volatile(call->funcid) == PROVOLATILE_IMMUTABLE &&
		   visit_dependents(ProcedureRelationId, call->funcid, is_from_relation, NULL) &&
		   is_in_key(origin_make((Node *) call, scope), -1);
}
