/*
 * report_case.c
 *		Telling caseopt.explain() what became of each conditional expression.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "nodes/nodeFuncs.h"

#include "case/compile/compile.h"
#include "case/kernels/forward_pass.h"
#include "case/plan/place.h"
#include "common/decision.h"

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

bool
has_something_to_report(Node *expr)
{
	return conditionals_to_report(expr, true) != NIL;
}

void
report_declined(const Place *place, Plan *plan, Node *expr, Verdict verdict)
{
	ListCell *lc;

	if (verdict.reason == REASON_TOO_MANY_STEPS)
		verdict.particulars = CppAsString2(MAX_STEPS);
	foreach(lc, conditionals_to_report(expr, true))
		decide_case(place->statement->stmt, plan, lfirst(lc), verdict);
}

void
report_others(const Place *place, Plan *plan)
{
	List *expressions;

	if (!decisions_wanted() || IsA(plan, CustomScan))
		return;
	expressions = IsA(plan, SeqScan) ? plan->qual : list_make2(plan->targetlist, plan->qual);
	report_declined(place, plan, (Node *) conditionals_to_report((Node *) expressions, false),
					VERDICT(REASON_ELSEWHERE_IN_PLAN));
}

static char *
describe_strategy(Program *program, Expr *expr)
{
	bool is_filter = IsA(expr, Aggref);
	Step *step = is_filter ? compile_expression(program, ((Aggref *) expr)->aggfilter, FORM_MASK)
						   : compile_expression(program, expr, FORM_DATUM);
	StringInfoData text;

	initStringInfo(&text);
	if (is_filter)
		appendStringInfoString(&text, "the filter is a mask");
	else if (list_member_ptr(program->cases, step))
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

static const char *
describe_input(const NodeOptions *options)
{
	if (options->paged != NIL)
		return "heap pages";
	return options->single_rows ? "single rows" : "batches of rows";
}

void
report_without_case(const Place *place, Plan *plan, Expr *subject, Reason reason,
					const NodeOptions *options)
{
	decide_case(place->statement->stmt, plan, subject,
				VERDICT(reason, .particulars = describe_input(options)));
}

void
report_applied(const Place *place, Plan *plan, Node *expr, Reason reason,
			   const NodeOptions *options)
{
	const char *input = describe_input(options);
	ListCell *lc;

	foreach(lc, conditionals_to_report(expr, true))
	{
		char *strategy =
			decision_text_wanted()
				? describe_strategy(trial_program(place, options->immutable_only), lfirst(lc))
				: "";

		decide_case(place->statement->stmt, plan, lfirst(lc),
					VERDICT(reason, .particulars = psprintf("%s: %s", input, strategy)));
	}
}
