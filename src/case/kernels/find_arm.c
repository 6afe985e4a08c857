/*
 * find_arm.c
 *		The kernel that looks a value up among many constant keys.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "utils/lsyscache.h"

#include "case/kernels/kernels.h"
#include "case/kernels/leaves.h"
#include "case/lookup/lookup_table.h"

typedef struct ArmFinder
{
	const LookupKeys *keys;
	LookupTable *table; /* built when a row first gets here */
} ArmFinder;

/* The functions of arrays, ranges and users' types may run code that raises. */
bool
find_arm_supports(const LookupKeys *keys)
{
	if (keys->operand.key_class != KEY_OTHER)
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
	KeyClass key_class = table->operand.key_class;
	bool is_varlena = table->operand.typlen == -1;
	int64 *arms = step->values;

	foreach_row(row, *rows)
	{
		int64 value = vector_at(operand, row);
		Bytes bytes = {DatumGetPointer((Datum) value), table->operand.typlen};

		if (unlikely(is_varlena && !string_bytes(value, key_class == KEY_PADDED, &bytes)))
			mask_add(&step->deferred, row);
		else if (key_class == KEY_OTHER)
			arms[row] = lookup_probe(table, (Datum) value);
		else
			arms[row] = lookup_probe_bytes(table, bytes);
	}
}

static void
find_arm_kernel(Step *step, const Mask *rows)
{
	ArmFinder *finder = step->state;

	if (finder->table == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(step->program->memory);

		finder->table = lookup_table_build(finder->keys);
		MemoryContextSwitchTo(caller);
	}

	if (finder->table->operand.key_class == KEY_WORD)
		probe_integers(step, finder->table, rows);
	else
		probe_others(step, finder->table, rows);
}

Step *
step_find_arm(Step *operand, const LookupKeys *keys, Node *origin, int first_arm)
{
	Step *step = step_make(operand->program, &(StepKey){.kernel = find_arm_kernel,
														STEP_ARGS(operand),
														.detail = first_arm,
														.origin = origin});

	if (step->state == NULL)
	{
		ArmFinder *finder = palloc0(sizeof(ArmFinder));

		finder->keys = keys;
		step->state = finder;
	}
	return step;
}

Step *
step_arm_found(Step *arm_number)
{
	return step_compare(CMP_NE, arm_number, step_integer(arm_number->program, LOOKUP_NO_ARM));
}
