/*
 * agg_input.c
 *		What one CaseAgg reads, and how.
 *
 * A group key is computed by the Aggregate's child, in its target list.  To
 * get at a CASE there, or at the pages of a Seq Scan, CaseAgg takes that
 * target list over and leaves the child with plain columns.
 */
#include "postgres.h"

#include "jit/jit.h"

#include "case/agg/aggregates.h"
#include "case/engine/compile.h"
#include "case/plan/agg_input.h"
#include "case/target_list.h"

/* Reading pages saves more than it costs to interpret this many expressions, if stock has no JIT.
 */
#define AFFORDABLE_INTERPRETED 2

static bool
projects(const Plan *plan)
{
	return IsA(plan, SeqScan) || IsA(plan, IndexScan) || IsA(plan, IndexOnlyScan) ||
		   IsA(plan, BitmapHeapScan) || IsA(plan, SubqueryScan) || IsA(plan, CteScan) ||
		   IsA(plan, FunctionScan) || IsA(plan, ValuesScan) || IsA(plan, NestLoop) ||
		   IsA(plan, MergeJoin) || IsA(plan, HashJoin) || IsA(plan, Result);
}

/* CaseAgg evaluates keys for every row, and first.  Any other entry must be unable to raise. */
static bool
can_take_target_list(const Aggregation *aggregation, const Plan *child)
{
	ListCell *lc;

	if (!projects(child) || child->initPlan != NIL ||
		expression_obstacle((Node *) child->targetlist) != NULL)
		return false;
	foreach(lc, child->targetlist)
	{
		TargetEntry *entry = lfirst(lc);

		if (!IsA(entry->expr, Var) && !IsA(entry->expr, Const) &&
			!list_member_int(aggregation->keys, entry->resno))
			return false;
	}
	return true;
}

/* Kernels would run on all the rows that the interpreter has yet to filter. */
static bool
should_read_pages(const Place *place, const Plan *child)
{
	Program program = {.use_lookup = caseopt_enable_case_lookup};
	List *columns = NIL;
	List *filter;

	if (!IsA(child, SeqScan) || page_reading_obstacle(place, child) != NULL)
		return false;
	filter = (List *) refer_to_target_list((Node *) child->qual, &columns);
	return program_obstacle(&program, filter_deferred_share(&program, filter)) == NULL;
}

/* Of the expressions that the node evaluates for each row. */
typedef struct Judgement
{
	Program program;
	int count;
	double deferred;
	bool may_raise;
} Judgement;

static void
judge_expression(Judgement *judgement, Expr *expr, Form form)
{
	if (expr == NULL || IsA(expr, Var))
		return;
	judgement->count++;
	judgement->deferred += compile_expression(&judgement->program, expr, form)->deferred_share;
	judgement->may_raise |= expression_may_raise((Node *) expr);
}

static const char *
judge_outputs(const Place *place, AggInput *input)
{
	Judgement judgement = {.program.use_lookup = caseopt_enable_case_lookup};
	Plan *child = input->child;
	ListCell *lc;

	foreach(lc, input->outputs)
	{
		Expr *expr = lfirst_node(TargetEntry, lc)->expr;
		Aggref *aggref = (Aggref *) expr;

		if (!IsA(expr, Aggref))
			judge_expression(&judgement, expr, FORM_DATUM);
		else
		{
			judge_expression(&judgement, aggref->aggfilter, FORM_MASK);
			judge_expression(&judgement, aggregate_argument(aggref), aggregate_kind(aggref)->form);
		}
	}

	if (input->mode == INPUT_PAGES)
		filter_deferred_share(&judgement.program,
							  (List *) refer_to_target_list((Node *) child->qual, &input->columns));
	else if (judgement.may_raise &&
			 plan_may_raise_late(child, input->takes_target_list ? NIL : child->targetlist))
	{
		if (!nodes_are_forced())
			return "both the aggregates and their input could raise errors, whose order a batch "
				   "would change";
		input->mode = INPUT_SINGLE_ROWS;
	}

	if (input->mode == INPUT_PAGES && judgement.deferred <= AFFORDABLE_INTERPRETED &&
		place->statement->stmt->jitFlags == PGJIT_NONE)
		judgement.deferred = 0;
	return program_obstacle(&judgement.program, judgement.deferred / Max(judgement.count, 1));
}

const char *
plan_agg_input(const Place *place, const Aggregation *aggregation, Plan *child, AggInput *input)
{
	bool can_take = can_take_target_list(aggregation, child);

	input->child = child;
	input->mode = can_take && should_read_pages(place, child) ? INPUT_PAGES : INPUT_ROWS;
	input->takes_target_list =
		input->mode == INPUT_PAGES || (can_take && contains_case((Node *) child->targetlist));

	if (input->takes_target_list)
		input->outputs = (List *) refer_to_target_list(
			inline_target_list((Node *) aggregation->outputs, OUTER_VAR, child->targetlist),
			&input->columns);
	else
		input->outputs = copyObject(aggregation->outputs);
	return judge_outputs(place, input);
}
