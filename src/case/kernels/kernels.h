/*
 * kernels.h
 *		The steps that stand in for SQL functions and operators.
 *
 * Each function here returns a step of its arguments' program, perhaps one that
 * was there before.  They run with the program's memory current, and it owns
 * the step.  Arguments are in FORM_DATUM unless something else is said.
 *
 * A new kernel is a loop and a KernelBuilder in the file for its type, and a
 * row in kernel_table.c.  A function that cannot raise needs only its line in
 * common/function_traits.c.
 */
#ifndef CASEOPT_CASE_KERNELS_H
#define CASEOPT_CASE_KERNELS_H

#include "case/lookup/lookup_keys.h"
#include "case/vector/simd.h"
#include "case/vector/step.h"

/* A call of a strict function, with its arguments compiled. */
typedef struct Call
{
	Program *program;
	Oid function;
	Oid collation;
	int nargs;
	Step **args;
	int64 detail; /* from the function's row in kernel_table.c */
} Call;

/* Returns NULL if there is no kernel for these arguments or this collation. */
typedef Step *(*KernelBuilder)(const Call *call);

typedef struct FunctionKernel
{
	Oid function;
	KernelBuilder build;
	int64 detail;
	Form argument_form;
} FunctionKernel;

/* The divisor is positive. */
static inline int64
floor_quotient(int64 dividend, int64 divisor)
{
	return dividend / divisor - (dividend % divisor < 0);
}

/* For width_bucket(): are the bounds constants, and the count one that cannot raise? */
static inline bool
has_constant_buckets(const Call *call)
{
	return step_constant(call->args[1]) != NULL && step_constant(call->args[2]) != NULL &&
		   step_constant(call->args[3]) != NULL && call->args[3]->scalar_value > 0 &&
		   call->args[3]->scalar_value < PG_INT32_MAX;
}

/* kernel_table.c: returns a static row, or NULL if the function has no kernel. */
extern const FunctionKernel *function_kernel(Oid function);

/* logic.c: three-valued logic.  The arguments of AND, OR and NOT are in FORM_MASK. */
typedef enum Outcome
{
	OUTCOME_TRUE = 1 << 0,
	OUTCOME_FALSE = 1 << 1, /* or any value, for an argument that is not in FORM_MASK */
	OUTCOME_NULL = 1 << 2
} Outcome;

/* Without "short_circuit", each argument is evaluated even in a row that is decided. */
extern Step *step_junction(Program *program, BoolExprType type, bool short_circuit, List *args);
extern Step *step_not(Step *arg);

/* True where the argument, in any form, has one of the outcomes, and never NULL. */
extern Step *step_test(Step *arg, int outcomes);

/* IS DISTINCT FROM, given the step in FORM_MASK that compares the two for equality. */
extern Step *step_distinct(Step *equal, Step *left, Step *right);
extern Step *step_mask_to_datum(Step *arg);

/* integers.c: also for dates, times and whatever else is ordered like its word. */
extern Step *step_compare(Comparison comparison, Step *left, Step *right);
extern Step *step_within(Step *arg, int64 low, int64 high);
extern Step *build_compare(const Call *call);
extern Step *build_same(const Call *call);
extern Step *build_integer_to_boolean(const Call *call);

/* One of the operations below, in 64 bits. */
extern Step *step_with_step(KernelBuilder operation, Step *left, Step *right);
extern Step *step_with_integer(KernelBuilder operation, Step *left, int64 right);

/* The detail of these is the bits in the result's type. */
extern Step *build_integer_add(const Call *call);
extern Step *build_integer_subtract(const Call *call);
extern Step *build_integer_multiply(const Call *call);
extern Step *build_integer_divide(const Call *call);
extern Step *build_integer_modulo(const Call *call);
extern Step *build_integer_negate(const Call *call);
extern Step *build_integer_abs(const Call *call);
extern Step *build_integer_narrow(const Call *call);

/* floats.c: a detail holds these, and a Comparison or FloatOperation. */
#define LEFT_FLOAT4 0x100
#define RIGHT_FLOAT4 0x200
#define RESULT_FLOAT4 0x400

typedef enum FloatOperation
{
	FLOAT_ADD,
	FLOAT_SUBTRACT,
	FLOAT_MULTIPLY,
	FLOAT_DIVIDE,
	FLOAT_NEGATE,
	FLOAT_ABS,
	FLOAT_FLOOR,
	FLOAT_CEIL,
	FLOAT_ROUND,
	FLOAT_TRUNC,
	FLOAT_CAST,
	FLOAT_FROM_INTEGER
} FloatOperation;

