/*
 * judge_agg_input.c
 *		What a CaseAgg would read, and how.
 *
 * A group key is computed by the Aggregate's child, in its target list.  To
 * compute it by the batch, or to get at the pages of a Seq Scan, CaseAgg takes that
 * target list over and leaves the child with plain columns.
 *
 * Below an Append the same is done to each child, provided that they all compute
 * the same from their columns.  So one program serves any number of partitions.
 */
#include "postgres.h"

#include <math.h>

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/memutils.h"

#include "case/agg/aggregates.h"
#include "case/compile/compile.h"
#include "case/exec/target_list.h"
#include "case/plan/judge_agg.h"
#include "case/plan/judge_join.h"
#include "common/expr_build.h"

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

	/* A parameter must stay at or below the node that computes it, which may be an Append. */
	if (!projects(child) || child->initPlan != NIL || aggregation->child->initPlan != NIL ||
		expression_obstacle((Node *) child->targetlist) != REASON_NONE)
		return false;
	foreach(lc, child->targetlist)
	{
		TargetEntry *entry = lfirst(lc);
		int position = output_position(aggregation, entry->resno);

		if ((position == 0 || position > list_length(aggregation->operators)) &&
			expression_may_fail((Node *) entry->expr))
			return false;
	}
	return true;
}

/*
 * If the input's expressions over its columns are the model, adds the columns
 * that they need.  There may be thousands of inputs, so it keeps nothing else.
 */
static bool
adopt_model(AggInput *input, Node *expressions, List *model)
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "caseopt input", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	List *columns = list_copy(input->columns);
	bool same = equal(refer_to_target_list(expressions, &columns), model);
	ListCell *lc;

	MemoryContextSwitchTo(caller);
	if (same)
	{
		for_each_from(lc, columns, list_length(input->columns))
			lfirst(lc) = flatCopyTargetEntry(lfirst(lc));
		input->columns = list_copy(columns);
	}
	MemoryContextDelete(scratch);
	return same;
}

/*
 * Lists the columns of each input, and returns the entries "used" of the
 * child's target list over them.  Returns false if the inputs disagree.
 */
static bool
find_common_entries(const Aggregation *aggregation, List *inputs, List *used, List **entries)
{
	ListCell *lc;

	foreach(lc, inputs)
	{
		AggInput *input = lfirst(lc);
		Node *own;

		if (!can_take_target_list(aggregation, input->plan))
			return false;
		own = inline_target_list((Node *) used, OUTER_VAR, input->plan->targetlist);
		if (foreach_current_index(lc) == 0)
			*entries = (List *) refer_to_target_list(own, &input->columns);
		else if (!adopt_model(input, own, *entries))
			return false;
	}
	return true;
}

/* Does it return each of some columns once, and nothing else? */
static bool
returns_plain_columns(const Plan *plan)
{
	List *columns = NIL;
	List *entries = (List *) refer_to_target_list((Node *) plan->targetlist, &columns);

	return plan->initPlan == NIL && is_pass_through(entries, columns);
}

static ScanFlows
flows_of(const Place *place, Plan *plan)
{
	ScanFlows flows = {row_flow(plan), row_flow(plan)};

	if (IsA(plan, SeqScan))
		return scan_flows(place, plan);
	flows.read.rows = fmax(rows_probing(place, plan), flows.read.rows);
	return flows;
}

ScanFlows
input_flows(const Place *place, Plan *child)
{
	List *inputs = inputs_of(child);
	ScanFlows sum = {0};
	ListCell *lc;

	foreach(lc, inputs)
	{
		ScanFlows flows = flows_of(place, lfirst(lc));

		flow_add(&sum.read, flows.read);
		flow_add(&sum.kept, flows.kept);
	}
	return sum;
}

/* Of the node as it would read its inputs. */
typedef struct Judgement
{
	List *filter;	 /* of the paged inputs */
	ScanFlows paged; /* their rows */
	Flow collected;	 /* those of the others */
	int ncolumns;	 /* that any of them gives to the node */

	double deferred; /* the shares of all operands, added up */
	bool may_fail;
	bool has_transitions;
} Judgement;

