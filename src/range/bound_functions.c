/*
 * bound_functions.c
 *		caseopt.lower_bound() and caseopt.upper_bound(), which plans call.
 *
 * They put their arguments into a copy of the comparisons, and ask the same rules
 * that the planner asks.
 */
#include "postgres.h"

#include "fmgr.h"
#include "lib/ilist.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "pgtime.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "common/opaque.h"
#include "preimage/comparison/comparison.h"
#include "range/bound_functions.h"
#include "range/protocol.h"

/* What the calls for both ends, all pieces and every partition share, in fn_extra. */
typedef struct Hull
{
	dlist_node link;
	MemoryContext context;
	MemoryContextCallback on_reset;
	const BoundData *data;
	List *arguments; /* the expressions after the first */
	bool arguments_are_fixed;

	List *comparisons;
	List *slots; /* the Const in the comparisons for each of those */
	Oid type;
	int16 typlen;
	bool typbyval;

	/* The last answer: a lossy bitmap asks again for every row. */
	MemoryContext answer_context;
	pg_tz *zone; /* NULL when there is no answer */
	int date_style;
	int npieces;
	HullPiece pieces[MAX_HULL_PIECES];
} Hull;

/* A call looks this far back for one to share with. */
#define MAX_HULLS_SEARCHED 64

/* The newest comes first. */
static dlist_head hulls = DLIST_STATIC_INIT(hulls);

/* Has a bound, asked too early, answered with the whole type during this start of the executor? */
static bool withheld = false;

PG_FUNCTION_INFO_V1(caseopt_lower_bound);
PG_FUNCTION_INFO_V1(caseopt_upper_bound);

/* The Params were numbered in the order in which a mutator meets them. */
static Node *
make_slots(Node *node, Hull *hull)
{
	if (node == NULL)
		return NULL;

	if (IsA(node, Param))
	{
		const Param *param = (Param *) node;

		Assert(param->paramid == list_length(hull->slots) + 1);
		hull->slots = lappend(
			hull->slots, makeNullConst(param->paramtype, param->paramtypmod, param->paramcollid));
		return llast(hull->slots);
	}
	return expression_tree_mutator(node, make_slots, hull);
}

static void
forget_hull(void *hull)
{
	dlist_delete(&((Hull *) hull)->link);
}

static Hull *
make_hull(FmgrInfo *call, const BoundData *data, List *arguments)
{
	Hull *hull = palloc0(sizeof(Hull));
	ListCell *lc;

	foreach(lc, (List *) make_slots(stringToNode(data->clauses), hull))
	{
		Comparison *comparison = comparison_parse(lfirst(lc), TEMPLATE_RELID, NULL);

		/* Its rule can have been unregistered since the plan was made. */
		if (comparison == NULL)
			continue;
		comparison->wrapped |= comparison->follows_settings;
		hull->comparisons = lappend(hull->comparisons, comparison);
	}

	hull->context = CurrentMemoryContext;
	hull->data = data;
	hull->arguments = arguments;
	hull->arguments_are_fixed = true;
	for (int i = 1; i <= list_length(hull->slots); i++)
		hull->arguments_are_fixed &= get_fn_expr_arg_stable(call, i);
	hull->type = get_fn_expr_rettype(call);
	get_typlenbyval(hull->type, &hull->typlen, &hull->typbyval);
	hull->answer_context =
		AllocSetContextCreate(CurrentMemoryContext, "caseopt bound", ALLOCSET_SMALL_SIZES);

	hull->on_reset.func = forget_hull;
	hull->on_reset.arg = hull;
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &hull->on_reset);
	dlist_push_head(&hulls, &hull->link);
	return hull;
}

static Hull *
find_hull(const BoundData *data, List *arguments)
{
	int searched = 0;
	dlist_iter iter;

	dlist_foreach(iter, &hulls)
	{
		Hull *hull = dlist_container(Hull, link, iter.cur);

		if (searched++ == MAX_HULLS_SEARCHED)
			break;
		if (hull->context == CurrentMemoryContext && hull->data->npieces == data->npieces &&
			equal(hull->arguments, arguments) && strcmp(hull->data->clauses, data->clauses) == 0)
			return hull;
	}
	return NULL;
}

