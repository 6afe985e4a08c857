/*
 * bisect.c
 *		The rule for any function that is declared monotonic.
 *
 *		fiscal_year(day) = 2024   gives   day >= '2023-10-01' AND day < '2024-10-01'
 *
 * All that is known of the function is that it never decreases.  So if it
 * gives too little at p, every wanted input is above p, and if it gives too
 * much, every one is below.  Each bound is such a p, at which the function was
 * really called.  A call that raises or returns NULL proves nothing and only
 * steers the search, so no choice of inputs can lose a row.
 *
 * The search works outwards from zero and bisects once it has a value on each
 * side.  It thus meets extreme inputs, where a function is apt to fail or to
 * be slow, only if the answer lies there.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/float.h"
#include "utils/lsyscache.h"

#include "common/compat.h"
#include "common/guarded.h"
#include "preimage/order.h"
#include "preimage/registration/bisect.h"

/* Each interval costs dozens of calls, so more than this many give only their hull. */
#define MAX_BISECTED_INTERVALS 16

/* The way outwards is a ladder of powers of two.  Once a call has worked, it skips rungs. */
#define LADDER_RUNGS 63
#define LADDER_STRIDE 3

/* numeric is searched through the doubles, but for those whose digits would fill a screen. */
#define SMALLEST_NUMERIC 1e-20

typedef struct Sample
{
	int64 ordinal;
	bool answered; /* did the function return a value? */
	Datum input;
	Datum output;
} Sample;

/*
 * One subtransaction serves until a call raises, and the next goes on from
 * here.  A SQL function would otherwise be planned again for each call.
 */
typedef struct Search
{
	PreimageRequest *request;
	const ValueOrder *scale; /* numbers the inputs */
	int64 skipped;			 /* ordinals on either side of zero */

	/* Sorted.  At first, two that are never called mark the ends of the scale. */
	List *samples;

	int nintervals;
	const PreimageInterval *intervals;
	int ncuts; /* found so far, two to an interval */
	PreimageCut cuts[2 * MAX_BISECTED_INTERVALS];
	bool tried_null;
	bool calling; /* is an error the function's own? */
} Search;

/* The function, ready to be called within one subtransaction. */
typedef struct Callee
{
	FmgrInfo flinfo;
	Oid argument_type;
	int16 typlen;
	bool typbyval;
} Callee;

/* A function that plans a filter on itself must not start a search within the search. */
static bool searching = false;

static const ValueOrder *
scale_of(Oid type)
{
	const ValueOrder *order = order_of_type(type);

	if (order != NULL && order->kind == ORDER_NUMERIC)
		return order_of_type(FLOAT8OID);
	return order != NULL && order_is_discrete(order) ? order : NULL;
}

bool
bisect_supports_type(Oid type)
{
	return scale_of(type) != NULL;
}

static int64
ordinal_near(const Search *search, double number)
{
	int64 ordinal = order_ordinal_near(search->scale, number);

	return ordinal - (ordinal > 0 ? search->skipped : 0) + (ordinal < 0 ? search->skipped : 0);
}

static Datum
input_at(const Search *search, int64 ordinal)
{
	Datum value;

	ordinal += (ordinal > 0 ? search->skipped : 0) - (ordinal < 0 ? search->skipped : 0);
	value = order_value(search->scale, ordinal);
	return search->request->input_type == NUMERICOID ? DirectFunctionCall1(float8_numeric, value)
													 : value;
}

static Sample *
sample_at(const Search *search, int position)
{
	return list_nth(search->samples, position);
}

/* The position of the first sample that is not below the ordinal. */
static int
position_of(const Search *search, int64 ordinal)
{
	int position = 0;

	while (position < list_length(search->samples) &&
		   sample_at(search, position)->ordinal < ordinal)
		position++;
	return position;
}

static Sample *
add_sample(Search *search, int64 ordinal)
{
	Sample *sample = palloc0(sizeof(Sample));

	sample->ordinal = ordinal;
	search->samples = list_insert_nth(search->samples, position_of(search, ordinal), sample);
	return sample;
}

/* Returns false for a NULL result. */
static bool
call_function(Search *search, Callee *callee, Datum input, bool isnull, Datum *output)
{
	const PreimageRequest *request = search->request;
	LOCAL_FCINFO(fcinfo, FUNC_MAX_ARGS);

	InitFunctionCallInfoData(*fcinfo, &callee->flinfo, request->nargs, request->collation, NULL,
							 NULL);
	for (int i = 0; i < request->nargs; i++)
		fcinfo->args[i] = (NullableDatum){request->args[i], false};
	fcinfo->args[request->argument] = (NullableDatum){input, isnull};

	/* Nothing was promised about values outside a domain. */
	search->calling = true;
	if (callee->argument_type != request->input_type)
		domain_check(input, isnull, callee->argument_type, NULL, NULL);
	*output = FunctionCallInvoke(fcinfo);
	search->calling = false;

	if (!fcinfo->isnull)
		*output = datumCopy(*output, callee->typbyval, callee->typlen);
	return !fcinfo->isnull;
}

/* Finds the rung nearest to zero that lies between two samples and has not been tried. */
static bool
next_rung(const Search *search, const Sample *low, const Sample *high, int64 *ordinal)
{
	int stride = low->answered || high->answered ? LADDER_STRIDE : 1;

	for (int power = -1; power < LADDER_RUNGS; power += stride)
	{
		for (int sign = 1; sign >= -1; sign -= 2)
		{
			*ordinal = ordinal_near(search, power < 0 ? 0 : ldexp(sign, power));
			if (*ordinal > low->ordinal && *ordinal < high->ordinal &&
				sample_at(search, position_of(search, *ordinal))->ordinal != *ordinal)
				return true;
		}
	}
	return false;
}