/* Pages the costliest of these scans, and those with the same filter. */
static void
choose_paged(const Place *place, AggReading *reading, List *scans, Judgement *judgement)
{
	AggInput *costliest = linitial(scans);
	ScanFlows flows;
	List *columns;
	List *filter;
	ListCell *lc;

	foreach(lc, scans)
		if (((AggInput *) lfirst(lc))->plan->total_cost > costliest->plan->total_cost)
			costliest = lfirst(lc);
	columns = list_copy(costliest->columns);
	filter = (List *) refer_to_target_list((Node *) costliest->plan->qual, &columns);
	flows = scan_flows(place, costliest->plan);

	/* Kernels would run on all the rows that the interpreter has yet to filter. */
	if (!gain_is_enough(pages_gain(flows.read) - rows_gain(flows.kept, reading->ncolumns) +
						filter_gain(trial_program(place, reading->options.immutable_only), filter,
									flows, list_length(columns))))
		return;

	judgement->filter = filter;
	judgement->ncolumns = list_length(columns);
	foreach(lc, scans)
	{
		AggInput *input = lfirst(lc);

		if (!adopt_model(input, (Node *) input->plan->qual, filter))
			continue;
		input->paged = true;
		reading->options.paged = lappend_int(reading->options.paged, input->plan->plan_node_id);
	}
}

static void
add_up_flows(const Place *place, const AggReading *reading, Judgement *judgement)
{
	ListCell *lc;

	foreach(lc, reading->inputs)
	{
		AggInput *input = lfirst(lc);

		if (input->paged)
		{
			ScanFlows flows = scan_flows(place, input->plan);

			flow_add(&judgement->paged.read, flows.read);
			flow_add(&judgement->paged.kept, flows.kept);
		}
		else
			flow_add(&judgement->collected, row_flow(input->plan));
	}
}

static double
operand_gain(Judgement *judgement, Program *program, Expr *expr, Form form, Flow flow)
{
	double share = 0;

	if (expr == NULL)
		return 0;
	if (program != NULL)
	{
		share = compile_expression(program, expr, form)->deferred_share;
		judgement->deferred += share;
		judgement->may_fail |= expression_may_fail((Node *) expr);
	}
	return expression_gain((Node *) expr, flow, share);
}

/* From reading and computing.  Without a program, it supposes that nothing is deferred. */
static double
reading_gain(const AggReading *reading, Judgement *judgement, Program *program)
{
	Flow flow = judgement->collected;
	double gain = setup_gain((Node *) list_make2(reading->outputs, judgement->filter)) +
				  pages_gain(judgement->paged.read) + rows_gain(flow, reading->ncolumns) +
				  filter_gain(program, judgement->filter, judgement->paged, judgement->ncolumns);
	int naggregates = 0;
	ListCell *lc;
	ListCell *argument;

	flow_add(&flow, judgement->paged.kept);
	foreach(lc, reading->outputs)
	{
		Expr *expr = lfirst_node(TargetEntry, lc)->expr;
		Aggref *aggref = (Aggref *) expr;

		if (!IsA(expr, Aggref))
		{
			gain += operand_gain(judgement, program, expr, FORM_DATUM, flow);
			continue;
		}
		naggregates++;
		judgement->has_transitions |= !aggregate_has_kernel(aggref);
		gain += operand_gain(judgement, program, aggref->aggfilter, FORM_MASK, flow);
		foreach(argument, aggref->args)
			gain += operand_gain(judgement, program, lfirst_node(TargetEntry, argument)->expr,
								 aggregate_form(aggref), flow);
	}

	if (judgement->has_transitions)
		gain += in_turn_gain(flow, judgement->deferred, naggregates);
	return gain + interpreter_gain(flow, judgement->deferred, judgement->ncolumns);
}

/* To fill a batch, the node has an input produce rows before it looks at the first of them. */
static Reason
read_ahead_obstacle(const AggReading *reading, const Judgement *judgement)
{
	/* The first use of a parameter may run a subquery. */
	bool meets_settings =
		reading->options.immutable_only && (judgement->deferred > 0 || judgement->has_transitions ||
											uses_executor_param((Node *) reading->outputs, NULL));
	ListCell *lc;

	foreach(lc, reading->inputs)
	{
		AggInput *input = lfirst(lc);

		if (input->paged)
			continue;
		if (meets_settings)
			return REASON_SETTING_BETWEEN_ROWS;
		if ((judgement->may_fail || judgement->has_transitions) &&
			plan_may_fail_late(input->plan,
							   reading->takes_target_list ? NIL : input->plan->targetlist))
			return REASON_ORDER_OF_ERRORS;
	}
	return REASON_NONE;
}

