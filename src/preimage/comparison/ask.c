/*
 * ask.c
 *		Carries a set through a chain of calls, by asking each one's rule.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"

#include "preimage/comparison/call_chain.h"
#include "preimage/spans.h"

/* A request, and what its callbacks need. */
typedef struct Question
{
	PreimageRequest request;
	const Link *link;
	IntervalSet *inputs;
} Question;

static void
question_add(PreimageRequest *request, PreimageCut from, PreimageCut to)
{
	set_add(((Question *) request)->inputs, from, to);
}

static int
question_compare_inputs(PreimageRequest *request, Datum a, Datum b)
{
	return order_compare(((Question *) request)->link->input, a, b);
}

static int
question_compare_outputs(PreimageRequest *request, Datum a, Datum b)
{
	return order_compare(((Question *) request)->link->output, a, b);
}

typedef struct InputSearch
{
	Question *question;
	PreimageTest test;
	void *arg;
} InputSearch;

/* An ordinal that no valid date or timestamp has stands for the infinity beyond it. */
static bool
input_passes(int64 ordinal, void *arg)
{
	InputSearch *search = arg;
	const ValueOrder *order = search->question->link->input;

	if (ordinal < order->min_valid)
		ordinal = order->min;
	else if (ordinal > order->max_valid)
		ordinal = order->max;
	return search->test(&search->question->request, order_value(order, ordinal), search->arg);
}

static bool
question_search(PreimageRequest *request, PreimageTest test, void *arg, PreimageCut *cut)
{
	InputSearch search = {(Question *) request, test, arg};
	const ValueOrder *order = search.question->link->input;
	int64 first;

	if (!order_is_discrete(order))
		return false;
	if (ordinal_search(order->min, order->max, NULL, input_passes, &search, &first))
		*cut = order_canonical_cut(order, preimage_before(order_value(order, first)));
	else
		*cut = preimage_last();
	return true;
}

/* Reads the values that the call's other arguments hold now.  False if one is NULL. */
static bool
read_arguments(const Link *link, PreimageRequest *request)
{
	int nargs = Max(list_length(link->args), 1);
	Datum *args = palloc0(nargs * sizeof(Datum));
	Oid *argtypes = palloc(nargs * sizeof(Oid));

	for (int i = 0; i < nargs; i++)
	{
		const Const *arg;

		argtypes[i] = link->input->type;
		if (i == link->argument)
			continue;
		arg = list_nth_node(Const, link->args, i);
		if (arg->constisnull)
			return false;
		args[i] = arg->constvalue;
		argtypes[i] =
			arg->consttype < FirstGenbkiObjectId ? arg->consttype : getBaseType(arg->consttype);
	}
	request->nargs = nargs;
	request->args = args;
	request->argtypes = argtypes;
	return true;
}

static Question
make_question(const Link *link, const IntervalSet *outputs, const IntervalSet *known)
{
	static const PreimageInterval everything = {{0, PREIMAGE_FIRST}, {0, PREIMAGE_LAST}};

	return (Question){
		.request.function = link->rule.function,
		.request.collation = link->collation,
		.request.argument = link->argument,
		.request.input_type = link->input->type,
		.request.output_type = link->output->type,
		.request.noutputs = outputs->count,
		.request.outputs = outputs->intervals,
		.request.nknown = known != NULL ? known->count : 1,
		.request.known = known != NULL ? known->intervals : &everything,
		.request.null_matches = (link->rule.flags & RULE_NOT_STRICT) != 0,
		.request.add = question_add,
		.request.compare_inputs = question_compare_inputs,
		.request.compare_outputs = question_compare_outputs,
		.request.search = question_search,
		.link = link,
	};
}

PreimageOrder
ask_order(const Link *link, OrderNotes *notes, bool *keeps_null)
{
	IntervalSet *outputs = set_empty(link->output);
	Question question;
	int32 answer;

	/* If NULL gives none of all the values, it gives NULL. */
	if (link->rule.flags & RULE_NOT_STRICT)
		outputs = set_between(link->output, preimage_first(), preimage_last());
	question = make_question(link, outputs, NULL);
	question.inputs = set_empty(link->input);
	question.request.wants_order = true;
	question.request.notes = notes;
	if (!read_arguments(link, &question.request))
		return PREIMAGE_UNORDERED;

	answer = DatumGetInt32(DirectFunctionCall1(link->rule.support, PointerGetDatum(&question)));
	*keeps_null = !question.request.null_matches;
	return answer == PREIMAGE_EXACT || answer == PREIMAGE_OUTER ? question.request.order
																: PREIMAGE_UNORDERED;
}

