/*
 * monotonic.c
 *		The preimage of a monotonic function of a discrete type.
 *
 * Solving for the input goes wrong in floating point: floor(4.3 / 0.1) is 42,
 * although 43 * 0.1 is 4.3.  Searching the inputs for the place where the
 * function crosses a cut is exact however it rounds, and takes a few calls
 * when it starts from the solution on paper.
 */
#include "postgres.h"

#include "preimage/rules/monotonic.h"

typedef struct Crossing
{
	const Monotonic *function;
	PreimageCut cut;
} Crossing;

static bool
has_crossed(int64 ordinal, void *arg)
{
	const Crossing *crossing = arg;
	const Monotonic *function = crossing->function;
	bool fails = false;
	Datum output = function->call(function, order_value(function->input, ordinal), &fails);

	return preimage_is_beyond(function->request, output, crossing->cut) != function->falls;
}

/* Finds the first input, up to "high", whose output is across the cut. */
static bool
find_crossing(const Monotonic *function, PreimageCut cut, int64 high, int64 *ordinal)
{
	Crossing crossing = {function, cut};
	double approximation;
	int64 guess;

	*ordinal = function->input->min;
	if (!preimage_has_value(cut))
		return (cut.side == PREIMAGE_FIRST) != function->falls;

	approximation = order_approximate(function->output, cut.value);
	if (function->inverse != NULL)
		approximation = function->inverse(function, approximation);
	guess = order_ordinal_near(function->input, approximation);
	return ordinal_search(function->input->min, high, &guess, has_crossed, &crossing, ordinal);
}

/*
 * Adds the inputs from first to last.  Failures lie at the ends, so it returns
 * whether those pass.
 */
static bool
add_inputs(const Monotonic *function, int64 first, int64 last)
{
	Datum from = order_value(function->input, first);
	Datum to = order_value(function->input, last);
	bool fails = false;

	function->request->add(function->request, preimage_before(from), preimage_after(to));
	function->call(function, from, &fails);
	function->call(function, to, &fails);
	return !fails;
}

PreimageAnswer
monotonic_preimage(PreimageRequest *request, Monotonic function)
{
	bool exact = true;
	int64 high;

	function.request = request;
	function.input = order_of_type(request->input_type);
	function.output = order_of_type(request->output_type);
	high = function.input->max;

	/* NaN sorts last whichever way the function runs. */
	if (function.input->kind == ORDER_FLOAT)
	{
		bool fails = false;

		if (preimage_is_wanted(request,
							   function.call(&function, order_value(function.input, high), &fails)))
			exact = add_inputs(&function, high, high);
		high--;
	}

	for (int i = 0; i < request->noutputs; i++)
	{
		PreimageInterval outputs = request->outputs[i];
		int64 first;
		int64 end;

		if (!find_crossing(&function, function.falls ? outputs.to : outputs.from, high, &first))
			continue;
		if (!find_crossing(&function, function.falls ? outputs.from : outputs.to, high, &end))
			exact &= add_inputs(&function, first, high);
		else if (first < end)
			exact &= add_inputs(&function, first, end - 1);
	}
	return exact ? PREIMAGE_EXACT : PREIMAGE_OUTER;
}

Datum
monotonic_clamp(const Monotonic *self, int64 result, bool *fails)
{
	const ValueOrder *output = self->output;
	int64 infinities = output->kind == ORDER_INTEGER ? 0 : 1;
	int64 clamped = Min(Max(result, output->min + infinities), output->max - infinities);

	if (output->kind == ORDER_INTEGER && clamped != result)
		*fails = true;
	return order_value(output, clamped);
}
