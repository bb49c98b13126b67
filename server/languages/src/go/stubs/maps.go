// Partial: what carries keys and values through.
package maps

import "iter"

func All[M ~map[K]V, K comparable, V any](M) iter.Seq2[K, V]
func Keys[M ~map[K]V, K comparable, V any](M) iter.Seq[K]
func Values[M ~map[K]V, K comparable, V any](M) iter.Seq[V]
func Clone[M ~map[K]V, K comparable, V any](M) M
func Collect[K comparable, V any](iter.Seq2[K, V]) map[K]V