/* The inputs of one call that give these outputs, or NULL. */
static IntervalSet *
ask_rule(const Link *link, const IntervalSet *outputs, const IntervalSet *known, bool *exact)
{
	Question question = make_question(link, outputs, known);
	int32 answer;

	/* No rule says which inputs give NULL, but they are among those that give no other value. */
	if (outputs->has_null && (link->rule.flags & RULE_GIVES_NULL))
	{
		bool rest_is_exact = true;
		IntervalSet *rest = ask_rule(link, set_complement(outputs), known, &rest_is_exact);

		return rest != NULL && rest_is_exact ? set_complement(rest) : NULL;
	}

	question.inputs = set_empty(link->input);
	if (!read_arguments(link, &question.request))
	{
		if (link->rule.flags & RULE_NOT_STRICT)
			return NULL;
		return outputs->has_null ? set_complement(question.inputs) : question.inputs;
	}

	answer = DatumGetInt32(DirectFunctionCall1(link->rule.support, PointerGetDatum(&question)));
	if (answer != PREIMAGE_EXACT && answer != PREIMAGE_OUTER)
		return NULL;
	question.inputs->has_null = outputs->has_null || question.request.null_matches;
	if (answer == PREIMAGE_OUTER || question.request.null_matches)
		*exact = false;
	set_normalize(question.inputs);
	return question.inputs;
}

/*
 * What is known of the column has to be carried up through the inner calls to
 * a rule that wants it, but rules only work downwards.  So this searches for
 * the days beyond which the inner calls' preimage misses the known set.
 */
typedef struct WindowSearch
{
	const List *inner_calls;
	const ValueOrder *order; /* of their result */
	const IntervalSet *known;
	bool upper;
} WindowSearch;

/* Can a known row lie before this day?  Or, for the upper end: do all of them? */
static bool
window_is_passed(int64 day, void *arg)
{
	WindowSearch *search = arg;
	PreimageCut cut = cut_before_day(search->order, day);
	IntervalSet *side = search->upper ? set_between(search->order, cut, preimage_last())
									  : set_between(search->order, preimage_first(), cut);
	bool exact = true;
	Oid declined;
	IntervalSet *rows = ask_rules(search->inner_calls, side, NULL, &exact, &declined);
	bool reached = rows == NULL || !set_is_empty(set_intersect(rows, search->known));

	return reached != search->upper;
}

/* Inner calls seldom move a date far, so a search starts at the column's own. */
static int64
day_near(const ValueOrder *order, PreimageCut cut)
{
	if (order->kind == ORDER_DATE)
		return order_ordinal(order, cut.value);
	return order->kind == ORDER_TIMESTAMP ? time_day(order_ordinal(order, cut.value)) : 0;
}

/* A set that holds the result of the inner calls for every known row, or NULL. */
static const IntervalSet *
known_after(const List *inner_calls, const ValueOrder *order, const IntervalSet *known)
{
	WindowSearch lower = {inner_calls, order, known, false};
	WindowSearch upper = {inner_calls, order, known, true};
	int64 low = time_day(MIN_TIMESTAMP);
	int64 high = time_day(END_TIMESTAMP);
	int64 first;
	int64 end;

	if (inner_calls == NIL)
		return known;
	if (!order_is_time(order) || known->count == 0 ||
		!preimage_has_value(known->intervals[0].from) ||
		!preimage_has_value(known->intervals[known->count - 1].to))
		return NULL;

	first = day_near(known->order, known->intervals[0].from);
	end = day_near(known->order, known->intervals[known->count - 1].to);
	if (!ordinal_search(low, high, &first, window_is_passed, &lower, &first) || first == low ||
		!ordinal_search(low, high, &end, window_is_passed, &upper, &end))
		return NULL;
	return set_between(order, cut_before_day(order, first - 1), cut_before_day(order, end));
}

IntervalSet *
ask_rules(const List *calls, IntervalSet *outputs, const IntervalSet *known, bool *exact,
		  Oid *declined)
{
	IntervalSet *set = outputs;
	int limit = Max(MAX_INTERVALS, outputs->count);
	ListCell *cell;

	foreach(cell, calls)
	{
		const Link *link = lfirst(cell);
		IntervalSet *inputs = ask_rule(link, set, NULL, exact);

		CHECK_FOR_INTERRUPTS();
		if (inputs == NULL && known != NULL && (link->rule.flags & RULE_READS_KNOWN))
		{
			List *inner_calls = list_copy_tail(calls, foreach_current_index(cell) + 1);
			const IntervalSet *limit = known_after(inner_calls, link->input, known);

			if (limit != NULL)
				inputs = ask_rule(link, set, limit, exact);
		}
		if (inputs == NULL)
		{
			*declined = link->rule.function;
			return NULL;
		}

		/* Each call may split every interval, which must not compound. */
		if (inputs->count > limit)
		{
			set_coarsen(inputs, limit);
			*exact = false;
		}
		set = inputs;
	}
	return set;
}
