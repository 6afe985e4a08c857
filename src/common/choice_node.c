/*
 * choice_node.c
 *		The plan node that takes an index or leaves it, once it knows the bounds.
 *
 *		Custom Scan (RangeChoice)
 *		  ->  Bitmap Heap Scan on events
 *		  ->  Seq Scan on events (never executed)
 *
 * Both children return the same rows.  The node tests a sample of the column's
 * values against the bounds, and reads the first child if few enough pass.
 * range/place/choice_path.c plans it, and a CASE node can read its children.
 */
#include "postgres.h"

#include "commands/explain.h"
#include "executor/executor.h"

#include "common/choice_node.h"
#include "common/compat.h"

typedef struct ChoiceState
{
	CustomScanState css;
	ExprState *bounds;
	PlanState *chosen; /* NULL until the first row of a scan is asked for */
} ChoiceState;

static const CustomScan *
plan_of(const CustomScanState *css)
{
	return (const CustomScan *) css->ss.ps.plan;
}

#define sample_of(css) ((List *) linitial(plan_of(css)->custom_private))
#define most_passing_of(css) intVal(lsecond(plan_of(css)->custom_private))

static void
choice_begin(CustomScanState *css, EState *estate, int eflags)
{
	ListCell *lc;

	((ChoiceState *) css)->bounds = ExecInitQual(plan_of(css)->custom_exprs, &css->ss.ps);
	foreach(lc, plan_of(css)->custom_plans)
		css->custom_ps = lappend(css->custom_ps, ExecInitNode(lfirst(lc), estate, eflags));

	/* The children's own slots are passed on. */
	if (css->ss.ps.ps_ProjInfo == NULL)
		css->ss.ps.resultopsfixed = false;
}

PlanState *
choice_choose(CustomScanState *css)
{
	ChoiceState *state = (ChoiceState *) css;
	ExprContext *econtext = css->ss.ps.ps_ExprContext;
	int passing = 0;
	ListCell *lc;

	foreach(lc, sample_of(css))
	{
		econtext->caseValue_datum = lfirst_node(Const, lc)->constvalue;
		econtext->caseValue_isNull = lfirst_node(Const, lc)->constisnull;
		passing += ExecQualAndReset(state->bounds, econtext);
	}
	return list_nth(css->custom_ps, passing <= most_passing_of(css) ? 0 : 1);
}

static TupleTableSlot *
choice_next(CustomScanState *css)
{
	ChoiceState *state = (ChoiceState *) css;
	TupleTableSlot *row;

	if (state->chosen == NULL)
		state->chosen = choice_choose(css);
	row = ExecProcNode(state->chosen);
	if (TupIsNull(row) || css->ss.ps.ps_ProjInfo == NULL)
		return row;

	/* The projection was compiled for a virtual slot. */
	slot_getallattrs(row);
	ResetExprContext(css->ss.ps.ps_ExprContext);
	css->ss.ps.ps_ExprContext->ecxt_scantuple = row;
	return ExecProject(css->ss.ps.ps_ProjInfo);
}

static void
choice_rescan(CustomScanState *css)
{
	ListCell *lc;

	((ChoiceState *) css)->chosen = NULL;
	foreach(lc, css->custom_ps)
	{
		PlanState *child = lfirst(lc);

		if (css->ss.ps.chgParam != NULL)
			UpdateChangedParamSet(child, css->ss.ps.chgParam);
		if (child->chgParam == NULL)
			ExecReScan(child);
	}
}

static void
choice_end(CustomScanState *css)
{
	ListCell *lc;

	foreach(lc, css->custom_ps)
		ExecEndNode(lfirst(lc));
}

static void
choice_explain(CustomScanState *css, List *ancestors, ExplainState *es)
{
	if (es->costs)
		ExplainPropertyInteger("Index Up To", "%",
							   100 * (most_passing_of(css) + 1) / CHOICE_SAMPLE_SIZE, es);
}

static const CustomExecMethods exec_methods = {.CustomName = "RangeChoice",
											   .BeginCustomScan = choice_begin,
											   .ExecCustomScan = choice_next,
											   .ReScanCustomScan = choice_rescan,
											   .EndCustomScan = choice_end,
											   .ExplainCustomScan = choice_explain};

static Node *
create_state(CustomScan *plan)
{
	ChoiceState *state = (ChoiceState *) newNode(sizeof(ChoiceState), T_CustomScanState);

	state->css.methods = &exec_methods;
	return (Node *) state;
}

const CustomScanMethods choice_methods = {.CustomName = "RangeChoice",
										  .CreateCustomScanState = create_state};
