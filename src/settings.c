/*
 * settings.c
 *		Defines the caseopt.* configuration parameters.
 */
#include "postgres.h"

#include <limits.h>

#include "utils/guc.h"

#include "compat.h"
#include "extension.h"
#include "settings.h"

#define DEFAULT_CASE_MIN_ROWS 2000

bool caseopt_enabled = true;
bool caseopt_enable_preimage = true;
bool caseopt_enable_case_node = true;
bool caseopt_enable_case_lookup = true;
int caseopt_case_min_rows = DEFAULT_CASE_MIN_ROWS;
bool caseopt_keep_typmod = true;
bool caseopt_describe_typmod = true;
bool caseopt_pad_literals = false;
int caseopt_on_typmod_conflict = TYPMOD_CONFLICT_IGNORE;
bool caseopt_log_rewrites = false;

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
	define_switch("caseopt.enable_case_node", "Enables the CaseScan and CaseAgg plan nodes.",
				  &caseopt_enable_case_node, PGC_USERSET, assign_planner_switch);
	define_switch("caseopt.enable_case_lookup",
				  "Enables hash lookup for a CASE over many constant keys.",
				  &caseopt_enable_case_lookup, PGC_USERSET, assign_planner_switch);
	DefineCustomIntVariable("caseopt.case_min_rows",
							"Sets the fewest estimated input rows for which a CASE node is used.",
							"Zero uses the nodes wherever they are valid.", &caseopt_case_min_rows,
							DEFAULT_CASE_MIN_ROWS, 0, INT_MAX, PGC_USERSET, GUC_EXPLAIN, NULL,
							assign_planner_limit, NULL);
	define_switch("caseopt.keep_typmod",
				  "Keeps the typmod of a CASE in new views, materialized views and tables.",
				  &caseopt_keep_typmod, PGC_USERSET, NULL);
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

	MarkGUCPrefixReserved("caseopt");
}
