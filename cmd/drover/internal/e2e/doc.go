// Package e2e holds the end-to-end tests. They run the real program, as
// separate processes, against the simulated GitHub.
package e2e
