/*
 * decision.c
 *		The record of what caseopt did with a query, and why.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "lib/ilist.h"
#include "nodes/nodeFuncs.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"

#include "common/decision.h"
#include "common/settings.h"

struct DecisionListener
{
	dlist_node link;
	MemoryContext context;
	MemoryContextCallback on_reset;
	List *logs;
};

DecisionLog *decision_log = NULL;

/* The newest comes first, and it alone hears. */
static dlist_head listeners = DLIST_STATIC_INIT(listeners);

static void
stop_listening(void *arg)
{
	dlist_delete(&((DecisionListener *) arg)->link);
}

DecisionListener *
decision_listen(void)
{
	DecisionListener *listener = palloc0(sizeof(DecisionListener));

	listener->context = CurrentMemoryContext;
	listener->on_reset.func = stop_listening;
	listener->on_reset.arg = listener;
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &listener->on_reset);
	dlist_push_head(&listeners, &listener->link);
	return listener;
}

List *
decisions_heard(DecisionListener *listener, const char *query_string)
{
	for (int i = list_length(listener->logs) - 1; i >= 0; i--)
	{
		const DecisionLog *log = list_nth(listener->logs, i);

		if (log->query_string == query_string)
			return log->decisions;
	}
	return NIL;
}

static void
note_switch(DecisionLog *log, Reason reason, const char *name, bool value)
{
	Decision *decision;

	if (value)
		return;
	decision = palloc(sizeof(Decision));
	*decision = (Decision){.verdict = VERDICT(reason, .particulars = name), .expression = "(all)"};
	log->decisions = lappend(log->decisions, decision);
}

/* A part that is switched off records nothing, which would leave the asker puzzled. */
static void
note_switches(DecisionLog *log)
{
	note_switch(log, REASON_RANGES_SWITCHED_OFF, "enabled", caseopt_enabled);
	note_switch(log, REASON_CASE_SWITCHED_OFF, "enabled", caseopt_enabled);
	note_switch(log, REASON_RANGES_SWITCHED_OFF, "enable_preimage", caseopt_enable_preimage);
	note_switch(log, REASON_ORDER_SWITCHED_OFF, "enable_order", caseopt_enable_order);
	note_switch(log, REASON_ORDER_SWITCHED_OFF, "enable_skip_scan", caseopt_enable_skip_scan);
	note_switch(log, REASON_CASE_SWITCHED_OFF, "enable_case_node", caseopt_enable_case_node);
	note_switch(log, REASON_CASE_SWITCHED_OFF, "enable_case_lookup", caseopt_enable_case_lookup);
}

pg_attribute_hot DecisionLog *
decision_log_open(const char *query_string, Reason aside, RangeTracker tracker)
{
	DecisionListener *listener = NULL;
	MemoryContext caller = CurrentMemoryContext;
	DecisionLog *log;

	if (!dlist_is_empty(&listeners))
	{
		listener = dlist_head_element(DecisionListener, link, &listeners);
		MemoryContextSwitchTo(listener->context);
	}
	else if (!caseopt_log_rewrites && tracker == NULL)
		return NULL;

	log = palloc(sizeof(DecisionLog));
	*log = (DecisionLog){.context = CurrentMemoryContext,
						 .query_string = query_string,
						 .has_text = listener != NULL || caseopt_log_rewrites,
						 .tracker = tracker};
	if (listener != NULL)
	{
		listener->logs = lappend(listener->logs, log);
		note_switches(log);
		note_switch(log, aside, NULL, aside == REASON_NONE || aside == REASON_DISABLED);
	}
	MemoryContextSwitchTo(caller);
	return log;
}

void
decision_log_close(DecisionLog *log)
{
	const char *rewritten = caseopt_observe ? "would be rewritten" : "rewritten";
	ListCell *lc;

	if (log == NULL || !caseopt_log_rewrites)
		return;

	foreach(lc, log->decisions)
	{
		const Decision *decision = lfirst(lc);
		Reason reason = decision->verdict.reason;

		ereport(LOG,
				(errmsg("caseopt: %s %s: %s", reason_kind(reason),
						reason_is_applied(reason) ? rewritten : "left alone", decision->expression),
				 errdetail_internal("%s", verdict_text(&decision->verdict))));
	}
}

static bool
verdicts_are_equal(const Verdict *a, const Verdict *b)
{
	return a->reason == b->reason && a->function == b->function &&
		   (a->particulars == NULL || strcmp(a->particulars, b->particulars) == 0);
}

