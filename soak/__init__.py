"""Generates whole queries, and compares caseopt's answers with those of stock PostgreSQL."""
