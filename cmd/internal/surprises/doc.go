// Package surprises has only tests. They run the service against the simulated
// GitHub on a virtual clock, where GitHub is stricter or stranger than usual.
package surprises
