// Partial: every name of cgo's pseudo-package is foreign.
package c
