/*
 * step.h
 *		Expressions compiled into steps, each of which runs a kernel over a batch.
 *
 * A kernel never raises and has no side effect.  Where it cannot give the
 * value that PostgreSQL would, it "defers" the row: whatever uses the step
 * defers that row too, and in the end the node has the interpreter evaluate
 * the row in its turn.  An expression without a kernel is a step that defers
 * every row that reaches it.
 *
 * Equal steps are one step, which remembers the rows that it has done in the
 * current batch.  So what several expressions share is computed once.
 */
#ifndef CASEOPT_CASE_STEP_H
#define CASEOPT_CASE_STEP_H

#include "case/batch/source.h"

/* A program that needs more steps is not used.  Each may take a word per row of a batch. */
#define MAX_STEPS 4096

#define STEP_BUCKETS 256

typedef struct Step Step;
typedef struct Program Program;

/* How a step holds its result. */
typedef enum Form
{
	FORM_DATUM,	  /* in values[], as word_from_datum() gives it */
	FORM_DECIMAL, /* in values[], a numeric as decimal.h describes */
	FORM_MASK	  /* in "truth", a boolean */
} Form;

/* Which rows a kernel gets. */
typedef enum Calling
{
	CALL_STRICT, /* the wanted rows for which each argument has a value */
	CALL_DENSE,	 /* likewise, but all of them if the arguments are complete: it costs the same */
	CALL_LAZY	 /* the wanted rows; the kernel runs its arguments itself */
} Calling;

/* Sets the result of these rows, whose bits in the step's masks are clear. */
typedef void (*Kernel)(Step *step, const Mask *rows);

/* Steps that agree in all of this are the same. */
typedef struct StepKey
{
	Kernel kernel;
	Form form;
	Calling calling;
	int nargs;
	Step **args;
	int64 detail; /* for the kernel */
	Node *origin; /* the expression, if the rest does not say it all */
} StepKey;

/* For the initializer of a StepKey or a Call. */
#define STEP_ARGS(...) .args = (Step *[]){__VA_ARGS__}, .nargs = lengthof(((Step *[]){__VA_ARGS__}))

struct Step
{
	StepKey key;
	Program *program;
	void *state;		   /* for the kernel */
	double deferred_share; /* a guess at the part of the rows that it defers */

	/* A scalar has the same result in every row, which its kernel computes as row 0. */
	bool scalar;
	int64 scalar_value;

	/* For the rows that are done.  No row is in more than one of the last three. */
	uint64 batch;
	uint64 complete_batch; /* the last in which all live rows are done */
	bool all_valued;	   /* in that one, none was NULL or deferred */
	int64 *values;
	Mask done;
	Mask deferred;
	Mask nulls;
	Mask truth;
};

struct Program
{
	bool use_lookup;
	bool too_large; /* it reached MAX_STEPS */
	List *steps;
	List *buckets[STEP_BUCKETS];
	List *cases;	  /* the steps of its CASEs and COALESCEs, in the order of the query */
	List *invariants; /* the steps of its parameters and the like */

	/* A program that is compiled only to be judged has none of the following. */
	PlanState *parent;
	bool counts_arms;
	MemoryContext scan_memory;	/* reset when the scan ends */
	MemoryContext batch_memory; /* reset with each batch, and current while kernels run */
	Source *source;
	Column **columns; /* the source's, by their index */
	uint64 batch;

	/* The numerics of this batch that are too large for a word. */
	Datum *boxes;
	int nboxes;
	int boxes_allocated;
};

/* Reads a step's values, scalar or not: vector_at(step_vector(step), row). */
typedef struct Vector
{
	const int64 *values;
	size_t row_mask;
} Vector;

static inline Vector
vector_of(const int64 *values)
{
	return (Vector){values, BATCH_ROWS - 1};
}

static inline Vector
scalar_of(const int64 *value)
{
	return (Vector){value, 0};
}

static inline Vector
step_vector(const Step *step)
{
	return step->scalar ? scalar_of(&step->scalar_value) : vector_of(step->values);
}

static inline int64
vector_at(Vector vector, size_t row)
{
	return vector.values[row & vector.row_mask];
}

static inline Vector
step_arg(const Step *step, int arg)
{
	return step_vector(step->key.args[arg]);
}

/* The constant that a step stands for, if it is one and is not NULL. */
static inline const Const *
step_constant(const Step *step)
{
	const Const *constant = (const Const *) step->key.origin;

	return constant != NULL && IsA(constant, Const) && !constant->constisnull ? constant : NULL;
}

/* Finds or adds the step.  A new one's state is NULL. */
extern Step *step_make(Program *program, const StepKey *key);

extern void step_compute(Step *step, const Mask *rows);

/* Makes the step's result valid for these rows, which must be live. */
static inline void
step_run(Step *step, const Mask *rows)
{
	if (step->complete_batch < step->program->batch)
		step_compute(step, rows);
}

extern void program_start_batch(Program *program);
extern void program_end_scan(Program *program);

#endif /* CASEOPT_CASE_STEP_H */
