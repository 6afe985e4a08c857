/*
 * inlined.c
 *		Recognising a registered SQL function after the planner has inlined it.
 *
 * By the time a filter gets its range, fiscal_year(day) = 2024 has become
 * CASE WHEN extract(month FROM day) < 10 THEN ... END = 2024.  Preventing that
 * would slow every call, and lose any index on fiscal_year(day), whose
 * expression is inlined too.  So the planner inlines the same call once more,
 * with a placeholder for the column, and the result is sought in the filter.
 *
 * Only functions that the query itself calls are tried.  Otherwise the owner
 * of some function could vouch for an expression in everyone's queries.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "nodes/plannodes.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "common/guarded.h"
#include "preimage/registration/cache.h"
#include "preimage/registration/inlined.h"

/* Each is tried against each part of each filter. */
#define MAX_CALLS 32

/* The planner numbers its own parameters from 0. */
#define PLACEHOLDER_ID (-1)

typedef struct Call
{
	FuncExpr *written; /* with a placeholder for the column */
	Oid argument_type;

	/* Both with the placeholder, once they are needed.  NULL if the call is not inlined. */
	bool prepared;
	FuncExpr *folded;
	Node *body;
} Call;

struct InlinedCalls
{
	MemoryContext context;
	List *functions; /* the OIDs of those that may be concerned */
	List *calls;
};

static bool
is_placeholder(const Node *node)
{
	return IsA(node, Param) && ((const Param *) node)->paramid == PLACEHOLDER_ID;
}

static Node *
make_placeholder(Oid type)
{
	Param *param = makeNode(Param);

	param->paramkind = PARAM_EXEC;
	param->paramid = PLACEHOLDER_ID;
	param->paramtype = type;
	param->paramtypmod = -1;
	param->paramcollid = get_typcollation(type);
	param->location = -1;
	return (Node *) param;
}

static Node *
fill_placeholders(Node *node, void *argument)
{
	if (node != NULL && is_placeholder(node))
		return argument;
	return expression_tree_mutator(node, fill_placeholders, argument);
}

static bool
depends_on_rows(Node *node, void *context)
{
	if (node == NULL)
		return false;
	if (IsA(node, Var) || IsA(node, SubLink) || IsA(node, Aggref) || IsA(node, WindowFunc) ||
		IsA(node, GroupingFunc))
		return true;
	return expression_tree_walker(node, depends_on_rows, context);
}

static void
add_call(InlinedCalls *calls, FuncExpr *written, Oid argument_type)
{
	Call *call;
	ListCell *lc;

	if (list_length(calls->calls) == MAX_CALLS || depends_on_rows((Node *) written, NULL))
		return;
	foreach(lc, calls->calls)
		if (equal(((Call *) lfirst(lc))->written, written))
			return;

	call = palloc(sizeof(Call));
	*call = (Call){.written = copyObject(written), .argument_type = argument_type};
	calls->calls = lappend(calls->calls, call);
}

/* A support function serves whichever argument holds the column. */
static int
column_position(const Registration *registration, List *args)
{
	ListCell *lc;

	if (!OidIsValid(registration->support))
		return registration->argument - 1;
	foreach(lc, args)
		if (depends_on_rows(lfirst(lc), NULL))
			return foreach_current_index(lc);
	return 0;
}

/* "args" is NIL for a call whose arguments are not known, which will do if there is just one. */
static void
note_call(InlinedCalls *calls, Oid function, List *args, Oid collation)
{
	Registration registration;
	HeapTuple tuple;
	Form_pg_proc proc;
	int position;

	if (!list_member_oid(calls->functions, function) || !registration_find(function, &registration))
		return;

	tuple = SearchSysCacheCopy1(PROCOID, ObjectIdGetDatum(function));
	if (!HeapTupleIsValid(tuple))
		return;
	proc = (Form_pg_proc) GETSTRUCT(tuple);
	if (proc->prolang != SQLlanguageId || (args == NIL && proc->pronargs != 1))
		return;
	for (int i = 0; i < proc->pronargs; i++)
		if (IsPolymorphicType(proc->proargtypes.values[i]))
			return;

	args = args == NIL
			   ? list_make1(NULL)
			   : expand_function_arguments(copyObject(args), false, proc->prorettype, tuple);
	position = column_position(&registration, args);
	lfirst(list_nth_cell(args, position)) = make_placeholder(proc->proargtypes.values[position]);
	add_call(calls,
			 makeFuncExpr(function, proc->prorettype, args, get_typcollation(proc->prorettype),
						  collation, COERCE_EXPLICIT_CALL),
			 proc->proargtypes.values[position]);
}