/* Finds the middle between the sample at a position and the next, if there is room. */
static bool
next_middle(const Search *search, int position, int64 *ordinal)
{
	int64 low = sample_at(search, position)->ordinal;
	uint64 distance = (uint64) sample_at(search, position + 1)->ordinal - (uint64) low;

	*ordinal = low + (int64) (distance / 2);
	return distance > 1;
}

/*
 * Drops the samples below the last whose output is before the cut: later cuts
 * lie further on.  Returns the position of the first whose output is beyond
 * it, or else of the end of the scale.  Those in between have no output.
 */
static int
bracket(Search *search, PreimageCut cut)
{
	int position = 1;

	while (position < list_length(search->samples) - 1)
	{
		const Sample *sample = sample_at(search, position);

		if (!sample->answered)
			position++;
		else if (preimage_is_beyond(search->request, sample->output, cut))
			break;
		else
		{
			for (; position > 0; position--)
				search->samples = list_delete_first(search->samples);
			position = 1;
		}
	}
	return position;
}

/* The place among the inputs that corresponds to a cut, rounded outwards from its interval. */
static PreimageCut
find_cut(Search *search, Callee *callee, PreimageCut cut, bool upper)
{
	if (!preimage_has_value(cut))
		return cut;

	for (;;)
	{
		int position = bracket(search, cut);
		const Sample *low = sample_at(search, 0);
		const Sample *high = sample_at(search, position);
		int64 ordinal;
		Sample *sample;

		if (!((!(low->answered && high->answered) && next_rung(search, low, high, &ordinal)) ||
			  (low->answered && next_middle(search, 0, &ordinal)) ||
			  (high->answered && next_middle(search, position - 1, &ordinal))))
		{
			if (upper)
				return high->answered ? preimage_before(high->input) : preimage_last();
			return low->answered ? preimage_after(low->input) : preimage_first();
		}

		/* The sample is recorded first, so that it stays unanswered if the call raises. */
		CHECK_FOR_INTERRUPTS();
		sample = add_sample(search, ordinal);
		sample->input = input_at(search, ordinal);
		sample->answered = call_function(search, callee, sample->input, false, &sample->output);
	}
}

static void
continue_search(void *arg)
{
	Search *search = arg;
	PreimageRequest *request = search->request;
	Callee callee;
	Oid *argtypes;
	int nargs;
	Datum output;

	search->calling = false;
	get_typlenbyval(get_func_signature(request->function, &argtypes, &nargs), &callee.typlen,
					&callee.typbyval);
	callee.argument_type = argtypes[request->argument];
	fmgr_info(request->function, &callee.flinfo);

	if (request->null_matches && !search->tried_null)
	{
		search->tried_null = true;
		request->null_matches = false;
		if (call_function(search, &callee, (Datum) 0, true, &output))
			request->null_matches = preimage_is_wanted(request, output);
	}

	for (; search->ncuts < 2 * search->nintervals; search->ncuts++)
	{
		const PreimageInterval *interval = &search->intervals[search->ncuts / 2];
		bool upper = search->ncuts % 2 == 1;

		search->cuts[search->ncuts] =
			find_cut(search, &callee, upper ? interval->to : interval->from, upper);
	}
}

static bool
run_search(Search *search)
{
	volatile GuardedResult result = GUARDED_NOT_RUN;

	searching = true;
	PG_TRY();
	{
		do
			result = guarded_call(continue_search, search);
		while (result == GUARDED_RAISED && search->calling);
	}
	PG_FINALLY();
	{
		searching = false;
	}
	PG_END_TRY();
	return result == GUARDED_RETURNED;
}

Datum
bisect_preimage(PG_FUNCTION_ARGS)
{
	PreimageRequest *request = PG_GETARG_PREIMAGE_REQUEST();
	Search search = {.request = request,
					 .scale = scale_of(request->input_type),
					 .nintervals = request->noutputs,
					 .intervals = request->outputs};
	PreimageInterval hull;
	bool bounded = request->noutputs == 0 || request->wants_order;

	if (searching || search.scale == NULL ||
		function_aclcheck(request->function, GetUserId()) != ACLCHECK_OK)
		PG_RETURN_PREIMAGE(PREIMAGE_DECLINED);

	if (request->noutputs > MAX_BISECTED_INTERVALS)
	{
		hull = (PreimageInterval){request->outputs[0].from,
								  request->outputs[request->noutputs - 1].to};
		search.intervals = &hull;
		search.nintervals = 1;
	}
	if (request->input_type == NUMERICOID)
		search.skipped = order_ordinal_near(search.scale, SMALLEST_NUMERIC);
	add_sample(&search,
			   Max(ordinal_near(&search, -get_float8_infinity()), search.scale->min_valid));
	add_sample(&search, Min(ordinal_near(&search, get_float8_infinity()), search.scale->max_valid));

	if (!run_search(&search))
		PG_RETURN_PREIMAGE(PREIMAGE_DECLINED);

	request->order = PREIMAGE_NEVER_DECREASES;
	for (int i = 0; i < search.ncuts; i += 2)
	{
		request->add(request, search.cuts[i], search.cuts[i + 1]);
		bounded |= preimage_has_value(search.cuts[i]) || preimage_has_value(search.cuts[i + 1]);
	}
	PG_RETURN_PREIMAGE(bounded ? PREIMAGE_OUTER : PREIMAGE_DECLINED);
}
