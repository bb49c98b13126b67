// Partial: what carries elements through.
package slices

import "iter"

func All[S ~[]E, E any](S) iter.Seq2[int, E]
func Backward[S ~[]E, E any](S) iter.Seq2[int, E]
func Values[S ~[]E, E any](S) iter.Seq[E]
func Collect[E any](iter.Seq[E]) []E
func Sorted[E any](iter.Seq[E]) []E
func SortedFunc[E any](iter.Seq[E], func(E, E) int) []E
func SortFunc[S ~[]E, E any](S, func(E, E) int)
func Clone[S ~[]E, E any](S) S
func Compact[S ~[]E, E any](S) S
func Concat[S ~[]E, E any](...S) S
func Contains[S ~[]E, E any](S, E) bool
func ContainsFunc[S ~[]E, E any](S, func(E) bool) bool
func IndexFunc[S ~[]E, E any](S, func(E) bool) int
func Delete[S ~[]E, E any](S, int, int) S
func DeleteFunc[S ~[]E, E any](S, func(E) bool) S
func Insert[S ~[]E, E any](S, int, ...E) S
func MaxFunc[S ~[]E, E any](S, func(E, E) int) E
func MinFunc[S ~[]E, E any](S, func(E, E) int) E
