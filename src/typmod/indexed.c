/*
 * indexed.c
 *		Whether an index or a partition key relies on the exact form of an expression.
 *
 * The planner matches keys with equal(), after it has pulled up subqueries and
 * views and folded constants.  The same is done here to a single expression,
 * which is then looked for in the keys of its table and of that table's children.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/relation.h"
#include "access/table.h"
#include "catalog/pg_depend.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_proc.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/partcache.h"
#include "utils/rel.h"

#include "guarded.h"
#include "typmod/cast.h"
#include "typmod/indexed.h"

/* Pulling up can double an expression at each level.  No key, being one catalog row, is this large.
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

typedef struct Folding
{
	Node *expr;
	int32 typmod; /* of the cast in question, or -1 */
	bool harmless;
} Folding;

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
	List *sources = var_sources(scope, var, true);
	RangeTblEntry *rte = scope_entry(scope, var);

	if (sources != NIL)
	{
		Source *source = list_nth(sources, state->branch % list_length(sources));
		Node *expr;

		state->branches = Max(state->branches, list_length(sources));
		state->failed |= exprType(source->expr) != var->vartype;
		state->scope = source->scope;
		expr = pull_up(source->expr, state);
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

static void
fold(void *arg)
{
	Folding *folding = arg;
	Node *expr = folding->expr;

	folding->expr = eval_const_expressions(NULL, expr);
	folding->harmless = IsA(folding->expr, Const);

	/* Most core types drop a cast that only widens a column. */
	if (IsA(folding->expr, Var) && folding->typmod >= 0)
	{
		Node *cast =
			eval_const_expressions(NULL, cast_expression(expr, exprType(expr), folding->typmod));

		folding->harmless = IsA(cast, Var) || IsA(cast, RelabelType);
	}
}

static List *
append_columns(List *keys, Relation table, const AttrNumber *columns, int count)
{
	for (int i = 0; i < count; i++)
	{
		Form_pg_attribute column;

		if (columns[i] <= 0)
			continue;
		column = TupleDescAttr(RelationGetDescr(table), columns[i] - 1);
		keys = lappend(keys, makeVar(1, columns[i], column->atttypid, column->atttypmod,
									 column->attcollation, 0));
	}
	return keys;
}

/* Keeps no lock, since a table can have thousands of partitions that the statement never reads. */
static List *
table_keys(Oid relid)
{
	Relation table = try_relation_open(relid, AccessShareLock);
	PartitionKey partitioning;
	List *keys = NIL;
	ListCell *lc;

	if (table == NULL)
		return NIL;

	foreach(lc, RelationGetIndexList(table))
	{
		Relation index = try_relation_open(lfirst_oid(lc), AccessShareLock);

		if (index == NULL)
			continue;
		keys = append_columns(keys, table, index->rd_index->indkey.values,
							  index->rd_index->indnkeyatts);
		keys = list_concat(keys, RelationGetIndexExpressions(index));
		keys = list_concat(keys, RelationGetIndexPredicate(index));
		relation_close(index, AccessShareLock);
	}

	partitioning = RelationGetPartitionKey(table);
	if (partitioning != NULL)
	{
		keys = append_columns(keys, table, partitioning->partattrs, partitioning->partnatts);
		keys = list_concat(keys, copyObject(partitioning->partexprs));
	}

	relation_close(table, AccessShareLock);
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

static bool
is_in_table_key(Node *expr, Oid relid, int32 typmod)
{
	Folding folding = {expr, typmod, false};
	ListCell *lc;

	if (guarded_call(fold, &folding) != GUARDED_RETURNED || folding.harmless)
		return false;

	foreach(lc, find_all_inheritors(relid, NoLock, NULL))
	{
		ChildMap map = {relid, lfirst_oid(lc)};

		if (contains((Node *) table_keys(map.child), map_to_child(folding.expr, &map)))
			return true;
	}
	return false;
}

bool
is_in_key(const Source *source, int32 typmod)
{
	for (int branch = 0, branches = 1; branch < branches; branch++)
	{
		PullUp state = {.scope = source->scope, .branch = branch, .branches = branches};
		Node *expr = pull_up(source->expr, &state);

		if (!state.failed && OidIsValid(state.table) && is_in_table_key(expr, state.table, typmod))
			return true;
		branches = state.branches;
	}
	return false;
}

/* An index or a partitioned table depends on each function in its key. */
static bool
some_relation_depends_on(Oid function)
{
	Relation depend = table_open(DependRelationId, AccessShareLock);
	ScanKeyData keys[2];
	SysScanDesc scan;
	HeapTuple tuple;
	bool found = false;

	ScanKeyInit(&keys[0], Anum_pg_depend_refclassid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(ProcedureRelationId));
	ScanKeyInit(&keys[1], Anum_pg_depend_refobjid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(function));
	scan = systable_beginscan(depend, DependReferenceIndexId, true, NULL, lengthof(keys), keys);
	while (!found && HeapTupleIsValid(tuple = systable_getnext(scan)))
		found = ((Form_pg_depend) GETSTRUCT(tuple))->classid == RelationRelationId;
	systable_endscan(scan);
	table_close(depend, AccessShareLock);
	return found;
}

/* This runs while planning, so the cheap tests come before any partition is opened. */
bool
call_is_in_key(FuncExpr *call, Scope *scope)
{
	return func_volatile(call->funcid) == PROVOLATILE_IMMUTABLE &&
		   some_relation_depends_on(call->funcid) &&
		   is_in_key(source_make((Node *) call, scope), -1);
}
