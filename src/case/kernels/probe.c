/*
 * probe.c
 *		The kernel that looks a value up among many constant keys.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "utils/lsyscache.h"

#include "case/engine/leaves.h"
#include "case/kernels/kernels.h"
#include "case/kernels/strings.h"

typedef struct Probe
{
	const LookupKeys *keys;
	LookupTable *table; /* built when a row first gets here */
} Probe;

/* The functions of arrays, ranges and users' types may run code that raises. */
bool
probe_supports(const LookupKeys *keys)
{
	if (keys->operand.method != LOOKUP_FUNCTIONS)
		return true;

	for (int i = 0; i < keys->nequalities; i++)
	{
		const LookupEquality *equality = &keys->equalities[i];

		if (equality->function >= FirstGenbkiObjectId ||
			equality->key_type >= FirstGenbkiObjectId ||
			get_typtype(equality->key_type) != TYPTYPE_BASE || type_is_array(equality->key_type))
			return false;
	}
	return true;
}

static void
probe_integers(Step *step, const LookupTable *shared, const Mask *rows)
{
	/* The compiler can keep a copy's fields in registers. */
	LookupTable table = *shared;
	Vector operand = step_arg(step, 0);
	int64 *arms = step->values;

	if (table.dense != NULL)
	{
		foreach_row(row, *rows)
		{
			arms[row] = lookup_probe_dense(&table, vector_at(operand, row));
		}
	}
	else
	{
		foreach_row(row, *rows)
		{
			arms[row] = lookup_probe_sparse(&table, vector_at(operand, row));
		}
	}
}

static void
probe_others(Step *step, const LookupTable *table, const Mask *rows)
{
	Vector operand = step_arg(step, 0);
	LookupMethod method = table->operand.method;
	bool is_varlena = table->operand.typlen == -1;
	int64 *arms = step->values;

	foreach_row(row, *rows)
	{
		int64 value = vector_at(operand, row);
		Bytes bytes = {DatumGetPointer((Datum) value), table->operand.typlen};

		if (unlikely(is_varlena && !string_bytes(value, method == LOOKUP_PADDED_BYTES, &bytes)))
			mask_add(&step->deferred, row);
		else if (method == LOOKUP_FUNCTIONS)
			arms[row] = lookup_probe(table, (Datum) value);
		else
			arms[row] = lookup_probe_bytes(table, bytes.data, bytes.length);
	}
}

static void
probe_kernel(Step *step, const Mask *rows)
{
	Probe *probe = step->state;

	if (probe->table == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(step->program->parent->state->es_query_cxt);

		probe->table = lookup_table_build(probe->keys);
		MemoryContextSwitchTo(caller);
	}

	if (probe->table->operand.method == LOOKUP_INTEGER)
		probe_integers(step, probe->table, rows);
	else
		probe_others(step, probe->table, rows);
}

/* The keys are those of "origin" from "first_arm" on. */
Step *
step_probe(Step *operand, const LookupKeys *keys, Node *origin, int first_arm)
{
	Step *step = step_make(operand->program, &(StepKey){.kernel = probe_kernel,
														STEP_ARGS(operand),
														.detail = first_arm,
														.origin = origin});

	if (step->state == NULL)
	{
		Probe *probe = palloc0(sizeof(Probe));

		probe->keys = keys;
		step->state = probe;
	}
	return step;
}

Step *
step_probe_matched(Step *probe)
{
	return step_compare(CMP_NE, probe, step_integer(probe->program, LOOKUP_NO_ARM));
}
