/*
 * step.c
 *		Sharing steps, and calling their kernels.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "case/vector/step.h"

static uint32
hash_key(const StepKey *key)
{
	uint32 hash = hash_bytes((const unsigned char *) &key->detail, sizeof(key->detail));

	for (int i = 0; i < key->nargs; i++)
		hash = hash_combine(hash, murmurhash32((uint32) (uintptr_t) key->args[i]));
	return hash;
}

static bool
same_key(const StepKey *a, const StepKey *b)
{
	if (a->kernel != b->kernel || a->form != b->form || a->detail != b->detail ||
		a->nargs != b->nargs)
		return false;
	for (int i = 0; i < a->nargs; i++)
		if (a->args[i] != b->args[i])
			return false;
	return equal(a->origin, b->origin);
}

Step *
step_make(Program *program, const StepKey *key)
{
	List **bucket = &program->buckets[hash_key(key) % STEP_BUCKETS];
	Step *step;
	ListCell *lc;

	foreach(lc, *bucket)
		if (same_key(&((Step *) lfirst(lc))->key, key))
			return lfirst(lc);

	step = palloc0(sizeof(Step) + key->nargs * sizeof(Step *));
	step->key = *key;
	step->key.args = (Step **) (step + 1);
	step->program = program;
	step->scalar = key->calling != CALL_LAZY;
	for (int i = 0; i < key->nargs; i++)
	{
		step->key.args[i] = key->args[i];
		step->scalar &= key->args[i]->scalar;
		step->deferred_share = Max(step->deferred_share, key->args[i]->deferred_share);
	}

	*bucket = lappend(*bucket, step);
	program->steps = lappend(program->steps, step);
	program->too_large |= list_length(program->steps) > MAX_STEPS;
	return step;
}

static void
start_batch(Step *step)
{
	Program *program = step->program;

	step->batch = program->batch;
	step->done = step->deferred = step->nulls = step->truth = NO_ROWS;
	if (step->scalar)
		step->values = &step->scalar_value;
	else if (step->values == NULL && step->key.form != FORM_MASK)
		step->values = MemoryContextAllocZero(program->scan_memory, BATCH_ROWS * sizeof(int64));
}

/* As in the interpreter, every argument is evaluated even if one of them is NULL. */
static void
run_strict(Step *step, Mask *rows)
{
	uint64 batch = step->batch;
	bool complete = true;
	bool all_valued = true;

	for (int i = 0; i < step->key.nargs; i++)
	{
		Step *arg = step->key.args[i];

		step_run(arg, rows);
		complete &= arg->complete_batch >= batch;
		all_valued &= arg->complete_batch >= batch && arg->all_valued;
	}
	if (step->scalar)
		*rows = (Mask){1};
	else if (step->key.calling == CALL_DENSE && complete)
		*rows = step->program->source->live & ~step->done;
	step->done |= *rows;

	if (!all_valued)
	{
		for (int i = 0; i < step->key.nargs; i++)
			step->deferred |= *rows & step->key.args[i]->deferred;
		*rows &= ~step->deferred;
		for (int i = 0; i < step->key.nargs; i++)
			step->nulls |= *rows & step->key.args[i]->nulls;
		*rows &= ~step->nulls;
		if (mask_is_empty(rows))
			return;
	}
	if (unlikely(program_batch_is_full(step->program)))
		step->deferred |= *rows;
	else
		step->key.kernel(step, rows);
}

static inline void
spread_first_row(Mask *mask)
{
	memset(mask, mask_has(mask, 0) ? 0xFF : 0, sizeof(Mask));
}

#ifdef USE_ASSERT_CHECKING
static bool
has_one_outcome(const Step *step, const Mask *rows)
{
	Mask twice = (step->deferred & step->nulls) | (step->truth & (step->deferred | step->nulls));

	return !masks_overlap(&twice, rows);
}
#endif

void
step_compute(Step *step, const Mask *rows)
{
	Mask wanted;

	Assert(mask_is_within(rows, &step->program->source->live));
	if (step->batch != step->program->batch)
		start_batch(step);
	wanted = *rows & ~step->done;
	if (mask_is_empty(&wanted))
		return;

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	if (step->key.calling == CALL_LAZY)
	{
		step->done |= wanted;
		step->key.kernel(step, &wanted);
	}
	else
		run_strict(step, &wanted);

	if (step->scalar)
	{
		spread_first_row(&step->deferred);
		spread_first_row(&step->nulls);
		spread_first_row(&step->truth);
	}
	Assert(has_one_outcome(step, rows));

	if (!step->scalar)
	{
		wanted = step->program->source->live & ~step->done;
		if (!mask_is_empty(&wanted))
			return;
	}
	wanted = step->deferred | step->nulls;
	step->all_valued = mask_is_empty(&wanted);
	step->complete_batch = step->batch;
}

void
program_start_batch(Program *program)
{
	MemoryContextReset(program->batch_memory);
	program->batch++;
	program->nboxes = program->boxes_allocated = 0;
}

void
program_end_scan(Program *program)
{
	ListCell *lc;

	foreach(lc, program->steps)
	{
		Step *step = lfirst(lc);

		step->values = NULL;
		step->scan_state = NULL;
	}
	program->source = NULL;
	program_start_batch(program);
	MemoryContextReset(program->scan_memory);
}

void
program_clear(Program *program)
{
	program->steps = program->cases = program->invariants = NIL;
	memset(program->buckets, 0, sizeof(program->buckets));
	MemoryContextReset(program->memory);
}