/* Each partition repeats what the last one said, and each part has its own view of a CASE. */
static void
add_decision(Decision decision)
{
	bool applied = reason_is_applied(decision.verdict.reason);
	MemoryContext caller;
	ListCell *lc;

	if (!decision_log->has_text)
		decision.verdict.particulars = "";

	foreach(lc, decision_log->decisions)
	{
		const Decision *old = lfirst(lc);

		if (strcmp(reason_kind(old->verdict.reason), reason_kind(decision.verdict.reason)) != 0 ||
			strcmp(old->expression, decision.expression) != 0)
			continue;
		if (applied && !reason_is_applied(old->verdict.reason))
			decision_log->decisions = foreach_delete_current(decision_log->decisions, lc);
		else if (applied != reason_is_applied(old->verdict.reason) ||
				 verdicts_are_equal(&old->verdict, &decision.verdict))
			return;
	}

	caller = MemoryContextSwitchTo(decision_log->context);
	decision.expression = pstrdup(decision.expression);
	if (decision.verdict.particulars != NULL)
		decision.verdict.particulars = pstrdup(decision.verdict.particulars);
	decision_log->decisions = lappend(
		decision_log->decisions, memcpy(palloc(sizeof(Decision)), &decision, sizeof(Decision)));
	MemoryContextSwitchTo(caller);
}

void
decision_add_case(PlannedStmt *stmt, Plan *plan, Node *expr, Verdict verdict)
{
	add_decision(
		(Decision){.verdict = verdict, .expression = decision_plan_text(stmt, plan, expr)});
}

typedef struct SubjectSearch
{
	Index relid;
	Oid function;
	const Var *column;
} SubjectSearch;

/* Finds the relation's first column that stands under a call, and the outermost such call. */
static bool
find_subject(Node *node, SubjectSearch *search)
{
	Oid outer = search->function;

	if (node == NULL)
		return false;
	if (IsA(node, Var) && (Index) ((Var *) node)->varno == search->relid)
	{
		search->column = (Var *) node;
		return OidIsValid(search->function);
	}

	if (!OidIsValid(outer) && IsA(node, FuncExpr))
		search->function = ((FuncExpr *) node)->funcid;
	else if (!OidIsValid(outer) && IsA(node, OpExpr) && exprType(node) != BOOLOID)
		search->function = get_opcode(((OpExpr *) node)->opno);
	if (expression_tree_walker(node, find_subject, search))
		return true;
	search->function = outer;
	return false;
}

/* A partition's columns have the names of its parent's, but not always their numbers. */
static void
name_subject(PlannerInfo *root, Index relid, AttrNumber column, Decision *decision)
{
	const RangeTblEntry *rte = planner_rt_fetch(relid, root);
	const AppendRelInfo *link = root->append_rel_array ? root->append_rel_array[relid] : NULL;

	if (link != NULL && OidIsValid(link->parent_reloid) && column > 0)
		name_subject(root, link->parent_relid, link->parent_colnos[column - 1], decision);
	else if (rte->rtekind == RTE_RELATION)
	{
		decision->relation = rte->relid;
		decision->column = column;
	}
}

Decision
decision_prepare(PlannerInfo *root, Index relid, Node *clause)
{
	Decision decision = {.expression = decision_clause_text(root, clause)};
	SubjectSearch search = {.relid = relid};

	find_subject(clause, &search);
	if (search.column != NULL)
		name_subject(root, relid, search.column->varattno, &decision);
	decision.verdict.function = search.function;
	return decision;
}

void
decision_add_prepared(Decision decision, Verdict verdict)
{
	if (!OidIsValid(verdict.function))
		verdict.function = decision.verdict.function;
	decision.verdict = verdict;
	add_decision(decision);
}

void
decision_add_predicate(PlannerInfo *root, Index relid, Node *clause, Verdict verdict)
{
	decision_add_prepared(decision_prepare(root, relid, clause), verdict);
}

void
decision_add_range(PlannerInfo *root, Index relid, Node *clause, Reason reason, Expr *range)
{
	if (decision_log->tracker != NULL)
		decision_log->tracked_ranges =
			decision_log->tracker(decision_log->tracked_ranges, root, relid, range);
	decision_add_predicate(
		root, relid, clause,
		VERDICT(reason, .particulars = decision_clause_text(root, (Node *) range)));
}

void
decisions_revoke(Reason reason)
{
	ListCell *lc;

	decision_log->tracked_ranges = NIL;
	foreach(lc, decision_log->decisions)
	{
		Verdict *verdict = &((Decision *) lfirst(lc))->verdict;

		if (reason_is_applied(verdict->reason))
			*verdict = VERDICT(reason, .function = verdict->function);
	}
}
