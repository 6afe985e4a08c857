/*
 * explain_option.c
 *		EXPLAIN (CASEOPT), on servers that let an extension add an option.
 */
#include "postgres.h"

#include "common/compat.h"
#include "inspect/explain_option.h"

#if HAVE_EXPLAIN_OPTIONS

#include "commands/defrem.h"

#include "common/decision.h"
#include "common/extension.h"

static int explain_id;
static explain_per_plan_hook_type prev_explain_per_plan = NULL;

static void
handle_option(ExplainState *es, DefElem *option, ParseState *pstate)
{
	bool wanted = defGetBoolean(option);

	SetExplainExtensionState(es, explain_id, wanted ? decision_listen() : NULL);

	/* Decisions are made while planning, which EXPLAIN EXECUTE would skip. */
	if (wanted)
		extension_invalidate_plans();
}

static void
explain_decision(const Decision *decision, ExplainState *es)
{
	const char *kind = reason_kind(decision->verdict.reason);
	bool applied = reason_is_applied(decision->verdict.reason);
	const char *detail = verdict_text(&decision->verdict);

	ExplainOpenGroup("Decision", NULL, true, es);
	if (es->format == EXPLAIN_FORMAT_TEXT)
	{
		ExplainIndentText(es);
		appendStringInfo(es->str, "Caseopt %s %s: %s\n", kind, applied ? "rewritten" : "left alone",
						 decision->expression);
		es->indent++;
		ExplainPropertyText("Detail", detail, es);
		es->indent--;
	}
	else
	{
		ExplainPropertyText("Kind", kind, es);
		ExplainPropertyText("Expression", decision->expression, es);
		ExplainPropertyBool("Applied", applied, es);
		ExplainPropertyText("Detail", detail, es);
	}
	ExplainCloseGroup("Decision", NULL, true, es);
}

static void
explain_plan(PlannedStmt *stmt, IntoClause *into, ExplainState *es, const char *query_string,
			 ParamListInfo params, QueryEnvironment *environment)
{
	DecisionListener *listener = GetExplainExtensionState(es, explain_id);
	ListCell *lc;

	if (prev_explain_per_plan != NULL)
		prev_explain_per_plan(stmt, into, es, query_string, params, environment);
	if (listener == NULL)
		return;

	ExplainOpenGroup("Caseopt", "Caseopt", false, es);
	foreach(lc, decisions_heard(listener, query_string))
		explain_decision(lfirst(lc), es);
	ExplainCloseGroup("Caseopt", "Caseopt", false, es);
}

void
explain_option_init(void)
{
	explain_id = GetExplainExtensionId("caseopt");
	register_boolean_explain_option("caseopt", handle_option);
	prev_explain_per_plan = explain_per_plan_hook;
	explain_per_plan_hook = explain_plan;
}

#else

void
explain_option_init(void)
{
}

#endif
