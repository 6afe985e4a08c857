/*
 * report.c
 *		Telling caseopt.explain() what became of each conditional expression.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "nodes/nodeFuncs.h"

#include "case/engine/compile.h"
#include "case/engine/forward_pass.h"
#include "case/plan/placement.h"
#include "inspect/decision.h"

typedef struct Search
{
	bool in_aggregates;
	List *found;
} Search;

static bool
collect_conditionals(Node *node, void *context)
{
	Search *search = context;

	if (node == NULL || (IsA(node, Aggref) && !search->in_aggregates))
		return false;
	if (IsA(node, CaseExpr) || IsA(node, CoalesceExpr) ||
		(IsA(node, Aggref) && ((Aggref *) node)->aggfilter != NULL))
	{
		search->found = lappend(search->found, node);
		return false;
	}
	return expression_tree_walker(node, collect_conditionals, context);
}

static List *
conditionals_to_report(Node *expr, bool in_aggregates)
{
	Search search = {.in_aggregates = in_aggregates};

	if (decisions_wanted())
		collect_conditionals(expr, &search);
	return search.found;
}

void
report_declined(const Place *place, Plan *plan, Node *expr, const char *reason)
{
	ListCell *lc;

	foreach(lc, conditionals_to_report(expr, true))
		decide_case(place->statement->stmt, plan, lfirst(lc), false, "no CASE node: %s", reason);
}

void
report_others(const Place *place, Plan *plan)
{
	List *expressions;

	if (!decisions_wanted() || IsA(plan, CustomScan))
		return;
	expressions = IsA(plan, SeqScan) ? plan->qual : list_make2(plan->targetlist, plan->qual);
	report_declined(place, plan, (Node *) conditionals_to_report((Node *) expressions, false),
					"it is not in an aggregation, nor in the select list of a sequential scan");
}

static char *
describe_strategy(Expr *expr)
{
	Program program = {.use_lookup = caseopt_enable_case_lookup};
	bool is_filter = IsA(expr, Aggref);
	Step *step = is_filter ? compile_expression(&program, ((Aggref *) expr)->aggfilter, FORM_MASK)
						   : compile_expression(&program, expr, FORM_DATUM);
	StringInfoData text;

	initStringInfo(&text);
	if (is_filter)
		appendStringInfoString(&text, "the filter is a mask");
	else if (list_member_ptr(program.cases, step))
	{
		const Conditional *conditional = step->state;

		appendStringInfo(&text, "forward pass over %d arm%s", conditional->narms,
						 conditional->narms == 1 ? "" : "s");
		if (conditional->narms_looked_up > 0)
			appendStringInfo(&text, ", %d of them by hash lookup", conditional->narms_looked_up);
	}
	else
		appendStringInfoString(&text, "computed once");

	if (step->deferred_share > 1e-9)
		appendStringInfoString(&text, "; rows that reach a part without a kernel are interpreted");
	return text.data;
}

void
report_applied(const Place *place, Plan *plan, Node *expr, const char *node, InputMode input)
{
	static const char *const inputs[] = {[INPUT_PAGES] = "heap pages",
										 [INPUT_ROWS] = "batches of rows",
										 [INPUT_SINGLE_ROWS] = "single rows"};
	ListCell *lc;

	foreach(lc, conditionals_to_report(expr, true))
		decide_case(place->statement->stmt, plan, lfirst(lc), true, "%s on %s: %s", node,
					inputs[input], describe_strategy(lfirst(lc)));
}
