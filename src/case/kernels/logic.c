/*
 * logic.c
 *		Kernels for AND, OR, NOT and the IS tests, which work on masks alone.
 */
#include "postgres.h"

#include "case/kernels/kernels.h"

#define JUNCTION_OR 0x01
#define JUNCTION_SHORT_CIRCUIT 0x02

/*
 * One false argument decides an AND, and one true argument an OR.  A NULL
 * decides nothing, so the arguments after it are evaluated.
 */
static void
junction_kernel(Step *step, const Mask *rows)
{
	bool is_or = step->key.detail & JUNCTION_OR;
	Mask open = *rows;
	Mask decided = NO_ROWS;
	Mask deferred = NO_ROWS;
	Mask nulls = NO_ROWS;

	for (int i = 0; i < step->key.nargs; i++)
	{
		Step *arg = step->key.args[i];

		step_run(arg, &open);
		deferred |= open & arg->deferred;
		nulls |= open & arg->nulls;
		decided |= open & (is_or ? arg->truth : ~(arg->truth | arg->nulls | arg->deferred));
		open &= ~deferred;
		if (step->key.detail & JUNCTION_SHORT_CIRCUIT)
			open &= ~decided;
	}

	step->deferred |= deferred;
	step->nulls |= nulls & ~decided & ~deferred;
	step->truth |= (is_or ? decided : *rows & ~decided & ~nulls) & ~deferred;
}

Step *
step_junction(Program *program, BoolExprType type, bool short_circuit, List *args)
{
	StepKey key = {.kernel = junction_kernel,
				   .form = FORM_MASK,
				   .calling = CALL_LAZY,
				   .args = palloc(list_length(args) * sizeof(Step *)),
				   .detail = (type == OR_EXPR ? JUNCTION_OR : 0) |
							 (short_circuit ? JUNCTION_SHORT_CIRCUIT : 0)};
	ListCell *lc;

	foreach(lc, args)
		key.args[key.nargs++] = lfirst(lc);
	return step_make(program, &key);
}

static void
not_kernel(Step *step, const Mask *rows)
{
	step->truth |= *rows & ~step->key.args[0]->truth;
}

Step *
step_not(Step *arg)
{
	return step_make(arg->program,
					 &(StepKey){.kernel = not_kernel, .form = FORM_MASK, STEP_ARGS(arg)});
}

static void
test_kernel(Step *step, const Mask *rows)
{
	Step *arg = step->key.args[0];
	Mask found = NO_ROWS;

	step_run(arg, rows);
	if (step->key.detail & OUTCOME_TRUE)
		found |= arg->truth;
	if (step->key.detail & OUTCOME_FALSE)
		found |= ~(arg->truth | arg->nulls);
	if (step->key.detail & OUTCOME_NULL)
		found |= arg->nulls;

	step->deferred |= *rows & arg->deferred;
	step->truth |= *rows & found & ~arg->deferred;
}

Step *
step_test(Step *arg, int outcomes)
{
	return step_make(arg->program, &(StepKey){.kernel = test_kernel,
											  .form = FORM_MASK,
											  .calling = CALL_LAZY,
											  STEP_ARGS(arg),
											  .detail = outcomes});
}

static void
distinct_kernel(Step *step, const Mask *rows)
{
	Step *equal = step->key.args[0];
	Step *left = step->key.args[1];
	Step *right = step->key.args[2];

	for (int i = 0; i < step->key.nargs; i++)
		step_run(step->key.args[i], rows);
	step->deferred |= *rows & equal->deferred;
	step->truth |= *rows & ~(equal->deferred | equal->truth | (left->nulls & right->nulls));
}

Step *
step_distinct(Step *equal, Step *left, Step *right)
{
	return step_make(equal->program, &(StepKey){.kernel = distinct_kernel,
												.form = FORM_MASK,
												.calling = CALL_LAZY,
												STEP_ARGS(equal, left, right)});
}

static void
mask_to_datum_kernel(Step *step, const Mask *rows)
{
	const Mask *truth = &step->key.args[0]->truth;
	int64 *values = step->values;

	foreach_row(row, *rows)
	{
		values[row] = mask_has(truth, row);
	}
}

Step *
step_mask_to_datum(Step *arg)
{
	return step_make(arg->program, &(StepKey){.kernel = mask_to_datum_kernel, STEP_ARGS(arg)});
}
