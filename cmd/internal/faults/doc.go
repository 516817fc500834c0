// Package faults is a seeded simulation of the whole service under faults. It
// has only tests; docs/faults.md says what they inject and what they check.
package faults