extern Step *build_float_compare(const Call *call);
extern Step *build_float_operation(const Call *call);
extern Step *build_float_to_integer(const Call *call);
extern Step *build_float_bucket(const Call *call);

/* Defers the rows whose float8 is NaN, or further from zero than the limit. */
extern Step *step_float_guard(Step *arg, float8 limit);

/* numerics.c: the first two convert to FORM_DECIMAL and back. */
extern Step *step_decode(Step *arg);
extern Step *step_encode(Step *arg);
extern Step *build_numeric_compare(const Call *call);
extern Step *build_numeric_add(const Call *call); /* the detail is the sign of the second */
extern Step *build_numeric_multiply(const Call *call);
extern Step *build_numeric_divide(const Call *call);
extern Step *build_numeric_negate(const Call *call);
extern Step *build_numeric_from_integer(const Call *call);
extern Step *build_numeric_bucket(const Call *call);
extern bool step_is_quotient(const Step *step);

/* numeric_rounding.c: the detail of the first is a Rounding. */
typedef enum Rounding
{
	ROUND_NEAREST, /* halves away from zero */
	ROUND_TRUNC,
	ROUND_FLOOR,
	ROUND_CEIL
} Rounding;

extern Step *build_numeric_round(const Call *call);
extern Step *build_numeric_to_float(const Call *call);
extern Step *build_numeric_cast(const Call *call);
extern Step *build_numeric_to_integer(const Call *call);

/* strings.c: a detail holds these. */
#define STRING_NEGATED 0x01
#define STRING_PADDED 0x02
#define STRING_ANY_CASE 0x04

extern Step *build_string_equal(const Call *call);
extern Step *build_like(const Call *call);
extern Step *build_substring(const Call *call);
extern Step *build_string_search(const Call *call);
extern Step *build_split_part(const Call *call);
extern Step *build_varchar_cast(const Call *call);

/* date_arithmetic.c: here and in the next two, a detail is the type of the date or timestamp. */
extern Step *build_date_add(const Call *call); /* but here it is the sign of the days */
extern Step *build_date_difference(const Call *call);
extern Step *build_timestamp_difference(const Call *call);
extern Step *build_time_cast(const Call *call);
extern Step *build_interval_add(const Call *call);
extern Step *build_interval_subtract(const Call *call);
extern Step *build_date_bin(const Call *call);
extern Step *build_epoch_to_timestamp(const Call *call);

/* The argument, but a row outside the years 2 to 9999 is deferred.  The second is a timestamp. */
extern Step *step_ordinary(Step *arg, Oid type);
extern Step *step_wall_clock(Step *arg, Oid type);

/* These take times within a few centuries of those years, as do the conversions in a zone. */
extern Step *step_day(Step *timestamp);
extern Step *step_time_of_day(Step *timestamp);
extern Step *step_midnight(Step *date);

/* local_time.c: a zone is a step too.  A named one is NULL if there is no kernel for it. */
extern Step *step_session_zone(Program *program);
extern Step *step_named_zone(Step *name);
extern Step *step_local_time(Step *instant, Step *zone);
extern Step *step_instant(Step *local_time, Step *zone);
extern Step *build_at_time_zone(const Call *call);

/* dates.c */
extern Step *build_date_trunc(const Call *call);
extern Step *build_date_field(const Call *call);
extern Step *build_to_char(const Call *call);

/*
 * direct_call.c: calls the function itself, which must not raise for any row
 * that "guard" does not defer.  The guard may be NULL.  The result is NULL if
 * the function has too many arguments.
 */
extern Step *step_call(const Call *call, Step *guard);
extern bool call_may_raise(const Call *call);
extern Step *build_call(const Call *call);
extern Step *build_short_call(const Call *call);

/* find_arm.c: can these keys be looked up without a risk of an error? */
extern bool find_arm_supports(const LookupKeys *keys);

/*
 * The number of the arm that has the operand as a key, or LOOKUP_NO_ARM.  The
 * keys are those of "origin" from "first_arm" on, and must outlive the step.
 */
extern Step *step_find_arm(Step *operand, const LookupKeys *keys, Node *origin, int first_arm);
extern Step *step_arm_found(Step *arm_number);

#endif /* CASEOPT_CASE_KERNELS_H */
