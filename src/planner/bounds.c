/*
 * bounds.c
 *		Ranges whose bounds are computed when the scan starts.
 *
 *		ts::date = $1
 *
 * gets the index condition
 *
 *		ts >= caseopt.lower_bound('date(ts) = ?', $1) AND
 *		ts <= caseopt.upper_bound('date(ts) = ?', $1)
 *
 * The first argument carries the comparisons, with a Param in place of each of
 * the other arguments.  The functions put constants there, and ask the same
 * rules that the planner asks.
 */
#include "postgres.h"

#include "fmgr.h"
#include "lib/stringinfo.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "pgtime.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "extension.h"
#include "opaque.h"
#include "planner/bounds.h"
#include "planner/condition.h"
#include "planner/label.h"
#include "preimage/comparison.h"

#define TEMPLATE_RELID 1

/* A bound function's state, in fn_extra. */
typedef struct BoundCall
{
	List *comparisons;
	List *slots; /* the Const in the comparisons for each argument after the first */
	Oid type;
	int16 typlen;
	bool typbyval;

	/* The last answer: a lossy bitmap asks again for every row. */
	MemoryContext answer_context;
	pg_tz *zone; /* NULL when there is no answer */
	NullableDatum answer;
} BoundCall;

typedef struct TemplateMaker
{
	const Comparison *comparison;
	List *arguments;
} TemplateMaker;

PG_FUNCTION_INFO_V1(caseopt_lower_bound);
PG_FUNCTION_INFO_V1(caseopt_upper_bound);

static Node *
make_template(Node *node, TemplateMaker *maker)
{
	const Comparison *comparison = maker->comparison;

	if (node == NULL)
		return NULL;

	/* A constant comparand is an argument too, so that EXPLAIN shows it as one. */
	if (list_member_ptr(comparison->inputs, node) &&
		(!IsA(node, Const) || node == linitial(comparison->inputs)))
	{
		Param *param = makeNode(Param);

		maker->arguments = lappend(maker->arguments, node);
		param->paramkind = PARAM_EXTERN;
		param->paramid = list_length(maker->arguments);
		param->paramtype = exprType(node);
		param->paramtypmod = exprTypmod(node);
		param->paramcollid = exprCollation(node);
		param->location = -1;
		return (Node *) param;
	}

	/* Every partition then has the same template. */
	if (IsA(node, Var))
	{
		const Var *column = (Var *) node;

		return (Node *) makeVar(TEMPLATE_RELID, 1, column->vartype, column->vartypmod,
								column->varcollid, 0);
	}
	return expression_tree_mutator(node, make_template, maker);
}

static List *
tests_of_bound(Var *column, bool upper, List *arguments)
{
	FuncExpr *call = makeFuncExpr(extension_function(upper ? "upper_bound" : "lower_bound"),
								  comparison_bound_type(column), copyObject(arguments),
								  column->varcollid, InvalidOid, COERCE_EXPLICIT_CALL);

	return comparison_bound_tests(column, upper, (Expr *) call);
}

Expr *
bounds_test(List *comparisons, const char *column_name, bool lower, bool upper)
{
	Var *column = ((Comparison *) linitial(comparisons))->column;
	TemplateMaker maker = {NULL, NIL};
	List *templates = NIL;
	List *arguments;
	Expr *outside = comparison_outside_hull(comparisons);
	Expr *test;
	const char *data;
	ListCell *lc;

	foreach(lc, comparisons)
	{
		maker.comparison = lfirst(lc);
		templates = lappend(templates, make_template((Node *) maker.comparison->clause, &maker));
	}
	if (list_length(maker.arguments) >= FUNC_MAX_ARGS || !extension_hold())
		return NULL;

	data = nodeToString(templates);
	arguments = lcons(opaque_make(label_of_clauses(templates, column_name), data, strlen(data) + 1),
					  maker.arguments);
	test = condition_and(list_concat(lower ? tests_of_bound(column, false, arguments) : NIL,
									 upper ? tests_of_bound(column, true, arguments) : NIL));
	return outside != NULL ? condition_or(list_make2(outside, test)) : test;
}

