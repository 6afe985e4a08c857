/*
 * settings.c
 *		Defines the caseopt.* configuration parameters.
 */
#include "postgres.h"

#include <limits.h>

#include "utils/guc.h"

#include "common/compat.h"
#include "common/extension.h"
#include "common/query_ids.h"
#include "common/settings.h"

#define DEFAULT_CASE_MIN_ROWS 2000
#define DEFAULT_MAX_STATEMENTS 5000

bool caseopt_enabled = true;
bool caseopt_enable_preimage = true;
bool caseopt_enable_range_choice = true;
bool caseopt_enable_order = true;
bool caseopt_enable_skip_scan = true;
bool caseopt_enable_case_node = true;
bool caseopt_enable_case_lookup = true;
bool caseopt_enable_batch_join = true;
int caseopt_case_min_rows = DEFAULT_CASE_MIN_ROWS;
int caseopt_keep_typmod = KEEP_TYPMOD_EXTENSIONS;
bool caseopt_describe_typmod = true;
bool caseopt_pad_literals = false;
int caseopt_on_typmod_conflict = TYPMOD_CONFLICT_IGNORE;
bool caseopt_log_rewrites = false;
bool caseopt_track = false;
bool caseopt_observe = false;
int caseopt_max_statements = 0;

/* The hidden entries are all that a boolean parameter accepts, abbreviations included. */
static const struct config_enum_entry kept_typmods[] = {
	{"extensions", KEEP_TYPMOD_EXTENSIONS, false},
	{"on", KEEP_TYPMOD_ON, false},
	{"off", KEEP_TYPMOD_OFF, false},
	{"true", KEEP_TYPMOD_ON, true},
	{"tru", KEEP_TYPMOD_ON, true},
	{"tr", KEEP_TYPMOD_ON, true},
	{"t", KEEP_TYPMOD_ON, true},
	{"yes", KEEP_TYPMOD_ON, true},
	{"ye", KEEP_TYPMOD_ON, true},
	{"y", KEEP_TYPMOD_ON, true},
	{"1", KEEP_TYPMOD_ON, true},
	{"false", KEEP_TYPMOD_OFF, true},
	{"fals", KEEP_TYPMOD_OFF, true},
	{"fal", KEEP_TYPMOD_OFF, true},
	{"fa", KEEP_TYPMOD_OFF, true},
	{"f", KEEP_TYPMOD_OFF, true},
	{"no", KEEP_TYPMOD_OFF, true},
	{"n", KEEP_TYPMOD_OFF, true},
	{"of", KEEP_TYPMOD_OFF, true},
	{"0", KEEP_TYPMOD_OFF, true},
	{NULL, 0, false},
};

static const struct config_enum_entry conflict_actions[] = {
	{"ignore", TYPMOD_CONFLICT_IGNORE, false},
	{"warning", TYPMOD_CONFLICT_WARNING, false},
	{"error", TYPMOD_CONFLICT_ERROR, false},
	{NULL, 0, false},
};

static void
assign_planner_switch(bool newval, void *extra)
{
	extension_invalidate_plans();
}

static void
assign_planner_limit(int newval, void *extra)
{
	extension_invalidate_plans();
}

static void
assign_recording_switch(bool newval, void *extra)
{
	if (newval && caseopt_max_statements > 0)
		query_ids_enable();
	extension_invalidate_plans();
}

/* The variable's initial value is the default. */
static void
define_switch(const char *name, const char *description, bool *variable, GucContext context,
			  GucBoolAssignHook assign)
{
	DefineCustomBoolVariable(name, description, NULL, variable, *variable, context,
							 assign != NULL ? GUC_EXPLAIN : 0, NULL, assign, NULL);
}