static Hull *
hull_of_call(FmgrInfo *call, const BoundData *data)
{
	if (call->fn_extra == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(call->fn_mcxt);
		List *arguments = list_copy_tail(castNode(FuncExpr, call->fn_expr)->args, 1);
		Hull *hull = find_hull(data, arguments);

		call->fn_extra = hull != NULL ? hull : make_hull(call, data, arguments);
		MemoryContextSwitchTo(caller);
	}
	return call->fn_extra;
}

static bool
answer_is_current(const Hull *hull, const NullableDatum *args)
{
	ListCell *lc;

	if (hull->zone != session_timezone || hull->date_style != DateStyle)
		return false;

	foreach(lc, hull->arguments_are_fixed ? NIL : hull->slots)
	{
		const Const *slot = lfirst(lc);
		const NullableDatum *arg = &args[foreach_current_index(lc)];

		if (arg->isnull != slot->constisnull ||
			(!arg->isnull &&
			 !datum_image_eq(arg->value, slot->constvalue, slot->constbyval, slot->constlen)))
			return false;
	}
	return true;
}

static void
compute_answer(Hull *hull, const NullableDatum *args)
{
	MemoryContext caller = MemoryContextSwitchTo(hull->answer_context);
	ListCell *lc;

	hull->zone = NULL;
	MemoryContextReset(hull->answer_context);

	foreach(lc, hull->slots)
	{
		Const *slot = lfirst(lc);
		const NullableDatum *arg = &args[foreach_current_index(lc)];

		slot->constisnull = arg->isnull;
		if (arg->isnull)
			slot->constvalue = (Datum) 0;
		else if (slot->constlen == -1)
			slot->constvalue = PointerGetDatum(PG_DETOAST_DATUM_COPY(arg->value));
		else
			slot->constvalue = datumCopy(arg->value, slot->constbyval, slot->constlen);
	}

	hull->npieces = 1;
	if (hull->comparisons == NIL)
		hull->pieces[0] = comparison_whole_type(hull->type);
	else
		hull->npieces = comparison_hull(hull->comparisons, hull->pieces, hull->data->npieces);
	hull->zone = session_timezone;
	hull->date_style = DateStyle;
	MemoryContextSwitchTo(caller);
}

void
bounds_after_executor_start(QueryDesc *query)
{
	if (!withheld)
		return;

	/* Pruning can run a function's query, while the portal's own has yet to finish starting. */
	withheld = protocol_starts_named_portal() && !protocol_is_portal_text(query->sourceText);

	/* A worker would prune at its own start, and then disagree about what the Append holds. */
	if (query->plannedstmt->parallelModeNeeded)
	{
		query->plannedstmt =
			memcpy(MemoryContextAlloc(query->estate->es_query_cxt, sizeof(PlannedStmt)),
				   query->plannedstmt, sizeof(PlannedStmt));
		query->plannedstmt->parallelModeNeeded = false;
	}
}

static Datum
bound(FunctionCallInfo fcinfo, bool upper)
{
	const BoundData *data;
	Hull *hull;

	if (PG_ARGISNULL(0))
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("only a plan can call the bound functions of caseopt"),
						errhint("Run the original query.")));

	/* The client may change settings before it runs the portal. */
	if (protocol_starts_named_portal())
	{
		withheld = true;
		return comparison_whole_type(get_fn_expr_rettype(fcinfo->flinfo)).bounds[upper];
	}

	data = opaque_data(PG_GETARG_DATUM(0));
	hull = hull_of_call(fcinfo->flinfo, data);
	if (!answer_is_current(hull, &fcinfo->args[1]))
		compute_answer(hull, &fcinfo->args[1]);

	/* No row compares true with a NULL bound. */
	if (data->piece >= hull->npieces)
		PG_RETURN_NULL();
	return datumCopy(hull->pieces[data->piece].bounds[upper], hull->typbyval, hull->typlen);
}

Datum
caseopt_lower_bound(PG_FUNCTION_ARGS)
{
	return bound(fcinfo, false);
}

Datum
caseopt_upper_bound(PG_FUNCTION_ARGS)
{
	return bound(fcinfo, true);
}
