/*
 * forward_pass.c
 *		Evaluating a CASE over a batch, in one pass with disjoint masks.
 *
 * "remaining" starts as the rows that reach the CASE.  Each WHEN claims the
 * remaining rows for which it is true, so no two arms get the same row.  A
 * THEN runs on its own rows alone, and all of them write into one column.
 * The pass ends as soon as no row remains.
 */
#include "postgres.h"

#include "case/kernels/forward_pass.h"
#include "case/vector/simd.h"

/* Makes "result" the value of these rows. */
static void
merge_result(Step *step, Step *result, const Mask *rows)
{
	Mask valued;

	if (mask_is_empty(rows))
		return;

	Assert(!masks_overlap(rows, &step->deferred) && !masks_overlap(rows, &step->nulls));
	step_run(result, rows);
	step->deferred |= *rows & result->deferred;
	step->nulls |= *rows & result->nulls;
	valued = *rows & ~(result->deferred | result->nulls);
	simd_copy(step->values, step_vector(result), &valued);
}

/* Runs a step on the remaining rows, and gives up on those that it defers. */
static void
run_on_remaining(Step *step, Step *part, Mask *remaining)
{
	step_run(part, remaining);
	step->deferred |= *remaining & part->deferred;
	*remaining &= ~part->deferred;
}

static void
note_arms(Conditional *conditional, int first_arm, const Step *arm_number, const Mask *rows)
{
	if (conditional->arm_of_row == NULL)
		return;

	conditional->claimed |= *rows;
	foreach_row(row, *rows)
	{
		conditional->arm_of_row[row] =
			first_arm + (arm_number != NULL ? (int) vector_at(step_vector(arm_number), row) : 0);
	}
}

static void
forward_pass(Step *step, const Mask *rows)
{
	Conditional *conditional = step->state;
	Mask remaining = *rows;
	int arm = 0;
	ListCell *lc;

	if (conditional->operand != NULL)
		run_on_remaining(step, conditional->operand, &remaining);

	foreach(lc, conditional->branches)
	{
		Branch *branch = lfirst(lc);
		Mask claimed;

		run_on_remaining(step, branch->condition, &remaining);
		claimed = remaining & branch->condition->truth;
		remaining &= ~claimed;

		merge_result(step, branch->result, &claimed);
		note_arms(conditional, arm, branch->arm_number, &claimed);
		arm += branch->narms;

		if (mask_is_empty(&remaining))
		{
			conditional->early_exits++;
			return;
		}
	}

	merge_result(step, conditional->otherwise, &remaining);
	note_arms(conditional, arm, NULL, &remaining);
}

/* Supposes that each arm, and the ELSE, gets as many rows as any other. */
static double
guess_deferred_share(const Conditional *conditional)
{
	double remaining = conditional->operand != NULL ? 1 - conditional->operand->deferred_share : 1;
	double computed = 0;
	int arms_left = conditional->narms + 1;
	ListCell *lc;

	foreach(lc, conditional->branches)
	{
		Branch *branch = lfirst(lc);
		double claimed;

		remaining *= 1 - branch->condition->deferred_share;
		claimed = remaining * branch->narms / arms_left;
		computed += claimed * (1 - branch->result->deferred_share);
		remaining -= claimed;
		arms_left -= branch->narms;
	}
	return 1 - computed - remaining * (1 - conditional->otherwise->deferred_share);
}

Step *
step_conditional(Program *program, Conditional *conditional, Form form, Expr *origin)
{
	StepKey key = {.kernel = forward_pass,
				   .form = form,
				   .calling = CALL_LAZY,
				   .args = palloc((2 * list_length(conditional->branches) + 1) * sizeof(Step *)),
				   .origin = (Node *) origin};
	Step *step;
	ListCell *lc;

	foreach(lc, conditional->branches)
	{
		Branch *branch = lfirst(lc);

		key.args[key.nargs++] = branch->condition;
		key.args[key.nargs++] = branch->result;
		conditional->narms += branch->narms;
		if (branch->arm_number != NULL)
			conditional->narms_looked_up += branch->narms;
	}
	key.args[key.nargs++] = conditional->otherwise;

	step = step_make(program, &key);
	if (step->state == NULL)
	{
		step->state = conditional;
		step->deferred_share = guess_deferred_share(conditional);
		if (program->counts_arms)
			conditional->arm_of_row = palloc(BATCH_ROWS * sizeof(int32));
	}
	return step;
}

/* The state is a mask for each result, empty between calls. */
static void
choose_kernel(Step *step, const Mask *rows)
{
	Vector arm_number = step_arg(step, 0);
	Mask *rows_of_result = step->state;

	foreach_row(row, *rows)
	{
		Assert(vector_at(arm_number, row) >= 0 && vector_at(arm_number, row) < step->key.nargs - 1);
		mask_add(&rows_of_result[vector_at(arm_number, row)], row);
	}
	for (int i = 0; i < step->key.nargs - 1; i++)
	{
		merge_result(step, step->key.args[i + 1], &rows_of_result[i]);
		rows_of_result[i] = NO_ROWS;
	}
}

Step *
step_choose(Step *arm_number, List *results)
{
	StepKey key = {.kernel = choose_kernel,
				   .form = ((Step *) linitial(results))->key.form,
				   .calling = CALL_LAZY,
				   .args = palloc((list_length(results) + 1) * sizeof(Step *))};
	double deferred = 0;
	Step *step;
	ListCell *lc;

	key.args[key.nargs++] = arm_number;
	foreach(lc, results)
	{
		key.args[key.nargs++] = lfirst(lc);
		deferred += ((Step *) lfirst(lc))->deferred_share;
	}

	step = step_make(arm_number->program, &key);
	step->state = palloc0(list_length(results) * sizeof(Mask));
	step->deferred_share = deferred / list_length(results);
	return step;
}

typedef struct Constants
{
	const int64 *values;
	const bool *nulls; /* NULL if there is none */
} Constants;

static void
choose_constant_kernel(Step *step, const Mask *rows)
{
	Constants constants = *(Constants *) step->state;
	Vector arm_number = step_arg(step, 0);
	int64 *values = step->values;

	foreach_row(row, *rows)
	{
		values[row] = constants.values[vector_at(arm_number, row)];
	}
	if (constants.nulls == NULL)
		return;
	foreach_row(row, *rows)
	{
		mask_add_if(&step->nulls, row, constants.nulls[vector_at(arm_number, row)]);
	}
}

Step *
step_choose_constant(Step *arm_number, Form form, const int64 *values, const bool *nulls,
					 Node *origin)
{
	Step *step = step_make(arm_number->program, &(StepKey){.kernel = choose_constant_kernel,
														   .form = form,
														   .calling = CALL_LAZY,
														   STEP_ARGS(arm_number),
														   .origin = origin});
	Constants *constants = palloc(sizeof(Constants));

	*constants = (Constants){values, nulls};
	step->state = constants;
	return step;
}
