// Package manual has only tests. They write the pages of docs/reference that span
// packages, and check the links and examples of the whole manual.
package manual
