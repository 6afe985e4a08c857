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
#ifndef CASEOPT_STEP_H
#define CASEOPT_STEP_H

#include "utils/memutils.h"

#include "case/vector/batch_source.h"

/* A program that needs more steps is not used.  Each may take a word per row of a batch. */
#define MAX_STEPS 4096

/*
 * A kernel may copy or read a value once for each row.  So a constant or a
 * parameter that is larger than those in a table's pages is interpreted.
 */
#define MAX_SCALAR_BYTES (BLCKSZ / 4)

#define STEP_BUCKETS 256

typedef struct Step Step;
typedef struct Program Program;

/* How a step holds its result. */
typedef enum Form
{
	FORM_DATUM,	  /* in values[], as word_from_datum() gives it */
	FORM_DECIMAL, /* in values[], a numeric as decimal_word.h describes */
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
	void *scan_state;	   /* likewise, but in scan_memory, and NULL when a scan starts */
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
	MemoryContext memory; /* for the steps */
	bool use_lookup;
	bool immutable_only; /* a setting may change between the rows of a batch */

	bool reads_settings; /* a step stands for something that is not immutable */
	bool too_large;		 /* it reached MAX_STEPS */
	List *steps;
	List *buckets[STEP_BUCKETS];
	List *cases;	  /* the steps of its CASEs and COALESCEs, in the order of the query */
	List *invariants; /* the steps of its parameters and the like */

	/* A program that is compiled only to be judged has none of the following. */
	PlanState *parent;
	bool counts_arms;
	MemoryContext scan_memory;	/* reset when the scan ends */
	MemoryContext batch_memory; /* reset with each batch, and current while kernels run */
	Size batch_limit;			/* once that holds more, kernels defer their rows */
	Source *source;
	Column **columns; /* the source's, by their index */
	uint64 batch;

	/* The numerics of this batch that are too large for a word. */
	Datum *boxes;
	int nboxes;
	int boxes_allocated;
};

static inline Vector
step_vector(const Step *step)
{
	return step->scalar ? scalar_of(&step->scalar_value) : vector_of(step->values);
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

/*
 * Finds or adds the step, with the program's memory current.  The key is copied,
 * but for its origin.  A new step's state is NULL, for the caller to set.
 */
extern Step *step_make(Program *program, const StepKey *key);

/* For step_run() alone. */
extern void step_compute(Step *step, const Mask *rows);

/* Makes the step's result valid for these rows, which must be live.  Needs batch_memory current. */
static inline void
step_run(Step *step, const Mask *rows)
{
	if (step->complete_batch < step->program->batch)
		step_compute(step, rows);
}

/*
 * Steps run ahead of a row's turn, when a setting may not yet have the value
 * that the row sees.  Ask this before making a step that depends on one.
 */
static inline bool
program_may_read_settings(Program *program)
{
	if (!program->immutable_only)
		program->reads_settings = true;
	return !program->immutable_only;
}

static inline bool
program_batch_is_full(const Program *program)
{
	return program->batch_memory->mem_allocated > program->batch_limit;
}

/* Ends the results of all steps, and frees what they point to. */
extern void program_start_batch(Program *program);

/* Frees what the steps held for the scan, and lets go of a source that has been closed. */
extern void program_end_scan(Program *program);

/* Frees the steps of a program that is not scanning. */
extern void program_clear(Program *program);

#endif /* CASEOPT_STEP_H */