/* Compiling takes time too, so it comes only if the node could pay at best. */
static Reason
judge_outputs(const Place *place, AggReading *reading, Judgement *judgement, double gain)
{
	Program *program;
	Reason obstacle;

	add_up_flows(place, reading, judgement);
	if (!gain_is_enough(gain + reading_gain(reading, judgement, NULL)))
		return REASON_NODE_WOULD_NOT_PAY;

	program = trial_program(place, reading->options.immutable_only);
	gain += reading_gain(reading, judgement, program);
	if ((obstacle = read_ahead_obstacle(reading, judgement)) != REASON_NONE)
	{
		if (!nodes_are_forced())
			return obstacle;
		reading->options.single_rows = true;
	}
	return program_obstacle(program, gain);
}

typedef struct UseCount
{
	AttrNumber column;
	int uses;
} UseCount;

static bool
is_used_twice(Node *node, void *context)
{
	UseCount *count = context;

	if (node != NULL && IsA(node, Var))
		return ((Var *) node)->varattno == count->column && ++count->uses > 1;
	return expression_tree_walker(node, is_used_twice, context);
}

/* Steps are shared, but the interpreter would evaluate an entry again for each use. */
static bool
would_interpret_twice(const Place *place, const AggReading *reading, Node *outputs, List *entries)
{
	ListCell *lc;

	foreach(lc, entries)
	{
		TargetEntry *entry = lfirst(lc);

		if (!IsA(entry->expr, Var) && is_used_twice(outputs, &(UseCount){.column = entry->resno}) &&
			compile_expression(trial_program(place, reading->options.immutable_only), entry->expr,
							   FORM_DATUM)
					->deferred_share > 0)
			return true;
	}
	return false;
}

static Reason
try_reading(const Place *place, const Aggregation *aggregation, double gain, bool may_take,
			AggReading *reading)
{
	List *used = NIL;
	Node *outputs = refer_to_target_list((Node *) aggregation->outputs, &used);
	List *inputs = inputs_of(aggregation->child);
	List *entries = NIL;
	List *scans = NIL;
	Judgement judgement = {0};
	ListCell *lc;

	*reading = (AggReading){.options = {.use_lookup = caseopt_enable_case_lookup,
										.immutable_only = changes_settings(place),
										.key_operators = aggregation->operators,
										.key_collations = aggregation->collations}};
	foreach(lc, inputs)
	{
		AggInput *input = palloc0(sizeof(AggInput));

		input->plan = lfirst(lc);
		reading->inputs = lappend(reading->inputs, input);
		gain += batch_join_gain(place, input->plan);
	}

	may_take = may_take && find_common_entries(aggregation, reading->inputs, used, &entries) &&
			   !would_interpret_twice(place, reading, outputs, entries);
	reading->ncolumns =
		list_length(may_take ? ((AggInput *) linitial(reading->inputs))->columns : used);
	judgement.ncolumns = reading->ncolumns;
	foreach(lc, reading->inputs)
	{
		AggInput *input = lfirst(lc);

		if (!may_take)
			input->columns = input->plan->targetlist;
		if (IsA(input->plan, SeqScan) && page_reading_obstacle(place, input->plan) == REASON_NONE &&
			(may_take || returns_plain_columns(input->plan)))
			scans = lappend(scans, input);
	}
	if (scans != NIL)
		choose_paged(place, reading, scans, &judgement);

	reading->takes_target_list =
		may_take && (reading->options.paged != NIL || computes_anything(entries));
	reading->outputs = reading->takes_target_list
						   ? (List *) inline_target_list(outputs, OUTER_VAR, entries)
						   : aggregation->outputs;
	return judge_outputs(place, reading, &judgement, gain);
}

Reason
judge_reading(const Place *place, const Aggregation *aggregation, double gain, AggReading *reading)
{
	Reason obstacle = try_reading(place, aggregation, gain, true, reading);

	/* The keys may be what stands in the way, and the child can go on computing them. */
	if (obstacle != REASON_NONE && reading->takes_target_list &&
		computes_anything(((AggInput *) linitial(reading->inputs))->plan->targetlist) &&
		try_reading(place, aggregation, gain, false, reading) == REASON_NONE)
		return REASON_NONE;
	return obstacle;
}
