/*
 * decision.c
 *		The record of what caseopt did with a query, and why.
 */
#include "postgres.h"

#include "utils/ruleutils.h"

#include "inspect/decision.h"

DecisionLog *decision_log = NULL;

void
decision_add(const char *kind, const char *expression, bool applied, const char *detail)
{
	MemoryContext caller = MemoryContextSwitchTo(decision_log->context);
	Decision *decision = palloc(sizeof(Decision));

	*decision = (Decision){kind, pstrdup(expression), applied, pstrdup(detail)};
	decision_log->decisions = lappend(decision_log->decisions, decision);
	MemoryContextSwitchTo(caller);
}

char *
decision_plan_text(PlannedStmt *stmt, Plan *plan, Node *expr)
{
	List *names = select_rtable_names_for_explain(stmt->rtable, NULL);
	List *context = deparse_context_for_plan_tree(stmt, names);

	return deparse_expression(expr, set_deparse_context_plan(context, plan, NIL), false, false);
}