bool
is_bound_call(const Node *node)
{
	const FuncExpr *call = (const FuncExpr *) node;

	return IsA(node, FuncExpr) && call->args != NIL && IsA(linitial(call->args), Const) &&
		   linitial_node(Const, call->args)->consttype == extension_type("opaque");
}

bool
is_bound_test(const Expr *clause)
{
	return is_opclause(clause) && is_bound_call(llast(((const OpExpr *) clause)->args));
}

static bool
find_bound_call(Node *node, void *context)
{
	if (node == NULL)
		return false;
	return is_bound_call(node) || expression_tree_walker(node, find_bound_call, context);
}

bool
contains_bound_call(Node *node)
{
	return find_bound_call(node, NULL);
}

/* The Params were numbered in the order in which a mutator meets them. */
static Node *
make_slots(Node *node, BoundCall *call)
{
	if (node == NULL)
		return NULL;

	if (IsA(node, Param))
	{
		const Param *param = (Param *) node;

		Assert(param->paramid == list_length(call->slots) + 1);
		call->slots = lappend(
			call->slots, makeNullConst(param->paramtype, param->paramtypmod, param->paramcollid));
		return llast(call->slots);
	}
	return expression_tree_mutator(node, make_slots, call);
}

static BoundCall *
start_call(FunctionCallInfo fcinfo)
{
	MemoryContext caller = MemoryContextSwitchTo(fcinfo->flinfo->fn_mcxt);
	BoundCall *call = palloc0(sizeof(BoundCall));
	List *clauses = (List *) make_slots(stringToNode(opaque_data(PG_GETARG_DATUM(0))), call);
	ListCell *lc;

	foreach(lc, clauses)
	{
		Comparison *comparison = comparison_parse(lfirst(lc), TEMPLATE_RELID, NULL);

		/* Its rule can have been unregistered since the plan was made. */
		if (comparison != NULL)
			call->comparisons = lappend(call->comparisons, comparison);
	}
	call->type = get_fn_expr_rettype(fcinfo->flinfo);
	get_typlenbyval(call->type, &call->typlen, &call->typbyval);
	call->answer_context =
		AllocSetContextCreate(CurrentMemoryContext, "caseopt bound", ALLOCSET_SMALL_SIZES);
	MemoryContextSwitchTo(caller);
	return call;
}

static bool
answer_is_current(const BoundCall *call, const NullableDatum *args)
{
	ListCell *lc;

	if (call->zone != session_timezone)
		return false;

	foreach(lc, call->slots)
	{
		const Const *slot = lfirst(lc);
		const NullableDatum *arg = &args[foreach_current_index(lc)];

		if (arg->isnull != slot->constisnull ||
			(!arg->isnull &&
			 !datumIsEqual(arg->value, slot->constvalue, slot->constbyval, slot->constlen)))
			return false;
	}
	return true;
}

static void
compute_answer(BoundCall *call, const NullableDatum *args, bool upper)
{
	MemoryContext caller = MemoryContextSwitchTo(call->answer_context);
	Datum bounds[2];
	ListCell *lc;

	call->zone = NULL;
	MemoryContextReset(call->answer_context);

	foreach(lc, call->slots)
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

	/* No row compares true with a NULL bound. */
	call->answer.isnull = false;
	if (call->comparisons == NIL)
		comparison_whole_type(call->type, &bounds[0], &bounds[1]);
	else
		call->answer.isnull = !comparison_hull(call->comparisons, &bounds[0], &bounds[1]);
	call->answer.value = call->answer.isnull ? (Datum) 0 : bounds[upper];
	call->zone = session_timezone;
	MemoryContextSwitchTo(caller);
}

static Datum
bound(FunctionCallInfo fcinfo, bool upper)
{
	BoundCall *call = fcinfo->flinfo->fn_extra;

	if (PG_ARGISNULL(0))
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("only a plan can call the bound functions of caseopt"),
						errhint("Run the original query.")));

	if (call == NULL)
		call = fcinfo->flinfo->fn_extra = start_call(fcinfo);
	if (!answer_is_current(call, &fcinfo->args[1]))
		compute_answer(call, &fcinfo->args[1], upper);

	if (call->answer.isnull)
		PG_RETURN_NULL();
	return datumCopy(call->answer.value, call->typbyval, call->typlen);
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