void
settings_define(void)
{
	define_switch("caseopt.enabled", "Enables caseopt.", &caseopt_enabled, PGC_USERSET,
				  assign_planner_switch);
	define_switch("caseopt.enable_preimage",
				  "Enables rewriting filters on functions of a column into ranges on the column.",
				  &caseopt_enable_preimage, PGC_USERSET, assign_planner_switch);
	define_switch("caseopt.enable_range_choice", "Enables the RangeChoice plan node.",
				  &caseopt_enable_range_choice, PGC_USERSET, assign_planner_switch);
	define_switch("caseopt.enable_order",
				  "Enables using an index on a column for the order of a function of it.",
				  &caseopt_enable_order, PGC_USERSET, assign_planner_switch);
	define_switch("caseopt.enable_skip_scan", "Enables the IndexSkip plan node.",
				  &caseopt_enable_skip_scan, PGC_USERSET, assign_planner_switch);
	define_switch("caseopt.enable_case_node", "Enables the CaseScan and CaseAgg plan nodes.",
				  &caseopt_enable_case_node, PGC_USERSET, assign_planner_switch);
	define_switch("caseopt.enable_case_lookup",
				  "Enables hash lookup for a CASE over many constant keys.",
				  &caseopt_enable_case_lookup, PGC_USERSET, assign_planner_switch);
	define_switch("caseopt.enable_batch_join",
				  "Enables probing by the batch for the hash joins below a CaseAgg.",
				  &caseopt_enable_batch_join, PGC_USERSET, assign_planner_switch);
	DefineCustomIntVariable("caseopt.case_min_rows",
							"Sets the fewest estimated input rows for which a CASE node is used.",
							"Zero uses the nodes wherever they are valid.", &caseopt_case_min_rows,
							DEFAULT_CASE_MIN_ROWS, 0, INT_MAX, PGC_USERSET, GUC_EXPLAIN, NULL,
							assign_planner_limit, NULL);
	DefineCustomEnumVariable(
		"caseopt.keep_typmod",
		"Sets which typmods of a CASE new views, materialized views and tables keep.",
		"\"extensions\" keeps those of types that belong to an extension.", &caseopt_keep_typmod,
		KEEP_TYPMOD_EXTENSIONS, kept_typmods, PGC_USERSET, 0, NULL, NULL, NULL);
	define_switch("caseopt.describe_typmod",
				  "Reports the typmod of a CASE in result descriptions; fixed for a connection.",
				  &caseopt_describe_typmod, PGC_USERSET, NULL);
	define_switch("caseopt.pad_literals",
				  "Pads a literal arm of a CASE to the typmod of the other arms.",
				  &caseopt_pad_literals, PGC_USERSET, NULL);
	DefineCustomEnumVariable(
		"caseopt.on_typmod_conflict",
		"Sets what happens when the arms of a CASE have contradictory typmods.", NULL,
		&caseopt_on_typmod_conflict, TYPMOD_CONFLICT_IGNORE, conflict_actions, PGC_USERSET, 0, NULL,
		NULL, NULL);
	define_switch("caseopt.log_rewrites", "Logs what caseopt decides for each query it plans.",
				  &caseopt_log_rewrites, PGC_SUSET, NULL);

	/* The assign hooks below read this one. */
	if (process_shared_preload_libraries_in_progress)
		DefineCustomIntVariable("caseopt.max_statements",
								"Sets how many statements caseopt keeps counters for.", NULL,
								&caseopt_max_statements, DEFAULT_MAX_STATEMENTS, 100, 1000000,
								PGC_POSTMASTER, 0, NULL, NULL, NULL);
	DefineCustomBoolVariable(
		"caseopt.track", "Counts and times statements, with and without caseopt.", NULL,
		&caseopt_track, false, PGC_SUSET, 0, NULL, assign_recording_switch, NULL);
	define_switch("caseopt.observe",
				  "Leaves plans and types as in stock, and records what caseopt would do.",
				  &caseopt_observe, PGC_USERSET, assign_recording_switch);
	skip_queries_define();

	MarkGUCPrefixReserved("caseopt");
}