static bool
note_calls_walker(Node *node, void *calls)
{
	if (node == NULL)
		return false;
	if (IsA(node, Query))
		return query_tree_walker((Query *) node, note_calls_walker, calls, 0);

	if (IsA(node, FuncExpr))
		note_call(calls, ((FuncExpr *) node)->funcid, ((FuncExpr *) node)->args,
				  exprInputCollation(node));
	else if (IsA(node, OpExpr))
		note_call(calls, ((OpExpr *) node)->opfuncid, ((OpExpr *) node)->args,
				  exprInputCollation(node));
	return expression_tree_walker(node, note_calls_walker, calls);
}

InlinedCalls *
inlined_note_calls(Query *parse)
{
	List *functions = registration_candidates();
	InlinedCalls *calls;

	if (functions == NIL)
		return NULL;

	calls = palloc(sizeof(InlinedCalls));
	*calls = (InlinedCalls){.context = CurrentMemoryContext, .functions = functions};
	note_calls_walker((Node *) parse, calls);
	return calls;
}

/* A call within another inlined function shows only among the plan's dependencies. */
static void
note_indirect_calls(InlinedCalls *calls, const PlannerGlobal *glob)
{
	ListCell *lf;
	ListCell *li;

	if (glob->invalItems == NIL)
		return;

	foreach(lf, calls->functions)
	{
		uint32 hash = GetSysCacheHashValue1(PROCOID, ObjectIdGetDatum(lfirst_oid(lf)));

		foreach(li, glob->invalItems)
		{
			const PlanInvalItem *item = lfirst(li);

			if (item->cacheId == PROCOID && item->hashValue == hash)
			{
				note_call(calls, lfirst_oid(lf), NIL, InvalidOid);
				break;
			}
		}
	}
}

typedef struct Preparation
{
	PlannerInfo *root;
	Call *call;
} Preparation;

static void
prepare_call(void *arg)
{
	const Preparation *preparation = arg;
	FuncExpr *folded = copyObject(preparation->call->written);
	Node *body;
	ListCell *lc;

	foreach(lc, folded->args)
	{
		lfirst(lc) = eval_const_expressions(preparation->root, lfirst(lc));
		if (!IsA(lfirst(lc), Const) && !is_placeholder(lfirst(lc)))
			return;
	}

	body = eval_const_expressions(preparation->root, (Node *) folded);
	if (is_placeholder(body) || equal(body, folded))
		return;
	preparation->call->folded = folded;
	preparation->call->body = body;
}

typedef struct Match
{
	const Call *call;
	Node *expr;
	Node *argument; /* with which the call inlines to the expression */
} Match;

/* The body has no column of its own, so the argument is one of the parts around the first. */
static bool
find_argument(Node *node, Match *match)
{
	if (node == NULL || !(IsA(node, Var) || expression_tree_walker(node, find_argument, match)))
		return false;

	if (match->argument == NULL && !IsA(node, List) &&
		exprType(node) == match->call->argument_type &&
		equal(fill_placeholders(match->call->body, node), match->expr))
		match->argument = node;
	return true;
}

typedef struct Restoration
{
	List *calls;
	bool changed;
} Restoration;

static Node *
restore_mutator(Node *node, Restoration *restoration)
{
	ListCell *lc;

	if (node == NULL)
		return NULL;

	foreach(lc, restoration->calls)
	{
		Match match = {.call = lfirst(lc), .expr = node};

		if (match.call->body == NULL || nodeTag(match.call->body) != nodeTag(node))
			continue;
		expression_tree_walker(node, find_argument, &match);
		if (match.argument != NULL)
		{
			restoration->changed = true;
			return fill_placeholders((Node *) match.call->folded,
									 restore_mutator(match.argument, restoration));
		}
	}
	return expression_tree_mutator(node, restore_mutator, restoration);
}

Expr *
inlined_restore_calls(InlinedCalls *calls, PlannerInfo *root, Expr *clause)
{
	Restoration restoration = {0};
	MemoryContext caller;
	Node *restored;
	ListCell *lc;

	if (calls == NULL)
		return NULL;

	caller = MemoryContextSwitchTo(calls->context);
	note_indirect_calls(calls, root->glob);
	foreach(lc, calls->calls)
	{
		Preparation preparation = {root, lfirst(lc)};

		/* The call may come from a part of the query that the planner dropped unread. */
		if (!preparation.call->prepared)
			guarded_call(prepare_call, &preparation);
		preparation.call->prepared = true;
	}
	MemoryContextSwitchTo(caller);

	if (calls->calls == NIL)
		return NULL;
	restoration.calls = calls->calls;
	restored = restore_mutator((Node *) clause, &restoration);
	return restoration.changed ? (Expr *) restored : NULL;
}
